//! Files, byte spans, and line and column look-up.

mod lines;
mod span;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use lines::LineIndex;
pub use lines::Position;
pub use span::Span;

/// The largest file that is read. CloudFormation itself stops at 1 MB.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The text that [`SourceFile::decode`] would hold, mostly without a copy.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// A file's text, and what is needed to write it back as it was saved.
#[derive(Clone, Debug)]
pub struct SourceFile {
    path: Arc<Path>,
    text: String,
    /// The encoding that the file's byte-order mark names, if it has one.
    marked: Option<&'static Encoding>,
    is_lossy: bool,
    lines: OnceLock<LineIndex>,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self {
            path: path.into().into(),
            text: text.into(),
            marked: None,
            is_lossy: false,
            lines: OnceLock::new(),
        }
    }

    /// Reads UTF-8, or whatever a byte-order mark names. Malformed bytes become U+FFFD.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let (text, _, is_lossy) = UTF_8.decode(bytes);
        Self { marked, is_lossy, ..Self::new(path, text) }
    }

    /// The bytes to save, in the encoding that the file came in.
    pub fn encode(&self) -> Vec<u8> {
        let text = self.text_with_mark();
        match self.marked {
            Some(e) if e == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(e) if e == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }

    /// The text, led by its byte-order mark, if it came with one.
    pub fn text_with_mark(&self) -> String {
        self.marked.map_or("", |_| "\u{feff}").to_owned() + &self.text
    }

    /// The same file with other contents.
    pub fn with_text(&self, text: String) -> Self {
        Self {
            path: self.path.clone(),
            text,
            marked: self.marked,
            is_lossy: self.is_lossy,
            lines: OnceLock::new(),
        }
    }

    /// Whether some bytes were malformed, so that [`Self::encode`] cannot give them back.
    pub fn is_lossy(&self) -> bool {
        self.is_lossy
    }

    pub fn path(&self) -> &Arc<Path> {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.text, offset)
    }

    /// Where a line stands, without its line break. Lines count from 1.
    pub fn line(&self, number: usize) -> Option<Span> {
        self.lines_from(number).next()
    }

    /// That [line](Self::line), and those after it.
    pub fn lines_from(&self, number: usize) -> impl Iterator<Item = Span> {
        self.lines().lines_from(&self.text, number)
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marked_files_are_written_back_as_they_came() {
        let marked = "\u{feff}é: b\r\n";
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.as_bytes(), &little, &big] {
            let file = SourceFile::decode("a", bytes);
            assert_eq!(file.text(), "é: b\r\n");
            assert_eq!(file.encode(), bytes);
        }
    }

    #[test]
    fn columns_count_characters() {
        let text = format!("a\r\n{}x\rz", "é".repeat(900));
        let file = SourceFile::new("a", text.as_str());
        assert_eq!(file.position(text.find('x').unwrap()), Position { line: 2, column: 901 });
        assert_eq!(file.position(text.len()), Position { line: 3, column: 2 });
        assert_eq!(file.line(1), Some(Span::new(0, 1)));
    }
}
