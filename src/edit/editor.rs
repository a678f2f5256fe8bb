//! From changes of the tree to edits of the text.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::block::end_of;
use super::collection::Rearrangement;
use super::scalar::Splice;
use super::style::{Style, margin, padding};
use super::{Change, Edit, Fragment, Patch};
use crate::source::Span;
use crate::syntax::{Document, Entry, Format, Kind, Layout, Node, next_dash};

pub struct Editor<'d> {
    pub(super) document: &'d Document<'d>,
    pub(super) text: &'d str,
    style: OnceCell<Style>,
}

impl<'d> Editor<'d> {
    pub fn new(document: &'d Document<'d>) -> Self {
        Self { document, text: document.text, style: OnceCell::new() }
    }

    pub(super) fn style(&self) -> &Style {
        self.style.get_or_init(|| Style::of(self.document))
    }

    /// `None` if there is nothing to change, or a change would lose a comment or reach too far.
    pub fn patch(&self, changes: &[Change]) -> Option<Patch> {
        let mut edits = Vec::new();
        let mut rearranged: BTreeMap<Span, Rearrangement> = BTreeMap::new();
        let mut spliced: BTreeMap<Span, Vec<Splice>> = BTreeMap::new();
        for change in changes {
            match change {
                // Where its aliases stand, another kind of value may be wanted than here.
                Change::Replace { node, with: Fragment::Call(..) }
                    if self.document.aliased.contains(node) =>
                {
                    return None;
                }
                Change::Replace { node, with } => {
                    edits.push(self.replace(&self.path_to(*node)?, with)?)
                }
                Change::Splice { range, with, .. } if range.is_empty() && with.is_empty() => {}
                Change::Splice { scalar, range, with } => {
                    spliced.entry(*scalar).or_default().push((range, with));
                }
                Change::Nest { .. } => {}
                Change::Remove { member } => {
                    let (collection, index) = self.member(*member)?;
                    rearranged.entry(collection).or_default().removed.insert(index);
                }
                Change::RemoveBetween { first, last } => {
                    let ((list, first), (same, last)) = (self.member(*first)?, self.member(*last)?);
                    (list == same && first < last).then_some(())?;
                    rearranged.entry(list).or_default().removed.extend(first + 1..last);
                }
                Change::Insert { collection, index, key, value } => {
                    rearranged.entry(*collection).or_default().add(*index, key.as_deref(), value);
                }
            }
        }
        for (scalar, splices) in spliced {
            edits.extend(self.splice(&self.path_to(scalar)?, splices)?);
        }
        // Inner collections first, as one may end where the outer one gains a member.
        for (span, rearrangement) in rearranged.iter().rev() {
            // Members added to or taken from an anchor would come and go wherever it is used.
            if self.document.aliased.iter().any(|anchor| anchor.contains(*span)) {
                return None;
            }
            edits.extend(self.rearrange(&self.path_to(*span)?, rearrangement)?);
        }
        for change in changes {
            if let Change::Nest { map, key, beside } = change {
                let nested = self.nest(self.path_to(*map)?.last()?, key, beside, &mut edits)?;
                edits.push(nested);
            }
        }
        edits.retain(|edit| {
            edit.span.end() > self.text.len() || edit.span.of(self.text) != edit.text
        });
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|a, b| a == b && !a.span.is_empty());
        let overlaps = edits.windows(2).any(|pair| pair[0].span.end() > pair[1].span.start());
        (!edits.is_empty() && !overlaps).then_some(())?;
        let (collections, changes) = (rearranged.into_keys().collect(), changes.to_vec());
        self.minding_the_end(Patch { edits, collections, changes, finishes_last_line: false })
    }

    /// The nodes from the root down to the one with exactly this span.
    fn path_to(&self, span: Span) -> Option<Vec<&'d Node<'d>>> {
        let mut path = self.document.root.path_to(span);
        path.truncate(path.iter().position(|node| node.span == span)? + 1);
        Some(path)
    }

    /// The collection that has this item or key, and its index there.
    fn member(&self, span: Span) -> Option<(Span, usize)> {
        let [.., parent, _] = self.path_to(span)?[..] else { return None };
        let index = match &parent.kind {
            Kind::List(list) => list.items.iter().position(|item| item.span == span),
            Kind::Map(map) => map.written().iter().position(|entry| entry.key.span == span),
            _ => None,
        };
        Some((parent.span, index?))
    }

    /// The layout that the last node of `path` has to fit into.
    pub(super) fn surroundings(path: &[&Node]) -> Layout {
        let parents = &path[..path.len().saturating_sub(1)];
        let is_flow = |node: &&Node| match &node.kind {
            Kind::List(list) => list.layout == Layout::Flow,
            Kind::Map(map) => map.layout == Layout::Flow,
            _ => false,
        };
        if parents.iter().any(is_flow) { Layout::Flow } else { Layout::Block }
    }

    pub(super) fn replace(&self, path: &[&Node], with: &Fragment) -> Option<Edit> {
        let [.., parent, node] = path else { return None };
        let mut style =
            self.style().like(Some(*node).filter(|_| matches!(with, Fragment::Text(_))));
        let (start, end) = (node.span.start(), end_of(node));
        let is_collection = |node: &&&Node| node.as_map().is_some() || node.as_list().is_some();
        let holder = path.iter().rev().skip(1).find(is_collection)?;
        let is_flow = Self::surroundings(path) == Layout::Flow;
        style.has_blocks =
            !is_flow && !self.would_swallow(end, padding(self.text, holder.span.start()).len());
        // Neither a key nor a tag can be followed by a tag or a block collection.
        let can_follow_tag = match with {
            Fragment::Call(..) => false,
            Fragment::Text(_) | Fragment::Literal(_) => is_flow || !self.is_block(node),
            Fragment::List(_) | Fragment::Map(_) => is_flow,
        };
        let entry = parent.as_map().and_then(|map| map.written_at(node.span));
        let edit = match entry.filter(|entry| entry.value == **node) {
            None if parent.as_list().is_none() && !can_follow_tag => return None,
            _ if is_flow => {
                let member_start = entry.map_or(start, |entry| entry.key.span.start());
                let space = if node.span.is_empty() { " " } else { "" };
                Edit::new(
                    start,
                    end,
                    space.to_owned() + &style.flow(with, margin(self.text, member_start)),
                )
            }
            Some(entry)
                if style.takes_lines(with) || node.span.is_empty() || self.is_block(node) =>
            {
                let colon = entry.key.span.end() + self.text[entry.key.span.end()..].find(':')? + 1;
                if self.text[colon..start.max(colon)].contains('&') {
                    return None;
                }
                Edit::new(
                    colon,
                    end,
                    style.after_colon(with, &padding(self.text, entry.key.span.start())),
                )
            }
            Some(entry) => {
                let inner = padding(self.text, entry.key.span.start()) + &style.step;
                Edit::new(start, end, style.block(with, &inner))
            }
            // A block collection cannot share a line with its anchor.
            None if style.takes_lines(with)
                && !self.text[..start].trim_end_matches(' ').ends_with(['-', '\n', '\r']) =>
            {
                Edit::new(start, end, style.flow(with, None))
            }
            None => Edit::new(start, end, style.block(with, &padding(self.text, start))),
        };
        self.comments(edit.span).is_empty().then_some(edit)
    }

    fn is_block(&self, node: &Node) -> bool {
        margin(self.text, node.span.start()).is_some() && node.as_scalar().is_none()
    }

    /// The comments that start within `span`.
    pub(super) fn comments(&self, span: Span) -> Vec<&'d str> {
        if self.document.format == Format::Json {
            return Vec::new();
        }
        let mut comments = Vec::new();
        let mut done = 0;
        for at in
            memchr::memchr_iter(b'#', span.of(self.text).as_bytes()).map(|at| at + span.start())
        {
            if let Some(comment) = self.document.comment_at(at).filter(|_| at >= done) {
                comments.push(comment);
                done = at + comment.len();
            }
        }
        comments
    }

    /// Where each member of a collection stands, from its dash or key on.
    pub(super) fn members(&self, collection: &Node) -> Option<(Vec<Span>, Layout)> {
        match &collection.kind {
            Kind::Map(map) => {
                let whole = |entry: &Entry| Span::new(entry.key.span.start(), end_of(&entry.value));
                Some((map.written().iter().map(whole).collect(), map.layout))
            }
            Kind::List(list) => {
                let mut after = collection.span.start();
                let spans = list.items.iter().map(|item| {
                    let is_block = list.layout == Layout::Block;
                    let start =
                        if is_block { next_dash(self.text, after) } else { item.span.start() };
                    after = end_of(item);
                    Span::new(start, after)
                });
                Some((spans.collect(), list.layout))
            }
            _ => None,
        }
    }
}
