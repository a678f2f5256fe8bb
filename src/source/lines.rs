use memchr::{memchr_iter, memchr2, memrchr2};

use super::Span;

/// Both count from 1; columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Counting a block's line breaks is many times faster than noting each. Characters are
/// counted too, so that a column in one-line JSON costs no more than any other.
const BLOCK: usize = 1024;

#[derive(Clone, Debug)]
pub(super) struct LineIndex {
    /// That of the first byte of each block, and of the end.
    positions: Vec<Position>,
}

impl LineIndex {
    pub(super) fn new(text: &str) -> Self {
        let mut positions = vec![Position { line: 1, column: 1 }];
        for start in (0..text.len()).step_by(BLOCK) {
            let end = text.len().min(start + BLOCK);
            positions.push(advance(positions[start / BLOCK], text.as_bytes(), start, end));
        }
        Self { positions }
    }

    pub(super) fn position(&self, text: &str, offset: usize) -> Position {
        let offset = offset.min(text.len());
        advance(self.positions[offset / BLOCK], text.as_bytes(), offset - offset % BLOCK, offset)
    }

    pub(super) fn lines_from(&self, text: &str, first: usize) -> impl Iterator<Item = Span> {
        let bytes = text.as_bytes();
        let mut next = self.start_of(bytes, first);
        (first..).map_while(move |number| {
            let start = next?;
            let near = &bytes[start..bytes.len().min(start + BLOCK)];
            next = memchr2(b'\n', b'\r', near)
                .map(|at| start + at + if ends_line(bytes, start + at) { 1 } else { 2 })
                .or_else(|| self.start_of(bytes, number + 1));
            let line = text[start..next.unwrap_or(text.len())].trim_end_matches(['\r', '\n']);
            Some(Span::new(start, start + line.len()))
        })
    }

    fn start_of(&self, bytes: &[u8], number: usize) -> Option<usize> {
        let blocks_before = self.positions.partition_point(|position| position.line < number);
        let Some(block) = blocks_before.checked_sub(1) else { return (number == 1).then_some(0) };
        let (mut at, mut line) = (block * BLOCK, self.positions[block].line);
        while line < number {
            at += memchr2(b'\n', b'\r', bytes.get(at..)?)? + 1;
            line += usize::from(ends_line(bytes, at - 1));
        }
        Some(at)
    }
}

/// For a line feed or a carriage return. Of the two together, the line feed does.
fn ends_line(bytes: &[u8], at: usize) -> bool {
    !bytes[at..].starts_with(b"\r\n")
}

/// The position of `end`, given that of `start`.
fn advance(from: Position, bytes: &[u8], start: usize, end: usize) -> Position {
    let stretch = &bytes[start..end];
    let returns = memchr_iter(b'\r', stretch).filter(|at| ends_line(bytes, start + at));
    let breaks = memchr_iter(b'\n', stretch).count() + returns.count();
    if breaks == 0 {
        return Position { column: from.column + characters(stretch), ..from };
    }
    let whole = if ends_line(bytes, end - 1) { stretch } else { &stretch[..stretch.len() - 1] };
    let line_start = memrchr2(b'\n', b'\r', whole).map_or(0, |at| at + 1);
    Position { line: from.line + breaks, column: 1 + characters(&stretch[line_start..]) }
}

fn characters(bytes: &[u8]) -> usize {
    if bytes.is_ascii() {
        return bytes.len();
    }
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_agrees_with_counting_from_the_start() {
        let pieces = ["a\r\n", "é\r", "\n", "word\n", &"é".repeat(700), "\r\n", "\r\r"];
        let text: String = (0..1500).map(|at| pieces[at * at % 13 % 7 * (at % 9 / 8)]).collect();
        let index = LineIndex::new(&text);
        let (line_of, mut in_turn) =
            (|at| index.lines_from(&text, at).next(), index.lines_from(&text, 1));
        let (mut expected, mut start) = (Position { line: 1, column: 1 }, 0);
        for (at, character) in text.char_indices() {
            assert_eq!(index.position(&text, at), expected, "{at}");
            expected.column += 1;
            if matches!(character, '\r' | '\n') && ends_line(text.as_bytes(), at) {
                let line = text[start..at].trim_end_matches('\r');
                assert_eq!(line_of(expected.line).unwrap().of(&text), line);
                assert_eq!(in_turn.next(), line_of(expected.line));
                (expected, start) = (Position { line: expected.line + 1, column: 1 }, at + 1);
            }
        }
        assert_eq!(line_of(expected.line), Some(Span::new(start, text.len())));
        assert_eq!((line_of(0), line_of(expected.line + 1)), (None, None));
    }
}
