//! The files that scripts write, and what can be said of them later.

use super::state::Attempts;
use super::{Invocation, Machine, State, Status};
use crate::eval::Text;

/// Appending over and over to a longer file would copy it each time.
const MAX_APPENDED_BYTES: usize = 4096;
/// Programs that nodes download, and that neither join a cluster nor signal a stack.
const TOOLS: [&str; 6] = ["kubectl", "helm", "jq", "yq", "aws", "aws-iam-authenticator"];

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

    /// Notes what a program that is not followed does to the files that it names.
    pub(super) fn note_effects(&mut self, call: &Invocation<'t>) {
        let words = || call.arguments.iter().map(|word| word.as_str());
        let edits_in_place = |word: &str| {
            word.starts_with("--in-place")
                || word.starts_with('-') && !word.starts_with("--") && word.contains('i')
        };
        match call.name() {
            "sed" if words().any(edits_in_place) => {
                for path in &call.arguments {
                    if self.boot.file(path.as_str()).is_some() {
                        self.boot.write(*path, None);
                    }
                }
            }
            "chmod" | "install" => {
                let names = words().filter_map(|path| path.rsplit('/').next());
                self.installed.extend(names.filter(|name| !TOOLS.contains(name)));
            }
            _ => {}
        }
    }
}
