//! Finding files, running the rules over them in parallel, and applying fixes.

mod check;
mod discover;
mod fix;
mod group;
mod inspect;
mod load;
mod merge;
mod permission;
mod present;

mod report;
mod run;
mod save;
mod session;
mod suppress;
mod survey;
mod verdict;

pub use check::{Checked, check};
pub use discover::may_be_template;
pub use fix::{AppliedFix, Fixed, fix};
pub use group::{Group, Role, Stack, Unit};
pub use inspect::{Claim, Opened};
pub use report::{Baseline, Change, Report};
pub use run::{Action, RunError, for_each_group, is_piped, run, run_keeping_groups};
pub(crate) use save::replace_files;
