//! Making one list of what the passes over a group's templates and deployments have found.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{MAX_FINDINGS, about_file};
use super::group::{Group, Role};
use super::present::Sighting;
use super::suppress::Suppressions;
use crate::finding::{Finding, Location, Severity};
use crate::rules::template::UNUSED_SUPPRESSION;
use crate::stack::Deployment;
use crate::syntax::Document;

/// What one pass of the rules is over.
#[derive(Clone, Copy)]
pub(super) enum Run<'g> {
    Alone(usize),
    Deployed(usize, Option<&'g Deployment>),
}

impl Group {
    /// One finding for each cause, however many runs came upon it.
    pub(super) fn merge(
        &self,
        documents: &[Option<Document>],
        runs: &[Run],
        mut sightings: Vec<Vec<Sighting>>,
    ) -> Vec<Finding> {
        drop_partial_fixes(runs, &mut sightings);
        let mut suppressions: Vec<Suppressions> = (self.units.iter().zip(documents))
            .map(|(unit, document)| {
                document
                    .as_ref()
                    .map(|document| {
                        Suppressions::read(&unit.source, document, &unit.settings.rules)
                    })
                    .unwrap_or_default()
            })
            .collect();
        let role = |file: usize| self.units.get(file).map(|unit| unit.role);
        let is_deployed =
            |at: usize| self.units[at].is_child || self.units[at].deployments().next().is_some();
        let mut ranked = Vec::new();
        for (run, Sighting { mut finding, rule, places, depends_on_inputs, .. }) in runs
            .iter()
            .zip(sightings)
            .flat_map(|(run, all)| all.into_iter().map(move |one| (run, one)))
        {
            let (Run::Alone(top) | Run::Deployed(top, _)) = *run;
            let is_wanted = match role(places[0].0) {
                Some(Role::Context) => {
                    role(top) == Some(Role::Checked) && places.iter().any(|(file, _)| *file == top)
                }
                Some(_) => true,
                None => {
                    role(top) != Some(Role::Context)
                        || places.iter().any(|(file, _)| role(*file) == Some(Role::Checked))
                }
            };
            // Before the duplicates go, so that one resource's suppression does not speak for others.
            let is_silenced = places.iter().fold(false, |is_silenced, (file, span)| {
                suppressions
                    .get_mut(*file)
                    .is_some_and(|all| all.silence(rule, std::iter::once(*span)))
                    || is_silenced
            });
            let is_superseded =
                matches!(run, Run::Alone(_)) && depends_on_inputs && is_deployed(top);
            if is_superseded && finding.severity > Severity::Note {
                finding.message += ", but the template is deployed with other values";
                (finding.severity, finding.fix) = (Severity::Note, None);
            }
            // A stack's own run knows more than the run of its top alone, which alone may restructure a child.
            let precedence = match run {
                Run::Deployed(..) if places[0].0 == top => 2,
                Run::Alone(_) if !is_superseded => 1,
                _ => 0,
            };
            ranked.extend((is_wanted && !is_silenced).then_some((precedence, rule, finding)));
        }
        ranked.sort_by_key(|(precedence, _, finding)| Reverse((finding.severity, *precedence)));
        let mut seen = FxHashSet::default();
        ranked.retain(|(_, rule, finding)| {
            let Location { file, span, .. } = &finding.location;
            // Two policies may each have a rule of one name.
            let policy = rule.program().map(|program| &program.text);
            seen.insert((finding.rule, policy, file.clone(), *span, finding.unverified_app.clone()))
        });
        let mut findings: Vec<Finding> = ranked.into_iter().map(|(.., finding)| finding).collect();
        for (unit, suppressions) in
            self.units.iter().zip(&mut suppressions).filter(|(unit, _)| unit.role != Role::Context)
        {
            for draft in suppressions.unused(&unit.settings.rules).into_iter().take(MAX_FINDINGS) {
                let note = about_file(
                    &unit.source,
                    &unit.settings,
                    &UNUSED_SUPPRESSION,
                    draft.span,
                    draft.message,
                );
                let note = note.filter(|_| {
                    !suppressions.silence(&UNUSED_SUPPRESSION, std::iter::once(draft.span))
                });
                findings.extend(note.map(|note| Finding { help: draft.help, ..note }));
            }
        }
        findings
    }
}

/// A deployment sees only its own values. A fix that rests on them stays if
/// the template by itself, and each other deployment of it, asks for the very same.
fn drop_partial_fixes(runs: &[Run], sightings: &mut [Vec<Sighting>]) {
    let top = |&(Run::Alone(top) | Run::Deployed(top, _)): &Run| top;
    let mut rest = sightings;
    for runs in runs.chunk_by(|a, b| top(a) == top(b)) {
        let Some(own) = rest.split_off_mut(..runs.len()) else { return };
        if !runs.iter().any(|run| matches!(run, Run::Deployed(_, Some(_)))) {
            continue;
        }
        let key = |one: &Sighting| {
            let patches = one.finding.fix.as_ref().map(|fix| fix.patches.clone());
            (one.finding.rule, one.places[0], patches)
        };
        let mut votes = FxHashMap::<_, usize>::default();
        for asked in own.iter().map(|all| all.iter().map(key).collect::<FxHashSet<_>>()) {
            asked.into_iter().for_each(|fix| *votes.entry(fix).or_default() += 1);
        }
        for one in own.iter_mut().flatten().filter(|one| one.needs_agreement) {
            if votes.get(&key(one)) != Some(&runs.len()) {
                one.finding.fix = None;
            }
        }
    }
}
