//! Weighing what a rule found in each scenario: which faults count, and what leads to them.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::{Candidate, Choice, Exploration, Input, Outcome, Resource, Scenario, Trail};
use crate::finding::{Draft, Severity};
use crate::source::Span;

/// More findings than this in one list of allowed values become one.
const MAX_PER_LIST: usize = 3;
const MAX_BRANCH_LABELS: usize = 2;
/// More choices than this would bury the fault, and are only named.
const MAX_CHOICE_LABELS: usize = 2;

pub(super) struct Verdict {
    pub draft: Draft,
    pub when: Vec<(String, String)>,
    /// Whether other parameter values, or another region, could make a difference.
    pub depends_on_inputs: bool,
}

/// One fault, and the scenarios that have it.
struct Fault {
    /// As reported in the first of them.
    draft: Draft,
    scenarios: Vec<usize>,
    has_one_fix: bool,
}

/// A choice or a condition's outcome, as what was asked and what was answered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Input(Input),
    Condition(usize),
}

fn answers(trail: &Trail) -> impl Iterator<Item = (Question, usize)> {
    let choices = trail.choices.iter().map(|choice| (Question::Input(choice.input), choice.option));
    choices.chain(
        trail.branches.iter().map(|b| (Question::Condition(b.condition), usize::from(b.holds))),
    )
}

/// How many scenarios asked each question, and gave each answer.
#[derive(Default)]
struct Tally {
    scenarios: usize,
    /// By answer.
    answered: FxHashMap<Question, Vec<usize>>,
}

impl Tally {
    fn of<'a>(trails: impl Iterator<Item = &'a Trail>) -> Self {
        let mut tally = Self::default();
        for trail in trails {
            tally.scenarios += 1;
            for (question, answer) in answers(trail) {
                let counts = tally.answered.entry(question).or_default();
                counts.resize(counts.len().max(answer + 1), 0);
                counts[answer] += 1;
            }
        }
        tally
    }

    /// How many scenarios gave this answer, or could have because they never asked.
    fn compatible(&self, question: Question, answer: usize) -> usize {
        let counts = self.answered.get(&question).map_or(&[][..], Vec::as_slice);
        counts.get(answer).unwrap_or(&0) + self.scenarios - counts.iter().sum::<usize>()
    }
}

/// `rerun` gives what the rule finds in the current scenario.
pub(super) fn weigh<'t>(
    scenario: &'t Scenario<'t>,
    subject: Option<Resource<'t>>,
    exploration: Exploration<Vec<Draft>>,
    rerun: impl Fn() -> Option<Vec<Draft>>,
) -> Vec<Verdict> {
    let Exploration { outcomes, is_complete } = exploration;
    let item = |outcome: &Outcome<Vec<Draft>>| {
        outcome
            .trail
            .choices
            .iter()
            .find(|choice| matches!(choice.input, Input::Item(_)))
            .map(|choice| choice.option)
    };
    let Some(last_item) = outcomes.iter().filter_map(item).max() else {
        return weigh_one(scenario, subject, Exploration { outcomes, is_complete }, &rerun);
    };
    // What a check finds in one item of a list says nothing about another.
    let of_item = |turn| {
        let own = outcomes.iter().filter(|outcome| item(outcome).is_none_or(|item| item == turn));
        weigh_one(
            scenario,
            subject,
            Exploration { outcomes: own.cloned().collect(), is_complete },
            &rerun,
        )
    };
    (0..=last_item).flat_map(of_item).collect()
}

fn weigh_one<'t>(
    scenario: &'t Scenario<'t>,
    subject: Option<Resource<'t>>,
    exploration: Exploration<Vec<Draft>>,
    rerun: &impl Fn() -> Option<Vec<Draft>>,
) -> Vec<Verdict> {
    let is_complete = exploration.is_complete;
    let (trails, drafts): (Vec<_>, Vec<_>) =
        exploration.outcomes.into_iter().map(|o| (o.trail, o.value)).unzip();
    let faults = gather(scenario, &trails, drafts);
    let defaults = default_scenarios(scenario, subject, &trails);
    let everything = LazyCell::new(|| Tally::of(trails.iter()));

    // A scenario that shows a dead choice: one that has the fault however the rest is set.
    let dead_choice = |fault: &Fault| {
        let faulty = Tally::of(fault.scenarios.iter().map(|&at| &trails[at]));
        let is_dead = |(question, answer)| {
            faulty.compatible(question, answer) == everything.compatible(question, answer)
        };
        let witness =
            fault.scenarios.iter().copied().find(|&at| answers(&trails[at]).any(is_dead))?;
        let persists = || {
            scenario
                .rerun_unpinned(&trails[witness], rerun)
                .is_some_and(|all| all.iter().any(|d| d.span == fault.draft.span))
        };
        let has_pinned =
            trails[witness].choices.iter().any(|choice| scenario.is_pinned(choice.input));
        // A comparison of unknowns may never come out the way that was tried.
        let rests_on_a_guess = trails.iter().enumerate().any(|(at, other)| {
            let mut differences = other
                .choices
                .iter()
                .filter(|c| trails[witness].option_of(c.input).is_some_and(|own| own != c.option))
                .peekable();
            differences.peek().is_some()
                && differences.all(|c| matches!(c.input, Input::Comparison(_)))
                && fault.scenarios.binary_search(&at).is_err()
        });
        (is_complete && !rests_on_a_guess && (!has_pinned || persists())).then_some(witness)
    };

    let (mut verdicts, mut has_pairing_note) = (Vec::new(), false);
    for mut fault in faults {
        let by_default = !defaults.is_empty()
            && defaults.iter().all(|at| fault.scenarios.binary_search(at).is_ok());
        let witness = if by_default { Some(defaults[0]) } else { dead_choice(&fault) };
        let is_everywhere = fault.scenarios.len() == trails.len() && is_complete;
        let witness = witness
            .filter(|at| is_everywhere || !may_be_for_another_account(scenario, &trails[*at]));
        fault
            .draft
            .fix
            .take_if(|fix| !fault.has_one_fix || !is_everywhere && !fix.suits_every_scenario);
        if witness.is_none() {
            if std::mem::replace(&mut has_pairing_note, true) {
                continue;
            }
            fault.draft.message.insert_str(0, "with some parameter values, ");
            fault.draft.severity(Severity::Note).fix(None).covered.clear();
            fault.draft.unverified_app = None;
        }
        let witness = &trails[witness.unwrap_or(fault.scenarios[0])];
        let clean =
            trails.iter().enumerate().filter(|(at, _)| fault.scenarios.binary_search(at).is_err());
        let when = explain(scenario, &mut fault.draft, witness, clean.map(|(_, trail)| trail));
        let depends_on_inputs =
            witness.choices.iter().any(|choice| scenario.name_of(choice.input).is_some());
        verdicts.push(Verdict { draft: fault.draft, when, depends_on_inputs });
    }
    collapse(scenario, verdicts)
}

/// Supplied values are meant for one account, and nothing tells which.
fn may_be_for_another_account(scenario: &Scenario, trail: &Trail) -> bool {
    let is_supplied = |choice: &Choice| {
        matches!(choice.input, Input::Parameter(_)) && scenario.supplied(choice.input).is_some()
    };
    trail.option_of(Input::Account).is_some() && trail.choices.iter().any(is_supplied)
}

fn gather(scenario: &Scenario, trails: &[Trail], drafts: Vec<Vec<Draft>>) -> Vec<Fault> {
    let mut faults: Vec<Fault> = Vec::new();
    let mut by_span = FxHashMap::default();
    for (at, drafts) in drafts.into_iter().enumerate() {
        for draft in drafts
            .into_iter()
            .filter(|draft| !blames_a_comparison(scenario, &trails[at], draft.span))
        {
            let index =
                *by_span.entry((draft.span, draft.unverified_app.clone())).or_insert(faults.len());
            match faults.get_mut(index) {
                Some(fault) if fault.scenarios.last() == Some(&at) => {}
                Some(fault) => {
                    fault.has_one_fix &= fault.draft.fix == draft.fix;
                    fault.scenarios.push(at);
                }
                None => faults.push(Fault { draft, scenarios: vec![at], has_one_fix: true }),
            }
        }
    }
    faults
}

/// Whether `span` lies in a value that a free parameter is only compared with. Nobody offered that.
fn blames_a_comparison(scenario: &Scenario, trail: &Trail, span: Span) -> bool {
    trail.choices.iter().filter(|choice| choice.option != 0).any(|&choice| {
        matches!(scenario.candidate(choice), Candidate::Value(text) if text.span().contains(span))
            && scenario.template.parameter_at(span).is_none()
    })
}

/// The scenarios that keep the defaults; or, if the subject does
/// not exist in any of those, that depart only to make it exist.
fn default_scenarios<'t>(
    scenario: &'t Scenario<'t>,
    subject: Option<Resource<'t>>,
    trails: &[Trail],
) -> Vec<usize> {
    let keeping = |exempt: &FxHashSet<Input>| -> Vec<usize> {
        let departs = |choice: &Choice| {
            scenario.departs_from_default(*choice) && !exempt.contains(&choice.input)
        };
        (0..trails.len()).filter(|&at| !trails[at].choices.iter().any(departs)).collect()
    };
    let strict = keeping(&FxHashSet::default());
    match subject.filter(|_| strict.is_empty()) {
        Some(subject) => {
            let gates = scenario.explore(|| subject.exists().then_some(())).outcomes;
            keeping(
                &gates
                    .iter()
                    .flat_map(|gate| &gate.trail.choices)
                    .map(|choice| choice.input)
                    .collect(),
            )
        }
        None => strict,
    }
}

/// Labels the choices and conditions that make the difference, and gives those choices by name.
fn explain<'a>(
    scenario: &Scenario,
    draft: &mut Draft,
    witness: &Trail,
    clean: impl Iterator<Item = &'a Trail>,
) -> Vec<(String, String)> {
    let template = scenario.template;
    // For each input, a scenario without the fault that differs in nothing else.
    let mut cures: FxHashMap<Input, &Trail> = FxHashMap::default();
    for trail in clean {
        let mut differences = trail
            .choices
            .iter()
            .filter(|c| witness.option_of(c.input).is_some_and(|own| own != c.option));
        if let (Some(only), None) = (differences.next(), differences.next()) {
            cures.entry(only.input).or_insert(trail);
        }
    }
    let (mut when, own_labels) = (Vec::new(), draft.labels.len());
    for &choice in &witness.choices {
        let Some(name) = scenario.name_of(choice.input) else { continue };
        let parameter = if let Input::Parameter(index) = choice.input {
            template.parameters.get(index)
        } else {
            None
        };
        let holds =
            |span: Span| parameter.is_some_and(|parameter| parameter.entry.span().contains(span));
        let is_blamed = matches!(scenario.candidate(choice), Candidate::Value(text) if text.span().contains(draft.span));
        let is_named = scenario.supplied(choice.input).is_some() && parameter.is_none();
        let is_shown = is_blamed
            || is_named
            || holds(draft.span)
            || draft.labels.iter().any(|(span, _)| holds(*span));
        let value = match scenario.candidate(choice) {
            _ if !is_shown && !cures.contains_key(&choice.input) => continue,
            Candidate::Value(_) if parameter.is_some_and(|parameter| parameter.is_secret) => "****",
            Candidate::Value(text) => {
                if !is_shown && holds(text.span()) {
                    let is_default = parameter
                        .and_then(|p| p.default)
                        .is_some_and(|d| d.span.contains(text.span()));
                    draft.label(
                        text.first_line(),
                        if is_default {
                            format!("the default of `{name}`")
                        } else {
                            format!("when `{name}` is this")
                        },
                    );
                }
                text.as_str()
            }
            Candidate::AnythingElse if choice.option == 0 => continue,
            Candidate::AnythingElse => "(any other value)",
        };
        when.push((name.to_owned(), value.to_owned()));
    }
    if draft.labels.len() > own_labels + MAX_CHOICE_LABELS {
        draft.labels.truncate(own_labels);
    }
    let turning = witness.branches.iter().filter(|branch| {
        let flips = |cure: &&Trail| {
            cure.branches.iter().any(|b| b.condition == branch.condition && b.holds != branch.holds)
        };
        cures.values().any(flips)
    });
    for branch in turning.take(MAX_BRANCH_LABELS) {
        draft.label(branch.site, format!("{} in this case", branch.holds));
    }
    when
}

/// A list with many dead choices is one mistake.
fn collapse(scenario: &Scenario, mut verdicts: Vec<Verdict>) -> Vec<Verdict> {
    let list_of = |verdict: &Verdict| {
        let parameter = scenario.template.parameter_at(verdict.draft.span)?;
        parameter
            .entry
            .value
            .get("AllowedValues")?
            .span
            .contains(verdict.draft.span)
            .then_some((parameter.index, parameter.name))
    };
    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    verdicts.iter().filter_map(list_of).for_each(|list| *counts.entry(list).or_default() += 1);
    let mut told = FxHashSet::default();
    verdicts.retain_mut(|verdict| {
        let Some(list) = list_of(verdict).filter(|list| counts[list] > MAX_PER_LIST) else {
            return true;
        };
        verdict.draft.message +=
            &format!(" (as with {} more values of `{}`)", counts[&list] - 1, list.1);
        told.insert(list)
    });
    verdicts
}
