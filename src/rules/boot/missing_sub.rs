//! User data that was meant to stand under `Fn::Sub`, and does not.

use crate::eval::Text;
use crate::finding::{Findings, Severity};
use crate::template::{SubPart, Template, sub_parts};
use crate::userdata::Boot;

/// With one of these, a script may be writing a template, or filling one in by itself.
const OTHER_READERS: [&str; 4] = ["!Sub", "Fn::Sub", "envsubst", "sed "];
const VITAL_PROGRAMS: [&str; 3] = ["bootstrap.sh", "cfn-init", "cfn-signal"];
/// More do not fit in the 16 KB that EC2 takes.
const MAX_NAMES: usize = 4096;
const MAX_COMMAND_BYTES: usize = 1024;
const MAX_LABELS: usize = 3;

pub(super) fn check(template: &Template, boot: &Boot, findings: &mut Findings) {
    let text = boot.text;
    // The rule's other finding says the same.
    let is_told = |word: &Text| {
        let name = word.as_str().strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        !boot.has_gaps && name.is_some_and(|name| is_of_template(template, name, *word))
    };
    if !text.as_str().contains("${")
        || boot.bootstraps.iter().flat_map(|it| &it.call.unset).any(is_told)
    {
        return;
    }
    let has_other_reader = OTHER_READERS.iter().any(|word| text.as_str().contains(word));
    let judge = |part| {
        let SubPart::Variable(name, range) = part else { return None };
        let (command, word) = (command_before(text.as_str(), range.start), text.slice(range));
        let is_commented = command.starts_with('#') || command.contains(" #");
        if is_commented || !is_of_template(template, name, word) {
            return None;
        }
        // No shell reads these, so there even a plain name cannot be a variable.
        let is_in_settings = boot.toml.is_some()
            || boot.node_configs.iter().any(|it| it.text.range_of(word.as_str()).is_some());
        let is_vital = is_in_settings || VITAL_PROGRAMS.iter().any(|it| command.contains(it));
        let is_lost =
            is_in_settings || name.contains(['.', ':']) && (is_vital || !has_other_reader);
        is_lost.then_some((word, if is_vital { Severity::Error } else { Severity::Warning }))
    };
    let lost: Vec<_> =
        sub_parts(text.as_str()).into_iter().take(MAX_NAMES).filter_map(judge).collect();
    let Some(((first, severity), others)) = lost.split_first() else { return };
    let draft = findings
        .report(
            *first,
            format!("`{first}` stands outside any `Fn::Sub`, so the node never gets its value"),
        )
        .help(
            "put the user data under `Fn::Sub`, and write the shell's own variables as `${!NAME}`",
        )
        .severity(others.iter().map(|(_, other)| *other).fold(*severity, Severity::max));
    others.iter().take(MAX_LABELS).for_each(|(other, _)| _ = draft.label(*other, "nor this one"));
}

/// One that `${!NAME}` yields is in two pieces, and is meant to stay.
fn is_of_template(template: &Template, name: &str, word: Text) -> bool {
    let scope = template.scope_at(word.span());
    scope.declares(name) && word.is_of_one_piece() && !scope.is_open("Parameters")
}

/// The line up to `end`, with the lines that it continues.
fn command_before(text: &str, end: usize) -> &str {
    let before = &text[text.floor_char_boundary(end.saturating_sub(MAX_COMMAND_BYTES))..end];
    let mut breaks = before.rmatch_indices('\n').map(|(at, _)| at);
    before[breaks.find(|at| !before[..*at].ends_with('\\')).unwrap_or(0)..].trim_start()
}
