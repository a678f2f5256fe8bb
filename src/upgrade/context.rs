//! What the passes over one stack tell each other.

use rustc_hash::FxHashSet;

use super::al2023::Amendment;
use super::rewrite::{Remark, Rewrite};
use super::{Stage, Topic};
use crate::catalog::Version;
use crate::edit::Change;
use crate::eks::{INSTANCE, Model, Pool};
use crate::eval::Resource;
use crate::source::Span;
use crate::template::Template;

/// Names a resource from one pass to the next, and in each stack that is made from its file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ResourceId {
    file: usize,
    name: String,
}

impl ResourceId {
    pub fn of(resource: Resource) -> Self {
        let (file, _) = place_of(resource.scenario.template, resource.span());
        Self { file, name: resource.name().to_owned() }
    }
}

/// A file, and an offset in it.
pub(super) type Place = (usize, usize);

pub(super) fn place_of(template: &Template, span: Span) -> Place {
    let region = template.region_at(span);
    region.map_or((0, span.start()), |region| (region.file, span.start() - region.distance))
}

#[derive(Default)]
pub(super) struct Context {
    /// `None` if the stack's version stays.
    pub target: Option<Version>,
    pub is_new_stack: bool,
    /// Whether the top template's parameters are passed from out of sight.
    pub has_unseen_callers: bool,
    pub untouched: FxHashSet<ResourceId>,
    /// The pools that have moved to Amazon Linux 2023 in some view.
    pub converted: FxHashSet<ResourceId>,
    /// The node groups that are replaced as a whole, which leaves no nodes to roll.
    pub replaced: FxHashSet<ResourceId>,
    /// How the parameters of each file have changed, which its callers have to follow.
    pub amendments: Vec<(usize, Amendment)>,
}

impl Context {
    /// Whether the version has to give way to the target. Only a new stack moves backwards.
    pub fn replaces(&self, version: Version) -> bool {
        self.target.is_some_and(|to| version < to || version > to && self.is_new_stack)
    }

    pub fn is_untouched(&self, resource: Resource) -> bool {
        self.untouched.contains(&ResourceId::of(resource))
    }

    /// Leaves the resource as it is, in this pass and in all later ones.
    pub fn leave(&mut self, resource: Resource, place: Span, reason: &str, rewrite: &mut Rewrite) {
        if !self.is_untouched(resource) {
            rewrite.remark(Topic::Untouched, place, format!("`{}`: {reason}", resource.name()));
            self.untouched.insert(ResourceId::of(resource));
        }
    }

    /// A running stack keeps the value that it was given, whatever the default becomes.
    pub fn ask_for_new_defaults(&self, template: &Template, rewrite: &mut Rewrite) {
        if self.is_new_stack || !self.has_unseen_callers {
            return;
        }
        let changed: FxHashSet<Span> = rewrite.changes.iter().map(Change::target).collect();
        for parameter in template.scope(0).parameters() {
            let key = parameter.entry.key.span;
            let is_told = |it: &Remark| it.topic == Topic::ByHand && it.span == key;
            // Under a new name, it is new to the stack.
            let is_new = changed.contains(&key)
                || self.amendments.iter().any(|(_, it)| it.name() == parameter.name);

            if parameter.default.is_some_and(|default| changed.contains(&default.span))
                && !is_new
                && !rewrite.remarks.iter().any(is_told)
            {
                let text = format!("pass the new default of `{}` when you deploy", parameter.name);
                rewrite.remark(Topic::ByHand, key, text);
            }
        }
    }

    /// The pools that may be changed.
    pub fn pools<'t>(&self, model: &'t Model<'t>) -> Vec<Pool<'t>> {
        model.declared_pools().filter(|pool| !self.is_untouched(pool.resource)).collect()
    }

    /// Says what becomes of running nodes when the pool's image or launch template changes.
    pub fn roll(&self, pool: Pool, rewrite: &mut Rewrite) {
        let (resource, name) = (pool.resource, pool.resource.name());
        rewrite.remark(Topic::Deploy(Stage::Nodes), resource, format!("`{name}`"));
        if self.is_new_stack || self.replaced.contains(&ResourceId::of(resource)) {
            return;
        }
        let policy = resource.attribute("UpdatePolicy");
        let rolls = pool.is_managed()
            || resource.is(INSTANCE)
            || policy.get("AutoScalingRollingUpdate").is_present()
            || policy.at("AutoScalingReplacingUpdate.WillReplace").boolean() == Some(true);
        let (topic, text) = match (pool.follows_launch_template(), rolls) {
            (true, true) => (Topic::Disrupted, format!("the nodes of `{name}` are replaced")),
            (false, true) => (
                Topic::ByHand,
                format!(
                    "give `{name}` the newest version of its launch template, which replaces its nodes"
                ),
            ),
            (_, false) => (
                Topic::ByHand,
                format!(
                    "replace the running nodes of `{name}`: nothing makes them follow a new launch template"
                ),
            ),
        };
        rewrite.remark(topic, resource, text);
    }
}
