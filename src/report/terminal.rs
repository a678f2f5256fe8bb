//! Keeping template text from acting on a terminal, and the colours that ekslint itself uses.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::Presentation;
use crate::finding::Severity;

/// One line of text in which each control character is a visible sign.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_bidi = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let acts =
        |c: char| c.is_control() && c != '\t' || is_bidi(c) || matches!(c, '\u{2028}' | '\u{2029}');
    let is_plain = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_plain || !text.contains(acts) {
        return text.into();
    }
    let sign = |c: char| match u32::from(c) {
        _ if !acts(c) => c,
        code @ 0..0x20 => char::from_u32(0x2400 + code).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(sign).collect()
}

impl Presentation {
    pub(super) fn paint(self, style: Style, text: impl Display) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

pub(super) fn style_of(severity: Severity) -> Style {
    let color = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    color.on_default().bold()
}
