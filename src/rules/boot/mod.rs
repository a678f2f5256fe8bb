//! Whether nodes run what they need in order to join.

mod bootstrap_arguments;
mod bootstrap_on_al2023;
mod bottlerocket_settings;
mod duplicate_bootstrap;
mod invalid_node_config;
mod missing_bootstrap;
mod missing_sub;
mod node_config_cluster;
mod nodeadm_init;
mod removal;
mod removed_kubelet_flag;
mod unset_variable;
mod windows_bootstrap;

use super::Family;
use super::sources::LAUNCH_TEMPLATES_URL;
pub(crate) use removal::retire_call;

pub static FAMILY: Family = Family {
    name: "bootstrap",
    title: "Bootstrapping nodes",
    rules: &[
        &duplicate_bootstrap::RULE,
        &missing_bootstrap::RULE,
        &bootstrap_on_al2023::RULE,
        &bootstrap_arguments::RULE,
        &unset_variable::RULE,
        &invalid_node_config::RULE,
        &node_config_cluster::INCOMPLETE,
        &node_config_cluster::WRONG_CIDR,
        &nodeadm_init::RULE,
        &bottlerocket_settings::RULE,
        &windows_bootstrap::RULE,
        &removed_kubelet_flag::RULE,
    ],
};

const AL2023_URL: &str = "https://docs.aws.amazon.com/eks/latest/userguide/al2023.html";
const AMI_REPOSITORY_URL: &str = "https://github.com/awslabs/amazon-eks-ami";
const NEVER_JOIN: &str = "the nodes never join";
