//! Which resource of one revision is which of the other, and what became of it.

use std::collections::BTreeMap;

use super::outline::{Assumption, Case, Member};
use super::{Kind, Outline, Resolved, State};
use crate::eks::Terms;
use crate::source::Span;

/// What one deployment of a change does to a resource that was there before.
pub struct Change<'c> {
    pub kind: Kind,
    /// Its path of logical IDs now, or the last one that it had.
    pub name: &'c str,
    pub earlier_name: &'c str,
    /// Of the logical ID, or of the section that no longer has it.
    pub span: Span,
    pub before: &'c State,
    /// `None` if the resource is gone.
    pub after: Option<&'c State>,
    pub terms: Terms<'c>,
    assumptions: &'c [Assumption],
    outline: &'c Outline,
}

/// A [`Change`] to a resource that is still there.
#[derive(Clone, Copy)]
pub struct Transition<'c> {
    pub change: &'c Change<'c>,
    pub before: &'c State,
    pub after: &'c State,
}

/// A value that is certain to have changed.
#[derive(Clone, Copy)]
pub struct Difference<'c> {
    pub key: &'c str,
    pub before: &'c Resolved,
    pub after: &'c Resolved,
}

impl Outline {
    /// For each resource of `earlier`, one change for each scenario that both revisions have.
    pub fn changes_since<'c>(&'c self, earlier: &'c Outline, terms: Terms<'c>) -> Vec<Change<'c>> {
        let renamed = self.renames_since(earlier);
        let mut changes = Vec::new();
        for (earlier_name, old) in &earlier.members {
            let name = renamed.get(earlier_name).copied().unwrap_or(earlier_name);
            let new = self.members.get(name).filter(|new| new.kind == old.kind);
            let Some(span) = new.map(|new| new.span).or_else(|| self.lacks(name)) else {
                continue;
            };
            changes.extend(old.cases.iter().filter_map(|case| {
                let after = match new {
                    Some(new) => counterpart(case, new)?.state.as_ref(),
                    None => None,
                };
                let (before, assumptions) = (case.state.as_ref()?, &case.assumptions[..]);
                Some(Change {
                    kind: old.kind,
                    name,
                    earlier_name,
                    span,
                    before,
                    after,
                    terms,
                    assumptions,
                    outline: self,
                })
            }));
        }
        changes
    }

    /// Pairs the logical IDs that went with those that came, the most alike first.
    fn renames_since<'c>(&'c self, earlier: &'c Outline) -> BTreeMap<&'c String, &'c String> {
        let only_in = |one: &'c Outline, other: &'c Outline| {
            one.members.iter().filter(|(name, _)| other.lacks(name).is_some())
        };
        let mut pairs = Vec::new();
        for (old_name, old) in only_in(earlier, self) {
            let fitting = only_in(self, earlier).filter(|(_, new)| new.kind == old.kind);
            pairs.extend(fitting.map(|(name, new)| (distance(old, new), old_name, name)));
        }
        pairs.sort();
        let mut renamed = BTreeMap::new();
        for (_, old_name, name) in pairs {
            if !renamed.values().any(|taken| *taken == name) {
                renamed.entry(old_name).or_insert(name);
            }
        }
        renamed
    }
}

/// The same deployment in the later revision. If that has a parameter without a default that the
/// earlier one did not read, it is taken to have the value that changes least.
fn counterpart<'c>(old: &Case, new: &'c Member) -> Option<&'c Case> {
    let is_required = |extra: &Assumption| {
        let Assumption::Input { name, .. } = extra else { return false };
        let is_of_it =
            |it: &Assumption| matches!(it, Assumption::Input { name: own, .. } if own == name);
        new.cases.iter().all(|case| case.assumptions.iter().any(is_of_it))
    };
    let fits = |case: &&Case| {
        old.assumptions.iter().all(|it| case.assumptions.contains(it))
            && case.assumptions.iter().all(|it| old.assumptions.contains(it) || is_required(it))
    };
    let changes = |case: &&Case| match (&old.state, &case.state) {
        (Some(before), Some(after)) => {
            let launch = before.launch.as_ref().zip(after.launch.as_ref());
            let in_launch =
                launch.map_or(0, |(a, b)| Difference::all(&a.settings, &b.settings).len());
            Difference::all(&before.properties, &after.properties).len() + in_launch
        }
        _ => usize::MAX,
    };
    let same = new.cases.iter().find(|case| case.assumptions == old.assumptions);
    same.or_else(|| new.cases.iter().filter(fits).min_by_key(changes))
}

/// Whether the names differ, then how many properties do.
fn distance(old: &Member, new: &Member) -> (bool, usize) {
    fn properties(member: &Member) -> Option<&Resolved> {
        member.cases.iter().find_map(|case| Some(&case.state.as_ref()?.properties))
    }
    let Some((before, after)) = properties(old).zip(properties(new)) else {
        return (true, usize::MAX);
    };
    let name = old.kind.name_property();
    (!before.get(name).is_same(after.get(name)), Difference::all(before, after).len())
}

impl<'c> Change<'c> {
    pub fn transition(&'c self) -> Option<Transition<'c>> {
        Some(Transition { change: self, before: self.before, after: self.after? })
    }

    /// Whether the later revision is certain to have no resource at this path.
    pub fn stack_lacks(&self, path: &str) -> bool {
        self.outline.lacks(path).is_some()
    }

    /// The parameter values that make this deployment, other than the defaults.
    pub fn when(&self) -> Vec<(String, String)> {
        let inputs = self.assumptions.iter().filter_map(|assumption| {
            let Assumption::Input { name, value, is_secret } = assumption else { return None };
            let value = if *is_secret { Some("****") } else { value.as_deref() };
            Some((name.clone(), value.unwrap_or("anything else").to_owned()))
        });
        inputs.collect()
    }
}

impl<'c> Transition<'c> {
    pub fn is_renamed(self) -> bool {
        self.change.name != self.change.earlier_name
    }

    /// A property, by its dotted path, if it has changed.
    pub fn difference(self, key: &'c str) -> Option<Difference<'c>> {
        Difference::of(key, &self.before.properties, &self.after.properties)
    }

    /// The changed properties that CloudFormation cannot change in place.
    pub fn replacing(self) -> Vec<Difference<'c>> {
        self.change.kind.create_only().iter().filter_map(|key| self.difference(key)).collect()
    }

    /// Whether the resource that was there is updated, instead of another taking its place.
    pub fn is_in_place(self) -> bool {
        !self.is_renamed() && self.replacing().is_empty()
    }

    /// Whether it has a name of its own, which is certain to stay.
    pub fn keeps_name(self) -> bool {
        let name = self.change.kind.name_property();
        self.before.properties.get(name).is_same(self.after.properties.get(name))
    }
}

impl<'c> Difference<'c> {
    pub fn of(key: &'c str, before: &'c Resolved, after: &'c Resolved) -> Option<Self> {
        let (before, after) = (before.get(key), after.get(key));
        before.differs(after).then_some(Self { key, before, after })
    }

    /// Between two maps, by key.
    pub fn all(before: &'c Resolved, after: &'c Resolved) -> Vec<Self> {
        let mut keys: Vec<&str> = before.keys().chain(after.keys()).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().filter_map(|key| Self::of(key, before, after)).collect()
    }
}

/// Such as "`DiskSize` changes from `20` to `40`".
impl std::fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let key = self.key;
        match (self.before.shown(), self.after.shown()) {
            _ if self.before.is_absent() => write!(f, "`{key}` is added"),
            _ if self.after.is_absent() => write!(f, "`{key}` is removed"),
            (Some(old), Some(new)) if old != new => {
                write!(f, "`{key}` changes from `{old}` to `{new}`")
            }
            (Some(same), Some(_)) => write!(f, "`{key}` changes with the replacement of `{same}`"),
            _ => write!(f, "`{key}` changes"),
        }
    }
}
