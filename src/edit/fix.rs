use std::ops::Range;

use serde::Serialize;

use super::Fragment;
use crate::eval::{Cursor, Piece, Text, Value};
use crate::source::Span;
use crate::syntax::Node;
use crate::template::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// Cannot by itself change, replace or roll a running cluster or its nodes.
    Safe,
    Unsafe,
}

/// One change to the tree. Nodes are named by their spans.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Replace {
        node: Span,
        with: Fragment,
    },
    /// A range of a scalar's text.
    Splice {
        scalar: Span,
        range: Range<usize>,
        with: String,
    },
    /// A list item, or an entry by its key.
    Remove {
        member: Span,
    },
    /// Before the member now at `index`, or at the end. Only a map takes a key.
    Insert {
        collection: Span,
        index: usize,
        key: Option<String>,
        value: Fragment,
    },
    /// Moves all entries of a map under a new key, which has `beside` as its siblings.
    Nest {
        map: Span,
        key: &'static str,
        beside: Vec<(String, Fragment)>,
    },
    /// Removes the list items that stand between these two.
    RemoveBetween {
        first: Span,
        last: Span,
    },
}

impl Change {
    /// The node or collection that it changes.
    pub fn target(&self) -> Span {
        let (Change::Replace { node: span, .. }
        | Change::Splice { scalar: span, .. }
        | Change::Remove { member: span }
        | Change::Insert { collection: span, .. }
        | Change::Nest { map: span, .. }
        | Change::RemoveBetween { first: span, .. }) = self;
        *span
    }

    /// The same change to a copy of the tree, in which `locate` finds each span.
    pub fn relocated(mut self, locate: impl Fn(Span) -> Span) -> Self {
        if let Change::RemoveBetween { last, .. } = &mut self {
            *last = locate(*last);
        }
        let (Change::Replace { node: span, .. }
        | Change::Splice { scalar: span, .. }
        | Change::Remove { member: span }
        | Change::Insert { collection: span, .. }
        | Change::Nest { map: span, .. }
        | Change::RemoveBetween { first: span, .. }) = &mut self;
        *span = locate(*span);
        self
    }
}

/// What should change to cure a finding. A step that cannot be taken, such as
/// editing computed text, makes the whole fix void, and it is then not offered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What the fix does, in the imperative.
    pub title: String,
    /// What deploying the result does to a running stack. A safe fix has none.
    pub consequence: Option<String>,
    /// Whether the fix is right even though only some scenarios have the fault.
    pub suits_every_scenario: bool,
    changes: Option<Vec<Change>>,
}

impl Fix {
    /// A fix that keeps the deployed values, or repairs what could never have deployed.
    pub fn safe(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            consequence: None,
            suits_every_scenario: false,
            changes: Some(Vec::new()),
        }
    }

    /// An unsafe fix.
    pub fn risky(title: impl Into<String>, consequence: impl Into<String>) -> Self {
        Self { consequence: Some(consequence.into()), ..Self::safe(title) }
    }

    /// An unsafe fix of a launch template or its user data.
    pub fn replacing_nodes(title: impl Into<String>) -> Self {
        Self::risky(title, "nodes are replaced")
    }

    pub fn safety(&self) -> Safety {
        if self.consequence.is_some() { Safety::Unsafe } else { Safety::Safe }
    }

    /// Empty if the fix is void.
    pub fn changes(&self) -> &[Change] {
        self.changes.as_deref().unwrap_or_default()
    }

    /// Declares that what is changed is wrong wherever it is used. Without
    /// this, a fix is offered only if every scenario asks for the very same one.
    pub fn in_any_scenario(self) -> Self {
        Self { suits_every_scenario: true, ..self }
    }

    /// Undoes [`Self::in_any_scenario`].
    pub fn only_if_unanimous(self) -> Self {
        Self { suits_every_scenario: false, ..self }
    }

    fn step(mut self, change: Option<Change>) -> Self {
        match (&mut self.changes, change) {
            (Some(changes), Some(change)) => changes.push(change),
            _ => self.changes = None,
        }
        self
    }

    pub fn replace_node(self, node: &Node, with: Fragment) -> Self {
        self.step(Some(Change::Replace { node: node.span, with }))
    }

    /// Replaces the expression that yields the value, in whichever branch that stands.
    pub fn replace(self, value: Value, with: Fragment) -> Self {
        self.step(value.reached().map(|node| Change::Replace { node: node.span, with }))
    }

    /// Rewrites text where it was written, be that a parameter's default or a line of user data.
    pub fn replace_text(self, text: Text, with: impl Into<String>) -> Self {
        let mut filled = text.pieces().filter(|(part, _)| !part.is_empty());
        let change = match (filled.next(), filled.next()) {
            (Some((part, Piece::Written(scalar, at))), None) => Some(Change::Splice {
                scalar: scalar.span,
                range: at..at + part.len(),
                with: with.into(),
            }),
            _ => None,
        };
        self.step(change)
    }

    /// Writes `with` just before `text`.
    pub fn prepend_text(self, text: Text, with: impl Into<String>) -> Self {
        self.step(text.starts().last().map(|at| splice(at, at.offset..at.offset, with.into())))
    }

    /// Writes `with` just after `text`.
    pub fn append_text(self, text: Text, with: impl Into<String>) -> Self {
        self.step(text.ends().last().map(|at| splice(at, at.offset..at.offset, with.into())))
    }

    /// Writes `before` and `after` around `text`.
    pub fn wrap_text(self, text: Text, before: String, after: String) -> Self {
        self.prepend_text(text, before).append_text(text, after)
    }

    /// Overwrites text together with the variables, or the items of a `Fn::Join`, that yield it.
    pub fn overwrite_text(self, text: Text, with: &str) -> Self {
        if let Some((scalar, range)) = text.stretch() {
            return self.step(Some(Change::Splice {
                scalar: scalar.span,
                range,
                with: with.into(),
            }));
        }
        let Some((start, end)) = text.starts().last().zip(text.ends().last()) else {
            return self.step(None);
        };
        let length = start.scalar.as_str().map_or(0, str::len);
        self.step(Some(splice(start, start.offset..length, with.into())))
            .step(Some(Change::RemoveBetween { first: start.scalar.span, last: end.scalar.span }))
            .step(Some(splice(end, 0..end.offset, String::new())))
    }

    /// Removes the value's entry or list item.
    pub fn remove(self, value: Value) -> Self {
        self.step(value.written().map(|_| Change::Remove { member: value.site() }))
    }

    /// Removes a list item, or an entry by its key.
    pub fn remove_member(self, member: Span) -> Self {
        self.step(Some(Change::Remove { member }))
    }

    pub fn insert_item(self, list: &Node, index: usize, value: Fragment) -> Self {
        self.step(Some(Change::Insert { collection: list.span, index, key: None, value }))
    }

    pub fn insert_entry(self, map: &Node, index: usize, key: &str, value: Fragment) -> Self {
        self.step(Some(Change::Insert {
            collection: map.span,
            index,
            key: Some(key.into()),
            value,
        }))
    }

    /// Moves the entries of `map`, with this fix's other changes to them, under `key`.
    pub fn nest(self, map: &Node, key: &'static str, beside: Vec<(String, Fragment)>) -> Self {
        self.step(Some(Change::Nest { map: map.span, key, beside }))
    }

    /// Sets the value at a dotted path below `map`, adding the keys that are missing.
    pub fn set(self, map: Value, path: &str, value: Fragment) -> Self {
        let mut keys = path.split('.');
        let mut parent = map;
        while let Some(key) = keys.next() {
            let Some(node) = parent.reached().filter(|_| parent.is_map()) else { break };
            let child = parent.get(key);
            if child.written().is_none() {
                let value = child.is_absent().then(|| Fragment::under(keys, value));
                let key = Some(key.to_owned());
                return self.step(value.map(|value| Change::Insert {
                    collection: node.span,
                    index: usize::MAX,
                    key,
                    value,
                }));
            }
            if child.is_absent() || keys.clone().next().is_none() {
                return self.replace(child, Fragment::under(keys, value));
            }
            parent = child;
        }
        self.step(None)
    }

    /// As [`Self::set`], but void where a parameter or a condition decides the value.
    pub fn set_unless_computed(self, map: Value, path: &str, value: Fragment) -> Self {
        match map.at(path).written() {
            Some(node) if node.as_scalar().is_none() => self.step(None),
            _ => self.set(map, path, value),
        }
    }

    /// Adds items to the list under `key`. A missing list is made, and so is one of a lone value.
    pub fn append(self, map: Value, key: &str, items: Vec<Fragment>) -> Self {
        let list = map.get(key);
        match list.reached().filter(|_| !list.is_absent()) {
            None => self.set(map, key, Fragment::List(items)),
            Some(node) if node.as_list().is_some() => {
                items.into_iter().fold(self, |fix, item| fix.insert_item(node, usize::MAX, item))
            }
            Some(node) if Call::of(node).is_none() => {
                let all = std::iter::once(Fragment::copy(node)).chain(items);
                self.replace_node(node, Fragment::List(all.collect()))
            }
            Some(_) => self.step(None),
        }
    }
}

fn splice(at: Cursor, range: Range<usize>, with: String) -> Change {
    Change::Splice { scalar: at.scalar.span, range, with }
}
