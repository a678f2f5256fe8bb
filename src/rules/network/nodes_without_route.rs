use crate::eks::Pool;
use crate::eks::network::Subnet;
use crate::eval::Resource;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "nodes-without-route",
    severity: Severity::Warning,
    summary: "Nodes are in a subnet with no route out of the VPC",
    explanation: "\
A node has to reach EC2, ECR and S3, and the cluster's public endpoint unless the private one is on.
The rule reports a subnet whose route table, created in the template, has no route at all, not even
from a VPN gateway. It is silent when the template has a VPC endpoint, unless the cluster's private
endpoint is off.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/private-clusters.html",
    checks: &[Check::Pool(check)],
};

fn is_propagated_to(table: Resource) -> bool {
    let key = "RouteTableIds";
    let all = table.possible_referrers("AWS::EC2::VPNGatewayRoutePropagation", key);
    all.flat_map(|one| one.get(key).items()).any(|id| id.resource() == Some(table))
}

fn check(pool: Pool, findings: &mut Findings) {
    let mut isolated = Subnet::all_in(pool.subnet_ids())
        .filter(|subnet| subnet.declared_routes().next().is_none())
        .filter_map(|subnet| Some((subnet, subnet.route_table()?)))
        .filter(|(_, table)| !is_propagated_to(*table) && !table.is_passed_out_of_sight());
    let Some((subnet, table)) = isolated.next() else { return };
    let has_endpoints = pool.model.scenario.declared("AWS::EC2::VPCEndpoint").next().is_some();
    let private_access = pool
        .cluster()
        .filter(|one| one.has_private_endpoint() == Some(false))
        .map(|one| one.private_access());
    if has_endpoints && private_access.is_none() {
        return;
    }
    let draft = findings
        .report(table, format!("`{}` has no route, so nodes cannot reach outside the VPC", table.name()))
        .label(subnet.id, "nodes are placed behind it here")
        .help("they fail with \"Instances failed to join the kubernetes cluster\"; add a route to a NAT gateway, or use VPC endpoints and `EndpointPrivateAccess: true`");
    if let Some(setting) = private_access {
        draft.label(setting.site(), "the private endpoint is off");
    }
}
