//! What is known on one path through boot.

use super::claim::Claim;
use super::variables::{Variable, Variables};
use crate::eval::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    Unknown,
    /// Success if the claim is true.
    Depends(Claim),
}

/// Which calls of `bootstrap.sh` a path has made, successfully or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attempts {
    #[default]
    None,
    Only(usize),
    Several,
}

/// What is kept where paths meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// What holds on all of them.
    Common,
    /// All of the one that is written first. What it leaves empty or unset is taken as unknown,
    /// since that mostly waits for a branch which every real node takes.
    First,
    Last,
}

/// What belongs to one shell process, and is lost when it ends.
#[derive(Clone, Debug, Default)]
pub struct Process<'t> {
    pub variables: Variables<'t>,
    /// `set -e`
    pub stops_on_error: bool,
    /// `set -a`
    pub exports_all: bool,
    /// Whether code that cannot be seen may have set variables.
    pub is_tainted: bool,
}

#[derive(Clone, Debug)]
pub struct State<'t> {
    pub process: Process<'t>,
    pub status: Status,
    /// The call of `bootstrap.sh` that `$?` now reports on.
    pub status_of: Option<usize>,
    pub attempts: Attempts,
    /// The first call of `bootstrap.sh` that succeeded.
    pub bootstrapped_by: Option<usize>,
    /// What the branches taken so far imply.
    pub facts: Vec<Claim>,
    pub keep: Keep,
    /// Whether a variable is unknown only because paths disagreed on it.
    pub is_blurred: bool,
}

pub type States<'t> = Vec<State<'t>>;

impl<'t> State<'t> {
    pub fn start(keep: Keep) -> Self {
        Self {
            process: Process { is_tainted: keep != Keep::Common, ..Process::default() },
            status: Status::Success,
            status_of: None,
            attempts: Attempts::None,
            bootstrapped_by: None,
            facts: Vec::new(),
            keep,
            is_blurred: false,
        }
    }

    pub fn with_status(self, status: Status) -> Self {
        Self { status, status_of: None, ..self }
    }

    pub fn assign(&mut self, name: &'t str, value: Option<Text<'t>>) {
        self.facts.retain(|fact| !fact.mentions(name));
        let value = value.filter(|value| self.keep == Keep::Common || !value.is_empty());
        let is_exported =
            self.process.exports_all || self.variable(name).is_some_and(|v| v.is_exported);
        self.process.variables.set(name, Variable { value, is_exported });
    }

    pub fn export(&mut self, name: &'t str) {
        let value = self.variable(name).and_then(|variable| variable.value);
        self.process.variables.set(name, Variable { value, is_exported: true });
    }

    pub fn variable(&self, name: &str) -> Option<Variable<'t>> {
        self.process.variables.get(name)
    }

    /// Whether the claim is true, as far as earlier branches tell.
    pub fn knows(&self, claim: &Claim) -> Option<bool> {
        self.facts.iter().find_map(|fact| fact.decides(claim))
    }

    /// Paths stay apart only where they differ in how bootstrapping went.
    fn is_alike(&self, other: &Self) -> bool {
        (self.attempts, self.bootstrapped_by, self.status_of)
            == (other.attempts, other.bootstrapped_by, other.status_of)
            && (self.status_of.is_none() || self.status == other.status)
    }

    /// Keeps only what holds on both paths.
    pub fn absorb(&mut self, other: &Self) {
        if self.status != other.status {
            self.status = Status::Unknown;
        }
        self.facts.retain(|fact| other.facts.contains(fact));
        let (mine, theirs) = (&mut self.process, &other.process);
        mine.stops_on_error &= theirs.stops_on_error;
        mine.is_tainted |= theirs.is_tainted;
        self.is_blurred |= mine.variables.absorb(&theirs.variables) || other.is_blurred;
    }
}

impl<'t> Process<'t> {
    /// As `sudo` leaves it.
    pub fn without_exports(&self) -> Self {
        let variables = self.variables.filter_map(|it| Some(Variable { is_exported: false, ..it }));
        Self { variables, ..*self }
    }

    /// What a child of this process starts with.
    pub fn child(&self) -> Self {
        let variables = self.variables.filter_map(|it| it.is_exported.then_some(it));
        Self { variables, is_tainted: self.is_tainted, ..Self::default() }
    }
}

pub fn merge(mut states: States) -> States {
    if states.len() < 2 {
        return states;
    }
    let mut merged: States = Vec::with_capacity(states.len());
    for state in states.drain(..) {
        match (merged.iter_mut().find(|other| other.is_alike(&state)), state.keep) {
            (Some(other), Keep::Common) => other.absorb(&state),
            (Some(_), Keep::First) => {}
            (Some(other), Keep::Last) => *other = state,
            (None, _) => merged.push(state),
        }
    }
    merged
}
