//! A whole upgrade: from paths to a plan, and to the files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::draft::Entry;
use super::parameter_file::{Bounds, merge};
use super::passes::{Upgraded, upgrade};
use super::secrets::Secrets;
use super::{Note, Plan, Refusal, Request, Topic};
use crate::catalog::{Support, Version};
use crate::config::Project;
use crate::engine::{Change, Group, RunError, for_each_group, replace_files};
use crate::source::SourceFile;

#[derive(Debug, thiserror::Error)]
pub enum UpgradeError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("EKS does not support Kubernetes {0}, as far as ekslint's calendar knows")]
    Unsupported(Version),
    #[error(
        "EKS moves a running cluster one minor version at a time, and only forwards; \
         if nothing is running, pass `--new-stack`"
    )]
    Refused(Vec<Refusal>),
    #[error("{0}")]
    Unwritten(String),
}

/// What is kept of one group. Its trees, and the texts that stay as they are, are not.
struct Outcome {
    templates: usize,
    changes: Vec<Change>,
    /// Other groups may change the same files.
    parameter_changes: Vec<Change>,
    secrets: Secrets,
    notes: Vec<Note>,
}

impl Outcome {
    fn of(Upgraded { templates, before, after, entries }: Upgraded) -> Self {
        fn parameter_files(group: &Group) -> impl Iterator<Item = Arc<SourceFile>> {
            let deployments = group.units.iter().flat_map(|unit| unit.settings.deployments.iter());
            deployments.filter_map(|deployment| deployment.file.clone())
        }
        let pairs = parameter_files(&before).zip(parameter_files(&after));
        let changed = pairs.filter(|(before, after)| !Arc::ptr_eq(before, after));
        Self {
            templates,
            secrets: Secrets::of(&before, &after),
            changes: before.changes(&after),
            parameter_changes: changed.map(|(before, after)| Change { before, after }).collect(),
            notes: entries.into_iter().map(Entry::into_note).collect(),
        }
    }
}

/// Works out the upgrade of the stacks under `paths`, and writes nothing.
pub fn plan(paths: &[PathBuf], project: &Project, request: Request) -> Result<Plan, UpgradeError> {
    let bounds = Bounds(paths.iter().filter_map(|path| path.canonicalize().ok()).collect());
    let (results, found) = for_each_group(paths, project, |group| {
        ensure_supported(&group, request)?;
        upgrade(group, request, &bounds).map(Outcome::of).map_err(UpgradeError::Refused)
    })?;
    let (mut groups, mut refusals) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(upgraded) => groups.push(upgraded),
            Err(UpgradeError::Refused(more)) => refusals.extend(more),
            Err(error) => return Err(error),
        }
    }
    if !refusals.is_empty() {
        return Err(UpgradeError::Refused(refusals));
    }
    let (parameter_changes, mut all_secrets) = (parameter_changes(&groups)?, Secrets::default());
    let mut plan = Plan { notices: found.notices, ..Plan::default() };
    for Outcome { templates, changes, notes, secrets, .. } in groups {
        plan.templates += templates;
        plan.changes.extend(changes);
        plan.notes.extend(notes);
        all_secrets.absorb(secrets);
    }
    let masked = parameter_changes.iter().map(|change| all_secrets.mask(change));
    plan.previews = plan.changes.iter().cloned().chain(masked).collect();
    plan.changes.extend(parameter_changes);
    let unread = found.findings.into_iter();
    plan.notes.extend(unread.map(|it| Note {
        topic: Topic::Untouched,
        location: it.location,
        text: it.message,
    }));
    plan.previews.sort_by(|a, b| a.before.path().cmp(b.before.path()));
    let order =
        |it: &Note| (it.topic, it.location.file.clone(), it.location.start.line, it.text.clone());
    plan.notes.sort_by_cached_key(order);
    plan.notes.dedup_by_key(|note| order(note));
    Ok(plan)
}

impl Plan {
    /// Writes all of its files, or none.
    pub fn write(&self) -> Result<(), UpgradeError> {
        let mut files = Vec::new();
        for Change { before, after } in &self.changes {
            let lost = |source| RunError::Path { path: before.path().to_path_buf(), source };
            files.push((before.path().canonicalize().map_err(lost)?, &**before, &**after));
        }
        replace_files(files).map_err(UpgradeError::Unwritten)
    }
}

fn ensure_supported(group: &Group, request: Request) -> Result<(), UpgradeError> {
    let Some((target, unit)) = request.target.zip(group.units.first()) else { return Ok(()) };
    match unit.settings.calendar.support(target, unit.settings.today) {
        Support::Standard(_) | Support::Extended(_) => Ok(()),
        _ => Err(UpgradeError::Unsupported(target)),
    }
}

fn parameter_changes(groups: &[Outcome]) -> Result<Vec<Change>, UpgradeError> {
    let mut by_path: BTreeMap<&Path, (&Arc<SourceFile>, Vec<&SourceFile>)> = BTreeMap::new();
    for Change { before, after } in groups.iter().flat_map(|group| &group.parameter_changes) {
        by_path.entry(before.path()).or_insert((before, Vec::new())).1.push(after);
    }
    let change = |(before, edited): (&Arc<SourceFile>, Vec<&SourceFile>)| {
        let conflict = || {
            format!(
                "the stacks that use `{}` need different values in it; pass `--to`",
                before.path().display()
            )
        };
        let after = merge(before, &edited).ok_or_else(|| UpgradeError::Unwritten(conflict()))?;
        Ok(Change { before: before.clone(), after: after.into() })
    };
    by_path.into_values().map(change).collect()
}
