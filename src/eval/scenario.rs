//! The deployment under consideration, and a record of what was asked about it.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;

use bumpalo::Bump;

use super::assertions::Assertion;
use super::domain::{Candidate, Choice, Classifier, Domain, Input, Uses};
use super::functions::Evaluated;
use super::referrers::Referrers;
use super::run::{Branch, Run};
use super::{Hole, MAX_TEXT_BYTES, Memo, Text, TextBuilder};
use crate::source::Span;
use crate::syntax::Node;
use crate::template::Template;

/// How deep expressions and conditions may refer to each other.
const MAX_EVALUATION_DEPTH: usize = 600;
/// How much evaluated text one template may pile up over all its scenarios.
const MAX_ARENA_BYTES: usize = 128 << 20;

/// A limit that evaluation ran into. What lay beyond it was taken as unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Length,
    Depth,
    Cycle,
    Memory,
    /// So many of something in user data.
    Boot(usize, &'static str),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length => {
                write!(f, "yields more than the limit of {} MiB of text", MAX_TEXT_BYTES >> 20)
            }
            Self::Depth => write!(
                f,
                "passes the limit of {MAX_EVALUATION_DEPTH} functions and conditions within each other"
            ),
            Self::Cycle => write!(f, "refers to itself"),
            Self::Memory => write!(
                f,
                "passes the limit of {} MiB of evaluated text in one template",
                MAX_ARENA_BYTES >> 20
            ),
            Self::Boot(most, unit) => write!(f, "user data passes the limit of {most} {unit}"),
        }
    }
}

/// Answers questions about one deployment at a time. An input is settled when it is first read.
pub struct Scenario<'t> {
    pub template: &'t Template<'t>,
    pub arena: &'t Bump,
    uses: OnceCell<Rc<Uses<'t>>>,
    /// One for each parameter, then the region's, the partition's and the account's.
    domains: Vec<OnceCell<Domain<'t>>>,
    classifier: Classifier,
    /// The inputs that are the same in every scenario.
    supplies: Vec<(Input, Candidate<'t>)>,
    pub(super) assertions: Vec<Assertion<'t>>,
    pub(super) run: RefCell<Box<Run>>,
    /// Those of finished explorations, whose memory is used again.
    #[expect(clippy::vec_box, reason = "they are swapped with the one in use, and are large")]
    pub(super) spare_runs: RefCell<Vec<Box<Run>>>,
    /// The results of functions that build text, by their places.
    pub(super) calls: Memo<Span, (&'t Node<'t>, Evaluated<'t>)>,
    /// What crosses from one stack to another, by its place and whether it is branched on.
    pub(super) links: Memo<(Span, bool), Evaluated<'t>>,
    pub(super) open_links: RefCell<Vec<Span>>,
    pub(super) conditions: Memo<usize, bool>,
    pub(super) open_conditions: RefCell<Vec<usize>>,
    pub(super) referrers: Referrers<'t>,
    depth: Cell<usize>,
    exceeded: Cell<Option<(Limit, Span)>>,
}

impl<'t> Scenario<'t> {
    pub fn new(template: &'t Template<'t>, arena: &'t Bump) -> Self {
        Self {
            template,
            arena,
            uses: OnceCell::new(),
            domains: (0..template.parameters.len() + 3).map(|_| OnceCell::new()).collect(),
            classifier: |_| None,
            assertions: Assertion::all(template),
            run: RefCell::default(),
            spare_runs: RefCell::default(),
            calls: Memo::default(),
            supplies: Vec::new(),
            links: Memo::default(),
            open_links: RefCell::default(),
            conditions: Memo::default(),
            open_conditions: RefCell::default(),
            referrers: Referrers::default(),
            depth: Cell::new(0),
            exceeded: Cell::new(None),
        }
    }

    /// Lets one allowed value stand for all that `classifier`, and the template, treat alike.
    pub fn classifying(self, classifier: Classifier) -> Self {
        Self { classifier, ..self }
    }

    /// Fresh scenarios of the same template, in all of which the parameter at `index` has this value.
    pub fn supplying<'s>(&'s self, index: usize, value: Text<'s>) -> Scenario<'s> {
        let mut fresh = Scenario::new(self.template, self.arena).classifying(self.classifier);
        fresh.uses = OnceCell::from(self.uses().clone() as Rc<Uses<'s>>);
        fresh.supplies = self.supplies.clone();
        fresh.supply(Input::Parameter(index), Candidate::Value(value));
        fresh
    }

    /// Settles an input for every scenario. The last value given counts.
    pub fn supply(&mut self, input: Input, value: Candidate<'t>) {
        self.supplies.push((input, value));
    }

    pub fn supplied(&self, input: Input) -> Option<Candidate<'t>> {
        self.supplies.iter().rev().find(|(supplied, _)| *supplied == input).map(|(_, value)| *value)
    }

    /// The region or the partition, if it has been supplied.
    pub fn place(&self, input: Input) -> Option<&'t str> {
        let Candidate::Value(text) = self.supplied(input)? else { return None };
        text.known()
    }

    fn uses(&self) -> &Rc<Uses<'t>> {
        self.uses.get_or_init(|| Rc::new(Uses::of(self.template)))
    }

    pub(super) fn domain(&self, input: Input) -> Option<&Domain<'t>> {
        let parameters = &self.template.parameters;
        let index = match input {
            Input::Parameter(index) => index,
            Input::Region => parameters.len(),
            Input::Partition => parameters.len() + 1,
            Input::Account => parameters.len() + 2,
            Input::Comparison(_) | Input::Item(_) => return None,
        };
        Some(self.domains[index].get_or_init(|| {
            if let Some(value) = self.supplied(input) {
                return Domain::supplied(value);
            }
            let uses = self.uses();
            match parameters.get(index) {
                Some(parameter) => Domain::of_parameter(parameter, uses, self.classifier),
                None => Domain::of_pseudo_parameter(input, uses),
            }
        }))
    }

    /// The name that a `Ref` to the input uses.
    pub fn name_of(&self, input: Input) -> Option<&'t str> {
        match input {
            Input::Parameter(index) => Some(self.template.parameters[index].name),
            Input::Region => Some("AWS::Region"),
            Input::Partition => Some("AWS::Partition"),
            Input::Account => Some("AWS::AccountId"),
            Input::Comparison(_) | Input::Item(_) => None,
        }
    }

    pub fn candidate(&self, choice: Choice) -> Candidate<'t> {
        let candidates = self.domain(choice.input).map(|domain| &domain.candidates);
        candidates
            .and_then(|all| all.get(choice.option).copied())
            .unwrap_or(Candidate::AnythingElse)
    }

    /// Whether whoever deploys has to go out of their way to make this choice.
    pub fn departs_from_default(&self, choice: Choice) -> bool {
        choice.option != 0 && self.domain(choice.input).is_some_and(|domain| domain.has_default)
    }

    /// Whether exploration keeps the input at its default, though it may take any value.
    pub fn is_pinned(&self, input: Input) -> bool {
        self.domain(input).is_some_and(|domain| domain.is_pinned)
    }

    /// How many of the input's candidates are explored.
    pub(super) fn options(&self, input: Input) -> usize {
        match (input, self.domain(input)) {
            (Input::Item(count), _) => count,
            (_, Some(domain)) if domain.is_pinned => 1,
            (_, Some(domain)) => domain.candidates.len(),
            (_, None) => 2,
        }
    }

    pub(super) fn choose(&self, input: Input) -> Choice {
        self.run
            .borrow_mut()
            .choose(input, |run| usize::from(run.unpinned && self.is_pinned(input)))
    }

    pub(super) fn note(&self, branch: Branch) {
        self.run.borrow_mut().note(branch);
    }

    pub fn hole(&self, hole: Hole<'t>, at: Span) -> Text<'t> {
        Text::hole(self.arena, hole, at)
    }

    /// The joined text, or a hole at `at` if it would pass a limit.
    pub fn join(&self, parts: &mut TextBuilder<'t>, at: impl FnOnce() -> Span) -> Text<'t> {
        let is_full = self.is_full();
        let joined = if is_full { None } else { parts.finish(self.arena) };
        joined.unwrap_or_else(|| {
            *parts = TextBuilder::default();
            let at = at();
            self.exceed(if is_full { Limit::Memory } else { Limit::Length }, at);
            self.hole(Hole::Other, at)
        })
    }

    pub(super) fn is_full(&self) -> bool {
        self.arena.allocated_bytes() > MAX_ARENA_BYTES
    }

    /// Runs `evaluate` one level deeper, unless that is too deep.
    pub(super) fn nested<T>(&self, at: Span, evaluate: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        if depth >= MAX_EVALUATION_DEPTH {
            self.exceed(Limit::Depth, at);
            return None;
        }
        self.depth.set(depth + 1);
        let result = evaluate();
        self.depth.set(depth);
        Some(result)
    }

    pub fn exceed(&self, limit: Limit, at: Span) {
        self.exceeded.set(self.exceeded.get().or(Some((limit, at))));
    }

    /// The first limit that was run into, if any.
    pub fn exceeded(&self) -> Option<(Limit, Span)> {
        self.exceeded.get()
    }
}
