use super::duty::Assignment;
use super::entry::{ACCESS_ENTRY, STANDARD, authentication_mode, is_arn_of, type_of};
use crate::eks::{NODEGROUP, Pool, PoolKind};
use crate::eval::Resource;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::syntax::Node;
use crate::template::refers_to;

pub static RULE: Rule = Rule {
    name: "missing-node-access",
    severity: Severity::Warning,
    summary: "Self-managed nodes have no access entry on a cluster in `API` mode",
    explanation: "\
In `API` mode a cluster ignores `aws-auth`. EKS makes entries for managed node groups, but the role
of self-managed nodes needs one of type `EC2_LINUX` or `EC2_WINDOWS`.

The rule is silent unless the template has both the cluster and the role. It is also silent when a
managed node group shares the role, when the role is exported, or when code may make the entry.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/creating-access-entries.html",
    checks: &[Check::Pool(check)],
};

/// From another stack, or from code that calls the API.
fn may_get_entry_elsewhere(role: Resource) -> bool {
    let mut outputs = role.scope().root().get("Outputs").into_iter().flat_map(Node::entries);
    role.is_passed_out_of_sight()
        || outputs.any(|it| it.value.get("Export").is_some() && refers_to(&it.value, role.name()))
        || ["create-access-entry", "create_access_entry", "Custom::AccessEntry"]
            .iter()
            .any(|call| role.scenario.template.mentions(call))
}

fn check(pool: Pool, findings: &mut Findings) {
    if pool.kind != PoolKind::SelfManaged {
        return;
    }
    let Some(cluster) = pool.cluster().filter(|&one| authentication_mode(one) == Some("API"))
    else {
        return;
    };
    let Some((_, role)) = Assignment::of_self_managed(pool) else { return };
    let using = |type_name, key| {
        role.resource
            .possible_referrers(type_name, key)
            .find(|one| is_arn_of(one.get(key), role) && one.exists())
    };
    let name = role.resource.name();
    let draft = match using(ACCESS_ENTRY, "PrincipalArn") {
        Some(entry) if type_of(entry) == Some(STANDARD) => findings
            .report(entry, format!("the entry for the node role `{name}` is of type `{STANDARD}`"))
            .label(entry.get("Type").site(), "not a type for nodes")
            .label(pool.resource, "these nodes use the role"),
        None if using(NODEGROUP, "NodeRole").is_none()
            && !may_get_entry_elsewhere(role.resource) =>
        {
            findings
                .report(pool.resource, format!("the node role `{name}` has no access entry"))
                .label(role.resource, "the role")
        }
        _ => return,
    };
    draft
        .label(cluster.get(super::entry::MODE_PATH), "`aws-auth` is ignored in this mode")
        .help("the kubelet gets \"Unauthorized\", and the nodes never join; give the role an `AWS::EKS::AccessEntry` of type `EC2_LINUX` or `EC2_WINDOWS`");
}
