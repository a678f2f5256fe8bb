//! One test binary, since linking takes longer than any of these tests.
#![allow(clippy::unwrap_used)]

mod cli;
mod config;
mod docs;
mod fixtures;
mod formats;
mod hostile;
mod online;
mod policy;
mod promises;
mod properties;
mod review;
mod robustness;
mod saving;
mod stacks;
mod support;
mod suppression;
mod unfixable;
mod upgrade;
mod versions;
