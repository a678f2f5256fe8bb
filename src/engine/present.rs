//! From what a rule raised to a finding that names files, lines and bytes.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::group::Unit;
use super::permission::is_permitted;
use super::session::Raised;
use super::verdict::Verdict;
use crate::config::Settings;
use crate::edit::{Change, Editor, Fix};
use crate::eval::Resource;
use crate::finding::{Draft, Finding, Label, Location, OfferedFix, Replacement, Severity};
use crate::rules::Rule;
use crate::source::{SourceFile, Span};
use crate::stack::Assembly;
use crate::syntax::Document;
use crate::template::Template;

/// A finding of one run, before suppressions and the other runs have had their say.
pub(super) struct Sighting {
    pub finding: Finding,
    pub rule: &'static Rule,
    /// Where it and its labels lie, and the keys of its resources. Its own place comes first.
    pub places: Vec<(usize, Span)>,
    pub depends_on_inputs: bool,
    /// Whether its fix may be wrong for other inputs.
    pub needs_agreement: bool,
}

pub(super) struct Presenter<'a> {
    units: &'a [Unit],
    documents: &'a [Option<Document<'a>>],
    assembly: &'a Assembly<'a>,
    template: &'a Template<'a>,
    /// The deployment's file, which counts as the one after the units.
    parameter_file: Option<&'a SourceFile>,
    editors: Vec<OnceCell<Option<Editor<'a>>>>,
}

impl Finding {
    /// One with no more than a place and a message.
    pub(super) fn bare(
        rule: &'static Rule,
        settings: &Settings,
        location: Location,
        message: String,
    ) -> Self {
        Self {
            rule: rule.name,
            severity: settings.severities.of(rule).unwrap_or(rule.severity),
            message,
            help: None,
            location,
            related: Vec::new(),
            resource: None,
            construct: None,
            when: Vec::new(),
            fix: None,
            withheld: None,
            unverified_app: None,
        }
    }
}

impl<'a> Presenter<'a> {
    pub fn new(
        units: &'a [Unit],
        documents: &'a [Option<Document<'a>>],
        assembly: &'a Assembly<'a>,
        template: &'a Template<'a>,
        parameter_file: Option<&'a SourceFile>,
    ) -> Self {
        Self {
            units,
            documents,
            assembly,
            template,
            parameter_file,
            editors: units.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    fn location(&self, span: Span) -> Location {
        let (file, span) = self.assembly.locate(span);
        match (self.units.get(file), self.parameter_file) {
            (None, Some(parameters)) => Location::new(parameters, span).isolated(),
            (unit, _) => {
                let source = &unit.unwrap_or(&self.units[0]).source;
                let location = Location::new(source, span);
                let line = |offset| source.position(offset).line;
                let is_in_excerpt = |(own, secret): (usize, Span)| {
                    own == file
                        && (line(secret.start()) - 1..=line(secret.end()) + 1)
                            .contains(&location.start.line)
                };
                let secrets = self.template.parameters.iter().filter(|one| one.is_secret);
                let mut defaults =
                    secrets.filter_map(|one| Some(self.assembly.locate(one.default?.span)));
                if defaults.any(is_in_excerpt) { location.isolated() } else { location }
            }
        }
    }

    /// `None` if the rule is off in the file where the finding lies.
    pub fn present(&self, Raised { rule, subject, verdict }: Raised) -> Option<Sighting> {
        let Verdict { draft, when, depends_on_inputs } = verdict;
        let Draft { span, message, mut help, labels, severity, fix, unverified_app, .. } = draft;
        let governing = self
            .units
            .get(self.assembly.locate(span).0)
            .unwrap_or(&self.units[self.assembly.locate(Span::default()).0]);
        let settings = &governing.settings;
        if !settings.rules.includes(rule) {
            return None;
        }
        let severity = match severity {
            // What was lowered to a note for being uncertain stays one, whatever the rule is set to.
            Some(Severity::Note) => Severity::Note,
            own => settings.severities.of(rule).or(own).unwrap_or(rule.severity),
        };
        // A parent's blank default may only be waiting to be filled in.
        let rests_on_a_blank = self.parameter_file.is_none()
            && self.template.scope_at(span).index > 0
            && when.iter().any(|(_, value)| value.is_empty());
        let spans = || std::iter::once(span).chain(labels.iter().map(|(span, _)| *span));
        let rests_on_a_guess = (spans().chain(subject.map(Resource::span)))
            .any(|span| self.template.scope_at(span).is_guess());
        let is_certain = !rests_on_a_blank && !rests_on_a_guess;
        let severity = if is_certain { severity } else { severity.min(Severity::Warning) };
        let resources = [
            self.template.resource_at(span).map(|r| (r.name, r.entry.key.span, r.construct_path())),
            subject.map(|r| (r.name(), r.span(), r.declaration.construct_path())),
        ];
        let stack_at = |span| self.template.scope_at(span).index;
        let mut here =
            resources.iter().flatten().filter(|(_, key, _)| stack_at(*key) == stack_at(span));
        let construct = here.find_map(|(.., path)| *path);
        if let Some(path) = construct {
            let advice = format!("make the change in the CDK construct `{path}`");
            help = Some(help.map_or(advice.clone(), |help| format!("{help}; {advice}")));
        }
        let places = spans()
            .chain(resources.iter().flatten().map(|(_, key, _)| *key))
            .map(|span| self.assembly.locate(span))
            .collect();
        let is_local = spans().all(|span| self.template.scope_at(span).index == 0);
        let needs_agreement =
            depends_on_inputs && fix.as_ref().is_some_and(|fix| !fix.suits_every_scenario);
        let fix = fix
            .filter(|_| severity > Severity::Note || settings.wants_notes)
            .and_then(|fix| self.offer(fix, span, is_local));
        let mut seen = FxHashSet::default();
        let labels =
            labels.into_iter().filter(|(span, _)| seen.insert(self.assembly.locate(*span)));
        let finding = Finding {
            severity,
            help,
            related: labels
                .map(|(span, message)| Label { location: self.location(span), message })
                .collect(),
            resource: resources.iter().flatten().next().map(|(name, ..)| (*name).to_owned()),
            construct: construct.map(str::to_owned),
            when,
            fix,
            unverified_app,
            ..Finding::bare(rule, settings, self.location(span), message)
        };
        Some(Sighting { finding, rule, places, depends_on_inputs, needs_agreement })
    }

    /// `is_local` if the finding involves no stack but the top one.
    fn offer(&self, fix: Fix, at: Span, is_local: bool) -> Option<OfferedFix> {
        is_permitted(self.template, &fix, is_local).then_some(())?;
        let mut by_file: BTreeMap<usize, Vec<Change>> = BTreeMap::new();
        for change in fix.changes() {
            let file = self.assembly.locate(change.target()).0;

            by_file
                .entry(file)
                .or_default()
                .push(change.clone().relocated(|span| self.assembly.locate(span).1));
        }
        let (mut patches, mut replacements) = (Vec::new(), Vec::new());
        for (file, changes) in &by_file {
            let editor = self
                .editors
                .get(*file)?
                .get_or_init(|| self.documents[*file].as_ref().map(Editor::new));
            let (source, patch) = (&self.units[*file].source, editor.as_ref()?.patch(changes)?);
            if by_file.len() == 1 && *file == self.assembly.locate(at).0 {
                replacements = Replacement::all_of(&patch, source);
            }
            patches.push((source.path().clone(), patch));
        }
        (!patches.is_empty()).then(|| OfferedFix {
            safety: fix.safety(),
            title: fix.title,
            consequence: fix.consequence,
            patches,
            replacements,
        })
    }
}
