//! How a document is written, and new content spelled the same way.

use std::fmt::Write;

use super::Fragment;
use crate::syntax::{Document, Format, Kind, Layout, Node, Quoting};

pub(super) fn line_break(text: &str) -> &'static str {
    match text.find(['\n', '\r']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// What stands before `offset` on its line, if that is only white space.
pub(super) fn margin(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &text[before.len()..offset])
}

/// Spaces up to the column of `offset`.
pub(super) fn padding(text: &str, offset: usize) -> String {
    " ".repeat(text[line_start(text, offset)..offset].chars().count())
}

#[derive(Clone, Debug)]
pub(super) struct Style {
    format: Format,
    pub line_break: &'static str,
    /// One level of indentation.
    pub step: String,
    /// For strings that need quotes.
    quoting: Quoting,
    /// Whether strings are quoted even when they need not be.
    always_quotes: bool,
    short_functions: bool,
    indents_lists: bool,
    /// Whether text may be written as a `|` block.
    pub has_blocks: bool,
    /// What follows a colon or a comma on one line.
    pub gap: &'static str,
}

impl Style {
    pub fn of(document: &Document) -> Self {
        let text = document.text;
        let (mut single, mut double, mut indented, mut flush) = (0, 0, 0, 0);
        let (mut has_tags, mut has_long_forms, mut step) = (false, false, None);
        document.root.walk(&mut |node| {
            match &node.kind {
                Kind::Scalar(scalar) if scalar.quoting == Quoting::Single => single += 1,
                Kind::Scalar(scalar) if scalar.quoting == Quoting::Double => double += 1,
                Kind::Tagged(_) => has_tags = true,
                _ => {}
            }
            for entry in node.entries() {
                has_long_forms |= entry.name() == "Ref" || entry.name().starts_with("Fn::");
                let is_telling = match entry.value.kind {
                    Kind::List(_) => true,
                    Kind::Map(_) => step.is_none(),
                    _ => false,
                };
                if !is_telling {
                    continue;
                }
                let first_key = entry.value.entries().next().map(|first| &first.key);
                let inner = margin(text, first_key.unwrap_or(&entry.value).span.start());
                let extra = || inner?.strip_prefix(margin(text, entry.key.span.start())?);
                match (&entry.value.kind, inner.and_then(|_| extra())) {
                    (Kind::List(list), Some("")) if list.layout == Layout::Block => flush += 1,
                    (Kind::List(_), Some(_)) => indented += 1,
                    (Kind::Map(_), Some(extra)) if !extra.is_empty() => step = step.or(Some(extra)),
                    _ => {}
                }
            }
        });
        let is_json = document.format == Format::Json;
        Self {
            format: document.format,
            line_break: line_break(text),
            step: step.unwrap_or("  ").to_owned(),
            quoting: if single > double { Quoting::Single } else { Quoting::Double },
            always_quotes: is_json,
            short_functions: !is_json && (has_tags || !has_long_forms),
            indents_lists: indented >= flush,
            has_blocks: true,
            gap: if is_json && !text.contains("\": ") && !text.contains("\" : ") {
                ""
            } else {
                " "
            },
        }
    }

    /// The same style, quoting strings as `model` does.
    pub fn like(&self, model: Option<&Node>) -> Self {
        match model.and_then(Node::as_scalar).map(|scalar| scalar.quoting) {
            Some(quoting @ (Quoting::Single | Quoting::Double)) => {
                Self { quoting, always_quotes: true, ..self.clone() }
            }
            _ => self.clone(),
        }
    }

    pub fn string(&self, text: &str, layout: Layout) -> String {
        if !self.always_quotes && can_be_plain(text, layout) {
            text.to_owned()
        } else if self.quoting == Quoting::Single && !text.contains(needs_escape) {
            format!("'{}'", text.replace('\'', "''"))
        } else {
            format!("\"{}\"", escaped(text))
        }
    }

    /// A function in its long form, unless it can be written as a tag.
    fn long_form(&self, name: &str, argument: &Fragment) -> Option<Fragment> {
        if self.short_functions && !matches!(argument, Fragment::Call(..)) {
            return None;
        }
        let key =
            if matches!(name, "Ref" | "Condition") { name.into() } else { format!("Fn::{name}") };
        Some(Fragment::Map(vec![(key, argument.clone())]))
    }

    /// The fragment in brackets. With a `margin`, JSON is spread over lines.
    pub fn flow(&self, fragment: &Fragment, margin: Option<&str>) -> String {
        let margin = margin.filter(|_| self.format == Format::Json);
        let inner = margin.map(|margin| format!("{margin}{}", self.step));
        let enclose = |open: char, members: Vec<String>, close: char| match (margin, &inner) {
            (Some(margin), Some(inner)) if !members.is_empty() => {
                let newline = self.line_break;
                let members = members.join(&format!(",{newline}{inner}"));
                format!("{open}{newline}{inner}{members}{newline}{margin}{close}")
            }
            _ => format!("{open}{}{close}", members.join(&format!(",{}", self.gap))),
        };
        let inner = inner.as_deref();
        match fragment {
            Fragment::Text(text) => self.string(text, Layout::Flow),
            Fragment::Literal(text) => text.clone(),
            Fragment::List(items) => {
                enclose('[', items.iter().map(|i| self.flow(i, inner)).collect(), ']')
            }
            Fragment::Map(entries) => enclose(
                '{',
                entries.iter().map(|(k, v)| self.flow_entry(k, v, inner)).collect(),
                '}',
            ),
            Fragment::Call(name, argument) => match self.long_form(name, argument) {
                Some(map) => self.flow(&map, margin),
                None => format!("!{name} {}", self.flow(&dotted(name, argument), None)),
            },
        }
    }

    pub fn flow_entry(&self, key: &str, value: &Fragment, margin: Option<&str>) -> String {
        format!("{}:{}{}", self.key(key, Layout::Flow), self.gap, self.flow(value, margin))
    }

    pub fn key(&self, key: &str, layout: Layout) -> String {
        Self { always_quotes: self.format == Format::Json, ..self.clone() }.string(key, layout)
    }

    /// `key: value` in block YAML, for a key that stands at `margin`.
    pub fn block_entry(&self, key: &str, value: &Fragment, margin: &str) -> String {
        format!("{}:{}", self.key(key, Layout::Block), self.after_colon(value, margin))
    }

    pub fn after_colon(&self, value: &Fragment, margin: &str) -> String {
        let is_flush = matches!(value, Fragment::List(_)) && !self.indents_lists;
        let inner = format!("{margin}{}", if is_flush { "" } else { &self.step });
        let separator = if self.takes_lines(value) {
            format!("{}{inner}", self.line_break)
        } else {
            " ".into()
        };
        separator + &self.block(value, &inner)
    }

    /// Whether the fragment is a block collection, which cannot share a line with its key.
    pub fn takes_lines(&self, fragment: &Fragment) -> bool {
        match fragment {
            Fragment::List(items) => !items.is_empty(),
            Fragment::Map(entries) => !entries.is_empty(),
            Fragment::Call(name, argument) => self.long_form(name, argument).is_some(),
            Fragment::Text(_) | Fragment::Literal(_) => false,
        }
    }

    /// The fragment in block YAML. Each line but the first starts with `margin`.
    pub fn block(&self, fragment: &Fragment, margin: &str) -> String {
        let newline = format!("{}{margin}", self.line_break);
        match fragment {
            Fragment::Text(text) if self.has_blocks && can_be_block(text) => {
                let lines = text.lines().map(|line| match line {
                    "" => self.line_break.to_owned(),
                    line => format!("{newline}{line}"),
                });
                std::iter::once("|".to_owned()).chain(lines).collect()
            }
            Fragment::Text(text) => self.string(text, Layout::Block),
            Fragment::List(items) if !items.is_empty() => items
                .iter()
                .map(|item| self.block_item(item, margin))
                .collect::<Vec<_>>()
                .join(&newline),
            Fragment::Map(entries) if !entries.is_empty() => {
                let entries =
                    entries.iter().map(|(key, value)| self.block_entry(key, value, margin));
                entries.collect::<Vec<_>>().join(&newline)
            }
            Fragment::Call(name, argument) => {
                match (self.long_form(name, argument), dotted(name, argument)) {
                    (Some(map), _) => self.block(&map, margin),
                    (None, text @ Fragment::Text(_)) => {
                        format!("!{name} {}", self.block(&text, margin))
                    }
                    (None, _) => self.flow(fragment, None),
                }
            }
            _ => self.flow(fragment, None),
        }
    }

    pub fn block_item(&self, item: &Fragment, margin: &str) -> String {
        format!("- {}", self.block(item, &format!("{margin}  ")))
    }
}

/// The short form of `Fn::GetAtt` is customarily written `Resource.Attribute`.
pub(super) fn dotted(function: &str, argument: &Fragment) -> Fragment {
    match (function, argument) {
        ("GetAtt", Fragment::List(parts))
            if let [Fragment::Text(a), Fragment::Text(b)] = &parts[..] =>
        {
            Fragment::Text(format!("{a}.{b}"))
        }
        _ => argument.clone(),
    }
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// The text as it stands between double quotes, in JSON and YAML alike.
pub(super) fn escaped(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '"' | '\\' => result.extend(['\\', c]),
            '\n' => result.push_str("\\n"),
            '\t' => result.push_str("\\t"),
            c if needs_escape(c) => _ = write!(result, "\\u{:04x}", u32::from(c)),
            c => result.push(c),
        }
    }
    result
}

/// Whether YAML 1.1 reads the text, unquoted, as that same string.
pub(super) fn can_be_plain(text: &str, layout: Layout) -> bool {
    const KEYWORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let is_dotted_number =
        text.matches('.').count() > 1 && text.starts_with(|c: char| c.is_ascii_digit());
    (text.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '$'))
        || is_dotted_number)
        && !text.ends_with([' ', ':'])
        && !text.contains(needs_escape)
        && !text.contains(": ")
        && !text.contains(" #")
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text))
        && (layout == Layout::Block || !text.contains([',', '[', ']', '{', '}', '?']))
}

fn can_be_block(text: &str) -> bool {
    text.ends_with('\n')
        && !text.ends_with("\n\n")
        && !text.starts_with(char::is_whitespace)
        && !text.contains(|c| c != '\n' && c != '\t' && needs_escape(c))
}
