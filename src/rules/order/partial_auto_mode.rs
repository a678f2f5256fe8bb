use crate::edit::{Fix, Fragment};
use crate::eks::Cluster;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule, quoted};

pub static RULE: Rule = Rule {
    name: "partial-auto-mode",
    severity: Severity::Error,
    summary: "Auto Mode is only partly set up",
    explanation: "\
`ComputeConfig.Enabled`, `StorageConfig.BlockStorage.Enabled` and
`KubernetesNetworkConfig.ElasticLoadBalancing.Enabled` have to be all true or all false, and a
missing one is false. Built-in `NodePools` also need a `NodeRoleArn`.

Where compute is on, the fix gives the other two its value.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/automode.html",
    checks: &[Check::Cluster(check_switches), Check::Cluster(check_node_role)],
};

const COMPUTE: &str = "ComputeConfig.Enabled";
const SWITCHES: [&str; 3] = [
    COMPUTE,
    "StorageConfig.BlockStorage.Enabled",
    "KubernetesNetworkConfig.ElasticLoadBalancing.Enabled",
];

fn check_switches(cluster: Cluster, findings: &mut Findings) {
    let set_to = |state| -> Vec<&str> {
        SWITCHES
            .into_iter()
            .filter(|path| cluster.get(path).boolean_or(false) == Some(state))
            .collect()
    };
    let (on, off) = (set_to(true), set_to(false));
    let Some(&first) = on.first().filter(|_| !off.is_empty()) else { return };
    // A copy follows the parameter or condition that decides on compute.
    let state = cluster.get(COMPUTE).written().map_or(Fragment::literal(true), Fragment::copy);
    let turn_on = |fix: Fix, path: &&str| {
        fix.set_unless_computed(cluster.resource.properties(), path, state.clone())
    };
    let fix =
        Fix::risky("turn on all of Auto Mode", "EKS takes over block storage and load balancing");
    let fix = (first == COMPUTE).then(|| off.iter().fold(fix, turn_on));
    let draft = findings
        .report(cluster.get(first).site(), format!("Auto Mode is turned on here, but not in {}", quoted(&off, "and")))
        .help("EKS answers \"For EKS Auto Mode, please ensure that all required configs ...\"; set all three to the same value")
        .fix(fix);
    for path in &off {
        draft.label(cluster.get(path).site(), format!("`{path}` is not true"));
    }
    for path in &on[1..] {
        draft.label(cluster.get(path).site(), "also on");
    }
}

fn check_node_role(cluster: Cluster, findings: &mut Findings) {
    let (pools, role) =
        (cluster.get("ComputeConfig.NodePools"), cluster.get("ComputeConfig.NodeRoleArn"));
    if role.known_or("") == Some("")
        && pools.list().is_some_and(|all| all.iter().any(|pool| !pool.is("")))
        && cluster.get(COMPUTE).boolean() == Some(true)
    {
        findings
            .report(pools.site(), "these node pools have no `NodeRoleArn`")
            .help("EKS refuses the cluster; give `ComputeConfig.NodeRoleArn` the role for Auto Mode's nodes");
    }
}
