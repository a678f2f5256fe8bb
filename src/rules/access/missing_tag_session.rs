use super::duty::{Assignment, Duty, ROLE_TAKERS};
use crate::edit::{Fix, Fragment};
use crate::eks::iam::Role;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-tag-session",
    severity: Severity::Error,
    summary: "A Pod Identity or Auto Mode role does not allow `sts:TagSession`",
    explanation: "\
EKS tags the sessions that it opens for pods, and for an Auto Mode cluster. The trust policy of such
a role needs `sts:TagSession` beside `sts:AssumeRole`. The rule is silent for an association that
sets `DisableSessionTags`.

The fix adds the action, for that service alone. It is safe for Pod Identity, where the association
could never have been created.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/pod-id-role.html",
    checks: &[Check::Resource(ROLE_TAKERS, |model, owner, findings| {
        Assignment::with_roles(model, owner).for_each(|found| check(found, findings));
    })],
};

pub const TAG_SESSION: &str = "sts:TagSession";

pub fn tags_sessions(assignment: Assignment) -> bool {
    assignment.is_for_auto_mode_cluster()
        || assignment.duty == Duty::PodIdentity
            && assignment.owner.get("DisableSessionTags").boolean_or(false) == Some(false)
}

/// A statement of a trust policy, for a service such as `ec2`.
pub fn allowance<'a>(service: &str, actions: impl IntoIterator<Item = &'a str>) -> Fragment {
    let principal = Fragment::text(format!("{service}.amazonaws.com"));
    Fragment::map([
        ("Effect", Fragment::text("Allow")),
        ("Principal", Fragment::map([("Service", principal)])),
        ("Action", Fragment::List(actions.into_iter().map(Fragment::text).collect())),
    ])
}

fn check((assignment, role): (Assignment, Role), findings: &mut Findings) {
    let Some(service) = assignment.duty.service().filter(|_| tags_sessions(assignment)) else {
        return;
    };
    let trust = role.trust_in(service);
    let own = trust.iter().find(|statement| statement.names_one_service());
    let Some(statement) = own.or(trust.first()) else { return };
    if trust.iter().any(|statement| statement.may_allow(TAG_SESSION)) {
        return;
    }
    let title = format!("allow `{TAG_SESSION}`");
    let (fix, outcome) = match assignment.duty {
        Duty::PodIdentity => {
            (Fix::safe(title), "EKS refuses the association for its role's trust policy")
        }
        _ => (
            Fix::risky(title, "Auto Mode starts to launch nodes"),
            "Auto Mode cannot use the role, and launches no nodes",
        ),
    };
    // Other principals of a shared statement must not gain the action.
    let fix = match own {
        Some(own) => Some(fix.append(own.0, "Action", vec![Fragment::text(TAG_SESSION)])),
        None if !statement.0.get("Condition").is_absent() => None,
        None => Some(fix.append(
            role.trust_policy(),
            "Statement",
            vec![allowance(service, [TAG_SESSION])],
        )),
    };
    let name = role.resource.name();
    findings
        .report(
            statement.actions().site(),
            format!("`{name}` does not allow `{TAG_SESSION}` for `{service}.amazonaws.com`"),
        )
        .label(role.trust_policy().site(), "in this trust policy")
        .label(assignment.value.site(), assignment.label())
        .help(format!("{outcome}; add `{TAG_SESSION}` to the actions"))
        .fix(fix.map(Fix::in_any_scenario));
}
