//! Clusters, node pools and their images, already linked to each other.

mod census;
mod cluster;
pub mod iam;
mod image;
mod launch;
mod membership;
mod model;
mod namings;
pub mod network;
mod pool;
mod runnable;
mod stack;

pub use cluster::{CLUSTER, Cluster};
pub use image::{Image, ImageSource};
pub use launch::{LAUNCH_CONFIGURATION, LAUNCH_TEMPLATE, Launch};
pub use model::{Model, Terms, classify_instance_type};
pub use pool::{AUTO_SCALING_GROUP, INSTANCE, NODEGROUP, Pool, PoolKind};
pub use runnable::Pick;
pub use stack::{ADDON, CAPABILITY, FARGATE_PROFILE, POD_IDENTITY_ASSOCIATION};
