//! What starting a program does: builtins, wrappers such as `sudo`, and what brings a node up.

use std::mem;

use super::ast::{Kind, Node};
use super::expand::name_length;
use super::machine::Frame;
use super::state::{Attempts, Process};
use super::{Invocation, Machine, State, States, Status};
use crate::eval::{HOLE, Hole, Limit, Text};
use crate::userdata::{BOOTSTRAP_SCRIPT, Bootstrap};

const SHELLS: [&str; 4] = ["bash", "sh", "dash", "zsh"];
/// Programs that run code which cannot be seen from here.
const RUNNERS: [&str; 14] = [
    "python",
    "python2",
    "python3",
    "perl",
    "ruby",
    "node",
    "ansible-playbook",
    "ansible-pull",
    "chef-client",
    "puppet",
    "salt-call",
    "make",
    "xargs",
    "systemd-run",
];
const SYSTEM_FOLDERS: [&str; 5] = ["/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/opt/aws/bin/"];
const MAX_CALL_DEPTH: usize = 24;

impl<'t> Machine<'_, 't> {
    /// Starts a program on each path.
    pub fn execute(&mut self, call: Option<Invocation<'t>>, states: States<'t>) -> States<'t> {
        let Some(call) = call else { return states };
        self.isolated(states, |machine, state| machine.invoke(&call, state))
    }

    /// Starts a program, a builtin or a function.
    pub(super) fn invoke(&mut self, call: &Invocation<'t>, mut state: State<'t>) -> States<'t> {
        let arguments = &call.arguments[..];
        if let Some((script, body)) = self.functions.get(call.program.as_str()).cloned() {
            return self.called_from(call, state, |machine, state| {
                machine.function(Frame::new(script, arguments), &body, state)
            });
        }
        let status = match call.name() {
            "true" | ":" => Status::Success,
            "false" => Status::Failure,
            jump @ ("exit" | "return" | "break" | "continue") => {
                return self.jump(jump, arguments, state);
            }
            "sudo" | "env" | "nohup" | "time" | "nice" | "timeout" | "command" | "exec"
            | "stdbuf" | "setsid" => {
                return self.wrapped(call, state);
            }
            "eval" => {
                return self.called_from(call, state, |machine, state| {
                    let frame = machine.frame.arguments.clone();
                    machine.source(machine.joined(arguments, " ").trim(), &frame, vec![state])
                });
            }
            "source" | "." => return self.run_file(call.starting_at(0), true, state),
            "su" | "runuser" => return self.shell(call, state),
            name if SHELLS.contains(&name) => return self.shell(call, state),
            "cfn-init" => {
                return self
                    .called_from(call, state, |machine, state| machine.cfn_init(call, state));
            }
            "set" => {
                let end = arguments.iter().position(|word| word.as_str() == "--");
                if end.is_some() {
                    // They are not kept for each path, so `$1` to `$9` are unknown from here on.
                    let unknown = self.scenario.hole(Hole::Other, call.source.span());
                    self.frame.arguments = vec![unknown; 9];
                }
                set_options(&arguments[..end.unwrap_or(arguments.len())], &mut state.process)
            }
            "printf"
                if let [flag, name, ..] = arguments
                    && flag.as_str() == "-v" =>
            {
                state.assign(name.as_str(), None);
                Status::Success
            }
            "wait" if !arguments.is_empty() && self.has_bootstrap_job => {
                Status::of(state.bootstrapped_by.is_some())
            }
            "cd" => {
                state.assign("PWD", arguments.first().copied());
                Status::Success
            }
            "read" | "unset" | "let" | "mapfile" | "getopts" => {
                arguments.iter().for_each(|name| {
                    state.assign(&name.as_str()[..name_length(name.as_str())], None)
                });
                Status::Unknown
            }
            "shift" => {
                let count = arguments
                    .first()
                    .and_then(|count| count.as_str().parse().ok())
                    .unwrap_or(1_usize);
                self.frame.arguments.drain(..count.min(self.frame.arguments.len()));
                Status::Success
            }
            name @ ("tee" | "touch") => {
                let appends = name == "touch"
                    || arguments.iter().any(|flag| matches!(flag.as_str(), "-a" | "--append"));
                let input = self.pipe.input.filter(|_| name == "tee");
                arguments[call.leading_options(&[])..]
                    .iter()
                    .for_each(|path| self.write(*path, input, appends, &state));
                Status::Unknown
            }
            _ => return self.run_file(Some(call.clone()), false, state),
        };
        vec![state.with_status(status)]
    }

    fn function(&mut self, frame: Frame<'t>, body: &Node, state: State<'t>) -> States<'t> {
        let (outer, variables) =
            (mem::replace(&mut self.frame, frame), state.process.variables.clone());
        let returned = mem::take(&mut self.left.by_return);
        let mut after = self.without_site(|machine| machine.node(body, vec![state]));
        after.extend(mem::replace(&mut self.left.by_return, returned));
        let Frame { script, locals, .. } = mem::replace(&mut self.frame, outer);
        let statements = if let Kind::Group(block) = &body.kind { &block[..] } else { &[] };
        for (name, command) in locals {
            // Within a branch, it may be local on some paths only.
            let is_certain = script.range_of(command.as_str()).is_some_and(|range| {
                statements.binary_search_by_key(&range.start, |it| it.range.start).is_ok()
            });
            let value = variables.get(name).and_then(|it| it.value).filter(|_| is_certain);
            after.iter_mut().for_each(|state| state.assign(name, value));
        }
        after
    }

    fn called_from(
        &mut self,
        call: &Invocation<'t>,
        state: State<'t>,
        code: impl FnOnce(&mut Self, State<'t>) -> States<'t>,
    ) -> States<'t> {
        let is_recursive = self.callers.iter().any(|caller| {
            std::ptr::eq(caller.as_str(), call.source.as_str())
                && self.functions.contains_key(call.program.as_str())
        });
        let is_too_deep = self.callers.len() >= MAX_CALL_DEPTH;
        if is_too_deep {
            self.give_up(Limit::Boot(MAX_CALL_DEPTH, "calls within each other"));
        }
        if is_recursive || is_too_deep {
            return vec![state.with_status(Status::Unknown)];
        }
        self.callers.push(call.source);
        let after = code(self, state);
        self.callers.pop();
        after
    }

    fn jump(&mut self, kind: &str, arguments: &[Text<'t>], state: State<'t>) -> States<'t> {
        let status = match arguments.first().map(|code| code.known()) {
            None => state.status.clone(),
            Some(Some("0")) => Status::Success,
            Some(Some(_)) => Status::Failure,
            Some(None) => Status::Unknown,
        };
        let paths = match kind {
            "exit" => &mut self.left.by_exit,
            "return" => &mut self.left.by_return,
            "break" => &mut self.left.by_break,
            _ => &mut self.left.by_continue,
        };
        paths.push(State { status, ..state });
        Vec::new()
    }

    fn wrapped(&mut self, call: &Invocation<'t>, mut state: State<'t>) -> States<'t> {
        let name = call.name();
        let options = call.leading_options(if name == "sudo" {
            &["-u", "-g"]
        } else {
            &["-u", "-n", "-s", "-k"]
        });
        let has_option = |prefix| {
            call.arguments[..options].iter().any(|option| option.as_str().starts_with(prefix))
        };
        let start = (options + usize::from(name == "timeout")).min(call.arguments.len());
        let is_assignment =
            |word: &&Text| word.as_str()[name_length(word.as_str())..].starts_with('=');
        let assignments = call.arguments[start..].iter().take_while(is_assignment).count();
        let Some(inner) =
            call.starting_at(start + assignments).filter(|_| !(name == "command" && options > 0))
        else {
            return vec![state.with_status(Status::Unknown)];
        };
        let process = state.process.clone();
        if name == "sudo" && !has_option("-E") && !has_option("--preserve-env") {
            state.process = process.without_exports();
        }
        for (name, value) in call.arguments[start..start + assignments]
            .iter()
            .filter_map(|word| word.split_once('='))
        {
            state.assign(name.as_str(), Some(value));
            state.export(name.as_str());
        }
        self.spend(inner.arguments.len());
        let after = self.deeper(1, |machine| machine.invoke(&inner, state));
        let after = after.into_iter().map(|state| State { process: process.clone(), ..state });
        if name == "exec" {
            self.left.by_exit.extend(after);
            return Vec::new();
        }
        after.collect()
    }

    /// `bash -c SCRIPT`, `bash FILE`, or a shell that reads its standard input.
    fn shell(&mut self, call: &Invocation<'t>, state: State<'t>) -> States<'t> {
        let is_shell = SHELLS.contains(&call.name());
        let options = if is_shell { call.leading_options(&["-o"]) } else { call.arguments.len() };
        let flag = |letter| {
            let is_flag = |word: &Text| {
                word.as_str().starts_with('-')
                    && !word.as_str().starts_with("--")
                    && word.as_str().contains(letter)
            };
            call.arguments[..options].iter().position(is_flag)
        };
        let script = match (flag('c'), call.starting_at(options)) {
            _ if flag('n').is_some() => return vec![state.with_status(Status::Unknown)],
            (Some(at), _) => call.arguments.get(if is_shell { options } else { at + 1 }).copied(),
            (None, Some(file)) if flag('s').is_none() => {
                return self.run_script(&file, false, state);
            }
            (None, _) => self.pipe.input,
        };
        let Some(script) = script else { return self.unseen(state) };
        // After `-c` come the script and its `$0`.
        let first = options + if flag('c').is_some() { 2 } else { 0 };
        let (arguments, stops) =
            (call.arguments.get(first..).unwrap_or_default(), flag('e').is_some());
        self.called_from(call, state, |machine, state| {
            machine.spawn(script, arguments, vec![state], |state| {
                state.process.stops_on_error |= stops
            })
        })
    }

    /// A program that is no builtin.
    fn run_file(
        &mut self,
        call: Option<Invocation<'t>>,
        is_sourced: bool,
        state: State<'t>,
    ) -> States<'t> {
        let Some(call) = call else { return vec![state] };
        let (path, name) = (call.program.as_str(), call.name());
        if matches!(name, "cfn-signal" | "nodeadm") {
            self.boot.record(&call);
            return vec![state.with_status(Status::Unknown)];
        }
        if let Some(id) = state.status_of.filter(|_| path.starts_with("--")) {
            self.boot.bootstraps[id].stranded = Some(call.program);
        }
        let is_installed =
            !path.contains('/') || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder));
        if is_sourced
            || !is_installed
            || name.ends_with(".sh")
            || name.contains(HOLE)
            || self.boot.file(path).is_some()
            || self.installed.contains(name)
        {
            return self.run_script(&call, is_sourced, state);
        }
        // An image of one's own may have programs for these jobs.
        let is_helper = ["signal", "bootstrap"].iter().any(|job| name.contains(job));
        self.boot.is_opaque |= is_helper || RUNNERS.contains(&name);
        self.note_effects(&call, &state);
        if let Attempts::Only(id) = state.attempts {
            self.boot.bootstraps[id].is_built_on |= call.source.as_str().contains("kube");
        }
        let status =
            if self.testing > 0 { Status::of_command(call.source) } else { Status::Unknown };
        vec![state.with_status(status)]
    }

    fn run_script(
        &mut self,
        call: &Invocation<'t>,
        is_sourced: bool,
        mut state: State<'t>,
    ) -> States<'t> {
        let written = call.program.as_str();
        let folder = state
            .variable("PWD")
            .and_then(|folder| folder.value)
            .filter(|_| !written.starts_with('/'));
        let path = match folder {
            Some(folder) => format!(
                "{}/{}",
                folder.as_str().trim_end_matches('/'),
                written.trim_start_matches("./")
            ),
            None => written.replace("//", "/"),
        };
        if path == BOOTSTRAP_SCRIPT {
            return self.bootstrap(call, state);
        }
        match self.boot.file(&path).flatten() {
            Some(script) if crate::userdata::is_shell(script) => {
                state.process.is_tainted |=
                    is_sourced && self.histories.get(&*path).is_some_and(|it| it.has_unseen_start);
                self.called_from(call, state, |machine, state| {
                    machine.without_site(|machine| match is_sourced {
                        true => machine.source(script, &call.arguments, vec![state]),
                        false => machine.spawn(script, &call.arguments, vec![state], |_| {}),
                    })
                })
            }
            // The system's own files set variables, and start nothing.
            None if is_sourced && path.starts_with("/etc/") && !path.ends_with(".sh") => {
                state.process.is_tainted = true;
                vec![state.with_status(Status::Unknown)]
            }
            _ => {
                state.process.is_tainted |= is_sourced || written.contains(HOLE);
                self.unseen(state)
            }
        }
    }

    /// Code that cannot be seen runs here.
    pub fn unseen(&mut self, state: State<'t>) -> States<'t> {
        self.boot.is_opaque = true;
        vec![state.with_status(Status::Unknown)]
    }

    /// The call succeeds on one path and fails on another, so that a retry is no second run.
    fn bootstrap(&mut self, call: &Invocation<'t>, state: State<'t>) -> States<'t> {
        if call.arguments.iter().any(|argument| matches!(argument.as_str(), "-h" | "--help")) {
            return vec![state.with_status(Status::Failure)];
        }
        self.has_bootstrap_job |= self.is_in_background(call.source);
        let variable =
            |name: &str| state.variable(name).map(|found| (found.value, found.is_exported));
        let mut found = Bootstrap::new(
            call.clone(),
            self.callers.clone(),
            self.site.clone(),
            self.with_trailing_blanks(call.source),
            variable,
        );
        found.is_replaced = self.is_written_whole(BOOTSTRAP_SCRIPT);
        let mut holes = call.arguments.iter().flat_map(|argument| argument.holes());
        found.is_blurred = state.is_blurred && holes.any(|hole| matches!(hole, Hole::Other));
        let id =
            self.boot.record_bootstrap(found, state.bootstrapped_by, state.status_of.is_some());
        let attempts =
            if state.attempts == Attempts::None { Attempts::Only(id) } else { Attempts::Several };
        let failed = State { attempts, status: Status::Failure, status_of: Some(id), ..state };
        let bootstrapped_by = failed.bootstrapped_by.or(Some(id));
        vec![State { status: Status::Success, bootstrapped_by, ..failed.clone() }, failed]
    }

    fn is_in_background(&self, command: Text<'t>) -> bool {
        let script = self.frame.script;
        let Some(range) = script.range_of(command.as_str()) else { return false };
        let rest = script.as_str()[range.end..].lines().next().unwrap_or_default();
        rest.split_whitespace().any(|word| word == "&")
    }

    fn with_trailing_blanks(&self, command: Text<'t>) -> Text<'t> {
        let script = self.frame.script;
        let Some(range) = script.range_of(command.as_str()) else { return command };
        let rest = script.as_str()[range.end..].trim_start_matches([' ', '\t']);
        script.slice(range.start..script.as_str().len() - rest.len())
    }

    /// Notes, for the paths that reach the end of boot, which calls they could not do without.
    pub fn finish(self, states: &[State]) {
        for state in states {
            self.boot.may_skip_bootstrap |=
                state.attempts == Attempts::None && state.status != Status::Failure;
            if let (Attempts::Only(id), Some(_)) = (state.attempts, state.bootstrapped_by) {
                self.boot.bootstraps[id].is_essential = true;
            }
        }
    }
}

fn set_options(arguments: &[Text], process: &mut Process) -> Status {
    let mut is_on = true;
    for word in arguments.iter().map(|argument| argument.as_str()) {
        let letters = word.strip_prefix(['-', '+']);
        is_on = if letters.is_some() { word.starts_with('-') } else { is_on };
        if letters.map_or(word == "errexit", |letters| letters.contains('e')) {
            process.stops_on_error = is_on;
        }
        if letters.map_or(word == "allexport", |letters| letters.contains('a')) {
            process.exports_all = is_on;
        }
    }
    Status::Success
}
