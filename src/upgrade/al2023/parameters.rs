//! The parameters that a conversion adds to a template, and those that it replaces.

use super::Amendment;
use super::cluster_fact::Fact;
use crate::edit::Fragment;
use crate::eval::Resource;
use crate::rules::unused_variable;
use crate::source::Span;
use crate::template::{Parameter, Scope, for_each_reference};
use crate::upgrade::Context;
use crate::upgrade::context::{ResourceId, place_of};
use crate::upgrade::rewrite::{Obstacle, Rewrite, ensure_allowed, push_new};

/// Gives pools of one cluster the same new parameters, and those of another their own.
#[derive(Default)]
pub(super) struct Names(Vec<(Fact, String)>);

impl Names {
    /// `user` is the resource that is going to name the parameter.
    pub fn of(&mut self, user: Resource, fact: Fact, cluster: &str) -> String {
        push_new(&mut self.0, (fact, cluster.to_owned()));
        let mut clusters = self.0.iter().filter(|(known, _)| *known == fact);
        match clusters.position(|(_, known)| known == cluster) {
            Some(at @ 1..) => unused_variable(user, &format!("Cluster{}{}", at + 1, fact.name())),
            _ => unused_variable(user, fact.name()),
        }
    }
}

/// A parameter without a default, since any would be a guess.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::upgrade) struct Required {
    pub(super) name: String,
    pub(super) fact: Fact,
    /// The pool whose cluster it is about.
    pub(super) pool: ResourceId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    KubeletFlags,
    Image,
}

impl Purpose {
    pub fn description(self) -> &'static str {
        match self {
            Self::KubeletFlags => {
                "Flags for the kubelet, such as --node-labels=team=a, with spaces between them"
            }
            Self::Image => {
                "ID of an Amazon Linux 2023 EKS image for the cluster's Kubernetes version"
            }
        }
    }
}

/// What takes a parameter's place. Its new name makes a caller who still passes the old one fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::upgrade) struct Successor {
    pub(super) old: String,
    pub(super) name: String,
    pub(super) purpose: Purpose,
    pub(super) default: Option<String>,
    /// Whether options of the old default now stand in the NodeConfig, where no value overrides them.
    pub(super) fixes_old_default: bool,
    /// Whether its flags come beside the template's own, which those of the old one replaced.
    pub(super) adds_to_own_flags: bool,
}

impl Successor {
    pub(super) fn new(
        user: Resource,
        old: &Parameter,
        purpose: Purpose,
        default: Option<String>,
    ) -> Result<Self, Obstacle> {
        default.iter().try_for_each(|default| ensure_allowed(old, default))?;
        let stem =
            ["BootstrapArguments", "BootstrapArgs"].into_iter().find(|it| old.name.contains(it));
        let name = match (purpose, stem) {
            (Purpose::KubeletFlags, Some(stem)) => old.name.replace(stem, "KubeletFlags"),
            (Purpose::KubeletFlags, None) => format!("{}KubeletFlags", old.name),
            (Purpose::Image, _) => format!("{}AL2023", old.name),
        };
        Ok(Self {
            old: old.name.to_owned(),
            name: unused_variable(user, &name),
            purpose,
            default,
            fixes_old_default: false,
            adds_to_own_flags: false,
        })
    }

    fn declare(&self, scope: Scope, rewrite: &mut Rewrite) {
        let Some(old) = scope.parameter(&self.old) else { return };
        let name = Fragment::text(&self.name);
        rewrite.replace(&old.entry.key, name.clone());
        if let Some(description) = old.entry.value.get("Description") {
            rewrite.replace(description, Fragment::text(self.purpose.description()));
        }
        if let Some((node, default)) = old.default.zip(self.default.as_ref()) {
            rewrite.replace(node, Fragment::text(default));
        }
        let metadata = scope.root().get("Metadata");
        if let Some(interface) = metadata.and_then(|it| it.get("AWS::CloudFormation::Interface")) {
            interface.walk(&mut |node| {
                let listed = node.as_list().unwrap_or_default().iter();
                let keys = node.entry(old.name).map(|entry| &entry.key);
                for place in listed.filter(|item| item.as_str() == Some(old.name)).chain(keys) {
                    rewrite.replace(place, name.clone());
                }
            });
        }
    }
}

#[derive(Default)]
pub(super) struct Parameters {
    required: Vec<Required>,
    successors: Vec<Successor>,
    /// Each use of a replaced parameter that is rewritten, by the parameter's old name.
    rewritten: Vec<(String, Span)>,
}

impl Parameters {
    pub fn require(&mut self, new: Required) {
        if self.required.iter().all(|known| known.name != new.name) {
            self.required.push(new);
        }
    }

    pub fn replace(&mut self, successor: Successor, used_at: Span) {
        push_new(&mut self.rewritten, (successor.old.clone(), used_at));
        push_new(&mut self.successors, successor);
    }

    pub fn absorb(&mut self, other: Self) {
        other.required.into_iter().for_each(|new| self.require(new));
        other.successors.into_iter().for_each(|new| push_new(&mut self.successors, new));
    }

    /// A replaced parameter that has more uses than `all` rewrite.
    pub fn still_used(&self, scope: Scope, all: &[&Self]) -> Option<Obstacle> {
        self.successors.iter().find_map(|Successor { old, .. }| {
            let mut rewritten = Vec::new();
            let uses = all.iter().flat_map(|it| &it.rewritten).filter(|(name, _)| name == old);
            uses.for_each(|place| push_new(&mut rewritten, place));
            let mut count = 0;
            for_each_reference(scope.root(), &mut |name| count += usize::from(name == old));
            let parameter = scope.parameter(old).filter(|_| count > rewritten.len())?;
            Some(Obstacle::at(
                &parameter.entry.key,
                format!("`{old}` would be replaced, but is used elsewhere too"),
            ))
        })
    }

    /// Changes the template's `Parameters`, and notes that for its callers.
    pub fn declare(&self, scope: Scope, context: &mut Context, rewrite: &mut Rewrite) {
        let root = scope.root();
        self.successors.iter().for_each(|successor| successor.declare(scope, rewrite));
        let declarations = self.required.iter().map(|Required { name, fact, .. }| {
            let body = [
                ("Type", Fragment::text("String")),
                ("Description", Fragment::Text(fact.description())),
            ];
            (name.clone(), Fragment::map(body))
        });
        let before_resources =
            root.entries().take_while(|entry| entry.name() != "Resources").count();
        rewrite.extend_section(root, "Parameters", before_resources, declarations.collect());
        let (file, _) = place_of(scope.template(), root.span);
        let required = self.required.iter().cloned().map(Amendment::Required);
        for amendment in required.chain(self.successors.iter().cloned().map(Amendment::Replaced)) {
            push_new(&mut context.amendments, (file, amendment));
        }
    }
}
