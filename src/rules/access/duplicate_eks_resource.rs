use rustc_hash::FxHashMap;

use super::entry::ACCESS_ENTRY;
use crate::eks::iam::{Arn, Role};
use crate::eks::{ADDON, CAPABILITY, FARGATE_PROFILE, Model, NODEGROUP, POD_IDENTITY_ASSOCIATION};
use crate::eval::{Hole, Resource, Value};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule, quoted};

pub static RULE: Rule = Rule {
    name: "duplicate-eks-resource",
    severity: Severity::Error,
    summary: "Two resources claim what a cluster can have only once",
    explanation: "\
| Type | Unique within a cluster |
|---|---|
| `AWS::EKS::AccessEntry` | `PrincipalArn` |
| `AWS::EKS::Addon` | `AddonName` |
| `AWS::EKS::PodIdentityAssociation` | `Namespace` with `ServiceAccount` |
| `AWS::EKS::Capability` | `Type`, and `CapabilityName` |
| `AWS::EKS::Nodegroup` | `NodegroupName` |
| `AWS::EKS::FargateProfile` | `FargateProfileName` |

Resources whose conditions exclude each other do not clash.",
    source: "https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateAddon.html",
    checks: &[Check::Template(check)],
};

const IDENTITIES: [(&str, &[&str]); 7] = [
    (ACCESS_ENTRY, &["PrincipalArn"]),
    (ADDON, &["AddonName"]),
    (POD_IDENTITY_ASSOCIATION, &["Namespace", "ServiceAccount"]),
    (CAPABILITY, &["Type"]),
    (CAPABILITY, &["CapabilityName"]),
    (NODEGROUP, &["NodegroupName"]),
    (FARGATE_PROFILE, &["FargateProfileName"]),
];

fn check<'t>(model: &'t Model<'t>, findings: &mut Findings) {
    for (type_name, keys) in IDENTITIES {
        if model.scenario.declared(type_name).nth(1).is_none() {
            continue;
        }
        let clash = |a: Resource<'t>, b: Resource<'t>| {
            let is_alike = |key| {
                let (own, other) = (a.get(key), b.get(key));
                match (own_role(model, own), own_role(model, other)) {
                    (Some(own), Some(other)) => own.resource == other.resource,
                    _ => fingerprint(model, own).is_some() && own.is_same(other),
                }
            };
            keys.iter().copied().all(is_alike)
                && model.share_cluster(a, b)
                && a.exists()
                && b.exists()
        };
        // Pairs are sought outside the current scenario, so that only real clashes multiply it.
        let mut claims: FxHashMap<Vec<String>, Vec<Resource>> = FxHashMap::default();
        for later in model.scenario.declared(type_name) {
            let identity = || keys.iter().map(|key| fingerprint(model, later.get(key))).collect();
            let Some(identity) = model.scenario.first(identity) else { continue };
            let rivals = claims.entry(identity).or_default();
            let may_clash = |&&one: &&Resource<'t>| {
                model.scenario.first(|| clash(one, later).then_some(())).is_some()
            };
            if let Some(&earlier) = rivals.iter().find(may_clash).filter(|&&one| clash(one, later))
            {
                report(earlier, later, keys, findings);
            }
            rivals.push(later);
        }
    }
}

/// The template's role, unless the ARN may be that of a namesake in another account.
fn own_role<'t>(model: &'t Model<'t>, arn: Value<'t>) -> Option<Role<'t>> {
    let account = || Arn::parse(arn.text()?).map(|arn| arn.account.as_hole());
    model.role_at(arn).filter(|_| account().is_none_or(|it| matches!(it, Some(Hole::Pseudo(_)))))
}

/// A string that values which are certain to be the same share. So may namesakes in other stacks.
fn fingerprint<'t>(model: &'t Model<'t>, value: Value<'t>) -> Option<String> {
    if let Some(role) = own_role(model, value) {
        return Some(format!("${{{}.Arn}}", role.resource.name()));
    }
    let text = value.text().filter(|&text| !text.is_empty() && text.is_same(text))?;
    let sources = text.holes().map(|hole| match hole {
        Hole::Import(name) => format!(" import {name}"),
        Hole::Ssm(path) => format!(" ssm {path}"),
        _ => String::new(),
    });
    Some(std::iter::once(text.to_string()).chain(sources).collect())
}

fn report(earlier: Resource, later: Resource, keys: &[&str], findings: &mut Findings) {
    let message = format!(
        "`{}` has the same {} as `{}`, on the same cluster",
        later.name(),
        quoted(keys, "and"),
        earlier.name()
    );
    let draft = findings.report(later, message).help(
        "a cluster can have only one, so the second fails as already existing; merge the two",
    );
    for key in keys {
        draft
            .label(later.get(key).site(), "repeated here")
            .label(earlier.get(key).site(), "first given here");
    }
}
