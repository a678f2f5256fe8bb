use super::entry::{ACCESS_ENTRY, STANDARD, type_of};
use super::policy_arn::portable_arn;
use crate::edit::{Fix, Fragment};
use crate::eks::Model;
use crate::eval::{Resource, Value};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "reserved-access-name",
    severity: Severity::Error,
    summary: "An access entry's group or user name is one that EKS refuses",
    explanation: "\
Neither `KubernetesGroups` nor `Username` may begin with `system:`, `eks:`, `aws:`, `amazon:` or
`iam:`. That rules out `system:masters` and `system:nodes`, which `aws-auth` took. A user name also
needs a colon somewhere before `{{SessionName}}`.

The fix replaces `system:masters` with the `AmazonEKSClusterAdminPolicy` access policy.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/creating-access-entries.html",
    checks: &[Check::Resource(&[ACCESS_ENTRY], check)],
};

const RESERVED: [&str; 5] = ["system:", "eks:", "aws:", "amazon:", "iam:"];
const ADMIN_POLICY: &str = "AmazonEKSClusterAdminPolicy";

fn check<'t>(_: &'t Model<'t>, entry: Resource<'t>, findings: &mut Findings) {
    for group in entry.get("KubernetesGroups").items() {
        let Some(prefix) = reserved_prefix(group) else { continue };
        let remedy = match group.known() {
            Some("system:masters") => format!("grant the access policy `{ADMIN_POLICY}` instead"),
            Some("system:nodes" | "system:bootstrappers") => {
                "for a node role set `Type: EC2_LINUX` and give no groups".into()
            }
            _ => "use a group of your own, or an access policy".into(),
        };
        findings
            .report(group, format!("the group `{group}` has the reserved prefix `{prefix}`"))
            .help(format!("EKS refuses the entry; {remedy}"))
            .fix(granting_admin(entry, group));
    }
    let user = entry.get("Username");
    let before_session = user.written().and_then(|node| node.as_str()?.split_once("{{SessionName"));
    if let Some(prefix) = reserved_prefix(user) {
        findings
            .report(user, format!("the user name has the reserved prefix `{prefix}`"))
            .help("EKS refuses the entry; leave `Username` out, and EKS picks one");
    } else if before_session.is_some_and(|(before, _)| !before.contains(':')) {
        findings
            .report(user.site(), "the user name has no colon before `{{SessionName}}`")
            .help("EKS refuses the entry; write a name such as `admin:{{SessionName}}`");
    }
}

fn reserved_prefix(name: Value) -> Option<&'static str> {
    let name = name.text()?.as_str();
    RESERVED.into_iter().find(|prefix| name.starts_with(prefix))
}

fn granting_admin<'t>(entry: Resource<'t>, group: Value<'t>) -> Option<Fix> {
    let is_literal = group.written()?.as_str() == Some("system:masters");
    if !is_literal || type_of(entry) != Some(STANDARD) {
        return None;
    }
    let groups = entry.get("KubernetesGroups");
    let is_alone = groups.written()?.one_or_many() == std::slice::from_ref(group.written()?);
    let fix = Fix::risky(
        format!("grant `{ADMIN_POLICY}` instead"),
        "the principal becomes a cluster administrator",
    )
    .remove(if is_alone { groups } else { group });
    if entry.declaration.body().mentions(ADMIN_POLICY) {
        let is_cluster_wide = |policy: &Value| {
            policy.get("PolicyArn").to_string().ends_with(ADMIN_POLICY)
                && policy.at("AccessScope.Type").is("cluster")
        };
        return entry.get("AccessPolicies").items().iter().any(is_cluster_wide).then_some(fix);
    }
    let policy = Fragment::map([
        ("PolicyArn", portable_arn(&format!("eks::aws:cluster-access-policy/{ADMIN_POLICY}"))),
        ("AccessScope", Fragment::map([("Type", Fragment::text("cluster"))])),
    ]);
    Some(fix.append(entry.properties(), "AccessPolicies", vec![policy]))
}
