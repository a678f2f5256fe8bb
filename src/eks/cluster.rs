use super::{Model, NODEGROUP};
use crate::catalog::Version;
use crate::eval::{Hole, Resource, Value};

pub const CLUSTER: &str = "AWS::EKS::Cluster";

#[derive(Clone, Copy)]
pub struct Cluster<'t> {
    pub model: &'t Model<'t>,
    pub resource: Resource<'t>,
}

impl<'t> Model<'t> {
    /// The cluster that a value such as a `ClusterName` stands for, if the template has it.
    pub fn cluster_named(&'t self, name: Value<'t>) -> Option<Cluster<'t>> {
        // A node group hands on the name that it was given.
        let name = match name.hole() {
            Some(Hole::Attribute(group, "ClusterName")) if group.type_name == NODEGROUP => {
                self.scenario.resource(group).get("ClusterName")
            }
            _ => name,
        };
        self.named_by(name, CLUSTER, "Name").map(|resource| Cluster { model: self, resource })
    }
}

impl<'t> Cluster<'t> {
    /// A property, by its dotted path.
    pub fn get(self, path: &str) -> Value<'t> {
        self.resource.get(path)
    }

    /// The setting by which AWS upgrades it when standard support ends, instead of charging more.
    pub fn refusal_of_extended_support(self) -> Option<Value<'t>> {
        Some(self.get("UpgradePolicy.SupportType")).filter(|kind| kind.is("STANDARD"))
    }

    /// The version, if it is known and well formed.
    pub fn version(self) -> Option<Version> {
        Version::parse(self.get("Version").known()?)
    }
}
