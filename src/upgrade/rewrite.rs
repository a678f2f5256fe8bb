//! What one pass wants changed, and what it has to say about it.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;

use super::Topic;
use crate::edit::{Change, Fix, Fragment};
use crate::eval::{Piece, Text};
use crate::finding::Locate;
use crate::source::Span;
use crate::syntax::Node;
use crate::template::{Parameter, Template};

/// A line of the plan, placed in the text as it stands during the pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Remark {
    pub topic: Topic,
    pub span: Span,
    pub text: String,
}

/// Why something cannot be rewritten.
#[derive(Clone, Debug)]
pub(super) struct Obstacle {
    pub span: Span,
    pub reason: String,
}

impl Obstacle {
    pub fn at(place: impl Locate, reason: impl Into<String>) -> Self {
        Self { span: place.span(), reason: reason.into() }
    }
}

/// Scenarios and pools often ask for the same change, which is kept once.
#[derive(Clone, Debug, Default)]
pub(super) struct Rewrite {
    pub changes: IndexSet<Change>,
    pub remarks: IndexSet<Remark>,
}

pub(super) fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}

impl Rewrite {
    pub fn change(&mut self, change: Change) {
        self.changes.insert(change);
    }

    pub fn replace(&mut self, node: &Node, with: Fragment) {
        self.change(Change::Replace { node: node.span, with });
    }

    /// Adds entries to the map under `key`. If `owner` has none, it is put before the entry at `index`.
    pub fn extend_section(
        &mut self,
        owner: &Node,
        key: &str,
        index: usize,
        entries: Vec<(String, Fragment)>,
    ) {
        let insert = |map: &Node, index, key, value| Change::Insert {
            collection: map.span,
            index,
            key: Some(key),
            value,
        };
        match owner.get(key) {
            _ if entries.is_empty() => {}
            Some(section) if section.is_null() => self.replace(section, Fragment::Map(entries)),
            Some(section) => entries
                .into_iter()
                .for_each(|(key, value)| self.change(insert(section, usize::MAX, key, value))),
            None => self.change(insert(owner, index, key.to_owned(), Fragment::Map(entries))),
        }
    }

    /// Takes the changes of a fix. A void one is an obstacle at `place`.
    pub fn take(&mut self, fix: &Fix, place: impl Locate) -> Result<(), Obstacle> {
        if fix.changes().is_empty() {
            return Err(Obstacle::at(
                place,
                format!("cannot {}, as the text is computed", fix.title),
            ));
        }
        fix.changes().iter().for_each(|change| self.change(change.clone()));
        Ok(())
    }

    pub fn remark(&mut self, topic: Topic, place: impl Locate, text: impl Into<String>) {
        self.remarks.insert(Remark { topic, span: place.span(), text: text.into() });
    }

    pub fn absorb(&mut self, other: Rewrite) {
        self.changes.extend(other.changes);
        self.remarks.extend(other.remarks);
    }

    /// Rewrites `word` where it was written. A parameter's `AllowedValues` are kept in step.
    pub fn overwrite(
        &mut self,
        template: &Template,
        word: Text,
        with: &str,
    ) -> Result<(), Obstacle> {
        let Some((scalar, range)) = origin(word) else {
            return Err(Obstacle::at(
                word,
                format!("`{word}` is put together from several places"),
            ));
        };
        if template.merely_compares(scalar.span) {
            return Err(Obstacle::at(word, format!("the template branches on the value `{word}`")));
        }
        let old = scalar.as_str().unwrap_or_default();
        let new = [&old[..range.start], with, &old[range.end..]].concat();
        let mut places = vec![scalar];
        if let Some(parameter) = template.parameter_at(scalar.span) {
            ensure_allowed(parameter, &new)?;
            let offers = |text| parameter.allowed_values.iter().find(|o| o.as_str() == Some(text));
            places.retain(|place| !parameter.allowed_values.contains(place));
            match (offers(old), offers(&new)) {
                (Some(offer), Some(_)) => self.change(Change::Remove { member: offer.span }),
                (offer, _) => places.extend(offer),
            }
        }
        for place in places {
            self.change(match range.len() == old.len() {
                true => Change::Replace { node: place.span, with: Fragment::text(with) },
                false => {
                    Change::Splice { scalar: place.span, range: range.clone(), with: with.into() }
                }
            });
        }
        Ok(())
    }
}

/// The scalar that all of `word` was copied from, and the range of its text.
pub(super) fn origin(word: Text<'_>) -> Option<(&Node<'_>, Range<usize>)> {
    let mut filled = word.pieces().filter(|(text, _)| !text.is_empty());
    match (filled.next()?, filled.next()) {
        ((text, Piece::Written(scalar, at)), None) => Some((scalar, at..at + text.len())),
        _ => None,
    }
}

/// Fails if the parameter's `AllowedPattern` would refuse `value`, or cannot be read.
pub(super) fn ensure_allowed(parameter: &Parameter, value: &str) -> Result<(), Obstacle> {
    let Some(pattern) = parameter.entry.value.get("AllowedPattern") else { return Ok(()) };
    let whole = format!("^(?:{})$", pattern.as_str().unwrap_or_default());
    if regex::Regex::new(&whole).is_ok_and(|pattern| pattern.is_match(value)) {
        return Ok(());
    }
    let reason = format!("the `AllowedPattern` of `{}` does not take `{value}`", parameter.name);
    Err(Obstacle::at(pattern, reason))
}

pub(super) type Splice = (Range<usize>, String);

/// Takes the splices out of `changes`, in order and by their scalars.
pub(super) fn take_splices(changes: &mut Vec<Change>) -> BTreeMap<Span, Vec<Splice>> {
    let mut by_scalar: BTreeMap<Span, Vec<Splice>> = BTreeMap::new();
    for change in changes.extract_if(.., |change| matches!(change, Change::Splice { .. })) {
        if let Change::Splice { scalar, range, with } = change {
            by_scalar.entry(scalar).or_default().push((range, with));
        }
    }
    by_scalar.values_mut().for_each(|all| all.sort_by_key(|(range, _)| (range.start, range.end)));
    by_scalar
}

pub(super) fn borrowed(splices: &[Splice]) -> impl Iterator<Item = (&Range<usize>, &str)> {
    splices.iter().map(|(range, with)| (range, with.as_str()))
}
