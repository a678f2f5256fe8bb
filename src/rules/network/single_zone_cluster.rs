use crate::eks::Cluster;
use crate::eks::network::Subnet;
use crate::eval::{Hole, Value};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::template::{Call, Function};

pub static RULE: Rule = Rule {
    name: "single-zone-cluster",
    severity: Severity::Error,
    summary: "A cluster's subnets are all in one Availability Zone",
    explanation: "\
EKS needs subnets in at least two zones. The rule reports a list of fewer than two subnets, and
subnets of the template that are certain to share a zone. It is silent for clusters on Outposts.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/network-reqs.html",
    checks: &[Check::Cluster(check)],
};

const HELP: &str = "EKS answers \"Subnets specified must be in at least two different AZs\"; add a subnet in another zone";

fn check<'t>(cluster: Cluster<'t>, findings: &mut Findings) {
    let list = cluster.subnet_ids();
    let Some(ids) = list.list().filter(|_| cluster.get("OutpostConfig").is_absent()) else {
        return;
    };
    let Some((&first, others)) = ids.split_first() else { return };
    // One ID written out twice is a placeholder, which whoever deploys replaces.
    let is_repeat = |other: &Value<'t>| other.known().is_none() && other.is_same(first);
    if is_one_subnet(first) && others.iter().all(is_repeat) {
        findings.report(list, "the cluster has only one subnet").help(HELP);
        return;
    }
    let Some(subnets) = ids.into_iter().map(Subnet::of).collect::<Option<Vec<_>>>() else { return };
    if subnets.iter().zip(&subnets[1..]).all(|(a, b)| is_same_zone(*a, *b)) {
        let draft = findings
            .report(list, "the cluster's subnets are all in one Availability Zone")
            .help(HELP);
        for subnet in subnets {
            draft.label(subnet.zone().site(), format!("the zone of `{}`", subnet.resource.name()));
        }
    }
}

/// By its name, or as the same item of a list that is not known.
fn is_same_zone<'t>(a: Subnet<'t>, b: Subnet<'t>) -> bool {
    let pick = |subnet: Subnet<'t>| {
        let call =
            Call::of(subnet.zone().reached()?).filter(|it| it.function == Function::Select)?;
        let [index, list] = call.arguments() else { return None };
        Some([index, list].map(|node| subnet.resource.scenario.value(node)))
    };
    a.zone().is_same(b.zone())
        || pick(a).zip(pick(b)).is_some_and(|(a, b)| a[0].is_same(b[0]) && a[1].is_same(b[1]))
}

fn is_one_subnet(id: Value) -> bool {
    match id.hole() {
        Some(Hole::Parameter(parameter)) => parameter.type_name == "AWS::EC2::Subnet::Id",
        Some(Hole::Import(_)) => true,
        _ => Subnet::of(id).is_some() || id.known().is_some_and(|id| id.starts_with("subnet-")),
    }
}
