//! Components that are pinned by hand, and fall behind the cluster.

use super::SKEW_URL;

use crate::catalog::Version;
use crate::eks::{ADDON, CLUSTER, Model};
use crate::eval::{Resource, Text};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::template::{Call, Function, Template};

pub static KUBE_PROXY: Rule = Rule {
    name: "kube-proxy-skew",
    severity: Severity::Error,
    summary: "The `kube-proxy` add-on is pinned too far from the cluster's version",
    explanation: "\
`kube-proxy` may not be newer than the control plane, and at most three minor versions older. EKS
offers each cluster only the builds that suit it. A build that is too old is a warning, since
exactly where the offer ends is not confirmed. Without `AddonVersion`, EKS picks one that fits.",
    source: SKEW_URL,
    checks: &[Check::Resource(&[ADDON], check_kube_proxy)],
};

pub static KUBECTL: Rule = Rule {
    name: "kubectl-skew",
    severity: Severity::Warning,
    summary: "The stack downloads a `kubectl` that is far from the cluster's version",
    explanation: "\
`kubectl` is supported within one minor version of the cluster, and old ones cannot authenticate at
all. The version is read from the download's URL. Where the template does not have the cluster, a
download from EKS's own bucket is held against the oldest version that EKS supports.",
    source: SKEW_URL,
    checks: &[Check::Template(check_kubectl)],
};

fn check_kube_proxy<'t>(model: &'t Model<'t>, addon: Resource<'t>, findings: &mut Findings) {
    if !addon.get("AddonName").is("kube-proxy") {
        return;
    }
    let value = addon.get("AddonVersion");
    let Some(pinned) = value.text().and_then(|text| Version::leading(text.as_str())) else {
        return;
    };
    let Some(cluster) = model.cluster_named(addon.get("ClusterName")) else { return };
    let Some(version) =
        cluster.version().filter(|version| !pinned.control_planes().contains(*version))
    else {
        return;
    };
    findings
        .report(value, format!("`kube-proxy` is pinned to a build for Kubernetes {pinned}, but the cluster runs {version}"))
        .label(cluster.get("Version"), format!("the cluster runs {version}"))
        .help(format!("EKS answers `Addon version specified is not supported`; pin a `v{version}.x` build, or leave `AddonVersion` out"))
        .severity(if pinned > version { Severity::Error } else { Severity::Warning });
}

fn check_kubectl<'t>(model: &'t Model<'t>, findings: &mut Findings) {
    let mut downloads = downloads(model.template);
    // Of several in a mapping or an `Fn::If`, the cluster's version probably picks one.
    let is_choice = |download: &Download| is_alternative(model.template, download.text);
    if downloads.iter().filter(|it| is_choice(it)).nth(1).is_some() {
        downloads.retain(|it| !is_choice(it));
    }
    if downloads.is_empty() {
        return;
    }
    let mut clusters = model.scenario.declared(CLUSTER);
    let cluster = clusters
        .next()
        .filter(|only| clusters.next().is_none() && only.exists())
        .map(|only| only.get("Version"));
    let oldest = model.terms.calendar.supported(model.terms.today).next();
    for Download { text, version, is_from_eks } in downloads {
        let runs = cluster.and_then(|value| Some((value, Version::parse(value.known()?)?)));
        let draft = match (runs, oldest) {
            // A version that is only on offer says nothing about what the download was chosen for.
            (Some((value, _)), _) if model.template.merely_offers(value.span()) => continue,
            (Some((value, runs)), _) if version.ahead_of(runs).abs() > 1 => findings
                .report(text, format!("this `kubectl` is for Kubernetes {version}, but the cluster runs {runs}"))
                .label(value, format!("the cluster runs {runs}")),
            (None, Some(oldest)) if is_from_eks && oldest.ahead_of(version) > 1 => {
                findings.report(text, format!("this `kubectl` is for Kubernetes {version}, but EKS supports nothing before {oldest}"))
            }
            _ => continue,
        };
        draft.help("`kubectl` is supported within one minor version of the cluster; download the one for its version");
    }
}

fn is_alternative(template: &Template, text: Text) -> bool {
    let (span, root) = (text.span(), template.root);
    let is_if = |node| Call::of(node).is_some_and(|call| call.function == Function::If);
    root.get("Mappings").is_some_and(|all| all.span.contains(span))
        || root.path_to(span).into_iter().any(is_if)
}

struct Download<'t> {
    text: Text<'t>,
    version: Version,
    is_from_eks: bool,
}

/// URLs such as `.../1.21.2/2021-07-05/bin/linux/amd64/kubectl`, read as they are written.
fn downloads<'t>(template: &'t Template<'t>) -> Vec<Download<'t>> {
    let mut found = Vec::new();
    if !template.mentions("/kubectl") {
        return found;
    }

    template.root.walk(&mut |node| {
        if !node.holds("/kubectl") {
            return;
        }
        let text = Text::written(node);
        let is_due = |line: &str| line.contains("/kubectl") && !line.trim_start().starts_with('#');
        let lines = text.split('\n').filter(|line| is_due(line.as_str()));
        for url in lines
            .flat_map(Text::words)
            .filter(|word| word.as_str().contains("/bin/") && word.as_str().contains("/kubectl"))
        {
            let versions = url.split('/').filter_map(|segment| {
                let name = segment
                    .as_str()
                    .trim_start_matches('v')
                    .strip_prefix("${")
                    .and_then(|rest| rest.strip_suffix('}'));
                let text = name
                    .and_then(|name| template.parameter(name)?.default)
                    .map_or(segment, Text::written);
                Some((text, Version::leading(text.as_str())?))
            });
            let is_from_eks = url.as_str().contains("amazon-eks");
            // The checksum beside a download is the same cause.
            let is_new = |(_, version): &(Text, Version)| {
                found.last().is_none_or(|last: &Download| {
                    last.version != *version || !node.span.contains(last.text.span())
                })
            };
            let download = versions.take(1).find(is_new).map(|(text, version)| Download {
                text,
                version,
                is_from_eks,
            });
            found.extend(download);
        }
    });
    found
}
