//! The native rules, grouped by family. `docs/adding-a-rule.md` shows how to write one.

mod access;
mod boot;
mod images;
mod labels;
mod limits;
mod network;
mod node_groups;
mod order;
mod user_data;

mod dependencies;
pub mod review;
pub mod stacks;
pub mod template;
mod versions;

mod naming;
mod sources;
mod wording;

use crate::change::{Change, Kind};
use crate::eks::{Cluster, Model, Pool};
use crate::eval::Resource;
use crate::finding::{Findings, Severity};
use crate::policy::{Origin, Program};
use crate::template::Parameter;
pub(crate) use boot::retire_call;
pub(crate) use dependencies::auth_hook::{hooked_cluster, is_auth_hook, to_access_entry};
pub(crate) use images::missing_gpu_drivers::RULE as MISSING_GPU_DRIVERS;
pub(crate) use naming::unused_variable;
pub(crate) use node_groups::to_launch_template::to_launch_template;
pub(crate) use user_data::envelope::{MIME_BOUNDARY, SCRIPT_TYPE, mime_envelope};
pub(crate) use versions::moving::{update_list, version_of};
pub(crate) use versions::version_parameter::version_parameters;
pub use wording::{closest, listed, quoted};

pub static FAMILIES: &[&Family] = &[
    &template::FAMILY,
    &versions::FAMILY,
    &images::FAMILY,
    &user_data::FAMILY,
    &boot::FAMILY,
    &node_groups::FAMILY,
    &labels::FAMILY,
    &access::FAMILY,
    &network::FAMILY,
    &order::FAMILY,
    &limits::FAMILY,
    &stacks::FAMILY,
    &dependencies::FAMILY,
    &review::FAMILY,
];

pub struct Family {
    pub name: &'static str,
    pub title: &'static str,
    pub rules: &'static [&'static Rule],
}

pub struct Rule {
    pub name: &'static str,
    /// That of its findings, unless one says otherwise.
    pub severity: Severity,
    /// One line, without a full stop.
    pub summary: &'static str,
    /// Markdown: what goes wrong, when the rule stays silent, and what its fix does.
    pub explanation: &'static str,
    /// Where the fact behind the rule can be read. A house rule may have none.
    pub source: &'static str,
    pub checks: &'static [Check],
}

/// What a rule looks at. Each function sees one scenario, and
/// the engine calls it again for every other that it could tell apart.
pub enum Check {
    /// The template as a whole.
    Template(for<'t> fn(&'t Model<'t>, &mut Findings)),
    /// Each resource of these types, where it exists.
    Resource(&'static [&'static str], for<'t> fn(&'t Model<'t>, Resource<'t>, &mut Findings)),
    /// Each resource of these types, whatever its `Condition`.
    Declared(&'static [&'static str], for<'t> fn(&'t Model<'t>, Resource<'t>, &mut Findings)),
    /// Each parameter that is given its value, by a parent stack or by the user.
    Parameter(for<'t> fn(&'t Model<'t>, &'t Parameter<'t>, &mut Findings)),
    Cluster(for<'t> fn(Cluster<'t>, &mut Findings)),
    /// Each pool of EKS nodes, managed or not.
    Pool(for<'t> fn(Pool<'t>, &mut Findings)),
    /// What has become of each resource of these kinds since an earlier revision.
    Change(&'static [Kind], for<'c> fn(&'c Change<'c>, &mut Findings)),
    /// Whatever a rule written in Guard asks for.
    Policy(&'static Program),
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl Rule {
    /// Where a rule written in Guard comes from. `None` for a native one.
    pub fn origin(&self) -> Option<Origin> {
        self.program().map(|program| program.origin)
    }

    pub fn program(&self) -> Option<&'static Program> {
        match self.checks {
            [Check::Policy(program)] => Some(program),
            _ => None,
        }
    }

    /// The native rules.
    pub fn all() -> impl Iterator<Item = &'static Rule> {
        FAMILIES.iter().flat_map(|family| family.rules).copied()
    }

    pub fn named(name: &str) -> Option<&'static Rule> {
        Self::all().find(|rule| rule.name == name)
    }
}
