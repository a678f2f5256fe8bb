//! What a NodeConfig has to say about the cluster, where EKS does not say it.

use ipnet::Ipv4Net;

use super::{AL2023_URL, NEVER_JOIN};
use crate::catalog::Os;
use crate::edit::{Fix, Fragment};
use crate::eks::Pool;
use crate::eval::{Hole, Text, Value};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule, quoted};
use crate::syntax::Node;
use crate::userdata::EmbeddedYaml;

pub static INCOMPLETE: Rule = Rule {
    name: "incomplete-node-config",
    severity: Severity::Error,
    summary: "A NodeConfig lacks a setting without which the node cannot join",
    explanation: "\
nodeadm looks nothing up. Unless EKS adds a NodeConfig of its own, as it does in a managed node group
without an `ImageId`, the user data's NodeConfigs together must give `name`, `apiServerEndpoint`,
`certificateAuthority` and `cidr` under `spec.cluster`, and `id` for an Outpost.

The unsafe fix adds a missing `cidr`, where the cluster has its `ServiceIpv4Cidr` written out.",
    source: AL2023_URL,
    checks: &[Check::Pool(check_complete)],
};

pub static WRONG_CIDR: Rule = Rule {
    name: "node-config-cidr",
    severity: Severity::Error,
    summary: "A NodeConfig's `cidr` is not the cluster's service range",
    explanation: "\
nodeadm derives the address of the cluster's DNS from `spec.cluster.cidr`. With the VPC's range
there, or any other but that of the cluster's services, the node joins and its pods resolve no names.
The rule is silent when `clusterDNS` gives the address.

The unsafe fix writes the cluster's `ServiceIpv4Cidr`, where that is written out.",
    source: AL2023_URL,
    checks: &[Check::Pool(check_cidr)],
};

/// Each field, with nodeadm's error for its absence.
const REQUIRED: [(&str, &str); 5] = [
    ("name", "Name is missing in cluster configuration"),
    ("apiServerEndpoint", "Apiserver endpoint is missing in cluster configuration"),
    ("certificateAuthority", "Certificate authority is missing in cluster configuration"),
    ("cidr", "CIDR is missing in cluster configuration"),
    ("id", "cluster ID must be provided for outposts"),
];

/// The field's value after merging, in which later documents win.
fn field<'c, 't>(
    configs: &'c [EmbeddedYaml<'t>],
    name: &str,
) -> Option<(&'c EmbeddedYaml<'t>, &'c Node<'t>)> {
    let is_set = |node: &&Node| !node.is_null() && node.as_str() != Some("");
    configs
        .iter()
        .rev()
        .find_map(|config| Some((config, config.get("spec.cluster")?.get(name).filter(is_set)?)))
}

fn service_range<'t>(pool: Pool<'t>) -> Option<Value<'t>> {
    Some(pool.cluster()?.get("KubernetesNetworkConfig.ServiceIpv4Cidr"))
}

/// The range, if copying it would not cut it loose from a parameter.
fn written_out<'t>(pool: Pool<'t>, range: Value<'t>) -> Option<String> {
    match Fragment::yielding(range.text()?, pool.model.template)? {
        Fragment::Text(range) => Some(range),
        _ => None,
    }
}

fn check_complete(pool: Pool, findings: &mut Findings) {
    let Some(boot) = pool.boot() else { return };
    let configs = &boot.node_configs;
    let is_outpost =
        field(configs, "enableOutpost").is_some_and(|(_, node)| node.as_str() == Some("true"));
    let missing: Vec<_> = REQUIRED
        .iter()
        .filter(|(name, _)| field(configs, name).is_none() && (*name != "id" || is_outpost))
        .collect();
    let Some((last, (_, error))) = configs.last().zip(missing.first()) else { return };
    let has_unseen_parts = boot.mime().is_some_and(|mime| {
        mime.parts
            .iter()
            .any(|part| part.body.as_hole().is_some() || part.body.trim().as_hole().is_some())
    });
    if configs.iter().any(|config| config.root.is_err() || config.is_open())
        || has_unseen_parts
        || boot.calls_of("nodeadm").next().is_some()
        || pool.is_bootstrapped_by_eks() != Some(false)
        || !matches!(pool.image().os, None | Some(Os::Al2023))
    {
        return;
    }
    let (config, cluster) =
        configs.iter().rev().find_map(|c| Some((c, c.get("spec")?.entry("cluster")?))).unzip();
    let at = config
        .zip(cluster)
        .map_or(last.text.first_line(), |(config, entry)| config.source(&entry.key));
    let names = quoted(missing.iter().map(|(name, _)| name), "or");
    let fix = config.zip(cluster).filter(|_| matches!(missing[..], [("cidr", _)])).and_then(
        |(config, entry)| {
            // One that is empty or misspelt would stand beside the new one.
            let is_written = entry.value.entries().any(|it| it.name().eq_ignore_ascii_case("cidr"));
            let range = written_out(pool, service_range(pool).filter(|_| !is_written)?)?;
            let first = config.source(&entry.value.entries().next()?.key);
            let before = &config.text.as_str()[..config.text.range_of(first.as_str())?.start];
            let indent = before.rsplit('\n').next().filter(|indent| indent.trim().is_empty())?;
            Some(
                Fix::replacing_nodes("add the cluster's service range")
                    .prepend_text(first, format!("cidr: {range}\n{indent}")),
            )
        },
    );
    let range_note = if names.contains("cidr") {
        "; `cidr` is the range of the cluster's services, not the VPC's"
    } else {
        ""
    };
    findings
        .report(at, format!("no NodeConfig gives {names} under `spec.cluster`"))
        .label(last.text.first_line(), "EKS adds nothing to this NodeConfig")
        .help(format!("nodeadm stops with `{error}`, and {NEVER_JOIN}{range_note}"))
        .fix(fix);
}

fn check_cidr(pool: Pool, findings: &mut Findings) {
    let Some(boot) = pool.boot() else { return };
    let Some(cidr) = field(&boot.node_configs, "cidr")
        .and_then(|(config, node)| config.string(pool.model.scenario, node))
    else {
        return;
    };
    if boot.node_configs.iter().any(|config| config.get("spec.kubelet.config.clusterDNS").is_some())
    {
        return;
    }
    let services = service_range(pool);
    let network = |text: Text| text.known()?.parse::<Ipv4Net>().ok();
    let is_of_vpc = match cidr.as_hole() {
        Some(Hole::Attribute(vpc, "CidrBlock")) => {
            (vpc.type_name == "AWS::EC2::VPC").then(|| pool.model.scenario.resource(vpc))
        }
        _ => pool
            .model
            .scenario
            .declared("AWS::EC2::VPC")
            .find(|vpc| vpc.get("CidrBlock").text().is_some_and(|own| own.is_same(cidr))),
    };
    // EKS picks one of these two unless it is told otherwise.
    let is_default = |range: Ipv4Net| {
        ["10.100.0.0", "172.20.0.0"].contains(&range.network().to_string().as_str())
    };
    let (message, label) = match (is_of_vpc, services, network(cidr)) {
        (_, Some(services), _) if services.text().is_some_and(|own| own.is_same(cidr)) => return,
        (Some(vpc), ..) => (
            "`cidr` is the VPC's range, but has to be that of the cluster's services".into(),
            (vpc.get("CidrBlock").site(), "the VPC's range"),
        ),
        (_, Some(services), Some(given))
            if services
                .text()
                .and_then(network)
                .is_some_and(|own| own.network() != given.network()) =>
        {
            (
                format!("`cidr` is {given}, but the cluster's services are in {services}"),
                (services.span(), "the cluster's service range"),
            )
        }
        (_, Some(services), Some(given)) if services.is_absent() && !is_default(given) => (
            format!(
                "`cidr` is {given}, but the cluster's services are in 10.100.0.0/16 or 172.20.0.0/16"
            ),
            (services.site(), "no `ServiceIpv4Cidr`, so EKS picks one of those"),
        ),
        _ => return,
    };
    let place = field(&boot.node_configs, "cidr").and_then(|(config, _)| {
        Some(config.source(&config.get("spec.cluster")?.entry("cidr")?.key))
    });
    let fix =
        services.and_then(|range| written_out(pool, range)).zip(place).and_then(|(range, key)| {
            let rest =
                &boot.text.as_str()[boot.text.range_of(key.as_str()).map_or(0, |key| key.start)..];
            let line = boot
                .text
                .part(rest.split(['\n', '\r', ',', '}', '#']).next().unwrap_or(rest).trim_end());
            let fix = Fix::replacing_nodes(format!("write {range}"));
            // A value on the next line would stay behind.
            line.as_str()
                .contains(cidr.as_str())
                .then(|| fix.overwrite_text(line, &format!("{key}: {range}")))
        });
    findings
        .report(place.unwrap_or(cidr), message)
        .label(label.0, label.1)
        .help("the node joins, but its pods get a DNS address at which nothing answers; use the cluster's `ServiceIpv4Cidr`")
        .fix(fix);
}
