use crate::edit::{Fix, Fragment};
use crate::eks::Pool;
use crate::eks::network::Subnet;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "public-subnet-without-addresses",
    severity: Severity::Error,
    summary: "Managed nodes are in a public subnet that assigns no public addresses",
    explanation: "\
A subnet whose default route leads to an internet gateway is of use only to instances with a public
address. EKS refuses a managed node group there unless the subnet sets `MapPublicIpOnLaunch`. The
rule is silent when a launch template may set `AssociatePublicIpAddress`.

The fix sets `MapPublicIpOnLaunch`.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/managed-node-groups.html",
    checks: &[Check::Pool(check)],
};

const KEY: &str = "MapPublicIpOnLaunch";

fn check(pool: Pool, findings: &mut Findings) {
    for subnet in Subnet::all_in(pool.subnet_ids()).filter(|_| pool.is_managed()) {
        let setting = subnet.resource.get(KEY);
        if setting.boolean_or(false) != Some(false) {
            continue;
        }
        let Some(route) = subnet.internet_route().filter(|_| leaves_it_to_the_subnet(pool)) else {
            continue;
        };
        let fix = Fix::risky(
            format!("set `{KEY}`"),
            "every new instance in the subnet gets a public address",
        );
        let fix =
            fix.set_unless_computed(subnet.resource.properties(), KEY, Fragment::literal(true));
        let message =
            format!("`{}` is public, but gives nodes no public address", subnet.resource.name());
        let draft = if setting.is_absent() {
            findings.report(subnet.resource, message)
        } else {
            findings.report(setting, message)
        };
        draft
            .label(route, "this route makes it public")
            .label(subnet.id, "managed nodes are placed in it here")
            .help(format!("the node group fails with `Ec2SubnetInvalidConfiguration`; set `{KEY}: true`, or use private subnets"))
            .fix(fix);
    }
}

fn leaves_it_to_the_subnet(pool: Pool) -> bool {
    pool.launch_reference().is_absent()
        || pool.launch().is_some_and(|launch| {
            let interfaces = launch.get("NetworkInterfaces").items();
            interfaces.iter().all(|one| one.get("AssociatePublicIpAddress").is_absent())
        })
}
