//! The files that scripts write, and what can be said of them later.

use super::state::Attempts;
use super::{Invocation, Machine, State, Status};
use crate::eval::{HOLE, Hole, Text};
use crate::source::Span;
use crate::userdata::BOOTSTRAP_SCRIPT;

/// Appending over and over to a longer file would copy it each time.
const MAX_APPENDED_BYTES: usize = 4096;
/// Programs that nodes download, and that neither join a cluster nor signal a stack.
const TOOLS: [&str; 10] = [
    "aws",
    "aws-iam-authenticator",
    "crictl",
    "docker-compose",
    "eksctl",
    "helm",
    "jq",
    "kubectl",
    "nerdctl",
    "yq",
];
/// How the names of those services start that images and packages bring, and that do neither.
const SERVICES: [&str; 17] = [
    "amazon-",
    "auditd",
    "awslogs",
    "cfn-hup",
    "chrony",
    "containerd",
    "cron",
    "docker",
    "iptables",
    "iscsi",
    "kubelet",
    "network",
    "nodeadm",
    "rsyslog",
    "snap",
    "ssh",
    "systemd-",
];

#[derive(Clone, Copy)]
pub(super) struct History {
    /// Whether it may have had content before the first write that was seen.
    pub has_unseen_start: bool,
    /// `Some` if it is written only where bootstrapping has succeeded, or only where it has failed.
    marks_success: Option<bool>,
}

impl<'t> Machine<'_, 't> {
    pub(super) fn write(
        &mut self,
        path: Text<'t>,
        content: Option<Text<'t>>,
        appends: bool,
        state: &State,
    ) {
        let old = self.boot.file(path.as_str());
        let outcome = (state.attempts != Attempts::None).then_some(state.bootstrapped_by.is_some());
        let history = self.histories.entry(path.as_str()).or_insert(History {
            has_unseen_start: old.is_none(),
            marks_success: outcome.filter(|_| old.is_none()),
        });
        history.has_unseen_start &= appends;
        history.marks_success = history.marks_success.filter(|_| history.marks_success == outcome);
        let content = match (content, old.filter(|_| appends)) {
            (Some(new), Some(old)) => old
                .filter(|old| old.as_str().len() < MAX_APPENDED_BYTES)
                .map(|old| self.concatenated([old, new])),
            (content, _) => content,
        };
        self.boot.write(path, content);
    }

    /// What `test -e` says, if the file is written at boot.
    pub(super) fn existence(&self, path: &str, state: &State) -> Option<Status> {
        self.boot.file(path)?;
        let marks_success = self.histories.get(path).and_then(|history| history.marks_success);
        Some(Status::of(marks_success.is_none_or(|it| it == state.bootstrapped_by.is_some())))
    }

    /// Whether nothing is left of what the image had at this path.
    pub(super) fn is_written_whole(&self, path: &str) -> bool {
        self.boot.file(path).is_some()
            && self.histories.get(path).is_none_or(|history| !history.has_unseen_start)
    }

    /// Notes what a program that is not followed does to the files and services that it names.
    pub(super) fn note_effects(&mut self, call: &Invocation<'t>, state: &State) {
        if let Some(path) = destination(call).filter(|path| path.as_str() == BOOTSTRAP_SCRIPT) {
            self.write(path, None, false, state);
        }
        match call.name() {
            "sed" => self.edit(call),
            "chmod" | "install" => {
                let paths = call.arguments.iter().filter_map(|it| it.as_str().rsplit_once("bin/"));
                let names = paths.map(|(_, name)| name);
                self.installed.extend(names.filter(|name| !TOOLS.contains(name)));
            }
            "systemctl" | "service" => {
                let is_unseen = |name: &str| {
                    let unit = format!("/etc/systemd/system/{name}.service");
                    !SERVICES.iter().any(|usual| name.starts_with(usual))
                        && self.boot.file(&unit).flatten().is_none()
                };
                self.boot.starts_unseen_service |= started_services(call).any(is_unseen);
            }
            _ => {}
        }
    }

    /// What `sed` replaces is a placeholder, be it in the file itself or in a copy.
    fn edit(&mut self, sed: &Invocation<'t>) {
        let (options, operands): (Vec<Text>, Vec<Text>) =
            sed.arguments.iter().partition(|word| word.as_str().starts_with('-'));
        let is_in_place = options.iter().any(|it| it.as_str().contains('i'));
        let (paths, scripts): (Vec<Text>, Vec<Text>) =
            operands.iter().partition(|word| self.boot.file(word.as_str()).is_some());
        for path in paths {
            let mut content = self.boot.file(path.as_str()).flatten();
            for script in &scripts {
                self.spend(1);
                if let Some(limit) = self.exhausted() {
                    return self.give_up(limit);
                }
                content = match replaced_text(script.as_str()) {
                    Some(old) => content.map(|text| self.blanked(text, old, script.span())),
                    None => content.filter(|_| !is_in_place),
                };
            }
            self.boot.write(path, content);
        }
    }

    fn blanked(&self, text: Text<'t>, word: &str, cause: Span) -> Text<'t> {
        self.spend_on(text);
        let hole = self.scenario.hole(Hole::Other, cause);
        let parts = text.as_str().split(word).flat_map(|part| [hole, text.part(part)]);
        self.concatenated(parts.skip(1))
    }
}

/// The file that a download or a copy writes.
fn destination<'t>(call: &Invocation<'t>) -> Option<Text<'t>> {
    let operands = || call.arguments.iter().copied().filter(|it| !it.as_str().starts_with('-'));
    // Short options are often run together, as in `-sSLo FILE`.
    let after = |letter: char| {
        let is_flag = |word: &str| word.starts_with('-') && word.ends_with(letter);
        Some(call.arguments.windows(2).find(|pair| is_flag(pair[0].as_str()))?[1])
    };
    match call.name() {
        "curl" => after('o').or_else(|| call.option(&["--output"])),
        "wget" => after('O').or_else(|| call.option(&["--output-document"])),
        "cp" | "mv" | "ln" | "install" => operands().next_back(),
        "aws" => operands().skip_while(|word| word.as_str() != "cp").nth(2),
        _ => None,
    }
}

/// Those that `systemctl` or `service` starts at once.
fn started_services<'t>(call: &Invocation<'t>) -> impl Iterator<Item = &'t str> {
    let words = call.arguments.iter().map(|word| word.as_str());
    let has = |wanted| words.clone().any(|word| word == wanted);
    let starts = has("start") || has("restart") || has("enable") && has("--now");
    let is_name =
        |word: &str| !word.starts_with('-') && !matches!(word, "start" | "restart" | "enable");
    words.filter(move |word| starts && is_name(word)).map(|name| name.trim_end_matches(".service"))
}

/// The `OLD` of `s/OLD/NEW/`, unless it is a pattern.
fn replaced_text(script: &str) -> Option<&str> {
    let command = script.strip_prefix('s')?;
    let parts: Vec<&str> = command.split(command.chars().next()?).collect();
    let [_, old, _, _] = parts[..] else { return None };
    (!old.is_empty() && !old.contains(['\\', '*', '[', '^', '(', '+', '?', HOLE])).then_some(old)
}
