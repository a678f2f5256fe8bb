//! What the passes over one stack tell each other.

use rustc_hash::FxHashSet;

use super::al2023::Amendment;
use super::rewrite::Rewrite;
use super::{Stage, Topic};
use crate::catalog::Version;
use crate::eks::{Model, Pool};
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

/// The file that `span` lies in, and its offset there.
pub(super) fn place_of(template: &Template, span: Span) -> (usize, usize) {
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
        let launch = pool.launch_reference();
        let rolls = match pool.is_managed() {
            true => launch.is_absent() || launch.get("Version").resource().is_some(),
            false => resource.attribute("UpdatePolicy").is_present(),
        };
        if rolls {
            rewrite.remark(
                Topic::Disrupted,
                resource,
                format!("the nodes of `{name}` are replaced"),
            );
        } else {
            let text = format!(
                "replace the running nodes of `{name}`: nothing makes them follow a new launch template"
            );
            rewrite.remark(Topic::ByHand, resource, text);
        }
    }
}
