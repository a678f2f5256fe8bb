//! Checking a group of files: each template by itself, and then each stack as it is deployed.

use std::cmp::Reverse;

use super::group::{Group, Role, Stack, Unit};
use super::merge::Run;
use super::present::{Presenter, Sighting};
use super::session::{Raised, Session};

use crate::config::Settings;
use crate::eks::Model;
use crate::finding::{Finding, Findings, Location, Severity};
use crate::parallel;
use crate::rules::stacks::{UNKNOWN_PARAMETER, UNRESOLVED_STACK};
use crate::rules::template::{DUPLICATE_KEY, INCOMPLETE_CHECK, SYNTAX_ERROR};
use crate::rules::{Rule, closest};
use crate::source::{SourceFile, Span};

use crate::syntax::Document;
use crate::template::{
    NESTING_TYPES, Template, has_unquoted_action, is_template, is_text_template, resembles_template,
};

/// Each takes a few kilobytes, and a file can hold one in every two bytes.
pub(super) const MAX_FINDINGS: usize = 50_000;

/// The findings in the order of their places, or `None` if the file is not CloudFormation.
/// No other file is read.
pub fn check(file: &SourceFile, settings: &Settings) -> Option<Vec<Finding>> {
    let checked = Group::of(file, settings).check();
    (!checked.templates.is_empty()).then_some(checked.findings)
}

#[derive(Debug, Default)]
pub struct Checked {
    /// By file, then by place.
    pub findings: Vec<Finding>,
    /// The units that are reported on, and are templates or were meant to be.
    pub templates: Vec<usize>,
}

/// A finding that stops a file from being checked any further.
pub(super) fn about_file(
    file: &SourceFile,
    settings: &Settings,
    rule: &'static Rule,
    span: Span,
    message: String,
) -> Option<Finding> {
    settings
        .rules
        .includes(rule)
        .then(|| Finding::bare(rule, settings, Location::new(file, span), message))
}

/// The file's tree if it has one. Beside it, for a template, whether it can be checked or else why not.
fn read(
    unit: &Unit,
    is_linked: bool,
) -> (Option<Document<'_>>, Option<Result<(), Option<Finding>>>) {
    let file = &*unit.source;
    let stopped =
        |rule, span, message| Some(Err(about_file(file, &unit.settings, rule, span, message)));
    let skipped = || {
        let message =
            "skipped: this is a Jinja, Go or ERB template of a template; check what it renders";
        stopped(&INCOMPLETE_CHECK, Span::default(), message.into())
    };
    if !resembles_template(file.text()) {
        return (is_linked.then(|| unit.document().ok()).flatten(), None);
    }
    match unit.document() {
        Ok(document) if !is_template(&document.root) => (Some(document), None),
        Ok(document) if has_unquoted_action(&document) => (None, skipped()),
        Ok(document) => (Some(document), Some(Ok(()))),
        Err(error) if is_text_template(file, error.span) => (None, skipped()),
        Err(error) => (None, stopped(&SYNTAX_ERROR, error.span, error.message)),
    }
}

impl Group {
    pub fn check(&self) -> Checked {
        let is_linked = self.units.len() > 1;
        let (documents, states): (Vec<_>, Vec<_>) =
            parallel::map(&self.units, |unit| read(unit, is_linked)).into_iter().unzip();
        let (mut checked, mut runs) = (Checked::default(), Vec::new());
        for (at, (unit, state)) in self.units.iter().zip(states).enumerate() {
            let Some(state) = state else { continue };
            checked.templates.extend((unit.role != Role::Context).then_some(at));
            match state {
                Err(finding) => {
                    checked.findings.extend(finding.filter(|_| unit.role != Role::Context))
                }
                Ok(()) => {
                    runs.extend((unit.role != Role::Context).then_some(Run::Alone(at)));
                    let before = runs.len();
                    runs.extend(
                        unit.deployments().map(|deployment| Run::Deployed(at, Some(deployment))),
                    );
                    runs.extend(
                        (runs.len() == before && self.tops.contains(&at))
                            .then_some(Run::Deployed(at, None)),
                    );
                }
            }
        }
        let sightings =
            parallel::map(&runs, |run| self.sight(&documents, *run).unwrap_or_default());

        checked.findings.extend(self.merge(&documents, &runs, sightings));
        checked.findings.sort_by(|a, b| a.order().cmp(&b.order()));
        checked
    }

    fn sight(&self, documents: &[Option<Document>], run: Run) -> Option<Vec<Sighting>> {
        let (links, top, deployment) = match run {
            Run::Alone(at) => (&[][..], at, None),
            Run::Deployed(at, deployment) => (&self.links[..], at, deployment),
        };
        self.assemble(documents, links, top, deployment, |stack| {
            let (scenario, settings) = (stack.scenario(), &stack.unit.settings);
            let exact = (!settings.rules.policy_rules().is_empty()).then(|| stack.exact_scenario());
            let model = Model::new(&scenario, stack.terms());
            let mut raised = Session::run(&model, exact.as_ref().unwrap_or(&scenario), settings);
            let mut raise = |rule, findings: Findings| {
                raised.extend(findings.0.into_iter().map(|draft| Raised::plain(rule, draft)))
            };
            raise(&INCOMPLETE_CHECK, cut_short(stack));
            raise(&UNKNOWN_PARAMETER, unknown_parameters(stack));
            if let (Run::Alone(_), Some(document)) = (run, &documents[top]) {
                raise(&DUPLICATE_KEY, duplicate_keys(document));
                raise(&UNRESOLVED_STACK, unlinked_stacks(stack));
            }
            cap(&mut raised);
            let presenter = Presenter::new(
                &self.units,
                documents,
                stack.assembly,
                stack.template,
                deployment.and_then(|d| d.file.as_deref()),
            );
            let mut sightings: Vec<Sighting> =
                raised.into_iter().filter_map(|one| presenter.present(one)).collect();
            if let Some(name) = deployment.and_then(|deployment| deployment.name.as_ref()) {
                let named = sightings.iter_mut().filter(|one| one.depends_on_inputs);
                named.for_each(|one| one.finding.when.push(("(environment)".into(), name.clone())));
            }
            sightings
        })
    }
}

/// The least severe go first.
fn cap(raised: &mut Vec<Raised>) {
    if raised.len() <= MAX_FINDINGS {
        return;
    }
    raised.sort_by_key(|one| Reverse(one.verdict.draft.severity.unwrap_or(one.rule.severity)));
    let mut note = Findings::default();
    note.report(
        raised[MAX_FINDINGS].verdict.draft.span,
        format!("findings past the limit of {MAX_FINDINGS} in one template are left out"),
    );
    raised.truncate(MAX_FINDINGS);
    raised.extend(note.0.into_iter().map(|draft| Raised::plain(&INCOMPLETE_CHECK, draft)));
}

fn duplicate_keys(document: &Document) -> Findings {
    let mut findings = Findings::default();
    for key in &document.duplicate_keys {
        findings
            .report(
                key.winner,
                format!("`{}` is written twice, and only this last one counts", key.name),
            )
            .label(key.ignored, "this one is ignored")
            .help("remove or rename one of them");
    }
    findings
}

fn cut_short(stack: &Stack) -> Findings {
    let mut findings = Findings::default();
    if let Some((at, limit)) = &stack.assembly.cut_short {
        findings.report(*at, format!("this was not expanded: it passes the limit of {limit}"));
    }
    findings
}

fn unknown_parameters(stack: &Stack) -> Findings {
    let mut findings = Findings::default();
    let (template, is_open): (&Template, _) =
        (stack.template, stack.template.scope(0).is_open("Parameters"));
    let Some(deployment) = stack.deployment.filter(|it| it.templates.len() == 1 && !is_open) else {
        return findings;
    };
    let mut report = |at, name: &str, message| {
        let hint = closest(name, template.scope(0).parameters().map(|parameter| parameter.name))
            .map(|meant| format!("; did you mean `{meant}`?"));
        findings.report(at, message).help(format!(
            "CloudFormation answers `Parameters: [{name}] do not exist in the template`{}",
            hint.unwrap_or_default()
        ));
    };
    let is_unknown = |name: &str| template.parameter(name).is_none();
    for supplied in deployment.values.iter().filter(|supplied| is_unknown(&supplied.name)) {
        let Some((at, _)) = stack.spans(supplied) else { continue };
        let (name, path) = (&supplied.name, stack.unit.source.path().display());
        report(at, name, format!("`{path}` has no parameter `{name}`"));
    }
    // A finding cannot stand in the configuration.
    let section = ["Parameters", "Resources"].into_iter().find_map(|key| template.root.entry(key));
    let configured = deployment.configured.iter().find(|name| is_unknown(name));
    if let (Some(section), Some(name), Some(environment)) = (section, configured, &deployment.name)
    {
        let message =
            format!("the environment `{environment}` sets `{name}`, which is no parameter here");
        report(section.key.span, name, message);
    }
    findings
}

fn unlinked_stacks(stack: &Stack) -> Findings {
    let mut findings = Findings::default();
    for (name, miss) in &stack.unit.unlinked {
        let Some(resource) = stack.template.resource(name) else { continue };
        let properties = resource.body().get("Properties");
        let at = NESTING_TYPES
            .iter()
            .find_map(|(_, property)| properties?.entry(property))
            .unwrap_or(resource.entry)
            .key
            .span;
        match miss {
            Some(miss) => findings.report(at, format!("`{name}` is not checked: {miss}")).help("map its URL to a file under `stacks` in `.ekslint.yaml`"),
            None => findings
                .report(at, format!("`{name}` nests a template that leads back to this one"))
                .help("the circle is not followed; CloudFormation would go round it until the account runs out of stacks")
                .severity(if resource.condition.is_some() { Severity::Note } else { Severity::Error }),
        };
    }
    findings
}
