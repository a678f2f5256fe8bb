use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{DuplicateKey, Scalar};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Node<'s> {
    /// From the tag, quote or bracket to the last character of content.
    pub span: Span,
    pub kind: Kind<'s>,
}

#[derive(Clone, Debug)]
pub enum Kind<'s> {
    Scalar(Scalar<'s>),
    List(List<'s>),
    Map(Map<'s>),
    Tagged(Box<Tagged<'s>>),
    Alias(Arc<Node<'s>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Block,
    /// In brackets or braces, as all JSON is.
    Flow,
}

#[derive(Clone, Debug)]
pub struct List<'s> {
    pub items: Box<[Node<'s>]>,
    pub layout: Layout,
}

#[derive(Clone, Debug)]
pub struct Map<'s> {
    /// What `<<` keys and macros bring in, then what is written here.
    pub(super) entries: Box<[Entry<'s>]>,
    pub(super) merged: u32,
    pub layout: Layout,
}

#[derive(Clone, Debug)]
pub struct Entry<'s> {
    pub key: Node<'s>,
    pub value: Node<'s>,
    pub(super) overridden: bool,
}

/// A value under a YAML tag such as `!Ref`.
#[derive(Clone, Debug)]
pub struct Tagged<'s> {
    /// Without the `!`.
    pub name: &'s str,
    pub value: Node<'s>,
}

/// Nodes are equal when they are the same place in the file.
impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span
    }
}

impl<'s> Node<'s> {
    /// The node itself, or the one that it is an alias of.
    pub fn resolved(&self) -> &Node<'s> {
        match &self.kind {
            Kind::Alias(target) => target,
            _ => self,
        }
    }

    pub fn as_scalar(&self) -> Option<&Scalar<'s>> {
        match &self.resolved().kind {
            Kind::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_scalar().map(Scalar::text)
    }

    pub fn as_list(&self) -> Option<&[Node<'s>]> {
        match &self.resolved().kind {
            Kind::List(list) => Some(&list.items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map<'s>> {
        match &self.resolved().kind {
            Kind::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        self.as_scalar().is_some_and(Scalar::is_null)
    }

    pub fn entry(&self, key: &str) -> Option<&Entry<'s>> {
        self.as_map()?.entries.iter().rev().find(|entry| entry.name() == key && !entry.overridden)
    }

    pub fn get(&self, key: &str) -> Option<&Node<'s>> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The entries that take effect; none unless this is a map.
    pub fn entries(&self) -> impl Iterator<Item = &Entry<'s>> {
        self.as_map().into_iter().flat_map(|map| &map.entries).filter(|entry| !entry.overridden)
    }

    /// A list's items, or else the node itself: many keys take one value or several.
    pub fn one_or_many(&self) -> &[Node<'s>] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    /// Calls `visit` on this node and on every value beneath it that takes effect.
    pub fn walk<'n>(&'n self, visit: &mut impl FnMut(&'n Node<'s>)) {
        let node = self.resolved();
        visit(node);
        match &node.kind {
            Kind::List(list) => list.items.iter().for_each(|item| item.walk(visit)),
            Kind::Map(_) => node.entries().for_each(|entry| entry.value.walk(visit)),
            Kind::Tagged(tagged) => tagged.value.walk(visit),
            Kind::Scalar(_) | Kind::Alias(_) => {}
        }
    }

    /// Whether any value in or beneath this node contains `word`.
    pub fn mentions(&self, word: &str) -> bool {
        let mut found = false;
        self.walk(&mut |node| found = found || node.holds(word));
        found
    }

    /// Whether this is a string that contains `word`.
    pub fn holds(&self, word: &str) -> bool {
        self.as_str().is_some_and(|text| text.len() >= word.len() && text.contains(word))
    }

    /// The nodes that enclose `span` as the file is written, outermost first.
    pub fn path_to(&self, span: Span) -> Vec<&Node<'s>> {
        std::iter::successors(Some(self), |node| node.child_at(span)).collect()
    }

    fn child_at(&self, span: Span) -> Option<&Node<'s>> {
        let child = match &self.kind {
            Kind::List(list) => {
                list.items.get(list.items.partition_point(|item| item.span.end() < span.end()))?
            }
            Kind::Map(map) => {
                let entry = map.written_at(span)?;
                if entry.key.span.contains(span) { &entry.key } else { &entry.value }
            }
            Kind::Tagged(tagged) => &tagged.value,
            Kind::Scalar(_) | Kind::Alias(_) => return None,
        };
        child.span.contains(span).then_some(child)
    }
}

impl<'s> Entry<'s> {
    pub(super) fn new(key: Node<'s>, value: Node<'s>) -> Self {
        Self { key, value, overridden: false }
    }

    /// The key's text; empty if the key is not a scalar.
    pub fn name(&self) -> &str {
        self.key.as_str().unwrap_or_default()
    }

    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }
}

impl<'s> Map<'s> {
    pub(super) fn new(
        mut entries: Vec<Entry<'s>>,
        layout: Layout,
        duplicates: &mut Vec<DuplicateKey>,
    ) -> Self {
        let mut merged = Vec::new();
        for entry in entries.iter_mut().filter(|entry| entry.name() == "<<") {
            entry.overridden = true;
            // Of several merged maps the first wins, so it has to come last.
            merged.extend(entry.value.one_or_many().iter().rev().flat_map(Node::entries).cloned());
        }
        let first_written = merged.len();
        if first_written > 0 {
            entries.splice(..0, merged);
        }
        for (earlier, later) in repeated_keys(&entries) {
            entries[earlier].overridden = true;
            if earlier >= first_written {
                duplicates.push(DuplicateKey {
                    name: entries[later].name().to_owned(),
                    ignored: entries[earlier].key.span,
                    winner: entries[later].key.span,
                });
            }
        }
        Self {
            entries: entries.into(),
            merged: u32::try_from(first_written).unwrap_or(u32::MAX),
            layout,
        }
    }

    /// The entries as they stand in the file, duplicates included.
    pub fn written(&self) -> &[Entry<'s>] {
        &self.entries[self.merged as usize..]
    }

    /// The one entry, if the map has no other.
    pub fn only_entry(&self) -> Option<&Entry<'s>> {
        match &self.entries[..] {
            [only] if !only.overridden => Some(only),
            _ => None,
        }
    }

    /// The entry whose text encloses `span`.
    pub fn written_at(&self, span: Span) -> Option<&Entry<'s>> {
        let written = self.written();
        let entry = written.get(written.partition_point(|e| e.span().end() < span.end()))?;
        entry.span().contains(span).then_some(entry)
    }
}

/// Each entry that has a namesake further on, paired with the next such.
fn repeated_keys(entries: &[Entry]) -> Vec<(usize, usize)> {
    const WORTH_HASHING: usize = 12;
    let names = entries.iter().map(Entry::name).enumerate();
    let names = names.filter(|(_, name)| !matches!(*name, "" | "<<"));
    if entries.len() < WORTH_HASHING {
        let earlier = |at: usize, name| entries[..at].iter().rposition(|e| e.name() == name);
        return names.filter_map(|(at, name)| Some((earlier(at, name)?, at))).collect();
    }
    let mut seen = FxHashMap::with_capacity_and_hasher(entries.len(), Default::default());
    names.filter_map(|(at, name)| Some((seen.insert(name, at)?, at))).collect()
}
