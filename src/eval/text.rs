//! Strings that remember where each piece was written.

use std::fmt;
use std::ops::Range;

use bumpalo::Bump;

use crate::source::Span;
use crate::syntax::Node;
use crate::template::{Declaration, Parameter};

/// Stands in a text for a stretch that is not known. Shell, MIME and YAML
/// parsers all take this private-use character for part of a word.
pub const HOLE: char = '\u{e000}';
const HOLE_STR: &str = "\u{e000}";

/// A longer string is not evaluated, and becomes a hole.
pub const MAX_TEXT_BYTES: usize = 2 << 20;

/// What is known about an unknown.
#[derive(Clone, Copy, Debug)]
pub enum Hole<'t> {
    Parameter(&'t Parameter<'t>),
    Ref(&'t Declaration<'t>),
    Attribute(&'t Declaration<'t>, &'t str),
    /// `AWS::Region` and the like.
    Pseudo(&'t str),
    /// The name or ID of a stack other than the top one.
    OfStack(usize, &'t str),
    Import(&'t Text<'t>),
    /// The value of the SSM parameter at this path.
    Ssm(&'t Text<'t>),
    /// The region's Availability Zones, or the one at an index.
    Zone(Option<usize>),
    /// A look-up of a key that its mapping lacks.
    MissingKey,
    Other,
}

impl Hole<'_> {
    /// Whether both are certain to have the same value.
    pub fn is_same(self, other: Self) -> bool {
        match (self, other) {
            (Hole::Parameter(a), Hole::Parameter(b)) => std::ptr::eq(a, b),
            (Hole::Ref(a), Hole::Ref(b)) => a == b,
            (Hole::Attribute(a, x), Hole::Attribute(b, y)) => a == b && x == y,
            (Hole::Pseudo(a), Hole::Pseudo(b)) => a == b,
            (Hole::OfStack(a, x), Hole::OfStack(b, y)) => a == b && x == y,
            (Hole::Import(a), Hole::Import(b)) | (Hole::Ssm(a), Hole::Ssm(b)) => a.is_same(*b),
            (Hole::Zone(Some(a)), Hole::Zone(Some(b))) => a == b,
            _ => false,
        }
    }

    /// Whether it is certain to be one word that is not empty, as a resource's ID is.
    pub fn is_one_value(self) -> bool {
        match self {
            Hole::Ref(resource)
            | Hole::Attribute(resource, "Arn" | "GroupId" | "ClusterSecurityGroupId") => {
                resource.type_name.starts_with("AWS::")
                    && !resource.type_name.starts_with("AWS::CloudFormation::")
            }
            Hole::Parameter(parameter) => parameter.type_name.starts_with("AWS::EC2::"),
            Hole::Zone(index) => index.is_some(),
            _ => false,
        }
    }

    /// The name by which `Fn::Sub` would refer to it.
    pub fn variable(self) -> Option<String> {
        match self {
            Hole::Parameter(parameter) => Some(parameter.name.to_owned()),
            Hole::Ref(resource) => Some(resource.name.to_owned()),
            Hole::Attribute(resource, name) => Some(format!("{}.{name}", resource.name)),
            Hole::Pseudo(name) | Hole::OfStack(_, name) => Some(name.to_owned()),
            _ => None,
        }
    }
}

/// Where a piece of text comes from.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'t> {
    /// Copied from a scalar, starting at this offset of its text.
    Written(&'t Node<'t>, usize),
    /// Computed from what stands at the span, and so not open to edits.
    Derived(Span),
    Hole(Span, Hole<'t>),
}

/// A piece, and the range of the whole string that it fills. The range may be empty.
type Placed<'t> = (Range<usize>, Piece<'t>);

#[derive(Clone, Copy, Debug)]
enum Pieces<'t> {
    Scalar(&'t Node<'t>),
    Several(&'t [Placed<'t>]),
}

/// An offset in the text of a scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cursor<'t> {
    pub scalar: &'t Node<'t>,
    pub offset: usize,
}

/// A run of known text and holes. Slicing is free and keeps the origins.
#[derive(Clone, Copy, Debug)]
pub struct Text<'t> {
    text: &'t str,
    /// Where `text` starts in the whole string that `pieces` describe.
    start: usize,
    pieces: Pieces<'t>,
}

impl<'t> Text<'t> {
    /// The text of a scalar node.
    pub fn written(scalar: &'t Node<'t>) -> Self {
        let scalar = scalar.resolved();
        Self { text: scalar.as_str().unwrap_or_default(), start: 0, pieces: Pieces::Scalar(scalar) }
    }

    pub fn derived(arena: &'t Bump, text: &'t str, from: Span) -> Self {
        Self::single(arena, text, Piece::Derived(from))
    }

    pub fn hole(arena: &'t Bump, hole: Hole<'t>, at: Span) -> Self {
        Self::single(arena, HOLE_STR, Piece::Hole(at, hole))
    }

    fn single(arena: &'t Bump, text: &'t str, piece: Piece<'t>) -> Self {
        Self { text, start: 0, pieces: Pieces::Several(arena.alloc([(0..text.len(), piece)])) }
    }

    /// The text, with [`HOLE`] for each hole.
    pub fn as_str(self) -> &'t str {
        self.text
    }

    /// The text, if it has no hole.
    pub fn known(self) -> Option<&'t str> {
        (self.text.is_ascii() || !self.text.contains(HOLE)).then_some(self.text)
    }

    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    /// The scalar, if the text is all of one scalar.
    pub fn as_whole_scalar(self) -> Option<&'t Node<'t>> {
        let node = match self.pieces {
            Pieces::Scalar(node) => node,
            Pieces::Several(_) => self.stretch()?.0,
        };
        (node.as_str() == Some(self.text)).then_some(node)
    }

    /// The same text, closed to edits.
    pub fn sealed(self, arena: &'t Bump) -> Self {
        Self::derived(arena, self.text, self.span())
    }

    /// The hole, if the text is one hole and nothing else.
    pub fn as_hole(self) -> Option<Hole<'t>> {
        (self.text == HOLE_STR).then(|| self.holes().next().unwrap_or(Hole::Other))
    }

    pub fn holes(self) -> impl Iterator<Item = Hole<'t>> {
        self.pieces().filter_map(|(text, piece)| match piece {
            Piece::Hole(_, hole) if !text.is_empty() => Some(hole),
            _ => None,
        })
    }

    /// Whether both are certain to be the same string.
    pub fn is_same(self, other: Self) -> bool {
        self.text == other.text
            && self.holes().count() == self.text.matches(HOLE).count()
            && self.holes().zip(other.holes()).all(|(a, b)| a.is_same(b))
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        let text = self.text.get(range.clone()).unwrap_or_default();
        Self { text, start: self.start + range.start.min(self.text.len()), pieces: self.pieces }
    }

    /// The slice that `part`, a substring borrowed from [`Self::as_str`], stands for.
    pub fn part(self, part: &str) -> Self {
        self.range_of(part).map_or(self, |range| self.slice(range))
    }

    /// Where `part` stands, if it is borrowed from [`Self::as_str`].
    pub fn range_of(self, part: &str) -> Option<Range<usize>> {
        let start = (part.as_ptr() as usize).checked_sub(self.text.as_ptr() as usize)?;
        (start + part.len() <= self.text.len()).then(|| start..start + part.len())
    }

    pub fn trim(self) -> Self {
        self.part(self.text.trim())
    }

    pub fn strip_prefix(self, prefix: &str) -> Option<Self> {
        self.text.strip_prefix(prefix).map(|rest| self.part(rest))
    }

    pub fn split(self, separator: char) -> impl Iterator<Item = Self> {
        self.text.split(separator).map(move |part| self.part(part))
    }

    pub fn split_once(self, separator: char) -> Option<(Self, Self)> {
        self.text.split_once(separator).map(|(left, right)| (self.part(left), self.part(right)))
    }

    pub fn words(self) -> impl Iterator<Item = Self> {
        self.text.split_whitespace().map(move |word| self.part(word))
    }

    /// The first line that is not blank.
    pub fn first_line(self) -> Self {
        self.text.trim_start().lines().next().map_or(self, |line| self.part(line.trim_end()))
    }

    /// Each piece with its share of the text. Pieces that only touch either end come too, empty.
    pub fn pieces(self) -> impl DoubleEndedIterator<Item = (&'t str, Piece<'t>)> {
        self.placed().map(move |(range, piece)| (&self.text[range], piece))
    }

    fn placed(self) -> impl DoubleEndedIterator<Item = Placed<'t>> {
        let (start, end) = (self.start, self.start + self.text.len());
        let (only, several) = match self.pieces {
            Pieces::Scalar(node) => {
                (Some((0..self.text.len(), Piece::Written(node, start))), &[][..])
            }
            Pieces::Several(all) => {
                let from = all.partition_point(|(range, _)| range.end < start);
                let to = all.partition_point(|(range, _)| range.start <= end);
                (None, all.get(from..to).unwrap_or_default())
            }
        };
        only.into_iter().chain(several.iter().map(move |(range, piece)| {
            let (from, to) = (range.start.max(start), range.end.min(end));
            let piece = match *piece {
                Piece::Written(node, offset) => Piece::Written(node, offset + from - range.start),
                other => other,
            };
            (from - start..to - start, piece)
        }))
    }

    /// The places in scalars where this text starts, innermost first.
    pub fn starts(self) -> impl Iterator<Item = Cursor<'t>> {
        self.slice(0..0).cursors().rev()
    }

    /// The places in scalars where this text ends, innermost first.
    pub fn ends(self) -> impl Iterator<Item = Cursor<'t>> {
        self.slice(self.text.len()..self.text.len()).cursors()
    }

    fn cursors(self) -> impl DoubleEndedIterator<Item = Cursor<'t>> {
        self.placed().filter_map(|(_, piece)| match piece {
            Piece::Written(scalar, offset) => Some(Cursor { scalar, offset }),
            _ => None,
        })
    }

    /// Whether nothing was joined to make it.
    pub fn is_of_one_piece(self) -> bool {
        self.pieces().filter(|(text, _)| !text.is_empty()).nth(1).is_none()
    }

    /// The one stretch of one scalar that yields this text, `${variables}` included.
    pub fn stretch(self) -> Option<(&'t Node<'t>, Range<usize>)> {
        self.starts().find_map(|start| {
            let is_end = |end: &Cursor| end.scalar == start.scalar && end.offset >= start.offset;
            let end = self.ends().find(is_end)?;
            (end.offset > start.offset || self.is_empty())
                .then_some((start.scalar, start.offset..end.offset))
        })
    }

    /// Where the text is written. For a whole scalar that includes the quotes.
    pub fn span(self) -> Span {
        let mut filled = self.pieces().filter(|(text, _)| !text.is_empty());
        let (first, second) = (filled.next(), filled.next());
        let stretch = if first.is_none() || second.is_some() { self.stretch() } else { None };
        let (node, range) = match (stretch, first.or_else(|| self.pieces().next())) {
            (Some(stretch), _) => stretch,
            (None, Some((text, Piece::Written(node, offset)))) => {
                (node, offset..offset + text.len())
            }
            (None, Some((_, Piece::Derived(span) | Piece::Hole(span, _)))) => return span,
            (None, None) => return Span::default(),
        };
        match node.as_scalar() {
            Some(scalar) if scalar.is_block() || range.len() < scalar.text().len() => {
                scalar.locate(range)
            }
            _ => node.span,
        }
    }
}

/// Shows holes by name where they have one.
impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().try_for_each(|(text, piece)| match piece {
            Piece::Hole(_, hole) if !text.is_empty() => match hole.variable() {
                Some(name) => write!(f, "${{{name}}}"),
                None => f.write_str("..."),
            },
            _ => f.write_str(text),
        })
    }
}

/// Joins texts into one.
#[derive(Default)]
pub struct TextBuilder<'t> {
    parts: Vec<Text<'t>>,
}

impl<'t> TextBuilder<'t> {
    pub fn push(&mut self, part: Text<'t>) {
        self.parts.push(part);
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// `None` if the result would pass [`MAX_TEXT_BYTES`].
    pub fn finish(&mut self, arena: &'t Bump) -> Option<Text<'t>> {
        if self.parts.len() == 1 {
            return self.parts.pop();
        }
        let mut text = String::new();
        let mut pieces = Vec::with_capacity(self.parts.len());
        for part in self.parts.drain(..) {
            let base = text.len();
            text.push_str(part.text);
            pieces.extend(part.placed().map(|(at, piece)| (base + at.start..base + at.end, piece)));
            if text.len().max(pieces.len() * 8) > MAX_TEXT_BYTES {
                return None;
            }
        }
        let pieces = Pieces::Several(arena.alloc_slice_fill_iter(pieces));
        Some(Text { text: arena.alloc_str(&text), start: 0, pieces })
    }
}
