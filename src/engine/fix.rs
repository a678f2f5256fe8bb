//! Applying fixes to text in memory, each checked before it is kept.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::IgnoredAny;

use super::group::{Group, Unit};
use crate::config::{Selector, Settings};
use crate::edit::{Patch, Safety};
use crate::finding::{Finding, Location, OfferedFix, Severity};
use crate::source::SourceFile;
use crate::syntax::Parsed;

/// Fixes that touch each other take a pass each, and one fix can uncover the next.
const MAX_PASSES: usize = 500;
/// A fix that is still asked for after so many passes cures nothing.
const MAX_TURNS: usize = 32;

#[derive(Clone, Debug)]
pub struct AppliedFix {
    pub rule: &'static str,
    /// In the text as it stood just before.
    pub location: Location,
    pub title: String,
    pub consequence: Option<String>,
}

#[derive(Debug)]
pub struct Fixed<T> {
    /// `None` if nothing changed.
    pub file: Option<T>,
    pub applied: Vec<AppliedFix>,
    /// What is left.
    pub findings: Vec<Finding>,
}

/// Applies the fixes of `findings` that are at most as risky as `allowed`, until none is left.
pub fn fix(
    original: &SourceFile,
    findings: Vec<Finding>,
    settings: &Settings,
    allowed: Safety,
) -> Fixed<SourceFile> {
    let Fixed { file, applied, findings } = Group::of(original, settings).fix(findings, allowed);
    let file = file.map(|group| original.with_text(group.units[0].source.text().to_owned()));
    Fixed { file, applied, findings }
}

/// A fix's rule, resource and title, which stay the same as the text moves.
type FixName = (&'static str, Option<String>, String);
/// The fixes that are not to be made, each with the reason.
type Barred = FxHashMap<FixName, &'static str>;

fn name_of(finding: &Finding) -> Option<FixName> {
    Some((finding.rule, finding.resource.clone(), finding.fix.as_ref()?.title.clone()))
}

impl Unit {
    /// Fails with the reason why the result cannot be trusted.
    pub fn patched(&self, patch: &Patch) -> Result<Unit, String> {
        let source = Arc::new(self.source.with_text(patch.apply(self.source.text())));
        let parsed = Parsed::of(source.clone()).ok().map(Arc::new);
        let unit = Unit { source, parsed, ..self.clone() };
        let (Ok(before), Ok(after)) = (self.document(), unit.document()) else {
            return Err("the file would no longer parse".into());
        };
        // YAML 1.1, which CloudFormation reads, takes these for line breaks.
        let is_read = |text| serde_yaml::from_str::<IgnoredAny>(text).is_ok();
        if before.text.contains(['\u{85}', '\u{2028}', '\u{2029}'])
            && is_read(before.text)
            && !is_read(after.text)
        {
            return Err("a Unicode line separator in the file hides its indentation".into());
        }
        // Two fixes may each have found the same name free.
        if after.duplicate_keys.len() > before.duplicate_keys.len() {
            return Err("a key would be written twice".into());
        }
        if !patch.is_faithful(&before, &after) {
            return Err("the edit would change more of the file than it is meant to".into());
        }
        Ok(unit)
    }
}

impl Group {
    /// As [`fix`]. A fix changes all its files or none.
    pub fn fix(&self, findings: Vec<Finding>, allowed: Safety) -> Fixed<Group> {
        let mut barred = Barred::default();
        loop {
            match self.fix_except(findings.clone(), allowed, &barred) {
                Ok(fixed) => return fixed,
                Err(more) => barred.extend(more),
            }
        }
    }

    /// Fails with the fixes that never come to an end, as two that undo each other do not.
    fn fix_except(
        &self,
        findings: Vec<Finding>,
        allowed: Safety,
        barred: &Barred,
    ) -> Result<Fixed<Group>, Barred> {
        let mut fixed: Fixed<Group> = Fixed { file: None, applied: Vec::new(), findings };
        let hasher = RandomState::new();
        let digest = |group: &Group| {
            hasher.hash_one(group.units.iter().map(|unit| unit.source.text()).collect::<Vec<_>>())
        };
        // The fixes so far, and for each earlier text how many of them led to it.
        let (mut names, mut seen) = (Vec::new(), FxHashMap::default());
        let mut turns = FxHashMap::<FixName, usize>::default();
        for _ in 0..MAX_PASSES {
            let current = fixed.file.as_ref().unwrap_or(self);
            for finding in &mut fixed.findings {
                if let Some(reason) = name_of(finding).and_then(|name| barred.get(&name)) {
                    finding.withhold(*reason);
                }
            }
            let mut offers: Vec<(usize, &OfferedFix)> = (fixed.findings.iter().enumerate())
                .filter_map(|(at, finding)| {
                    Some((at, finding.fix.as_ref().filter(|fix| fix.safety <= allowed)?))
                })
                .collect();
            if offers.is_empty() {
                break;
            }
            if let Some(earlier) = seen.insert(digest(current), names.len()) {
                return Err(names
                    .drain(earlier..)
                    .map(|name| (name, "another fix would undo it"))
                    .collect());
            }
            // A fix that keeps several files in step goes before those that would each change one.
            offers.sort_by_key(|(_, fix)| (fix.safety, std::cmp::Reverse(fix.patches.len())));
            let unselected = current.with_default_rules().map(|group| group.check().findings);
            let attempt = |offers: &[(usize, &OfferedFix)]| {
                let (taken, group) = current.patched(offers)?;
                if let Some((group, before)) = group.with_default_rules().zip(unselected.as_ref()) {
                    group.verify(before)?;
                }
                let after = group.verify(&fixed.findings)?;
                Ok::<_, String>((taken, group, after))
            };
            // All at once if that holds up, and otherwise by halves, down to the one at fault.
            let (mut pending, mut refused, mut kept) = (vec![&offers[..]], Vec::new(), None);
            while let Some(batch) = pending.pop().filter(|_| kept.is_none()) {
                match (attempt(batch), batch) {
                    (Ok(result), _) => kept = Some(result),
                    (Err(reason), [(at, _)]) => refused.push((*at, reason)),
                    (Err(_), _) => {
                        pending.extend([&batch[batch.len() / 2..], &batch[..batch.len() / 2]])
                    }
                }
            }
            let Some((taken, group, after)) = kept else {
                refused.into_iter().for_each(|(at, reason)| fixed.findings[at].withhold(reason));
                break;
            };
            let before = std::mem::replace(&mut fixed.findings, after);
            let made: FxHashSet<FixName> =
                taken.iter().filter_map(|at| name_of(&before[*at])).collect();
            for name in made {
                let turns = turns.entry(name.clone()).or_default();
                *turns += 1;
                if *turns > MAX_TURNS {
                    return Err(Barred::from_iter([(name, "it does not cure the fault")]));
                }
                names.push(name);
            }
            fixed.applied.extend(taken.into_iter().filter_map(|at| {
                let Finding { rule, location, fix, .. } = &before[at];
                let OfferedFix { title, consequence, .. } = fix.clone()?;
                Some(AppliedFix { rule, location: location.clone(), title, consequence })
            }));
            fixed.file = Some(group);
        }
        Ok(fixed)
    }

    /// `None` if they run anyway. Selecting some rules does not accept new errors of the others.
    fn with_default_rules(&self) -> Option<Group> {
        let is_narrowed = |unit: &Unit| !unit.settings.rules.has_defaults();
        let mut group = self.units.iter().any(is_narrowed).then(|| self.clone())?;
        for unit in group.units.iter_mut().filter(|unit| is_narrowed(unit)) {
            Arc::make_mut(&mut unit.settings).rules.select.push(Selector::Default);
        }
        Some(group)
    }

    /// The offers that do not get in each other's way, and the group with those applied.
    fn patched(&self, offers: &[(usize, &OfferedFix)]) -> Result<(Vec<usize>, Group), String> {
        let mut patches = vec![Patch::default(); self.units.len()];
        let mut taken = Vec::new();
        for (at, fix) in offers {
            let place = |path| self.units.iter().position(|unit| unit.source.path() == path);
            let own: Vec<(usize, &Patch)> = fix
                .patches
                .iter()
                .filter_map(|(path, patch)| Some((place(path)?, patch)))
                .collect();
            own.iter().try_for_each(|(file, _)| self.units[*file].can_be_written())?;
            if own.iter().all(|(file, patch)| patches[*file].admits(patch)) {
                own.iter().for_each(|(file, patch)| patches[*file].absorb(patch));
                taken.push(*at);
            }
        }
        let mut group = self.clone();
        for (unit, patch) in
            group.units.iter_mut().zip(patches).filter(|(_, patch)| !patch.edits().is_empty())
        {
            *unit = unit.patched(&patch)?;
        }
        Ok((taken, group))
    }

    /// The findings of a changed group, or the reason why it is worse than when it had `before`.
    pub fn verify(&self, before: &[Finding]) -> Result<Vec<Finding>, String> {
        let after = self.check().findings;
        let mut allowance: FxHashMap<&str, isize> = FxHashMap::default();
        let is_error = |finding: &&Finding| finding.severity == Severity::Error;
        before
            .iter()
            .filter(is_error)
            .for_each(|finding| *allowance.entry(finding.rule).or_default() += 1);
        after
            .iter()
            .filter(is_error)
            .for_each(|finding| *allowance.entry(finding.rule).or_default() -= 1);
        let new = after.iter().filter(is_error).filter(|finding| allowance[finding.rule] < 0);
        match new.min_by_key(|new| before.iter().any(|old| old.message == new.message)) {
            Some(new) => Err(format!("it would cause a new error: {}", new.message)),
            None => Ok(after),
        }
    }
}
