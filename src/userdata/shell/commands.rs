//! A simple command's assignments, expansions and redirections.

use super::ast::{Command, Input};
use super::expand::{Context, Expansion, name_length};
use super::{Invocation, Machine, State, States, Status};
use crate::eval::{Text, TextBuilder};
use crate::source::Span;

impl<'t> Machine<'_, 't> {
    pub(super) fn command(
        &mut self,
        command: &Command,
        source: Text<'t>,
        mut state: State<'t>,
    ) -> States<'t> {
        let mut expansion = Expansion::default();
        let words: Vec<Text> = command.words.iter().map(|word| self.text(word)).collect();
        let assignments: Vec<Text> =
            command.assignments.iter().map(|word| self.text(word)).collect();
        match words.first().map(|word| word.as_str()) {
            None => {
                assignments
                    .iter()
                    .for_each(|word| _ = self.assign(*word, &mut state, &mut expansion));
                let status = if expansion.substitutions.is_empty() {
                    Status::Success
                } else {
                    Status::Unknown
                };
                return self.substitute(&expansion, state.with_status(status));
            }
            Some(keyword @ ("export" | "declare" | "typeset" | "local" | "readonly")) => {
                let exports = keyword == "export" || words.iter().any(|word| word.as_str() == "-x");
                let is_local = !matches!(keyword, "export" | "readonly")
                    && words.iter().all(|word| word.as_str() != "-g");
                for word in words[1..].iter().filter(|word| !word.as_str().starts_with('-')) {
                    let name = self.assign(*word, &mut state, &mut expansion);
                    self.frame.locals.extend(name.zip(is_local.then_some(source)));
                    if let Some(name) = name.filter(|_| exports) {
                        state.export(name);
                    }
                }
                return self.substitute(&expansion, state.with_status(Status::Success));
            }
            Some("test") => return vec![state.clone().with_status(self.test(&words[1..], &state))],
            Some(_) => {}
        }
        words.iter().for_each(|word| self.expand(*word, Context::Fields, &state, &mut expansion));
        if let Some(limit) = self.exhausted() {
            self.give_up(limit);
            return Vec::new();
        }
        let Some((program, arguments)) = expansion.fields.split_first() else { return vec![state] };
        let call = Invocation {
            program: *program,
            arguments: arguments.to_vec(),
            source,
            unset: expansion.unset.clone(),
        };
        let outer_input = self.pipe.input;
        match &command.input {
            Some(Input::Word(word)) => {
                self.pipe.input = Some(self.expand_one(self.text(word), Context::Single, &state))
            }
            Some(Input::Document { body, expands: false }) => {
                self.pipe.input = Some(self.text(body))
            }
            Some(Input::Document { body, .. }) => {
                self.pipe.input = Some(self.expand_one(self.text(body), Context::Document, &state))
            }
            None => {}
        }
        if command.output.is_some() || self.pipe.is_open {
            self.pipe.output = self.printed(&call);
        }
        if let Some(output) = &command.output {
            let path = self.expand_one(self.text(&output.path), Context::Single, &state);
            let content = self.pipe.output.take();
            self.write(path, content, output.appends, &state);
        }
        let mut after = Vec::new();
        for state in self.substitute(&expansion, state) {
            after.extend(self.with_environment(&assignments, state, |machine, state| {
                machine.invoke(&call, state)
            }));
        }
        self.pipe.input = outer_input;
        after
    }

    /// Carries out `NAME=value` or `NAME+=value`, and gives the name, which may also stand alone.
    fn assign(
        &self,
        word: Text<'t>,
        state: &mut State<'t>,
        into: &mut Expansion<'t>,
    ) -> Option<&'t str> {
        let (name, rest) = word.as_str().split_at(name_length(word.as_str()));
        let Some(written) = rest
            .strip_prefix('=')
            .or_else(|| rest.strip_prefix("+="))
            .filter(|v| !v.starts_with('('))
        else {
            match (name, rest) {
                ("", _) => state.process.is_tainted = true,
                (_, "") => {}
                _ => state.assign(name, None),
            }
            return Some(name);
        };
        self.expand(word.part(written), Context::Single, state, into);
        let value = into.fields.pop().unwrap_or(word.part(written).slice(0..0));
        let value = match state.variable(name).filter(|_| rest.starts_with('+')) {
            Some(old) => old.value.map(|old| self.concatenated([old, value])),
            None => Some(value),
        };
        state.assign(name, value);
        Some(name)
    }

    pub(super) fn concatenated(&self, texts: impl IntoIterator<Item = Text<'t>>) -> Text<'t> {
        let mut builder = TextBuilder::default();
        texts.into_iter().for_each(|text| builder.push(text));
        self.scenario.join(&mut builder, || self.frame.script.span())
    }

    /// The words, each followed by `separator`.
    pub fn joined(&self, words: &[Text<'t>], separator: &'t str) -> Text<'t> {
        let at = words.first().map_or_else(Span::default, |first| first.span());
        let separator = Text::derived(self.scenario.arena, separator, at);
        self.concatenated(words.iter().flat_map(|word| [*word, separator]))
    }

    /// Carries out what expanding did on the side. Only those `$(...)` run that could matter.
    fn substitute(&mut self, expansion: &Expansion<'t>, mut state: State<'t>) -> States<'t> {
        expansion.assigned.iter().for_each(|(name, value)| state.assign(name, *value));
        let matters = |script: &&Text| {
            ["bootstrap", "cfn-", "nodeadm"].iter().any(|name| script.as_str().contains(name))
        };
        expansion.substitutions.iter().filter(matters).fold(vec![state], |states, script| {
            self.without_site(|machine| {
                machine.isolated(states, |machine, state| machine.source(*script, &[], vec![state]))
            })
        })
    }

    /// Runs `code` with `NAME=value` words exported for its duration.
    fn with_environment(
        &mut self,
        assignments: &[Text<'t>],
        mut state: State<'t>,
        code: impl FnOnce(&mut Self, State<'t>) -> States<'t>,
    ) -> States<'t> {
        if assignments.is_empty() {
            return code(self, state);
        }
        let process = state.process.clone();
        for word in assignments {
            if let Some(name) = self.assign(*word, &mut state, &mut Expansion::default()) {
                state.export(name);
            }
        }
        code(self, state)
            .into_iter()
            .map(|state| State { process: process.clone(), ..state })
            .collect()
    }

    fn printed(&self, call: &Invocation<'t>) -> Option<Text<'t>> {
        match (call.name(), call.leading_options(&[])) {
            ("echo", 0) => Some(self.joined(&[self.joined(&call.arguments, " ").trim()], "\n")),
            ("cat", options) if options == call.arguments.len() => self.pipe.input,
            _ => None,
        }
    }
}
