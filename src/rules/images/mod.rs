//! Whether the nodes' image exists, and suits their instances and their cluster.

mod amazon_linux_2;
mod cpu_mismatch;
mod hard_coded_image;
mod invalid_release_version;
pub(super) mod missing_gpu_drivers;
pub(super) mod retired_image;
mod unpublished_image;

use super::Family;

pub static FAMILY: Family = Family {
    name: "images",
    title: "Node images",
    rules: &[
        &unpublished_image::RULE,
        &retired_image::RULE,
        &amazon_linux_2::RULE,
        &hard_coded_image::RULE,
        &cpu_mismatch::RULE,
        &missing_gpu_drivers::RULE,
        &invalid_release_version::RULE,
    ],
};

const AMI_IDS_URL: &str = "https://docs.aws.amazon.com/eks/latest/userguide/retrieve-ami-id.html";
const NODEGROUP_API_URL: &str =
    "https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateNodegroup.html";
const REPLACES_GROUP: &str = "the node group is replaced";
