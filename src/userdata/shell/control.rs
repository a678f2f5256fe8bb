//! Control flow. Each construct takes the paths that reach it and gives those that leave it.

use std::mem;

use super::ast::{Block, Kind, Node, Word};
use super::expand::{Context, Expansion};
use super::machine::{Left, Pipe};
use super::state::{Attempts, merge};
use super::{Machine, Site, State, Statement, States, Status};
use crate::eval::Text;

/// A test that mentions one of these after a bootstrap asks whether it worked.
const PROBES: [&str; 6] =
    ["kubelet", "kubeconfig", "kubectl", "kubernetes", "bootstrap", "healthz"];

/// A single path keeps what each branch implied, and is copied at the next.
const MAX_FACTS: usize = 64;

impl<'t> Machine<'_, 't> {
    /// The paths on which a script succeeds, and those on which it fails.
    pub fn guard(
        &mut self,
        script: Text<'t>,
        states: States<'t>,
        prepare: impl Fn(&mut State<'t>),
    ) -> (States<'t>, States<'t>) {
        let states = self.without_site(|machine| machine.spawn(script, &[], states, prepare));
        let explained = |state: State<'t>| match state.status {
            Status::Unknown => state.with_status(Status::of_command(script)),
            _ => state,
        };
        split(states.into_iter().map(explained).collect())
    }

    fn block(&mut self, block: &[Node], states: States<'t>) -> States<'t> {
        self.statements(block, block.len() == 1, states)
    }

    pub(super) fn statements(
        &mut self,
        block: &[Node],
        is_alone: bool,
        mut states: States<'t>,
    ) -> States<'t> {
        let outer = self.site.take();
        for node in block {
            let statement =
                Statement { script: self.frame.script, range: node.range.clone(), is_alone };
            self.site = (self.testing == 0).then_some(Site::Statement(statement));
            states = self.statement(node, states);
        }
        self.site = outer;
        states
    }

    pub(super) fn statement(&mut self, node: &Node, states: States<'t>) -> States<'t> {
        let mut states = self.node(node, states);
        if self.testing == 0
            && matches!(node.kind, Kind::Command(_) | Kind::Test(_) | Kind::Subshell(_))
        {
            let stops =
                |state: &mut State| state.process.stops_on_error && state.status == Status::Failure;
            self.left.by_exit.extend(states.extract_if(.., stops));
        }
        states
    }

    pub(super) fn node(&mut self, node: &Node, states: States<'t>) -> States<'t> {
        if states.is_empty() {
            return states;
        }
        let after = self.deeper(states.len(), |machine| machine.construct(node, states));
        // Which way a test went matters to whoever asked, so those paths stay apart.
        if self.testing > 0 { after } else { merge(after) }
    }

    fn construct(&mut self, node: &Node, states: States<'t>) -> States<'t> {
        let source = self.text(&node.range);
        if matches!(node.kind, Kind::Command(_) | Kind::Test(_) | Kind::Unknown) {
            self.spend_on(source);
        }
        match &node.kind {
            Kind::Command(command) => {
                self.note_status_read(source, &states);
                states.into_iter().flat_map(|state| self.command(command, source, state)).collect()
            }
            Kind::Test(words) => {
                self.note_status_read(source, &states);
                let words: Vec<Text> = words.iter().map(|word| self.text(word)).collect();
                states
                    .into_iter()
                    .map(|state| (self.test(&words, &state), state))
                    .map(|(s, state)| state.with_status(s))
                    .collect()
            }
            Kind::And(left, right) => {
                let (yes, no) =
                    self.without_site(|machine| machine.ask(std::slice::from_ref(left), states));
                [self.without_site(|machine| machine.statement(right, yes)), no].concat()
            }
            Kind::Or(left, right) => {
                self.testing += 1;
                let states = self.node(left, states);
                self.testing -= 1;
                let (yes, no) = split(states);
                [yes, self.without_site(|machine| machine.statement(right, no))].concat()
            }
            Kind::Not(inner) => {
                let states = self
                    .without_site(|machine| machine.tested(std::slice::from_ref(inner), states));
                states
                    .into_iter()
                    .map(|state| State { status: state.status.negated(), ..state })
                    .collect()
            }
            Kind::Pipeline(stages) => self.pipeline(stages, source, states),
            Kind::Group(body) => self.block(body, states),
            Kind::Subshell(body) => {
                self.isolated(states, |machine, state| machine.block(body, vec![state]))
            }
            Kind::If { arms, otherwise } => self.conditional(arms, otherwise, states),
            Kind::Case { subject, arms } => self.case(self.text(subject), arms, states),
            Kind::While { condition, is_until, body } => {
                let (yes, no) = self.ask(condition, states);
                let (entering, skipping) = if *is_until { (no, yes) } else { (yes, no) };
                // One pass: a second would only be a retry.
                let mut after = [self.passes(body, 1, entering, |_, _| {}), skipping].concat();
                after.iter_mut().for_each(|state| {
                    state.facts.retain(|fact| !source.as_str().contains(&*fact.subject))
                });
                after
            }
            Kind::For { variable, values, body } => {
                self.for_loop(self.text(variable), values, body, states)
            }
            Kind::Function { name, body } => {
                self.functions.insert(self.text(name).as_str(), (self.frame.script, body.clone()));
                states
            }
            Kind::Unknown => {
                self.note_status_read(source, &states);
                let forget = |mut state: State<'t>| {
                    let names = state.process.variables.names();
                    let named: Vec<_> =
                        names.filter(|name| source.as_str().contains(name)).collect();
                    named.into_iter().for_each(|name| state.assign(name, None));
                    // Arithmetic is not evaluated, and is how many scripts look at an exit status.
                    if self.testing > 0 { doubting(state) } else { state }
                        .with_status(Status::Unknown)
                };
                states.into_iter().map(forget).collect()
            }
        }
    }

    fn note_status_read(&mut self, source: Text, states: &[State]) {
        if source.as_str().contains("$?") || source.as_str().contains("PIPESTATUS") {
            for call in states.iter().filter_map(|state| state.status_of) {
                self.boot.bootstraps[call].is_status_read = true;
            }
        }
    }

    fn tested(&mut self, condition: &[Node], states: States<'t>) -> States<'t> {
        self.testing += 1;
        let states = self.block(condition, states);
        self.testing -= 1;
        states
    }

    /// The paths on which the condition succeeds, and those on which it fails.
    fn ask(&mut self, condition: &[Node], states: States<'t>) -> (States<'t>, States<'t>) {
        split(self.tested(condition, states))
    }

    fn conditional(
        &mut self,
        arms: &[(Block, Block)],
        otherwise: &Block,
        mut states: States<'t>,
    ) -> States<'t> {
        let mut after = Vec::new();
        for (condition, body) in arms {
            let (yes, no) = self.ask(condition, states);
            after.extend(self.block(body, yes));
            states = no;
        }
        if otherwise.is_empty() {
            after.extend(states.into_iter().map(|state| state.with_status(Status::Success)));
        } else {
            after.extend(self.block(otherwise, states));
        }
        merge(after)
    }

    fn case(
        &mut self,
        subject: Text<'t>,
        arms: &[(Vec<Word>, Block)],
        mut states: States<'t>,
    ) -> States<'t> {
        self.note_status_read(subject, &states);
        let mut after = Vec::new();
        for (patterns, body) in arms {
            let mut matched = Vec::new();
            for pattern in patterns.iter().map(|pattern| self.text(pattern)) {
                let (mut yes, mut no) = (Vec::new(), Vec::new());
                for state in states {
                    // Matching leaves `$?` as it is, for the next pattern may look at it too.
                    let (status, status_of) = (state.status.clone(), state.status_of);
                    let outcome = self.matches(subject, pattern, &state);
                    let restored = |state| State { status: status.clone(), status_of, ..state };
                    let (hits, misses) = split(vec![state.with_status(outcome)]);
                    yes.extend(hits.into_iter().map(restored));
                    no.extend(misses.into_iter().map(restored));
                }
                matched.extend(yes);
                states = no;
            }
            after.extend(self.block(body, merge(matched)));
        }
        after.extend(states.into_iter().map(|state| state.with_status(Status::Success)));
        merge(after)
    }

    fn for_loop(
        &mut self,
        variable: Text<'t>,
        values: &[Word],
        body: &Block,
        states: States<'t>,
    ) -> States<'t> {
        let mut expansion = Expansion::default();
        if let Some(state) = states.first() {
            values.iter().for_each(|word| {
                self.expand(self.text(word), Context::Fields, state, &mut expansion)
            });
        }
        let value = |pass: usize| {
            expansion.fields.get(pass).copied().filter(|v| !v.as_str().contains(['{', '*']))
        };
        let passes = expansion.fields.len().clamp(1, 2);
        self.passes(body, passes, states, |pass, state| {
            state.assign(variable.as_str(), value(pass))
        })
    }

    /// Runs a loop's body up to `count` times. A body that can break out is a retry, and runs once.
    fn passes(
        &mut self,
        body: &Block,
        count: usize,
        mut states: States<'t>,
        enter: impl Fn(usize, &mut State<'t>),
    ) -> States<'t> {
        let before = states.first().map(|state| state.process.clone());
        let outer = (mem::take(&mut self.left.by_break), mem::take(&mut self.left.by_continue));
        let ways_out = |left: &Left| {
            let is_deliberate = |state: &&State| state.status != Status::Failure;
            left.by_break.len()
                + left.by_return.len()
                + left.by_exit.iter().filter(is_deliberate).count()
        };
        let (calls_before, ways_out_before) = (self.boot.bootstraps.len(), ways_out(&self.left));
        for pass in 0..count {
            states.iter_mut().for_each(|state| enter(pass, state));
            states = self.block(body, states);
            states.append(&mut self.left.by_continue);
            if self.boot.bootstraps.len() == calls_before || ways_out(&self.left) > ways_out_before
            {
                break;
            }
        }
        // Passes that were not followed change the same variables further.
        if let Some(process) = before {
            states.iter_mut().for_each(|state| {
                state.absorb(&State { process: process.clone(), ..state.clone() })
            });
        }
        states.append(&mut self.left.by_break);
        (self.left.by_break, self.left.by_continue) = outer;
        merge(states)
    }

    fn pipeline(
        &mut self,
        stages: &[Node],
        source: Text<'t>,
        mut states: States<'t>,
    ) -> States<'t> {
        let (outer_pipe, site) = (self.pipe, self.site.clone());
        let (mut input, mut first_status) = (outer_pipe.input, None);
        for (index, stage) in stages.iter().enumerate() {
            self.pipe = Pipe { is_open: true, input, output: None };
            states = self.isolated(states, |machine, state| machine.node(stage, vec![state]));
            (input, self.site) = (self.pipe.output, None);
            // As under `pipefail`, which whoever tests a piped bootstrap has set.
            if index == 0 && states.iter().any(|state| state.status_of.is_some()) {
                first_status = Some(states.clone());
            }
        }
        (self.pipe, self.site) = (outer_pipe, site);
        let status = if self.testing > 0 { Status::of_command(source) } else { Status::Unknown };
        first_status.unwrap_or_else(|| {
            states.into_iter().map(|state| state.with_status(status.clone())).collect()
        })
    }
}

/// The path as it is after a check that may well have found the bootstrap to have failed.
fn doubting(state: State) -> State {
    match state.bootstrapped_by {
        Some(_) => State { bootstrapped_by: None, attempts: Attempts::Several, ..state },
        None => state,
    }
}

/// The paths on which the last command succeeded, and those on which it failed.
fn split(states: States) -> (States, States) {
    let (mut yes, mut no) = (Vec::new(), Vec::new());
    for mut state in states {
        let (claim, outcome) = match &state.status {
            Status::Success => (None, Some(true)),
            Status::Failure => (None, Some(false)),
            Status::Unknown => (None, None),
            Status::Depends(claim) => (Some(claim.clone()), state.knows(claim)),
        };
        if claim.as_ref().is_some_and(|claim| {
            PROBES.iter().any(|probe| claim.subject.to_lowercase().contains(probe))
        }) {
            state = doubting(state);
        }
        state.facts.drain(..state.facts.len().saturating_sub(MAX_FACTS));
        if outcome != Some(false) {
            let state = yes.push_mut(State { status: Status::Success, ..state.clone() });
            state.facts.extend(claim.clone().filter(|_| outcome.is_none()));
        }
        if outcome != Some(true) {
            let state = no.push_mut(State { status: Status::Failure, ..state });
            state.facts.extend(claim.filter(|_| outcome.is_none()).map(|claim| claim.negated()));
        }
    }
    (merge(yes), merge(no))
}
