//! Windows user data. Only the calls of EKS's bootstrap script are made out.

use crate::eval::{HOLE, Text};

const SCRIPT: &str = "start-eksbootstrap.ps1";
/// In one statement, which is read anew for each.
const MAX_MENTIONS: usize = 16;

#[derive(Debug)]
pub struct WindowsBootstrap<'t> {
    /// The word that names the script.
    pub program: Text<'t>,
    /// What follows it, continuation lines included.
    pub arguments: Text<'t>,
    /// Whether it stands inside braces, and so may not run.
    pub is_conditional: bool,
}

impl<'t> WindowsBootstrap<'t> {
    /// The word or quoted string after a parameter such as `-EKSClusterName`.
    pub fn parameter(&self, name: &str) -> Option<Text<'t>> {
        let source = self.arguments.as_str();
        let at = source.to_ascii_lowercase().find(&name.to_ascii_lowercase())?;
        let rest = source[at + name.len()..].trim_start_matches([' ', '\t', ':', '`', '\r', '\n']);
        let value = match rest.chars().next()? {
            quote @ ('"' | '\'') => rest[1..].split(quote).next()?,
            _ => rest.split_whitespace().next()?,
        };
        Some(self.arguments.part(value))
    }
}

/// The statements that are not comments, each with the depth of the braces around it.
fn statements(script: Text) -> Vec<(Text, usize)> {
    let (mut all, mut start, mut end, mut depth, mut in_comment) =
        (Vec::new(), 0, 0, 0_usize, false);
    for line in script.as_str().split_inclusive('\n') {
        end += line.len();
        if line.trim_end().ends_with('`') {
            continue;
        }
        let statement = script.slice(start..end).trim();
        let source = statement.as_str();
        in_comment |= source.starts_with("<#");
        if !in_comment && !source.starts_with('#') {
            let opened = depth + source.matches('{').count();
            all.push((statement, opened));
            depth = opened.saturating_sub(source.matches('}').count());
        }
        in_comment &= !source.contains("#>");
        start = end;
    }
    all
}

pub(super) fn bootstraps(script: Text) -> Vec<WindowsBootstrap> {
    // The script's name, and each variable that has been given it.
    let mut names = vec![SCRIPT.to_owned()];
    let mut calls = Vec::new();
    for (statement, depth) in statements(script) {
        let lowered = statement.as_str().to_ascii_lowercase();
        let ends_name =
            |end: usize| !lowered[end..].starts_with(|c: char| c.is_ascii_alphanumeric());
        let mentions = names.iter().flat_map(|name| lowered.match_indices(name.as_str()));
        let up_to = |start: usize| lowered[..start].trim_start_matches("<powershell>").trim_start();
        let Some(range) = mentions
            .take(MAX_MENTIONS)
            .map(|(at, name)| at..at + name.len())
            .find(|range| ends_name(range.end) && !is_only_named_by(up_to(range.start)))
        else {
            continue;
        };
        let before = up_to(range.start);
        let is_called =
            before.contains('&') || before.contains("-file") || before.starts_with(". ");
        if let Some((target, _)) = before.split_once('=').filter(|_| !is_called) {
            names.extend(target.find('$').map(|at| target[at..].trim().to_owned()));
        } else if is_called || !before.contains(' ') || before.contains(":\\program") {
            let arguments = statement.slice(range.end..lowered.len());
            calls.push(WindowsBootstrap {
                program: statement.slice(range),
                arguments,
                is_conditional: depth > 0,
            });
        }
    }
    calls
}

/// Whether the start of a statement is a cmdlet, such as `Copy-Item`, that runs none of its arguments.
fn is_only_named_by(start: &str) -> bool {
    let command =
        start.rsplit([';', '{', '|']).next().unwrap_or(start).trim_start_matches(['(', ' ']);
    command.split_once(' ').is_some_and(|(name, _)| {
        let is_cmdlet = name.contains('-') && name.chars().all(|c| c.is_alphabetic() || c == '-');
        matches!(name, "echo" | "write")
            || is_cmdlet
                && !matches!(name, "start-process" | "start-job")
                && !name.starts_with("invoke-")
    })
}

/// Whether the script runs code that cannot be seen.
pub(super) fn is_opaque(script: Text) -> bool {
    statements(script).iter().any(|(statement, _)| {
        let lowered = statement.as_str().to_ascii_lowercase().replace(SCRIPT, "");
        lowered.starts_with(HOLE)
            || [".ps1", "invoke-expression", "iex ", "cfn-init"]
                .iter()
                .any(|word| lowered.contains(word))
    })
}
