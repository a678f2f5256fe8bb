use super::NODEGROUP_REFERENCE;
use super::launch::{is_edit, new_version, switch};
use crate::change::{Change, Difference, Kind, Transition};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule, quoted};

pub static ROLLED: Rule = Rule {
    name: "nodes-rolled",
    severity: Severity::Note,
    summary: "A change replaces a group's nodes",
    explanation: "\
A managed node group replaces its nodes when its `Version` or `ReleaseVersion` changes, or the
version of its launch template. With `LatestVersionNumber`, any edit to the launch template does
that, even to a comment in the user data. An Auto Scaling group does so only under an
`UpdatePolicy`, also for other subnets, and does not drain the nodes first.

That is how nodes are upgraded, so this is a note. Unlike other notes, it is always shown.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/managed-node-update-behavior.html",
    checks: &[Check::Change(&[Kind::NodeGroup, Kind::AutoScalingGroup], rolled)],
};

pub static MIXED: Rule = Rule {
    name: "mixed-node-group-update",
    severity: Severity::Error,
    summary: "A node group's version changes together with its other settings",
    explanation: "\
A new `Version` or `ReleaseVersion` has to be deployed by itself. Together with a change to
`ScalingConfig`, `Labels`, `Taints`, `UpdateConfig`, `NodeRepairConfig` or the launch template, the
update fails with `Version and ReleaseVersion updates cannot be combined with other updates`.

The same has been reported of a new launch template version beside other changes, which gives a
warning. A group that is replaced anyway is not reported.",
    source: NODEGROUP_REFERENCE,
    checks: &[Check::Change(&[Kind::NodeGroup], mixed)],
};

const SETTINGS: [&str; 5] =
    ["ScalingConfig", "Labels", "Taints", "UpdateConfig", "NodeRepairConfig"];

/// An update in place that no other rule expects to fail for its launch template.
fn update<'c>(change: &'c Change<'c>) -> Option<Transition<'c>> {
    let is_refused = |transition| change.kind == Kind::NodeGroup && switch(transition).is_some();
    change.transition().filter(|transition| transition.is_in_place() && !is_refused(*transition))
}

fn version_change(transition: Transition) -> Option<Difference> {
    let changes = ["Version", "ReleaseVersion"].map(|key| transition.difference(key));
    changes.into_iter().flatten().find(|change| is_edit(*change))
}

fn rolled(change: &Change, findings: &mut Findings) {
    let Some(transition) = update(change) else { return };
    let policy = transition.after.policies.get("UpdatePolicy");
    let help = if change.kind == Kind::NodeGroup {
        "EKS drains and replaces them at the pace that `UpdateConfig` sets"
    } else if policy.get("AutoScalingRollingUpdate").is_present()
        || policy.get("AutoScalingReplacingUpdate").get("WillReplace").known() == Some("true")
    {
        "the group's `UpdatePolicy` terminates them, and does not drain them first"
    } else {
        return;
    };
    let own = version_change(transition).or_else(|| transition.difference("VPCZoneIdentifier"));
    let own = own.map(|change| (change.after, change.to_string()));
    if let Some((at, cause)) = own.or_else(|| new_version(transition)) {
        let name = change.name;
        findings.report(at, format!("{cause}, so the nodes of `{name}` will be rolled")).help(help);
    }
}

fn mixed(change: &Change, findings: &mut Findings) {
    let Some(transition) = update(change) else { return };
    let settings = SETTINGS.iter().filter_map(|key| transition.difference(key));
    let mut others: Vec<_> = settings.map(|one| (one.key, one.after)).collect();
    let launch = new_version(transition);
    let (at, cause, severity) = match (version_change(transition), launch) {
        (Some(version), launch) => {
            others.extend(launch.map(|(at, _)| ("LaunchTemplate", at)));
            (version.after, version.to_string(), Severity::Error)
        }
        (None, Some((at, cause))) => (at, cause, Severity::Warning),
        (None, None) => return,
    };
    if others.is_empty() {
        return;
    }
    let keys = quoted(others.iter().map(|(key, _)| key), "and");
    let draft = findings
        .report(at, format!("{cause} in the same update as {keys} of `{}`", change.name))
        .severity(severity)
        .covers(ROLLED.name, at)
        .help(
            "expect `Version and ReleaseVersion updates cannot be combined with other updates`; \
             deploy the new version by itself",
        );
    others.into_iter().for_each(|(_, value)| _ = draft.label(value, "this changes too"));
}
