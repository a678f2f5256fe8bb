use super::duty::{Assignment, Duty, ROLE_TAKERS};
use super::missing_tag_session::{TAG_SESSION, allowance, tags_sessions};
use crate::edit::Fix;
use crate::eks::iam::{Role, Statement};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "wrong-role-trust",
    severity: Severity::Error,
    summary: "A role does not trust the service that has to assume it",
    explanation: "\
| Role | Service principal |
|---|---|
| Cluster | `eks.amazonaws.com` |
| Node, Auto Mode node | `ec2.amazonaws.com` |
| Fargate pod execution | `eks-fargate-pods.amazonaws.com` |
| Pod Identity | `pods.eks.amazonaws.com` |

The rule is silent when the role is outside the template, or a principal or action is unknown.

The fix adds a statement for the service, unless it has one with a `Condition`.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/security-iam.html",
    checks: &[
        Check::Resource(ROLE_TAKERS, |model, owner, findings| {
            Assignment::with_roles(model, owner).for_each(|found| check(found, findings));
        }),
        Check::Pool(|pool, findings| {
            Assignment::of_self_managed(pool).into_iter().for_each(|found| check(found, findings));
        }),
    ],
};

const ASSUME_ROLE: &str = "sts:AssumeRole";

fn check((assignment, role): (Assignment, Role), findings: &mut Findings) {
    let (Some(service), policy) = (assignment.duty.service(), role.trust_policy()) else { return };
    let trust = role.trust_in(service);
    if !policy.is_map() || trust.iter().any(|statement| statement.may_allow(ASSUME_ROLE)) {
        return;
    }
    let principal = format!("{service}.amazonaws.com");
    let actions = [ASSUME_ROLE].into_iter().chain(tags_sessions(assignment).then_some(TAG_SESSION));
    // A new statement would get round the `Condition` of the one that is there.
    let is_unrestricted = trust.iter().all(|statement| statement.0.get("Condition").is_absent());
    let fix = Fix::risky(format!("trust `{principal}`"), "another service may assume the role");
    let outcome = match assignment.duty {
        Duty::Node if assignment.owner.is(crate::eks::NODEGROUP) => {
            "EKS answers \"Following required service principals [ec2.amazonaws.com] were not found in the trust relationships of nodeRole\""
        }
        Duty::Node | Duty::AutoModeNode => "the nodes get no credentials, and never join",
        _ => "EKS cannot assume the role, and refuses it",
    };
    let (noun, name) = (assignment.duty.noun(), role.resource.name());
    let draft = findings
        .report(policy.site(), format!("the {noun} `{name}` does not let `{principal}` assume it"))
        .label(assignment.value.site(), assignment.label())
        .help(format!("{outcome}; allow `{ASSUME_ROLE}` for `Service: {principal}`"))
        .fix(
            is_unrestricted
                .then(|| fix.append(policy, "Statement", vec![allowance(service, actions)])),
        );
    for statement in &trust {
        draft.label(statement.actions(), format!("`{ASSUME_ROLE}` is missing here"));
    }
    for other in Statement::allowing(policy).filter(|_| trust.is_empty()) {
        draft.label(other.services(), "trusted instead");
    }
}
