//! What `cfn-init` does with a resource's `AWS::CloudFormation::Init` metadata.

use super::shell::{Machine, State, States, Status};
use super::{Invocation, Site};
use crate::eval::{Hole, Limit, Text, Value};

/// Sets may include each other, so a few can stand for very many configs.
const MAX_CONFIGS: usize = 256;
/// Ruling out a resource takes a look at all the others.
const MAX_JUDGED_CALLS: usize = 16;

impl<'t> Machine<'_, 't> {
    pub(super) fn cfn_init(&mut self, call: &Invocation<'t>, state: State<'t>) -> States<'t> {
        self.boot.record(call);
        let scope = self.scenario.template.scope_at(self.boot.site);
        let name = call.option(&["--resource", "-r"]).filter(|name| name.known().is_some());
        let Some(declaration) = name.and_then(|name| scope.resource(name.as_str())) else {
            let is_own_stack = match call.option(&["--stack", "-s"]).and_then(Text::as_hole) {
                Some(Hole::Pseudo(_)) => scope.index == 0,
                Some(Hole::OfStack(index, _)) => scope.index == index,
                _ => false,
            };
            let is_early = self.boot.calls_of("cfn-init").nth(MAX_JUDGED_CALLS).is_none();
            let is_missing = |name: &Text| {
                is_early
                    && is_own_stack
                    && !name.is_empty()
                    && !scope.may_gain_resource(name.as_str())
            };
            self.boot.missing_resources.extend(name.filter(is_missing));
            return self.unseen(state);
        };
        let init = self
            .scenario
            .resource(declaration)
            .attribute("Metadata")
            .get("AWS::CloudFormation::Init");
        let sets = init.get("configSets");
        let mut configs = Vec::new();
        match call.option(&["--configsets", "-c"]) {
            None if sets.is_absent() => configs.push("config"),
            None => self.collect(sets, "default", &mut Vec::new(), &mut configs),
            Some(selected) => {
                for name in selected.split(',').map(Text::trim) {
                    match name.known() {
                        Some("default") if sets.is_absent() => configs.push("config"),
                        Some(known) if init.is_map() && sets.get(known).is_absent() => {
                            self.boot.missing_config_sets.push((name, sets.site()));
                            self.boot.is_opaque = true;
                        }
                        Some(known) => self.collect(sets, known, &mut Vec::new(), &mut configs),
                        None => self.boot.is_opaque = true,
                    }
                }
            }
        }
        let (mut running, mut stopped) = (vec![state.with_status(Status::Success)], Vec::new());
        for config in configs.into_iter().map(|name| init.get(name)) {
            self.boot.is_opaque |= !config.is_map() && !config.is_absent();
            for (path, file) in config.get("files").entries() {
                self.boot.write(
                    path,
                    file.get("content").text().filter(|_| !file.get("encoding").is("base64")),
                );
            }
            let mut commands: Vec<_> = config.get("commands").entries().collect();
            commands.sort_by_key(|(name, _)| name.as_str());
            for (_, command) in commands {
                running = self.run_command(command, running);
                if command.get("ignoreErrors").boolean() != Some(true) {
                    stopped.extend(running.extract_if(.., |state| state.status == Status::Failure));
                }
            }
        }
        [running, stopped].concat()
    }

    fn collect(
        &mut self,
        sets: Value<'t>,
        name: &'t str,
        open: &mut Vec<&'t str>,
        configs: &mut Vec<&'t str>,
    ) {
        if open.len() + configs.len() > MAX_CONFIGS {
            return self.give_up(Limit::Boot(MAX_CONFIGS, "configs in one call of cfn-init"));
        }
        if open.contains(&name) {
            self.boot.is_opaque = true;
            return;
        }
        open.push(name);
        for item in sets.get(name).items() {
            match (item.known(), item.get("ConfigSet").known()) {
                (Some(config), _) => configs.push(config),
                (_, Some(set)) => {
                    // Stands for no config, but counts, so that empty sets cannot multiply for ever.
                    configs.push("");
                    self.collect(sets, set, open, configs);
                }
                _ => self.boot.is_opaque = true,
            }
        }
        open.pop();
    }

    fn run_command(&mut self, command: Value<'t>, states: States<'t>) -> States<'t> {
        let environment: Vec<_> = command
            .get("env")
            .entries()
            .map(|(name, value)| (name.as_str(), value.text()))
            .collect();
        let folder = command.get("cwd").text();
        let prepare = |state: &mut State<'t>| {
            for (name, value) in
                environment.iter().copied().chain(folder.map(|folder| ("PWD", Some(folder))))
            {
                state.assign(name, value);
                state.export(name);
            }
        };
        let (states, skipping) = match command.get("test").text() {
            Some(test) => self.guard(test, states, prepare),
            None => (states, Vec::new()),
        };
        let site = self.site.replace(Site::Entry(command.site()));
        let line = command.get("command");
        let after = match (line.text(), line.list()) {
            (Some(script), _) => self.spawn(script, &[], states, prepare),
            (None, words) => {
                let words: Vec<Text> =
                    words.iter().flatten().filter_map(|word| word.text()).collect();
                self.execute(words.first().and_then(|first| Invocation::of(&words, *first)), states)
            }
        };
        self.site = site;
        after
            .into_iter()
            .chain(skipping.into_iter().map(|state| state.with_status(Status::Success)))
            .collect()
    }
}
