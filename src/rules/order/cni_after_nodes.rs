use crate::edit::{Fix, Fragment};
use crate::eks::{ADDON, Model, NODEGROUP};
use crate::eval::Resource;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::syntax::Node;
use crate::template::order::Order;
use crate::template::refers_to;

pub static RULE: Rule = Rule {
    name: "cni-after-nodes",
    severity: Severity::Error,
    summary: "A networking add-on waits for the nodes that need it",
    explanation: "\
With `BootstrapSelfManagedAddons: false` a cluster starts without `vpc-cni` and `kube-proxy`. A
managed node group is not complete until its nodes are ready, which they cannot be without these. If
the add-on waits for the group, directly or through other resources, neither is ever created.

The safe fix takes the node groups out of the add-on's own `DependsOn`, and keeps it waiting for
the cluster.",
    source: "https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3446",
    checks: &[Check::Resource(&[ADDON], check)],
};

fn check<'t>(model: &'t Model<'t>, addon: Resource<'t>, findings: &mut Findings) {
    let Some(name @ ("vpc-cni" | "kube-proxy")) = addon.get("AddonName").known() else { return };
    let Some(cluster) = model.cluster_named(addon.get("ClusterName")) else { return };
    let defaults = cluster.get("BootstrapSelfManagedAddons");
    if defaults.boolean() != Some(false) {
        return;
    }
    let awaited = Order::of(model.template).prerequisites(addon.declaration);
    let groups: Vec<_> = model
        .scenario
        .declared(NODEGROUP)
        .filter(|group| awaited.contains(group.declaration))
        .collect();
    let needs_it = |group: &&Resource<'t>| {
        model.share_cluster(addon, **group)
            && group.get("ScalingConfig.DesiredSize").integer() != Some(0)
            && group.exists()
    };
    let Some(group) = groups.iter().find(needs_it) else { return };
    let depends_on = addon.attribute("DependsOn");
    let at = if depends_on.is_present() { depends_on.site() } else { addon.span() };
    findings
        .report(
            at,
            format!(
                "`{name}` waits for `{}`, whose nodes cannot become ready without it",
                group.name()
            ),
        )
        // Another CNI may do without kube-proxy.
        .severity(if name == "vpc-cni" { Severity::Error } else { Severity::Warning })
        .label(defaults, "the cluster starts without it")
        .label(*group, "this waits for its nodes to be ready")
        .help(
            "the node group fails with `NodeCreationFailure`; make it depend on the add-on instead",
        )
        .fix(not_waiting(addon, cluster.resource, &groups));
}

fn not_waiting(addon: Resource, cluster: Resource, groups: &[Resource]) -> Option<Fix> {
    let names = addon.declaration.depends_on();
    let is_group = |name: &str| groups.iter().any(|group| group.name() == name);
    let direct: Vec<_> = names.iter().filter(|name| name.as_str().is_some_and(is_group)).collect();
    let fix = Fix::safe("stop waiting for the nodes").in_any_scenario();
    let (first, others) = direct.split_first().filter(|_| direct.len() == groups.len())?;
    // Where the cluster is named by a plain string, only the nodes made the add-on wait for it.
    let needs_cluster = cluster.declaration.stack == addon.declaration.stack
        && !refers_to(addon.declaration.body(), cluster.name())
        && names.iter().all(|name| name.as_str() != Some(cluster.name()));
    let condition =
        |it: Resource| it.declaration.condition.and_then(Node::as_str).map(str::to_owned);
    let fix = match needs_cluster {
        // `DependsOn` may not name a resource that its condition leaves out.
        true if condition(cluster).is_some() && condition(cluster) != condition(addon) => {
            return None;
        }
        true => fix.replace_node(first, Fragment::text(cluster.name())),
        false if direct.len() == names.len() => {
            return Some(fix.remove(addon.attribute("DependsOn")));
        }
        false => fix.remove_member(first.span),
    };
    Some(others.iter().fold(fix, |fix, name| fix.remove_member(name.span)))
}
