//! One rule written in Guard, ready to judge a scenario.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::failure::{Alternatives, Failure, failures};
use super::reach::Reach;
use super::view::{Part, View, is_within};
use super::{Subject, guard};
use crate::eval::Scenario;
use crate::finding::{Findings, Severity};
use crate::source::Span;

/// How much JSON one rule remembers its verdicts on.
const MAX_REMEMBERED_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Built in, and off until it is selected.
    Pack,
    /// The user's own.
    House,
}

pub struct Program {
    pub origin: Origin,
    /// As the policy has it.
    name: String,
    /// The rule with what it depends on. Guard parses this anew for every document.
    pub text: String,
    reach: Reach,
    is_local: bool,
    memory: Mutex<Memory>,
}

/// The failures, or why Guard could not tell.
type Verdict = Arc<Result<Vec<Alternatives>, String>>;

#[derive(Default)]
struct Memory {
    verdicts: FxHashMap<String, Verdict>,
    bytes: usize,
}

impl Program {
    pub(super) fn new(
        origin: Origin,
        name: &str,
        text: String,
        reach: Reach,
        is_local: bool,
    ) -> Self {
        Self { origin, name: name.to_owned(), text, reach, is_local, memory: Mutex::default() }
    }

    pub fn subjects<'t>(
        &self,
        scenario: &'t Scenario<'t>,
    ) -> impl Iterator<Item = Subject<'t>> + use<'t> {
        let is_relevant = |type_name: &str| !self.reach.of_resource(type_name).is_empty();
        Subject::all(scenario, is_relevant, self.is_local).into_iter()
    }

    pub fn check(&self, subject: &Subject, findings: &mut Findings) {
        let hides_names = self.is_local && !self.reach.reads_names;
        let view = View::new(subject, &self.reach, hides_names);
        match &*self.verdict(&view.json) {
            Ok(all) => all.iter().for_each(|any| report(any, &view, subject.span(), findings)),
            Err(reason) => {
                let draft = findings
                    .report(subject.span(), format!("Guard cannot run this rule here: {reason}"));
                draft.severity = view.unknown_within("").next().map(|_| Severity::Note);
            }
        }
    }

    fn verdict(&self, json: &str) -> Verdict {
        let memory = || self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = memory().verdicts.get(json) {
            return known.clone();
        }
        // Guard puts the file's name before that of the unnamed rule.
        let is_own = |name: &str| name.rsplit('/').next() == Some(&self.name);
        let verdict = Arc::new(guard::validate(&self.text, json).map(|report| {
            let all = failures(&report, is_own);
            if self.reach.has_some { merge_repeats(all) } else { all }
        }));
        let mut memory = memory();
        if memory.bytes > MAX_REMEMBERED_BYTES {
            *memory = Memory::default();
        }
        memory.bytes += json.len();
        memory.verdicts.insert(json.to_owned(), verdict.clone());
        verdict
    }
}

/// Guard reports a `some` clause once for each value that it tried.
fn merge_repeats(all: Vec<Alternatives>) -> Vec<Alternatives> {
    let resource = |failure: &Failure| failure.path.split('/').nth(2).map(str::to_owned);
    let key = |any: &Alternatives| {
        any.first().map(|f| (f.clause.clone(), f.message.clone(), resource(f)))
    };
    let mut merged: Vec<Alternatives> = Vec::new();
    for any in all {
        match merged.last_mut() {
            Some(last) if key(last) == key(&any) => last.extend(any),
            _ => merged.push(any),
        }
    }
    merged
}

/// The unknown value that a failure may be owed to.
fn doubt<'v>(failure: &'v Failure, view: &'v View) -> Option<&'v Part> {
    let at = |path| view.nearest(path).filter(|part| part.is_unknown);
    if failure.missing.is_some() {
        return at(&failure.path);
    }
    let others = failure.others.iter().filter(|path| !path.is_empty());
    std::iter::once(&failure.path).chain(others).find_map(|path| view.unknown_within(path).next())
}

fn report(any: &[Failure], view: &View, fallback: Span, findings: &mut Findings) {
    let doubted = any.iter().find_map(|failure| Some((failure, doubt(failure, view)?)));
    // A wrong value says more than a missing one.
    let telling = any.iter().find(|failure| failure.missing.is_none() && !failure.path.is_empty());
    let Some(failure) = doubted.map(|(failure, _)| failure).or(telling).or(any.first()) else {
        return;
    };
    let part = doubted.map(|(_, part)| part).or_else(|| view.nearest(culprit(failure, any)));
    let span = part.map_or(fallback, |part| part.span);
    let (own, detail) = (any.iter().rev().find_map(|one| one.message.clone()), detail(failure));
    let message = own.clone().unwrap_or_else(|| detail.clone());
    if doubted.is_some() {
        findings
            .report(
                span,
                format!("not verified, as this value is not known before deployment: {message}"),
            )
            .severity(Severity::Note);
        return;
    }
    // A rule has one finding at a place, and several keys may be missing from one parent.
    if let Some(at) = findings.0.iter().position(|earlier| earlier.span == span) {
        let earlier = findings.0.remove(at);
        if earlier.severity.is_none() {
            let earlier = findings.0.push_mut(earlier);
            if !earlier.message.contains(&message) {
                (earlier.message, earlier.help) = (format!("{}; {message}", earlier.message), None);
            }
            return;
        }
    }
    let draft = findings.report(span, message);
    draft.help = own.filter(|_| any.len() == 1).map(|_| detail);
    draft.labels.extend(part.and_then(|part| part.used_at).map(|site| (site, "used here".into())));
}

/// Where one clause was tried on several values, what holds them all is at fault.
fn culprit<'f>(failure: &'f Failure, any: &[Failure]) -> &'f str {
    let mut path = failure.path.as_str();
    for other in any.iter().filter(|other| other.clause == failure.clause) {
        while !is_within(&other.path, path) {
            path = path.rsplit_once('/').map_or("", |(parent, _)| parent);
        }
    }
    path
}

/// What is wrong, for a policy that does not say or does not name the value.
fn detail(failure: &Failure) -> String {
    let is_index = |key: &str| key.bytes().all(|byte| byte.is_ascii_digit());
    let key = failure.path.rsplit('/').find(|key| !is_index(key));
    let subject = match key {
        Some(_)
            if failure.path.starts_with("/Resources/")
                && failure.path.matches('/').count() == 2 =>
        {
            Some("this resource".into())
        }
        key => key.map(|key| format!("`{key}`")),
    };
    match (&failure.missing, subject, &failure.expected, &failure.found) {
        (Some(index), Some(subject), ..) if is_index(index) => {
            format!("{subject} has too few items")
        }
        (Some(missing), Some(subject), ..) => format!("{subject} has no `{missing}`"),
        (Some(missing), None, ..) => format!("the template has no `{missing}`"),
        (None, Some(subject), Some(expected), Some(found))
            if !expected.ends_with("be set") && !expected.ends_with(found) =>
        {
            format!("{subject} is {found}, and {expected}")
        }
        (None, Some(subject), Some(expected), _) => format!("{subject} {expected}"),
        _ if failure.clause.is_empty() => "the rule does not hold".into(),
        _ => format!("`{}` does not hold", failure.clause),
    }
}
