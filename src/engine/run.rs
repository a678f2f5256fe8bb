//! A whole run: from paths to a report.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Report;
use super::discover::discover;
use super::group::{Group, Role, Unit};
use super::load::{STDIN, load};
use super::survey::Survey;
use crate::config::{ConfigError, Project, Settings};
use crate::edit::Safety;
use crate::finding::Finding;
use crate::parallel;
use crate::progress::Stage;

/// Whether the path stands for standard input.
pub fn is_piped(path: &Path) -> bool {
    path.as_os_str() == "-"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Check,
    /// Applies the fixes up to this risk, and reports what is left.
    Fix(Safety),
    /// Works out those fixes and writes nothing.
    Preview(Safety),
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("cannot read `{}`: {source}", path.display())]
    Path { path: PathBuf, source: io::Error },
    #[error("cannot search for templates: {0}")]
    Walk(ignore::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

/// Checks files and folders; `-` is standard input.
pub fn run(
    paths: &[PathBuf],
    project: impl Into<Project>,
    action: Action,
) -> Result<Report, RunError> {
    Ok(run_with(paths, &project.into(), action, |_| None)?.0)
}

/// As [`run`], and hands back each group that has a template, as the action has left it.
pub fn run_keeping_groups(
    paths: &[PathBuf],
    project: &Project,
    action: Action,
) -> Result<(Report, Vec<Group>), RunError> {
    run_with(paths, project, action, Some)
}

fn run_with(
    paths: &[PathBuf],
    project: &Project,
    action: Action,
    keep: fn(Group) -> Option<Group>,
) -> Result<(Report, Vec<Group>), RunError> {
    let (results, report) = for_each_group(paths, project, |mut group| {
        let report = process(&mut group, action);
        (keep(group).filter(|_| report.templates > 0), report)
    })?;
    let (groups, reports): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let mut report = reports.into_iter().fold(report, Report::append);
    report.findings.sort_by(|a, b| a.order().cmp(&b.order()));
    Ok((report, groups.into_iter().flatten().collect()))
}

/// Does `work` on each group of linked files, in parallel. The report has what was found on
/// the way: files that could not be read, and notices.
pub fn for_each_group<T: Send>(
    paths: &[PathBuf],
    project: &Project,
    work: impl Fn(Group) -> T + Sync,
) -> Result<(Vec<T>, Report), RunError> {
    let (piped, on_disk): (Vec<PathBuf>, Vec<PathBuf>) =
        paths.iter().cloned().partition(|path| is_piped(path));
    let here = Path::new(".");
    let here =
        here.canonicalize().map_err(|source| RunError::Path { path: here.into(), source })?;
    let discovery = discover(&on_disk, project, &here)?;
    let has_excluded = discovery.has_excluded;
    // Every configuration is read before any file is changed.
    let piped =
        piped.first().map(|_| project.settings_for(&here.join(STDIN)).map(Arc::new)).transpose()?;
    parallel::with_deep_stack(|| {
        let survey = Survey::of(discovery, project)?;
        let files = survey.components.iter().map(|component| component.files.len());
        project.progress.begin(Stage::Checking, files.sum());
        let worked = parallel::map(&survey.components, |component| {
            let (group, unread) = survey.group(component);
            let result = work(group);
            project.progress.advance(component.files.len());
            (result, unread)
        });
        let (mut results, unread): (Vec<T>, Vec<Vec<Finding>>) = worked.into_iter().unzip();
        let mut findings = unread.concat();
        if let Some(settings) = &piped {
            let (unit, finding) = Unit::of(load(None), Path::new(STDIN), settings.clone());
            results.push(work(Group::alone(unit)));
            findings.extend(finding);
        }
        let checked = survey.nodes.iter().filter(|node| node.role == Role::Checked);
        let settings = checked.map(|node| &node.settings).chain(&piped);
        let policy_rules = settings.clone().flat_map(|settings| settings.rules.policy_rules());
        let unused = if piped.is_some() { &[][..] } else { &survey.unused };
        let report = Report {
            templates: findings.len(),
            findings,
            has_excluded,
            policy_rules: policy_rules.map(|rule| (rule.name, rule)).collect(),
            notices: notices(settings, unused),
            ..Report::default()
        };
        Ok((results, report))
    })
}

fn notices<'s>(
    mut settings: impl Iterator<Item = &'s Arc<Settings>>,
    unused_parameters: &[String],
) -> Vec<String> {
    let stale = settings.find(|one| one.calendar.is_stale(one.today)).map(|one| {
        format!(
            "the version calendar dates from {}, over six months ago: update ekslint, or save the \
             output of `aws eks describe-cluster-versions` and pass it as `--calendar`",
            one.calendar.updated
        )
    });
    let unused = |name: &String| format!("no template has the parameter `{}`", name.escape_debug());
    stale.into_iter().chain(unused_parameters.iter().map(unused)).collect()
}

fn process(group: &mut Group, action: Action) -> Report {
    let checked = group.check();
    let mut report = Report {
        findings: checked.findings,
        templates: checked.templates.len(),
        ..Report::default()
    };
    for unit in checked.templates.iter().map(|at| &group.units[*at]) {
        report.checked.insert(unit.source.path().clone(), unit.in_repository().into());
    }
    let (Action::Fix(allowed) | Action::Preview(allowed)) = action else { return report };
    let fixed = group.fix(report.findings.clone(), allowed);
    let after = fixed.file.as_ref().unwrap_or(group);
    if action == Action::Preview(allowed) && fixed.file.is_some() {
        (report.changes, report.fixed) = (group.changes(after), fixed.applied);
    } else if let Err(reason) = group.save(after) {
        let is_due =
            |finding: &&mut Finding| finding.fix.as_ref().is_some_and(|fix| fix.safety <= allowed);
        report.findings.iter_mut().filter(is_due).for_each(|finding| finding.withhold(&reason));
    } else {
        let piped = after
            .units
            .first()
            .filter(|unit| unit.found.is_none() && action == Action::Fix(allowed));
        report.fixed_input = piped.map(|unit| {
            unit.damaged_bytes.as_deref().map_or_else(|| unit.source.encode(), <[u8]>::to_vec)
        });
        (report.findings, report.fixed) = (fixed.findings, fixed.applied);
        if let Some(saved) = fixed.file {
            *group = saved;
        }
    }
    report
}
