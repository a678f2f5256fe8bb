//! Rewriting a stack for a new Kubernetes version.
//!
//! A stack goes through a few passes, each of which reads what the one before has written.
//! The result is checked, and kept only if it has no new error.

mod al2023;
mod context;
mod draft;
mod holders;
mod kubelet;
mod look_ups;
mod parameter_file;
mod passes;
mod plan;
mod rehearsal;
mod release;
mod repercussions;
mod resources;
mod rewrite;
mod run;
mod secrets;
mod step;
mod versions;

use context::Context;
pub use plan::{Note, Plan, Stage, Topic};
pub use run::{UpgradeError, plan};
pub use step::{Refusal, Request};
