//! What only a comparison with an earlier revision shows. These run under `check --base`.

mod authentication_mode;
pub(crate) mod cluster;
pub(crate) mod launch;
pub(crate) mod node_group;
mod replacement;
pub(crate) mod rollout;
pub(crate) mod version;

use super::Family;

pub static FAMILY: Family = Family {
    name: "review",
    title: "Reviewing a change",
    rules: &[
        &cluster::REPLACED,
        &cluster::DELETED,
        &node_group::REPLACED,
        &node_group::NAME_TAKEN,
        &launch::SWITCHED,
        &rollout::ROLLED,
        &rollout::MIXED,
        &version::JUMP,
        &version::DOWNGRADE,
        &authentication_mode::RULE,
    ],
};

const CLUSTER_REFERENCE: &str =
    "https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/aws-resource-eks-cluster.html";
const NODEGROUP_REFERENCE: &str = "https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/aws-resource-eks-nodegroup.html";

/// Whether the rule of this name compares revisions.
pub fn compares(rule: &str) -> bool {
    FAMILY.rules.iter().any(|member| member.name == rule)
}
