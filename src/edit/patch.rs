use super::Change;
use super::style::line_break;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// May reach into the line break that an unfinished last line is taken to have.
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub(super) fn new(start: usize, end: usize, text: impl Into<String>) -> Self {
        Self { span: Span::new(start, end), text: text.into() }
    }
}

/// The byte edits of one fix, in order and not overlapping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Patch {
    pub(super) edits: Vec<Edit>,
    /// The lists and maps whose members change. Two patches cannot both rearrange one.
    pub(super) collections: Vec<Span>,
    /// What the edits are meant to do.
    pub(super) changes: Vec<Change>,
    /// Whether an unfinished last line gets its line break.
    pub(super) finishes_last_line: bool,
}

impl Patch {
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// Whether the two cannot get in each other's way.
    pub fn admits(&self, other: &Patch) -> bool {
        let touches = |edit: &Edit| {
            let next = self.edits.partition_point(|mine| mine.span.end() < edit.span.start());
            self.edits.get(next).is_some_and(|mine| mine.span.start() <= edit.span.end())
        };
        !other.edits.iter().any(touches)
            && other.collections.iter().all(|span| self.collections.binary_search(span).is_err())
    }

    /// Takes in a patch that it [admits](Self::admits).
    pub fn absorb(&mut self, other: &Patch) {
        for edit in &other.edits {
            self.edits
                .insert(self.edits.partition_point(|mine| mine.span <= edit.span), edit.clone());
        }
        for &span in &other.collections {
            self.collections.insert(self.collections.partition_point(|mine| *mine < span), span);
        }
        self.changes.extend_from_slice(&other.changes);
        self.finishes_last_line |= other.finishes_last_line;
    }

    pub fn apply(&self, text: &str) -> String {
        let padding = if text.ends_with(['\n', '\r']) { "" } else { line_break(text) };
        let padded = [text, padding].concat();
        let mut result = String::with_capacity(padded.len());
        let mut done = 0;
        for edit in &self.edits {
            result.push_str(Span::new(done, edit.span.start()).of(&padded));
            result.push_str(&edit.text);
            done = edit.span.end();
        }
        result.push_str(Span::new(done, padded.len()).of(&padded));
        if !self.finishes_last_line {
            result.truncate(result.strip_suffix(padding).map_or(result.len(), str::len));
        }
        result
    }
}
