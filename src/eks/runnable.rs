//! Which versions a stack could be moved to.

use super::{Model, Pool};
use crate::catalog::Version;
use crate::eval::{Hole, Text};
use crate::syntax::Node;
use crate::template::{Call, Function, Parameter, Scope, Template, for_each_reference};

/// A version for a fix to write.
#[derive(Clone, Copy, Debug)]
pub struct Pick {
    pub version: Version,
    /// Whether the user chose it. A template does not reveal what a live cluster runs.
    pub is_requested: bool,
}

impl<'t> Model<'t> {
    /// The supported versions, oldest first, that the stack's images allow. If `parameter`
    /// is to hold the version, each mapping that it is a key of must have it too.
    pub fn runnable_versions(&'t self, parameter: Option<&Parameter<'t>>) -> Vec<Version> {
        let key = parameter.map(|parameter| parameter.index);
        if let Some(known) = self.runnable.borrow().get(&key) {
            return known.clone();
        }
        let supported = self.terms.calendar.supported(self.terms.today);
        let mut versions: Vec<Version> = supported.chain(self.terms.target).collect();
        versions.sort_unstable();
        versions.dedup();
        let look_ups = parameter.map(|parameter| self.look_ups_by(parameter)).unwrap_or_default();
        versions.retain(|&version| match parameter {
            Some(parameter) => self.can_run_with(parameter, &look_ups, version),
            None => self.images_allow(version),
        });
        self.runnable.borrow_mut().insert(key, versions.clone());
        versions
    }

    /// The user's target, or else the newest version that the stack can run.
    pub fn pick_version(&'t self, parameter: Option<&Parameter<'t>>) -> Option<Pick> {
        let runnable = self.runnable_versions(parameter);
        match self.terms.target {
            Some(version) => {
                runnable.contains(&version).then_some(Pick { version, is_requested: true })
            }
            None => runnable.last().map(|&version| Pick { version, is_requested: false }),
        }
    }

    /// Each `Fn::FindInMap` that has the parameter for a key.
    fn look_ups_by(&self, parameter: &Parameter<'t>) -> Vec<&'t Node<'t>> {
        let mut found = Vec::new();
        let mut note = |node| {
            if Call::of(node).is_some_and(|c| c.function == Function::FindInMap)
                && is_keyed_by(self.template, node, parameter)
            {
                found.push(node);
            }
        };
        let with_mappings =
            self.template.scopes().map(Scope::root).filter(|root| root.get("Mappings").is_some());
        with_mappings.for_each(|root| root.walk(&mut note));
        found
    }

    fn can_run_with(
        &self,
        parameter: &Parameter<'t>,
        look_ups: &[&'t Node<'t>],
        version: Version,
    ) -> bool {
        let arena = self.scenario.arena;
        let value =
            Text::derived(arena, arena.alloc_str(&version.to_string()), parameter.entry.key.span);
        let scenario = self.scenario.supplying(parameter.index, value);
        let has_every_key = look_ups.iter().all(|node| {
            let found = scenario.first(|| Some(scenario.value(node).hole()));
            !matches!(found.flatten(), Some(Hole::MissingKey))
        });
        has_every_key && Model::new(&scenario, self.terms).images_allow(version)
    }

    /// Judges each pool in the scenario nearest to the defaults in which it exists.
    fn images_allow(&'t self, control_plane: Version) -> bool {
        let allows = |pool: Pool<'t>| {
            let image = pool.image();
            let own =
                pool.get("Version").known().filter(|_| pool.is_managed()).and_then(Version::parse);
            // Nodes on a retired version have to move along with the cluster.
            let pinned = own
                .or(image.version().map(|(version, _)| version))
                .filter(|&v| !self.terms.is_retired(v));
            image.versions.contains(control_plane)
                && pinned.is_none_or(|nodes| nodes.control_planes().contains(control_plane))
        };
        self.declared_pools()
            .all(|pool| self.scenario.first(|| pool.exists().then(|| allows(pool))) != Some(false))
    }
}

fn is_keyed_by<'t>(template: &Template<'t>, look_up: &'t Node<'t>, parameter: &Parameter) -> bool {
    let (scope, mut is_keyed) = (template.scope_at(look_up.span), false);
    for_each_reference(look_up, &mut |name| {
        is_keyed |= scope.parameter(name).is_some_and(|key| {
            [key.index, template.source_of(key).index].contains(&parameter.index)
        });
    });
    is_keyed
}
