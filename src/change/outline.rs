//! A stack's clusters and node groups, as each way of deploying it would have them.

use std::collections::{BTreeMap, BTreeSet};

use super::Resolved;
use crate::eks::{AUTO_SCALING_GROUP, CLUSTER, Model, NODEGROUP, Pool};
use crate::eval::{Candidate, Choice, Input, Resource, Scenario, Trail};
use crate::source::Span;
use crate::template::Scope;

const SEPARATOR: char = '/';

/// How many scenarios of one resource are compared, nearest to the defaults first.
const MAX_CASES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cluster,
    NodeGroup,
    AutoScalingGroup,
}

impl Kind {
    /// The properties that CloudFormation cannot change in place.
    pub fn create_only(self) -> &'static [&'static str] {
        match self {
            Kind::Cluster => &[
                "Name",
                "RoleArn",
                "EncryptionConfig",
                "OutpostConfig",
                "BootstrapSelfManagedAddons",
                "KubernetesNetworkConfig.IpFamily",
                "KubernetesNetworkConfig.ServiceIpv4Cidr",
                "AccessConfig.BootstrapClusterCreatorAdminPermissions",
            ],
            Kind::NodeGroup => &[
                "NodegroupName",
                "AmiType",
                "InstanceTypes",
                "CapacityType",
                "DiskSize",
                "NodeRole",
                "Subnets",
                "RemoteAccess",
                "ClusterName",
            ],
            Kind::AutoScalingGroup => &["AutoScalingGroupName"],
        }
    }

    /// The property that gives the resource a name of its author's choosing.
    pub fn name_property(self) -> &'static str {
        self.create_only()[0]
    }

    /// The other properties that are compared.
    fn updatable(self) -> &'static [&'static str] {
        match self {
            Kind::Cluster => &["Version", "AccessConfig.AuthenticationMode"],
            Kind::NodeGroup => &[
                "Version",
                "ReleaseVersion",
                "ScalingConfig",
                "Labels",
                "Taints",
                "UpdateConfig",
                "NodeRepairConfig",
            ],
            Kind::AutoScalingGroup => &["VPCZoneIdentifier"],
        }
    }
}

/// A resource in one scenario.
#[derive(Debug)]
pub struct State {
    /// By their dotted paths.
    pub properties: Resolved,
    /// `DeletionPolicy` and `UpdatePolicy`.
    pub policies: Resolved,
    /// The map by which a group names its launch template and that template's version.
    pub launch_reference: Resolved,
    /// `None` if there is none, or it is not in the stack.
    pub launch: Option<LaunchState>,
}

/// A launch template or configuration in one scenario.
#[derive(Debug)]
pub struct LaunchState {
    /// A reference to it.
    pub identity: Resolved,
    pub settings: Resolved,
}

/// What a scenario takes for granted beyond the defaults. Scenarios of two revisions are compared
/// only if they assume the same, since only then are they the same deployment.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Assumption {
    /// `None` is any value that the template does not mention.
    Input {
        name: String,
        value: Option<String>,
        is_secret: bool,
    },
    Comparison {
        operands: u64,
        holds: bool,
    },
}

#[derive(Debug)]
pub(super) struct Case {
    pub assumptions: Vec<Assumption>,
    /// `None` where the resource's condition is false.
    pub state: Option<State>,
}

#[derive(Debug)]
pub(super) struct Member {
    pub kind: Kind,
    /// Of the logical ID.
    pub span: Span,
    pub cases: Vec<Case>,
}

/// A resource is known by its path: the logical IDs of the stacks that nest it, then its own.
#[derive(Debug, Default)]
pub struct Outline {
    pub(super) members: BTreeMap<String, Member>,
    /// Of every resource, whatever its type.
    paths: BTreeSet<String>,
    /// The `Resources` key of each stack whose resources can all be seen, by the stack's path.
    sections: BTreeMap<String, Span>,
}

impl Outline {
    /// A quick test on a template's text, which spares parsing most of those that have no member.
    pub fn may_find_any(text: &str) -> bool {
        [CLUSTER, NODEGROUP, AUTO_SCALING_GROUP].iter().any(|name| text.contains(name))
    }

    pub fn of<'t>(model: &'t Model<'t>) -> Self {
        let (scenario, template) = (model.scenario, model.template);
        // A custom resource that stands in for a cluster has its own ways of updating.
        let clusters =
            scenario.declared(CLUSTER).filter(|one| one.declaration.type_name == CLUSTER);
        let pools = model.declared_pools().filter_map(|pool| {
            let kinds =
                [(NODEGROUP, Kind::NodeGroup), (AUTO_SCALING_GROUP, Kind::AutoScalingGroup)];
            let (_, kind) = kinds.into_iter().find(|(name, _)| pool.resource.is(name))?;
            Some((pool.resource, kind, Some(pool)))
        });
        let members = clusters.map(|one| (one, Kind::Cluster, None)).chain(pools);
        let members = members.filter_map(|(resource, kind, pool)| {
            let (path, span) = (path_of(resource)?, resource.span());
            Some((path, Member { kind, span, cases: cases(resource, kind, pool) }))
        });
        let sections = template.scopes().filter_map(|scope| {
            let resources = scope.root().entry("Resources")?;
            let is_open = resources.value.entries().any(|entry| entry.name().starts_with("Fn::"));
            Some((path_of_stack(scope).filter(|_| !is_open)?, resources.key.span))
        });
        let resources = template.resources.iter().map(|one| scenario.resource(one));
        Self {
            members: members.collect(),
            paths: resources.filter_map(path_of).collect(),
            sections: sections.collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// If there is certainly no such resource, the section that would lead to it.
    pub(super) fn lacks(&self, path: &str) -> Option<Span> {
        let ends = path.match_indices(SEPARATOR).map(|(at, _)| at).chain([path.len()]);
        let missing = ends.map(|end| &path[..end]).find(|step| !self.paths.contains(*step))?;
        let stack = missing.rfind(SEPARATOR).map_or("", |at| &missing[..=at]);
        self.sections.get(stack).copied()
    }
}

/// `None` in a stack that is only imported from, which is deployed by itself.
pub fn path_of(resource: Resource) -> Option<String> {
    Some(path_of_stack(resource.scope())? + resource.name())
}

/// What the paths of its resources start with.
fn path_of_stack(scope: Scope) -> Option<String> {
    let Some(creator) = scope.creator() else { return (scope.index == 0).then(String::new) };
    let parent = path_of_stack(scope.template().scope(creator.stack))?;
    Some(format!("{parent}{}{SEPARATOR}", creator.name))
}

fn cases<'t>(resource: Resource<'t>, kind: Kind, pool: Option<Pool<'t>>) -> Vec<Case> {
    let keys = [kind.create_only(), kind.updatable()].concat();
    let state = || State {
        properties: Resolved::of_keys(resource.properties(), &keys),
        policies: Resolved::of_keys(resource.body(), &["DeletionPolicy", "UpdatePolicy"]),
        launch_reference: pool
            .map(|pool| Resolved::of(pool.launch_reference()))
            .unwrap_or_default(),
        launch: (pool.and_then(Pool::launch)).map(|launch| LaunchState {
            identity: Resolved::of_resource(launch.resource),
            settings: Resolved::of(launch.settings()),
        }),
    };
    let mut turns = 0..MAX_CASES;
    let exploration =
        resource.scenario.explore(|| turns.next().map(|_| resource.exists().then(state)));
    let cases = exploration.outcomes.into_iter().map(|outcome| Case {
        assumptions: assumptions(resource.scenario, &outcome.trail),
        state: outcome.value,
    });
    cases.collect()
}

fn assumptions(scenario: &Scenario, trail: &Trail) -> Vec<Assumption> {
    let assumption = |choice: &Choice| {
        if let Input::Comparison(operands) = choice.input {
            return Some(Assumption::Comparison { operands, holds: choice.option == 1 });
        }
        let name = scenario.name_of(choice.input)?;
        let value = match scenario.candidate(*choice) {
            Candidate::Value(text) => Some(text),
            Candidate::AnythingElse => None,
        };
        // The first of the allowed values is no default.
        let is_picked = value.is_some_and(|text| scenario.template.merely_offers(text.span()));
        (choice.option != 0 || is_picked).then(|| Assumption::Input {
            name: name.to_owned(),
            value: value.map(|text| text.to_string()),
            is_secret: matches!(choice.input, Input::Parameter(at) if scenario.template.parameters[at].is_secret),
        })
    };
    let mut all: Vec<_> = trail.choices.iter().filter_map(assumption).collect();
    all.sort();
    all
}
