//! Writing the target wherever the version is held, at its origin.

use rustc_hash::FxHashSet;

use super::holders::{Holder, holders};
use super::look_ups::{look_ups, row_for};
use super::rewrite::{Obstacle, Rewrite, ensure_allowed, origin, push_new};
use super::{Context, Stage, Topic, release, repercussions};
use crate::catalog::Version;
use crate::edit::{Change, Fix, Fragment};
use crate::eks::{CLUSTER, ImageSource, Model, Pool};
use crate::eval::{Candidate, Hole, Input, Text};
use crate::rules::{update_list, version_of, version_parameters};
use crate::source::Span;
use crate::syntax::Node;
use crate::template::Parameter;

struct Move<'t, 'c> {
    model: &'t Model<'t>,
    context: &'c Context,
    target: Version,
    rewrite: Rewrite,
    /// The indexes of those that hold a version and nothing else.
    parameters: Vec<usize>,
}

/// Fails if something that has to stay keeps all of the stack from moving.
pub(super) fn move_to<'t>(
    model: &'t Model<'t>,
    context: &Context,
    target: Version,
) -> Result<Rewrite, Obstacle> {
    let mut this =
        Move { model, context, target, rewrite: Rewrite::default(), parameters: Vec::new() };
    let (staying, moving): (Vec<Holder>, Vec<Holder>) = (holders(model).into_iter())
        .partition(|holder| holder.pool.is_some_and(|pool| context.is_untouched(pool.resource)));
    for pool in model.declared_pools() {
        this.ensure_keeps_up(pool)?;
    }
    for holder in &moving {
        let is_shared =
            |other: &&Holder| other.scalar().is_some() && other.scalar() == holder.scalar();
        if let Some(other) = staying.iter().find(is_shared) {
            let reason = format!(
                "`{}` stays as it is, and takes its version from here",
                other.resource.name()
            );
            return Err(Obstacle::at(holder.text, reason));
        }
        this.move_holder(holder)?;
    }
    for found in version_parameters(model) {
        let declared = found.parameter.entry.span();
        if !staying.iter().any(|holder| declared.contains(holder.text.span())) {
            push_new(&mut this.parameters, found.parameter.index);
        }
    }
    let sources = std::mem::take(&mut this.parameters);
    let template = model.template;
    for parameter in &template.parameters {
        if sources.contains(&template.source_of(parameter).index) {
            this.move_parameter(parameter)?;
        }
    }
    let moved = this.moved_parameters(&sources, &moving);
    repercussions::review(model.scenario, &moved, target, context, &mut this.rewrite)?;
    this.pin_clusters()?;
    context.pools(model).into_iter().for_each(|pool| this.review_pool(pool));
    this.review_addons();
    Ok(this.rewrite)
}

impl<'t> Move<'t, '_> {
    fn ensure_keeps_up(&self, pool: Pool<'t>) -> Result<(), Obstacle> {
        let (name, target) = (pool.resource.name(), self.target);
        let stays = self.context.is_untouched(pool.resource);
        let obstacle = self.model.scenario.first(|| {
            let image = pool.exists().then(|| pool.image())?;
            let follows = !stays
                || pool.is_managed() && pool.get("Version").is_absent() && pool.cluster().is_some();
            let is_default = matches!(image.source, ImageSource::Default(_));
            if follows && !is_default && !image.versions.contains(target) {
                let reason = format!("the image of `{name}` exists only for {}", image.versions);
                return Some(Obstacle::at(image.span(), reason));
            }
            let (own, text) = pool.version().filter(|_| !follows && pool.cluster().is_some())?;
            let reason = format!("`{name}` stays on {own}, too far behind a cluster on {target}");
            (!own.control_planes().contains(target)).then(|| Obstacle::at(text, reason))
        });
        obstacle.map_or(Ok(()), Err)
    }

    /// Those that get the target in place of another version, from wherever they get their value.
    fn moved_parameters(&self, sources: &[usize], moving: &[Holder]) -> Vec<&'t Parameter<'t>> {
        let Model { scenario, template, .. } = *self.model;
        let scalars: FxHashSet<Span> = moving.iter().filter_map(Holder::scalar).collect();
        let is_moved = |parameter: &&'t Parameter<'t>| {
            let given = scenario.first(|| scenario.given(parameter));
            let is_source = sources.contains(&template.source_of(parameter).index);
            let Some(value) = given.or(parameter.default.map(Text::written)) else {
                return is_source;
            };
            let is_held = is_source
                || origin(value).is_some_and(|(scalar, _)| scalars.contains(&scalar.span));
            let version = value.known().and_then(Version::parse);
            is_held && version.is_some_and(|it| self.context.replaces(it))
        };
        template.parameters.iter().filter(is_moved).collect()
    }

    fn is_due(&self, version: Option<Version>) -> bool {
        version.is_none_or(|version| version <= self.target || self.context.is_new_stack)
    }

    fn move_holder(&mut self, holder: &Holder<'t>) -> Result<(), Obstacle> {
        let (template, text, target) = (self.model.template, holder.text, self.target);
        if let Some(mapping) = holder.table(template) {
            let keys = look_ups(template)
                .into_iter()
                .filter(|it| it.mapping == mapping && it.is_by_version());
            keys.for_each(|look_up| {
                push_new(&mut self.parameters, template.source_of(look_up.key).index)
            });
            if holder.is_default && holder.version() != Some(target) {
                self.announce(holder);
            }
            return Ok(());
        }
        let scalar =
            origin(text).map(|(scalar, _)| scalar).filter(|it| it.as_str() == Some(text.as_str()));
        let parameter = match text.as_hole() {
            Some(Hole::Parameter(parameter)) => Some(parameter),
            _ => scalar.and_then(|scalar| template.parameter_at(scalar.span)),
        };
        if text.as_str() == target.to_string() || !self.is_due(holder.version()) {
            self.parameters
                .extend(parameter.map(|it| it.index).filter(|it| !self.parameters.contains(it)));
            return Ok(());
        }
        match parameter {
            Some(parameter) => {
                push_new(&mut self.parameters, parameter.index);
                if let Some(default) = parameter.default.filter(|it| Some(*it) == scalar) {
                    self.write_default(parameter, default)?;
                } else if parameter.default.is_some() {
                    return Ok(());
                }
            }
            None if origin(text).is_none() => {
                let name = holder.resource.name();
                let advice =
                    format!("the version of `{name}` comes from outside: make it {target} there");
                self.rewrite.remark(Topic::ByHand, text, advice);
                return Ok(());
            }
            None if !holder.is_in_use(template) => return Ok(()),
            None => {
                self.rewrite.overwrite(template, text, &target.to_string())?;
                self.rewrite.remark(Topic::Changed, text, format!("{text} becomes {target}"));
            }
        }
        self.announce(holder);
        Ok(())
    }

    fn announce(&mut self, holder: &Holder<'t>) {
        if let Some(pool) = holder.pool {
            return self.context.roll(pool, &mut self.rewrite);
        }
        let (cluster, name, target) = (holder.resource, holder.resource.name(), self.target);
        self.rewrite.remark(Topic::Deploy(Stage::ControlPlane), cluster, format!("`{name}`"));
        if self.context.is_new_stack {
            return;
        }
        self.rewrite.remark(
            Topic::Disrupted,
            cluster,
            format!("`{name}` is updated in place to {target}"),
        );
        // A parent or a parameter file tells better than a parameter's own values.
        let is_overridden = !self.context.has_unseen_callers
            && (self.model.template.parameter_at(holder.text.span()).is_some()
                || matches!(holder.text.as_hole(), Some(Hole::Parameter(_))));
        if !is_overridden
            && holder.version().is_none_or(|version| self.model.terms.is_retired(version))
        {
            let text = format!(
                "the template does not tell what `{name}` runs: see that it is one step from {target}"
            );
            self.rewrite.remark(Topic::ByHand, cluster, text);
        }
    }

    fn write_default(&mut self, parameter: &Parameter, default: &Node) -> Result<(), Obstacle> {
        let target = self.target;
        ensure_allowed(parameter, &target.to_string())?;
        self.rewrite.replace(default, Fragment::text(target));
        let text =
            format!("`{}` defaults to {target}, not {}", parameter.name, Text::written(default));
        self.rewrite.remark(Topic::Changed, default, text);
        Ok(())
    }

    fn move_parameter(&mut self, parameter: &'t Parameter<'t>) -> Result<(), Obstacle> {
        let (terms, target, name) = (self.model.terms, self.target, parameter.name);
        let is_behind = |it: &&Node| version_of(it).is_some_and(|it| self.context.replaces(it));
        if let Some(default) = parameter.default.filter(is_behind) {
            self.write_default(parameter, default)?;
        }
        let key = &parameter.entry.key;
        // A running stack keeps the value that it was given, whatever the default becomes.
        let is_passed_by_hand = self.context.has_unseen_callers && parameter.stack == 0;
        let supplied = self.model.scenario.supplied(Input::Parameter(parameter.index));
        let keeps_previous = matches!(supplied, Some(Candidate::AnythingElse));
        if keeps_previous
            || is_passed_by_hand && (parameter.default.is_none() || !self.context.is_new_stack)
        {
            self.rewrite.remark(
                Topic::ByHand,
                key,
                format!("pass {target} as `{name}` when you deploy"),
            );
        }
        let is_retired = |item: &&Node| version_of(item).is_some_and(|it| terms.is_retired(it));
        let retired: Vec<&Node> = parameter.allowed_values.iter().filter(is_retired).collect();
        let list = update_list(Fix::safe("update the list"), parameter, &retired, &[target]);
        if self.rewrite.take(&list, key).is_ok() {
            self.rewrite.remark(
                Topic::Changed,
                key,
                format!("`{name}` offers {target}, and no retired version"),
            );
        }
        for look_up in
            look_ups(self.model.template).iter().filter(|it| it.key.index == parameter.index)
        {
            look_up.tables.iter().try_for_each(|table| self.add_row(look_up.mapping, table))?;
        }
        Ok(())
    }

    /// Copies the newest row for the target, if it holds nothing but its version and image paths.
    fn add_row(&mut self, mapping: &str, table: &Node) -> Result<(), Obstacle> {
        let rows = table.entries().filter_map(|row| Some((Version::parse(row.name())?, row)));
        let target = self.target.to_string();
        let Some((version, newest)) =
            rows.max_by_key(|(it, _)| *it).filter(|_| table.get(&target).is_none())
        else {
            return Ok(());
        };
        let Some(value) = row_for(&newest.value, &version.to_string(), &target) else {
            let reason = format!(
                "the mapping `{mapping}` has nothing for {target}, and its values cannot be derived"
            );
            return Err(Obstacle::at(&newest.key, reason));
        };
        let text = format!("the mapping `{mapping}` gains {target}");
        self.rewrite.remark(Topic::Changed, &newest.key, text);
        self.rewrite.change(Change::Insert {
            collection: table.span,
            index: usize::MAX,
            key: Some(target),
            value,
        });
        Ok(())
    }

    fn pin_clusters(&mut self) -> Result<(), Obstacle> {
        let scenario = self.model.scenario;
        for cluster in scenario.declared(CLUSTER) {
            let unpinned = || {
                let version = cluster.get("Version");
                let fix = Fix::safe("set `Version`").set(
                    cluster.properties(),
                    "Version",
                    Fragment::text(self.target),
                );
                (version.is_absent() && version.written().is_none()).then_some(fix)
            };
            if let Some(fix) = scenario.first(unpinned) {
                self.rewrite.take(&fix, cluster)?;
                let text =
                    format!("`{}` had no `Version`, and gets {}", cluster.name(), self.target);
                self.rewrite.remark(Topic::Changed, cluster, text);
                let nothing = Text::derived(scenario.arena, "", cluster.span());
                self.announce(&Holder {
                    text: nothing,
                    resource: cluster,
                    pool: None,
                    is_default: true,
                });
            }
        }
        Ok(())
    }

    /// What else about a pool is tied to the old version.
    fn review_pool(&mut self, pool: Pool<'t>) {
        let (name, target) = (pool.resource.name(), self.target);
        let (rewrite, &Context { is_new_stack, has_unseen_callers, .. }) =
            (&mut self.rewrite, self.context);
        self.model.scenario.first(|| {
            let image = pool.exists().then(|| pool.image())?;
            let mut by_hand = |place: Span, text: String| rewrite.remark(Topic::ByHand, place, text);
            if pool.is_bootstrapped_by_eks() != Some(true) {
                let id = pool.launch()?.get("ImageId");
                let is_fixed = match image.source {
                    ImageSource::Path(text, _) => text.as_str().contains("/amazon-eks-"),
                    _ => id.is_present() && (has_unseen_callers || id.known().is_some()),
                };
                if is_fixed {
                    by_hand(id.site(), format!("give `{name}` an image that is built for {target}"));
                }
                return Some(());
            }
            if pool.get("Version").is_absent() && !is_new_stack {
                let text = format!("unless it is replaced, `{name}` does not follow its cluster: give it a `Version`");
                by_hand(pool.resource.span(), text);
            }
            Some(())
        });
        release::unpin(pool, target, self.context, rewrite);
    }

    fn review_addons(&mut self) {
        if self.rewrite.changes.is_empty() {
            return;
        }
        for addon in self.model.template.resources_of("AWS::EKS::Addon") {
            if let Some(pin) =
                addon.body().get("Properties").and_then(|it| it.entry("AddonVersion"))
            {
                let text =
                    format!("see that this version of `{}` supports {}", addon.name, self.target);
                self.rewrite.remark(Topic::ByHand, &pin.key, text);
            }
        }
    }
}
