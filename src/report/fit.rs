//! Keeping lines within a terminal, which would fold them in mid-word and away from their marks.

use std::borrow::Cow;

use textwrap::{Options, WordSeparator, WordSplitter};

use super::Presentation;
use crate::finding::{Excerpt, Location};

const NARROWEST: usize = 40;
const NARROWEST_COLUMN: usize = 24;
/// The columns that a line's number and the frame take.
const GUTTER: usize = 9;
const CUT: &str = "…";

/// Wraps at spaces only, so that a name, a flag or a path can be copied.
pub(super) fn between_words(width: usize) -> Options<'static> {
    Options::new(width.max(NARROWEST))
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation)
        .word_separator(WordSeparator::AsciiSpace)
}

impl Presentation {
    pub(super) fn fit_prose(self, text: &str) -> String {
        if self.is_terminal { textwrap::fill(text, between_words(self.width)) } else { text.into() }
    }

    /// For text that starts in the column `indent`, and stays to the right of it.
    pub(super) fn fit_beside(self, indent: usize, text: &str) -> String {
        let (margin, room) = (" ".repeat(indent), self.width.max(indent + NARROWEST_COLUMN));
        let options = between_words(room).initial_indent(&margin).subsequent_indent(&margin);
        if self.is_terminal {
            textwrap::fill(text, options).trim_start().into()
        } else {
            text.into()
        }
    }

    /// One item of a list. Its further lines stand further in.
    pub(super) fn fit_item(self, indent: &str, text: &str) -> String {
        let hanging = format!("{indent}    ");
        let options = between_words(self.width).initial_indent(indent).subsequent_indent(&hanging);
        if self.is_terminal { textwrap::fill(text, options) } else { [indent, text].concat() }
    }

    /// For Markdown whose lines are already broken, for a wider page.
    pub(super) fn fit_markdown(self, text: &str) -> String {
        if !self.is_terminal || text.lines().all(|line| line.chars().count() <= self.width) {
            return text.into();
        }
        let refill = |paragraph: &str| {
            if paragraph.starts_with(['|', '`']) && paragraph.ends_with(['|', '`']) {
                return paragraph.to_owned();
            }
            let indent = if paragraph.starts_with("- ") { "  " } else { "" };
            let items = paragraph
                .split("\n- ")
                .map(|item| item.split_whitespace().collect::<Vec<_>>().join(" "));
            let text = items.collect::<Vec<_>>().join("\n- ");
            let options = between_words(self.width).subsequent_indent(indent);
            text.lines().map(|item| textwrap::fill(item, &options)).collect::<Vec<_>>().join("\n")
        };
        text.split("\n\n").map(refill).collect::<Vec<_>>().join("\n\n")
    }

    pub(super) fn fit_source(self, location: &Location) -> Cow<'_, Location> {
        if !self.is_terminal {
            return Cow::Borrowed(location);
        }
        let excerpt = fitted(&location.excerpt, self.width.max(NARROWEST) - GUTTER);
        Cow::Owned(Location { excerpt, ..location.clone() })
    }
}

/// At most `room` characters of each line, among them the start of the highlight.
fn fitted(excerpt: &Excerpt, room: usize) -> Excerpt {
    let Excerpt { line, highlight, .. } = excerpt;
    let column = |offset: usize| line[..offset].chars().count();
    let is_in_sight =
        highlight.end <= kept(line, room).len() || column(highlight.start) <= room / 2;
    if !is_in_sight {
        let from = line.floor_char_boundary(highlight.start.saturating_sub(room / 4));
        let shift = |offset: usize| offset - from + CUT.len();
        let rest = Excerpt {
            above: None,
            line: [CUT, &line[from..]].concat(),
            below: None,
            highlight: shift(highlight.start)..shift(highlight.end),
            is_clipped: true,
        };
        return cut_short(&rest, room);
    }
    cut_short(excerpt, room)
}

fn cut_short(excerpt: &Excerpt, room: usize) -> Excerpt {
    let cut = |line: &String| match kept(line, room) {
        whole if whole.len() == line.len() => line.clone(),
        start => [start, CUT].concat(),
    };
    let end = kept(&excerpt.line, room).len();
    Excerpt {
        above: excerpt.above.as_ref().map(cut),
        line: cut(&excerpt.line),
        below: excerpt.below.as_ref().map(cut),
        highlight: excerpt.highlight.start.min(end)..excerpt.highlight.end.min(end),
        is_clipped: excerpt.is_clipped,
    }
}

/// All of `line` if it fits, or else as much as fits before the mark of a cut.
fn kept(line: &str, room: usize) -> &str {
    let mut rest = line.char_indices().skip(room - 1);
    match (rest.next(), rest.next()) {
        (Some((end, _)), Some(_)) => &line[..end],
        _ => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_broken_anew_but_for_its_tables() {
        let narrow =
            Presentation { color: false, width: 40, is_terminal: true, shows_notes: false };
        let (words, table) = ("word ".repeat(9) + "end", format!("| {} |", "cell ".repeat(9)));
        let (full, rest) = ("word ".repeat(7), "word word end");
        assert_eq!(
            narrow.fit_markdown(&format!("{words}\nmore\n\n- {words}\n- last\n\n{table}")),
            format!(
                "{full}word\nword end more\n\n- {}\n  {rest}\n- last\n\n{table}",
                full.trim_end()
            )
        );
    }

    #[test]
    fn further_lines_keep_their_margin_and_a_pipe_gets_none() {
        let narrow =
            Presentation { color: false, width: 40, is_terminal: true, shows_notes: false };
        let text = "word ".repeat(7) + "end";
        let (first, rest) = text.split_at(29);
        assert_eq!(narrow.fit_beside(10, &text), format!("{first}\n{}{rest}", " ".repeat(9)));
        let (first, rest) = text.split_at(34);
        assert_eq!(narrow.fit_item("    ", &text), format!("    {first}\n       {rest}"));
        let piped = Presentation { is_terminal: false, ..narrow };
        assert_eq!(piped.fit_beside(10, &text), text);
        assert_eq!(piped.fit_item("    ", &text), format!("    {text}"));
    }

    #[test]
    fn a_highlight_stays_in_sight_wherever_it_lies() {
        let line = "größe → ".repeat(12);
        for (start, first) in line.char_indices() {
            for end in [start + first.len_utf8(), line.len()] {
                let (above, below) = (Some(line.clone()), None);
                let (line, highlight) = (line.clone(), start..end);
                let short =
                    fitted(&Excerpt { above, line, below, highlight, is_clipped: false }, 31);
                assert!(short.line[short.highlight].starts_with(first));
                assert!(short.above.iter().chain([&short.line]).all(|l| l.chars().count() <= 31));
            }
        }
    }
}
