use super::removal::leave_to_eks;
use super::{AL2023_URL, NEVER_JOIN};
use crate::catalog::Os;
use crate::eks::Pool;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "bootstrap-on-al2023",
    severity: Severity::Error,
    summary: "User data calls `bootstrap.sh` on Amazon Linux 2023",
    explanation: "\
There the script is a stub that prints a message and exits with 1. Nodes that have nothing else never
join. Where EKS or a NodeConfig brings the node up this is a warning: the arguments are lost, and
under `set -e` so is the rest of the script. The rule is silent when the user data puts another
script in the stub's place.

In a managed node group without an `ImageId`, the unsafe fix removes the call and moves its labels
and taints to the node group.",
    source: AL2023_URL,
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let Some(boot) = pool.boot().filter(|boot| !boot.bootstraps.is_empty()) else { return };
    let image = pool.image();
    let is_merged = pool.is_bootstrapped_by_eks() == Some(true);
    let joins =
        is_merged || !boot.node_configs.is_empty() || boot.calls_of("nodeadm").next().is_some();
    // A script that serves both systems takes the other branch here.
    if image.os != Some(Os::Al2023) || (joins || boot.is_opaque) && boot.may_skip_bootstrap {
        return;
    }
    let effect = if joins {
        "its arguments are lost, and under `set -e` so is the rest of the script"
    } else {
        NEVER_JOIN
    };
    for call in boot.bootstraps.iter().filter(|call| !call.is_replaced) {
        findings
            .report(call.call.place(), "on Amazon Linux 2023 `bootstrap.sh` is a stub that only fails")
            .label(image.span(), image.description())
            .help(format!("it prints `bootstrap.sh has been removed from AL2023-based EKS AMIs`, and {effect}; use a NodeConfig instead"))
            .severity(if joins { Severity::Warning } else { Severity::Error })
            .fix(is_merged.then(|| leave_to_eks(pool, &boot, call)).flatten());
    }
}
