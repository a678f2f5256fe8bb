//! Which cluster a pool's nodes join.

use super::{CLUSTER, Cluster, Launch, Pool};
use crate::eval::{Hole, Resource, Text};
use crate::template::order::Order;
use crate::template::refers_to;

impl<'t> Pool<'t> {
    /// The cluster that the nodes join, if the template has it.
    pub fn cluster(self) -> Option<Cluster<'t>> {
        if self.is_managed() {
            return self.model.cluster_named(self.get("ClusterName"));
        }
        let mut clusters = self.model.scenario.declared(CLUSTER).peekable();
        clusters.peek()?;
        let names = self.cluster_names();
        let launch_properties =
            self.launch().and_then(|launch| launch.resource.declaration.body().get("Properties"));
        let is_named = |cluster: &Resource<'t>, name: Text<'t>| match name.as_hole() {
            Some(Hole::Ref(declaration)) => declaration == cluster.declaration,
            _ => cluster.get("Name").text().is_some_and(|own| own.is_same(name)),
        };
        let is_referred_to = |cluster: &Resource| {
            names.is_empty()
                && launch_properties.is_some_and(|node| refers_to(node, cluster.name()))
        };
        let resource = clusters.find(|c| {
            (names.iter().any(|name| is_named(c, *name)) || is_referred_to(c)) && c.exists()
        })?;
        Some(Cluster { model: self.model, resource })
    }

    /// The cluster that its launch template can name: the same for all its groups and in each
    /// scenario that has it, and not waiting for it, which would close a circle.
    pub fn certain_cluster(self) -> Option<Cluster<'t>> {
        let found = self.model.scenario.explore(|| {
            let launch = self.launch().filter(|launch| launch.resource.exists());
            (launch.is_some() || self.exists())
                .then(|| (self.cluster().filter(|it| it.resource.exists()), launch))
        });
        let cluster = found.outcomes.first()?.value.0?;
        let is_same =
            |other: Option<Cluster<'t>>| other.is_some_and(|it| it.resource == cluster.resource);
        let serves_another = |launch: Launch<'t>| {
            let is_stranger = |pool: Pool<'t>| {
                pool.launch().is_some_and(|it| it.resource == launch.resource)
                    && pool.exists()
                    && !is_same(pool.cluster())
            };
            let mut pools = self.model.declared_pools();
            launch.is_shared()
                && pools.any(|pool| {
                    self.model.scenario.first(|| is_stranger(pool).then_some(())).is_some()
                })
        };
        let awaited = Order::of(self.model.template).prerequisites(cluster.resource.declaration);
        let is_usable = found.outcomes.iter().map(|it| it.value).all(|(own, launch)| {
            is_same(own)
                && !awaited.contains(launch.map_or(self.resource, |it| it.resource).declaration)
                && !launch.is_some_and(serves_another)
        });
        is_usable.then_some(cluster)
    }

    /// What a self-managed group's tags call its cluster, or else its user data.
    pub fn cluster_names(self) -> Vec<Text<'t>> {
        let tags = self.instance_tags();
        let tagged =
            tags.iter().filter_map(|(key, _)| key.text()?.strip_prefix("kubernetes.io/cluster/"));
        let mut names: Vec<Text> = tagged.collect();

        if names.is_empty() {
            let boot = self.boot();
            names.extend(
                boot.iter()
                    .flat_map(|boot| &boot.bootstraps)
                    .filter_map(|call| call.positionals.first()),
            );
            let configs = boot.iter().flat_map(|boot| &boot.node_configs);
            names.extend(
                configs.filter_map(|c| c.string(self.model.scenario, c.get("spec.cluster.name")?)),
            );
        }
        names
    }
}
