//! Running a piece of straight-line code once for each scenario that it can tell apart.

use std::{iter, mem};

use super::agenda::Agenda;
use super::{Scenario, Trail};

#[derive(Clone, Debug)]
pub struct Outcome<T> {
    pub trail: Trail,
    pub value: T,
}

#[derive(Debug)]
pub struct Exploration<T> {
    /// The defaults first, then by how many choices depart from them.
    pub outcomes: Vec<Outcome<T>>,
    pub is_complete: bool,
}

impl<'t> Scenario<'t> {
    /// Runs `code` with the defaults, then with each other value of each input that it read, and
    /// so on. Scenarios that the template's `Rules` forbid, or that yield `None`, are left out.
    ///
    /// A [`Value`](super::Value) is evaluated when it is looked at, so `code` must not return one.
    pub fn explore<T>(&'t self, code: impl FnMut() -> Option<T>) -> Exploration<T> {
        self.explore_up_to(usize::MAX, None, code)
    }

    /// As [`Self::explore`], but there is no outcome unless one of them `matters`. Most checks
    /// find nothing, and keeping their outcomes would cost as much as running them.
    pub fn explore_if_any<T>(
        &'t self,
        matters: fn(&T) -> bool,
        code: impl FnMut() -> Option<T>,
    ) -> Exploration<T> {
        self.explore_up_to(usize::MAX, Some(matters), code)
    }

    /// The first outcome of [`Self::explore`]: that of the scenario nearest to the defaults.
    pub fn first<T>(&'t self, code: impl FnMut() -> Option<T>) -> Option<T> {
        self.explore_up_to(1, None, code).outcomes.pop().map(|outcome| outcome.value)
    }

    fn explore_up_to<T>(
        &'t self,
        wanted: usize,
        mut awaited: Option<fn(&T) -> bool>,
        mut code: impl FnMut() -> Option<T>,
    ) -> Exploration<T> {
        let (mut agenda, mut outcomes) = (Agenda::default(), Vec::new());
        self.aside(|| {
            self.run.borrow_mut().restart(iter::empty(), false);
            loop {
                let value = code();
                let has_come = awaited.take_if(|matters| value.as_ref().is_some_and(*matters));
                if has_come.is_some() && agenda.is_under_way() {
                    // The scenarios that were passed over count after all.
                    agenda = Agenda::default();
                    self.run.borrow_mut().restart(iter::empty(), false);
                    continue;
                }

                // Evaluating assertions must not disturb it.
                let trail = mem::take(&mut self.run.borrow_mut().trail);
                agenda.extend(&trail.choices, |input| self.options(input));
                if let Some(value) = value.filter(|_| awaited.is_none() && self.permits(&trail)) {
                    outcomes.push(Outcome { trail: trail.clone(), value });
                }
                let mut run = self.run.borrow_mut();
                run.trail = trail;
                match agenda.next().filter(|_| outcomes.len() < wanted) {
                    Some(choices) => run.restart(choices, false),
                    None => break,
                }
            }
        });
        Exploration { outcomes, is_complete: !agenda.has_overflowed }
    }

    /// Runs `code` with the choices of `trail`, but with every pinned input unknown.
    pub fn rerun_unpinned<T>(&self, trail: &Trail, code: impl FnOnce() -> T) -> T {
        self.aside(|| {
            let given = trail.choices.iter().filter(|choice| !self.is_pinned(choice.input));
            self.run.borrow_mut().restart(given.copied(), true);
            code()
        })
    }

    /// Leaves the run that is under way as it is.
    fn aside<T>(&self, code: impl FnOnce() -> T) -> T {
        let spare = self.spare_runs.borrow_mut().pop().unwrap_or_default();
        let interrupted = self.run.replace(spare);
        let result = code();
        self.spare_runs.borrow_mut().push(self.run.replace(interrupted));
        result
    }
}
