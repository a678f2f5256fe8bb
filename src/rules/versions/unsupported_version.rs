use super::CALENDAR_URL;
use super::moving::{fix_for, supported_range, update_lists};
use crate::catalog::{Support, Version};
use crate::edit::{Fix, Fragment};
use crate::eks::{CLUSTER, Model, NODEGROUP, Pick};
use crate::eval::{Resource, Text};
use crate::finding::{Findings, Severity};
use crate::rules::images::retired_image;
use crate::rules::limits::correction;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unsupported-version",
    severity: Severity::Error,
    summary: "A cluster or node group gets a `Version` that EKS refuses",
    explanation: "\
EKS answers `unsupported Kubernetes version` to a retired version, to a patch number such as
`1.35.2`, and to words such as `latest`. The value is followed through parameters, conditions and
mappings to where it is written. A version newer than ekslint's calendar is only a note.

The safe fixes drop a patch number, and take a value that can never deploy out of `AllowedValues`.
Dropping it is unsafe in a default that other text is built from.
Replacing a retired version picks one, so it takes `--unsafe-fixes` or `--target-version`.",
    source: CALENDAR_URL,
    checks: &[Check::Resource(&[CLUSTER, NODEGROUP], check)],
};

fn check<'t>(model: &'t Model<'t>, resource: Resource<'t>, findings: &mut Findings) {
    let value = resource.get("Version");
    // Whether an empty string counts as leaving the version out is not confirmed.
    let Some((text, written)) =
        value.text().and_then(|t| Some((t, t.known()?))).filter(|(t, _)| !t.is_empty())
    else {
        return;
    };
    let message = match Version::parse(written).map(|version| model.terms.support(version)) {
        Some(Support::Standard(_) | Support::Extended(_)) => return,
        Some(Support::Unknown) => {
            findings
                .report(value, format!("Kubernetes {written} is newer than any version that ekslint knows EKS to offer"))
                .help("to check it, save the output of `aws eks describe-cluster-versions` and pass it as `--calendar`")
                .severity(Severity::Note);
            return;
        }
        Some(Support::Retired(release)) => {
            format!("EKS retired Kubernetes {written} on {}", release.retires())
        }
        Some(Support::NeverOffered) => format!("EKS has never offered Kubernetes {written}"),
        None if let Some(minor) = Version::leading(written) => {
            format!("EKS takes a minor version such as {minor}, not `{written}`")
        }
        None => format!("`{written}` is not a Kubernetes version, and reaches EKS as it is"),
    };
    let range = supported_range(model.terms);
    findings
        .report(value, message)
        .help(format!(
            "EKS answers `unsupported Kubernetes version {written}`; it supports {range}"
        ))
        .covers(retired_image::RULE.name, value)
        .fix(fix(model, resource, text));
}

fn fix<'t>(model: &'t Model<'t>, resource: Resource<'t>, text: Text<'t>) -> Option<Fix> {
    let node = text.as_whole_scalar()?;
    let parameter = model.template.parameter_at(node.span);
    let offers = parameter.map_or(&[][..], |parameter| parameter.allowed_values);
    let listed: Vec<_> = offers.iter().filter(|item| item.as_str() == node.as_str()).collect();
    let is_only_offered = offers.contains(node);
    let (fix, version) = match Version::leading(text.as_str())
        .filter(|minor| model.terms.is_supported(*minor))
    {
        // A mapping that has the long form may lack the short one.
        Some(minor) if is_only_offered && !model.runnable_versions(parameter).contains(&minor) => {
            return None;
        }
        Some(minor) => (correction(model.template, node.span, format!("write {minor}")), minor),
        None if is_only_offered => {
            let fix = Fix::safe(format!("stop offering `{text}`")).in_any_scenario();
            return (offers.len() > 1).then(|| fix.remove_member(node.span));
        }
        None => {
            // Nodes go to their own cluster's version, since they may not pass it.
            let cluster = model
                .cluster_named(resource.get("ClusterName"))
                .and_then(|cluster| cluster.version());
            let pick = match cluster.filter(|version| model.terms.is_supported(*version)) {
                Some(version) => {
                    Pick { version, is_requested: model.terms.target == Some(version) }
                }
                None => model.pick_version(parameter)?,
            };
            (fix_for(pick, format!("write {}", pick.version)), pick.version)
        }
    };
    let fix = if is_only_offered { fix } else { fix.replace_node(node, Fragment::text(version)) };
    match parameter {
        Some(parameter) if parameter.is_constrained() && offers.is_empty() => None,
        Some(parameter) => Some(update_lists(fix, model.template, parameter, &listed, &[version])),
        None => Some(fix),
    }
}
