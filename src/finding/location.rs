use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::source::{Position, SourceFile, Span};

/// A place in a file. It holds enough to be shown after the file's text has been dropped.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<Path>,
    pub span: Span,
    pub start: Position,
    /// Exclusive.
    pub end: Position,
    pub excerpt: Excerpt,
}

/// The line on which a location starts, and its neighbours. Long lines are clipped.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub above: Option<String>,
    pub line: String,
    pub below: Option<String>,
    /// The bytes of `line` that belong to the location.
    pub highlight: Range<usize>,
    /// Whether `line` is only a window on the file's line.
    pub is_clipped: bool,
}

/// The most bytes of one line that an excerpt keeps.
const WIDTH: usize = 200;

impl Location {
    pub fn new(file: &SourceFile, span: Span) -> Self {
        let (start, end) = (file.position(span.start()), file.position(span.end()));
        Self {
            file: file.path().clone(),
            span,
            start,
            end,
            excerpt: Excerpt::new(file, span, start.line),
        }
    }

    /// With nothing of the text around it, which in a parameter file may be a secret.
    pub fn isolated(self) -> Self {
        let line = self.excerpt.line[self.excerpt.highlight.clone()].to_owned();
        Self {
            excerpt: Excerpt {
                above: None,
                highlight: 0..line.len(),
                line,
                below: None,
                is_clipped: true,
            },
            ..self
        }
    }

    /// The path with forward slashes, as every report prints it.
    pub fn path(&self) -> String {
        self.file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

impl Excerpt {
    fn new(file: &SourceFile, span: Span, number: usize) -> Self {
        let mut lines = file.lines_from((number - 1).max(1));
        let above = (number > 1).then(|| lines.next()).flatten();
        let line_span = lines.next().unwrap_or_default();
        let line = line_span.of(file.text());
        let offset = |at: usize| line.floor_char_boundary(at.saturating_sub(line_span.start()));
        let (start, end) = (offset(span.start()), offset(span.end()));
        let neighbour = |line: Option<Span>| {
            let text = line?.of(file.text());
            (text.len() <= WIDTH && !text.trim().is_empty()).then(|| text.to_owned())
        };
        if line.len() <= WIDTH {
            let (above, below) = (neighbour(above), neighbour(lines.next()));
            return Self {
                above,
                line: line.into(),
                below,
                highlight: start..end,
                is_clipped: false,
            };
        }
        let from = line.floor_char_boundary(start.saturating_sub(WIDTH / 5));
        let to = line.floor_char_boundary((from + WIDTH / 2).max(end).min(from + WIDTH));
        let (before, after) =
            (if from > 0 { "…" } else { "" }, if to < line.len() { "…" } else { "" });
        let shift = |at: usize| at.min(to) - from + before.len();
        let (line, highlight) =
            ([before, &line[from..to], after].concat(), shift(start)..shift(end));
        Self { above: None, line, below: None, highlight, is_clipped: true }
    }
}
