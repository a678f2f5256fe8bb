//! Follows shell scripts along every path, without running anything.

mod ast;
mod budget;
mod claim;
mod commands;
mod control;
mod expand;
mod files;
mod invocation;
mod machine;
mod parse;
mod programs;
mod state;
mod test;
mod variables;

pub use invocation::{Invocation, Site, Statement};
pub(super) use machine::Machine;
pub use parse::ScriptCache;
pub(super) use state::{Keep, State, States, Status};

#[cfg(test)]
mod tests;
