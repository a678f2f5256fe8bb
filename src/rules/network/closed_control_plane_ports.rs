use crate::edit::{Fix, Fragment};
use crate::eks::network::{Group, SECURITY_GROUP};
use crate::eks::{CLUSTER, Cluster, Pool, PoolKind};
use crate::eval::Value;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "closed-control-plane-ports",
    severity: Severity::Warning,
    summary: "Nodes' security groups leave port 443 or 10250 closed",
    explanation: "\
Once a launch template names any security group, EKS stops attaching the cluster security group, and
self-managed nodes never get it unasked. Other rules then have to let nodes reach the control plane
on 443, and the control plane reach the kubelet on 10250.

It is an error when managed nodes are shut out of a private endpoint, since the node group then
fails. The rule is silent when one of the nodes' groups is outside the template. When the cluster or
one of its groups is, only port 10250 of managed nodes is checked. Any address range counts as
letting the other side in.

The fix adds the cluster security group to the nodes' groups, unless the launch template also serves
another cluster, may exist without this one, or has to exist before it.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/sec-group-reqs.html",
    checks: &[Check::Pool(check)],
};

const API_PORT: i64 = 443;
const KUBELET_PORT: i64 = 10250;

fn check<'t>(pool: Pool<'t>, findings: &mut Findings) {
    let Some(launch) = pool.launch().filter(|_| pool.kind != PoolKind::Detached) else { return };
    let Some(&(holder, key)) = launch.security_group_lists().first() else { return };
    let Some(nodes) = groups(launch.security_group_ids()) else { return };
    if nodes.is_empty() || nodes.iter().any(|group| matches!(group, Group::OfCluster(_))) {
        return;
    }
    let is_closed = |port, to: &[Group<'t>], from: &[Group<'t>]| {
        !to.iter().any(|group| group.may_admit(from, port))
    };
    let cluster = pool.cluster();
    let control_plane = cluster.and_then(|cluster| {
        let mut all = groups(cluster.extra_security_groups().items())?;
        all.push(Group::OfCluster(cluster.resource));
        Some(all)
    });
    let is_api_closed = control_plane.as_ref().is_some_and(|all| is_closed(API_PORT, all, &nodes));
    let is_kubelet_closed = match &control_plane {
        Some(all) => is_closed(KUBELET_PORT, &nodes, all),
        None => pool.is_managed() && is_closed(KUBELET_PORT, &nodes, &all_but(pool, &nodes)),
    };
    let (fault, outcome) = match (is_api_closed, is_kubelet_closed) {
        (true, true) => {
            ("ports 443 and 10250 between nodes and the control plane", "nodes do not become ready")
        }
        (true, false) => ("port 443 from nodes to the control plane", "nodes do not become ready"),
        (false, true) => (
            "port 10250 from the control plane to nodes",
            "`kubectl logs` and `kubectl exec` time out",
        ),
        (false, false) => return,
    };
    let fix = pool.certain_cluster().map(|cluster| {
        let id = Fragment::get_att(cluster.resource.name(), "ClusterSecurityGroupId");
        Fix::replacing_nodes("add the cluster security group").append(holder, key, vec![id])
    });
    let draft = findings
        .report(
            holder.get(key).site(),
            format!("these groups leave out the cluster security group, and no rule opens {fault}"),
        )
        .help(format!("{outcome}; add the cluster's `ClusterSecurityGroupId` to the list"))
        .fix(fix);
    for group in nodes.iter().chain(control_plane.iter().flatten()) {
        if let Group::Declared(group) = group {
            draft.label(
                group.get("SecurityGroupIngress").site(),
                format!("the rules of `{}`", group.name()),
            );
        }
    }
    if is_api_closed
        && pool.is_managed()
        && cluster.and_then(Cluster::has_private_endpoint) == Some(true)
    {
        draft.severity(Severity::Error);
    }
}

/// The groups that a control plane which cannot be seen might have.
fn all_but<'t>(pool: Pool<'t>, nodes: &[Group<'t>]) -> Vec<Group<'t>> {
    let scenario = pool.model.scenario;
    let declared = scenario.declared(SECURITY_GROUP).map(Group::Declared);
    let all = declared.chain(scenario.declared(CLUSTER).map(Group::OfCluster));
    all.filter(|group| !nodes.contains(group)).collect()
}

fn groups(ids: Vec<Value<'_>>) -> Option<Vec<Group<'_>>> {
    ids.into_iter().map(Group::of).collect()
}
