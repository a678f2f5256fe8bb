//! Taking one group of linked files, held in memory, through the passes.

use super::draft::{Draft, Entry, Start, Step, View};
use super::holders::{Holder, holders};
use super::parameter_file::Bounds;
use super::rehearsal::rehearse;
use super::rewrite::{Obstacle, Rewrite};
use super::step::{Standing, standings};
use super::{Context, Refusal, Request, Topic, al2023, kubelet, resources, versions};
use crate::catalog::Version;
use crate::eks::CLUSTER;
use crate::engine::{Group, Role};
use crate::finding::Finding;
use crate::rules::MISSING_GPU_DRIVERS;
use crate::template::{has_unquoted_action, is_template};

/// Far more than any stack needs, and an end to a pass that would never settle.
const MAX_STEPS: usize = 5000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Images,
    Callers,
    LaunchConfigurations,
    Hooks,
    KubeletFlags,
    Versions,
}

impl Pass {
    fn run(self, view: &View, context: &mut Context) -> Result<Rewrite, Obstacle> {
        let mut rewrite = match (self, context.target) {
            (Self::Images, _) => al2023::convert(view, context),
            (Self::Callers, _) => al2023::follow_amendments(view, context)?,
            (Self::LaunchConfigurations, _) => resources::next_launch_templates(view, context),
            (Self::Hooks, _) => resources::next_access_entry(view, context),
            (Self::KubeletFlags, Some(target)) => {
                kubelet::drop_removed_flags(view.model, context, target)
            }
            (Self::Versions, Some(target)) => versions::move_to(view.model, context, target)?,
            (Self::KubeletFlags | Self::Versions, None) => Rewrite::default(),
        };
        context.ask_for_new_defaults(view.model.template, &mut rewrite);
        Ok(rewrite)
    }

    /// Whether it may leave changes for another turn.
    fn repeats(self) -> bool {
        matches!(self, Self::Callers | Self::LaunchConfigurations | Self::Hooks)
    }
}

/// A view, and the passes over it.
struct Visit {
    start: Start,
    has_unseen_callers: bool,
    passes: &'static [Pass],
}

/// What one look at each template tells, before anything is changed.
#[derive(Default)]
struct Survey {
    templates: usize,
    visits: Vec<Visit>,
    standings: Vec<Standing>,
    skipped: Vec<Entry>,
    /// The versions that stand in the configuration, which is not rewritten.
    configured: Vec<(Version, Entry)>,
}

pub(super) struct Upgraded {
    pub templates: usize,
    pub before: Group,
    pub after: Group,
    pub entries: Vec<Entry>,
}

pub(super) fn upgrade(
    before: Group,
    request: Request,
    bounds: &Bounds,
) -> Result<Upgraded, Vec<Refusal>> {
    // An exporting stack is deployed by itself, and so is upgraded from its own template.
    let fresh = Draft { group: before.without_imports(), entries: Vec::new(), bounds };
    let Survey { templates, visits, standings, skipped, configured } = survey(&fresh);
    let target = request.target_for(standings)?;
    let attempt = |target: Option<Version>| {
        let mut draft = fresh.clone();
        let context = Context { target, is_new_stack: request.is_new_stack, ..Context::default() };
        let left = configured.iter().filter(|(version, _)| context.replaces(*version));
        draft.entries.extend(left.map(|(_, entry)| entry.clone()));
        draft.visit(&visits, context)?;
        draft.verify(&before, request).map(|()| draft)
    };
    let explained = |mut draft: Draft<'_>, outcome: &str, entry: Entry| {
        let mut entry = entry.placed_in(&draft);
        entry.text = format!("{outcome}, since {}", entry.text);
        draft.entries.push(entry);
        (draft.group, draft.entries)
    };
    let (after, mut entries) = match attempt(target) {
        Ok(draft) => (draft.group, draft.entries),
        // What does not depend on the version is still worth doing.
        Err(obstacle) => match target.map(|_| attempt(None)) {
            Some(Ok(draft)) => explained(draft, "the version stays", obstacle),
            _ => explained(fresh.clone(), "this stack stays as it is", obstacle),
        },
    };
    entries.extend(skipped);
    Ok(Upgraded { templates, before, after, entries })
}

fn survey(draft: &Draft) -> Survey {
    let (group, mut survey) = (&draft.group, Survey::default());
    let (documents, roots) = (group.documents(), group.roots().collect::<Vec<_>>());
    // A parent comes first, as it tells what its nested stacks' parameters hold.
    let others = (0..group.units.len()).filter(|at| !roots.contains(at));
    let mut later = Vec::new();
    for at in roots.iter().copied().chain(others) {
        let (unit, is_root) = (&group.units[at], roots.contains(&at));
        let is_given = unit.role != Role::Context;
        let Some(document) = &documents[at] else { continue };
        if !is_template(&document.root) || has_unquoted_action(document) || !is_given && !is_root {
            continue;
        }
        survey.templates += usize::from(is_given);
        let deployments: Vec<bool> = unit.deployments().map(|it| it.file.is_some()).collect();
        for deployment in (0..deployments.len()).map(Some).chain([None]) {
            let start = Start { unit: at, deployment };
            // Where a template has deployments, its defaults do not tell what is running.
            let tells_version =
                is_given && is_root && (deployment.is_some() || deployments.is_empty());
            let is_editable =
                draft.view(&documents, start, |view| survey.look(view, is_given, tells_version));
            if is_editable != Some(true) || deployment.is_some_and(|at| !deployments[at]) {
                continue;
            }
            let has_unseen_callers = is_root && !deployments.contains(&true);
            let visit = |passes| Visit { start, has_unseen_callers, passes };
            if is_given {
                survey.visits.push(visit(&[Pass::Images]));
                later.push(visit(&[
                    Pass::Callers,
                    Pass::LaunchConfigurations,
                    Pass::Hooks,
                    Pass::KubeletFlags,
                    Pass::Versions,
                ]));
            } else {
                later.push(visit(&[Pass::Callers]));
            }
        }
    }
    survey.visits.extend(later);
    survey
}

impl Survey {
    /// Gives whether the passes have to visit the view.
    fn look(&mut self, view: &View, is_given: bool, tells_version: bool) -> bool {
        let (model, template) = (view.model, view.model.template);
        if template.scope(0).is_generated() {
            let first = model.scenario.declared(CLUSTER).next();
            let first = first.or_else(|| model.declared_pools().next().map(|pool| pool.resource));
            let text = "this template is generated by the CDK: upgrade the app that makes it";
            self.skipped.extend(
                first
                    .filter(|_| is_given)
                    .map(|it| view.entry(Topic::Untouched, it.span(), text.into())),
            );
            return false;
        }
        let is_about_eks = ["eks", "EKS", "Eks", "ubernetes", "k8s", "K8s", "Kube"]
            .iter()
            .any(|word| template.mentions(word));
        if is_about_eks && tells_version {
            let holders = holders(model);
            self.standings.extend(standings(view, &holders));
            self.configured.extend(holders.iter().filter_map(|it| configured_version(view, it)));
        }
        is_about_eks
    }
}

fn configured_version(view: &View, holder: &Holder) -> Option<(Version, Entry)> {
    let ((environment, name), version) = view.configured(holder.text).zip(holder.version())?;
    let text = format!(
        "the environment `{environment}` sets `{name}` to {version}: change that in the configuration"
    );
    Some((version, view.entry(Topic::Untouched, holder.text.span(), text)))
}

impl Draft<'_> {
    fn visit(&mut self, visits: &[Visit], mut context: Context) -> Result<(), Entry> {
        let mut agenda: Vec<(&Visit, &[Pass])> =
            visits.iter().rev().map(|it| (it, it.passes)).collect();
        for _ in 0..MAX_STEPS {
            if agenda.is_empty() {
                break;
            }
            let step = self.next_step(&mut agenda, &mut context)?;
            self.apply(step)?;
        }
        Ok(())
    }

    /// Runs passes on the files as they are, up to the first that changes one.
    fn next_step(
        &self,
        agenda: &mut Vec<(&Visit, &[Pass])>,
        context: &mut Context,
    ) -> Result<Step, Entry> {
        let (documents, mut step) = (self.group.documents(), Step::default());
        while step.patches.is_empty()
            && let Some((visit, mut passes)) = agenda.pop()
        {
            context.has_unseen_callers = visit.has_unseen_callers;
            let run = |view: &View| {
                while step.patches.is_empty()
                    && let Some((pass, rest)) = passes.split_first()
                {
                    let Step { patches, entries } = view.step(pass.run(view, context))?;
                    if patches.is_empty() || !pass.repeats() {
                        passes = rest;
                    }
                    step.patches = patches;
                    step.entries.extend(entries);
                }
                Ok(())
            };
            let broken = || Err(self.about(visit.start.unit, "the result would not parse".into()));
            self.view(&documents, visit.start, run).unwrap_or_else(broken)?;
            agenda.extend((!passes.is_empty()).then_some((visit, passes)));
        }
        Ok(step)
    }

    /// Fails if the files have an error that those of `before` have not, or could not follow them.
    fn verify(&mut self, before: &Group, request: Request) -> Result<(), Entry> {
        let mut after = before.clone();
        after.units.clone_from(&self.group.units);
        let is_changed =
            |at: &usize| before.units[*at].source.text() != after.units[*at].source.text();
        let Some(first) = (0..after.units.len()).find(is_changed) else { return Ok(()) };
        // An image that suits one deployment's accelerators may not suit another's.
        let lacks_drivers =
            |all: &[Finding]| all.iter().filter(|it| it.rule == MISSING_GPU_DRIVERS.name).count();
        let old = before.check().findings;
        let new = after.verify(&old).map_err(|reason| self.about(first, reason))?;
        if lacks_drivers(&new) > lacks_drivers(&old) {
            return Err(
                self.about(first, "some nodes would lose the drivers of their accelerators".into())
            );
        }
        if !request.is_new_stack {
            let is_told = |name: &str| {
                let opening = format!("`{name}` is replaced");
                self.entries
                    .iter()
                    .any(|it| it.topic == Topic::Disrupted && it.text.starts_with(&opening))
            };
            let untold = rehearse(before, &after)?.into_iter().filter(|(name, _)| !is_told(name));
            let untold: Vec<Entry> = untold.map(|(_, entry)| entry).collect();
            self.entries.extend(untold);
        }
        Ok(())
    }

    fn about(&self, unit: usize, text: String) -> Entry {
        Entry {
            topic: Topic::Untouched,
            file: self.group.units[unit].source.clone(),
            offset: 0,
            text,
        }
    }
}
