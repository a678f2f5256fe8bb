//! Telling templates from the other YAML and JSON in a repository.

use std::cell::LazyCell;

use memchr::memmem;

use crate::source::{SourceFile, Span};
use crate::syntax::{Document, Entry, MAX_LINES, Node};

/// A cheap test on the text, which spares parsing most other files and
/// decides whether one that does not parse was meant as a template.
pub fn resembles_template(text: &str) -> bool {
    let is_preamble = |line: &&str| {
        line.is_empty() || ["#", "//", "/*", "```"].iter().any(|mark| line.starts_with(mark))
    };
    let opening = lines(text).map(str::trim_start).find(|line| !is_preamble(line));
    let is_braced = opening.is_some_and(|line| line.starts_with('{'));
    let margin = LazyCell::new(|| margin(text));
    let has_key = |key: &str| {
        memmem::find_iter(text.as_bytes(), key).any(|at| {
            let (before, after) = (&text[..at], &text[at + key.len()..]);

            let before = before.trim_end_matches(['"', '\'']);
            let indented = before.trim_end_matches(' ');
            let starts_line = indented.is_empty() || indented.ends_with(['\n', '\r']);
            ends_key(after)
                && (is_braced || starts_line && before.len() - indented.len() <= *margin)
        })
    };
    let opens_file =
        || text.trim_start().trim_start_matches('{').trim_start().starts_with("\"Resources\"");
    has_key("AWSTemplateFormatVersion")
        || has_key("Resources") && (!is_braced || text.contains("::") || opens_file())
}

/// Whether some key, at any depth, may be this one.
pub fn may_have_key(text: &str, key: &str) -> bool {
    memmem::find_iter(text.as_bytes(), key).any(|at| ends_key(&text[at + key.len()..]))
}

fn ends_key(rest: &str) -> bool {
    rest.trim_start_matches(['"', '\'']).trim_start().starts_with(':')
}

/// The indentation of the top-level keys, which need not be nil.
fn margin(text: &str) -> usize {
    let is_content =
        |line: &&str| !matches!(line.trim_start().bytes().next(), None | Some(b'#' | b'-'));
    let first = lines(text).find(is_content).unwrap_or_default();
    first.len() - first.trim_start_matches(' ').len()
}

pub fn is_template(root: &Node) -> bool {
    let is_resource =
        |entry: &Entry| entry.name().starts_with("Fn::") || entry.value.get("Type").is_some();
    let resources = root.get("Resources");
    root.get("AWSTemplateFormatVersion").is_some()
        || resources.is_some_and(|all| {
            all.entries().any(is_resource) || all.as_map().is_some() && root.entries().count() == 1
        })
}

/// Whether an unquoted `{{ name }}` was read as YAML, which makes it a map whose key is a map.
pub fn has_unquoted_action(document: &Document) -> bool {
    let is_action = |entry: &Entry| entry.key.as_map().is_some() && entry.value.is_null();
    memmem::find_iter(document.text.as_bytes(), "{{").any(|at| {
        let path = document.root.path_to(Span::new(at, at + 1));
        let opened = path.last().filter(|node| node.span.start() == at);
        opened.is_some_and(|node| node.entries().any(is_action))
    })
}

/// Whether Jinja, Go or ERB syntax is the likely cause of a syntax error. Scripts inside
/// a template use `{{ }}` too, so that counts only where YAML or JSON would meet it.
pub fn is_text_template(file: &SourceFile, error: Span) -> bool {
    let has_action = |line: &str| {
        let mut openings = line.match_indices("{{").map(|(at, _)| &line[at..]);
        openings
            .find(|rest| !rest.starts_with("{{resolve:"))
            .is_some_and(|rest| rest.contains("}}"))
    };
    let opens_line = |line: &str| {
        ["{{", "{%", "{#", "<%"].iter().any(|open| line.trim_start().starts_with(open))
    };
    let failing = file.line(file.position(error.start()).line).unwrap_or_default().of(file.text());
    has_action(failing)
        || failing.contains("{%")
        || failing.contains("<%")
        || lines(file.text()).any(|line| opens_line(line) && !line.contains("{{resolve:"))
}

/// A file with more is refused whatever they hold.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().take(MAX_LINES)
}
