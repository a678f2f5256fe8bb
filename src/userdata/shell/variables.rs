//! The variables of one shell process, which are cheap to copy at a branch and to merge after it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::eval::Text;

/// With more changes than this, a path gets a table of its own.
const MAX_CHANGES: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Variable<'t> {
    /// `None` if it is not known.
    pub value: Option<Text<'t>>,
    pub is_exported: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Variables<'t> {
    shared: Rc<FxHashMap<&'t str, Variable<'t>>>,
    /// What this path has set while others still had the same table. The last one counts.
    changes: Vec<(&'t str, Variable<'t>)>,
}

impl<'t> Variables<'t> {
    pub fn get(&self, name: &str) -> Option<Variable<'t>> {
        let changed = self.changes.iter().rev().find(|(own, _)| *own == name);
        changed.map(|(_, variable)| variable).or_else(|| self.shared.get(name)).copied()
    }

    pub fn set(&mut self, name: &'t str, variable: Variable<'t>) {
        self.changes.push((name, variable));
        if Rc::strong_count(&self.shared) == 1 || self.changes.len() > MAX_CHANGES {
            Rc::make_mut(&mut self.shared).extend(self.changes.drain(..));
        }
    }

    /// A name may come more than once.
    pub fn names(&self) -> impl Iterator<Item = &'t str> {
        self.shared.keys().copied().chain(self.changed())
    }

    fn changed(&self) -> impl Iterator<Item = &'t str> {
        self.changes.iter().map(|(name, _)| *name)
    }

    /// Those that `change` leaves, as it leaves them.
    pub fn filter_map(&self, change: impl Fn(Variable<'t>) -> Option<Variable<'t>>) -> Self {
        let kept = self.names().filter_map(|name| Some((name, change(self.get(name)?)?)));
        Self { shared: Rc::new(kept.collect()), changes: Vec::new() }
    }

    /// Keeps only the values that both have. Tells whether a known one was lost.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let mut names: Vec<&str> = match Rc::ptr_eq(&self.shared, &other.shared) {
            true => self.changed().chain(other.changed()).collect(),
            false => self.names().chain(other.names()).collect(),
        };
        names.sort_unstable();
        names.dedup();
        let mut has_lost = false;
        for name in names {
            let both = [self.get(name), other.get(name)];
            let [mine, theirs] = both.map(|variable| variable?.value);
            let value = mine.filter(|mine| theirs.is_some_and(|theirs| mine.is_same(theirs)));
            let is_exported = both.iter().flatten().any(|variable| variable.is_exported);
            has_lost |= value.is_none() && mine.or(theirs).is_some();
            self.set(name, Variable { value, is_exported });
        }
        has_lost
    }
}
