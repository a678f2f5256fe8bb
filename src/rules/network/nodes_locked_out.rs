use heck::ToSnakeCase;

use super::endpoint::enabling_private_access;
use crate::eks::network::Range;
use crate::eks::{Cluster, FARGATE_PROFILE};
use crate::eval::{Hole, Value};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "nodes-locked-out",
    severity: Severity::Warning,
    summary: "`PublicAccessCidrs` limits the only endpoint that nodes can use",
    explanation: "\
With the private endpoint off, nodes reach the API through the public one, from their own or their
NAT gateway's address. Unless `PublicAccessCidrs` covers that address, they never join.

The rule is silent when the list has `0.0.0.0/0`, an import or a resource's address, or a parameter
or a mapping's key with `Nat` or `Egress` in its name. It is a note when the template has no nodes.

The fix turns the private endpoint on.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/cluster-endpoint.html",
    checks: &[Check::Cluster(check)],
};

fn check(cluster: Cluster, findings: &mut Findings) {
    let list = cluster.get("ResourcesVpcConfig.PublicAccessCidrs");
    let ranges = list.items();
    if ranges.is_empty()
        || ranges.into_iter().any(|range| may_cover_nodes(cluster, range))
        || cluster.has_private_endpoint() != Some(false)
        || cluster.has_public_endpoint() != Some(true)
    {
        return;
    }
    let has_nodes = cluster.model.declared_pools().next().is_some()
        || cluster.model.scenario.declared(FARGATE_PROFILE).next().is_some();
    findings
        .report(list.site(), "the public endpoint is limited to these ranges, and nodes have no other")
        .severity(if has_nodes { Severity::Warning } else { Severity::Note })
        .label(cluster.private_access().site(), "`EndpointPrivateAccess` is not true")
        .help("nodes outside the ranges fail with \"Instances failed to join the kubernetes cluster\"; set `EndpointPrivateAccess: true`, or list the NAT gateways' addresses")
        .fix(enabling_private_access(cluster));
}

fn is_about_nodes(name: &str) -> bool {
    let name = name.to_snake_case();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| matches!(word, "nat" | "natgw" | "natgateway" | "natip" | "egress"))
}

fn may_cover_nodes(cluster: Cluster, range: Value) -> bool {
    let mut is_named_so = false;
    if let Some(written) = range.written() {
        written.walk(&mut |node| is_named_so |= node.as_str().is_some_and(is_about_nodes));
    }
    let Some(text) = range.text().filter(|text| !text.is_empty()) else { return true };
    is_named_so
        || Range::of(range).is_some_and(|range| range.block.prefix_len() <= 1)
        || cluster
            .model
            .template
            .parameter_at(range.span())
            .is_some_and(|one| is_about_nodes(one.name))
        || text
            .holes()
            .any(|hole| !matches!(hole, Hole::Parameter(one) if !is_about_nodes(one.name)))
}
