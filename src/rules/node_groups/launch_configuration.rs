use super::to_launch_template::to_launch_template;
use crate::eks::{LAUNCH_CONFIGURATION, Pool};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "launch-configuration",
    severity: Severity::Warning,
    summary: "Nodes use a launch configuration, which new accounts cannot create",
    explanation: "\
Accounts made since 2024-10-01 cannot create an `AWS::AutoScaling::LaunchConfiguration` by any
means. Older accounts still can, but not with instance types released since 2023. Launch
configurations that do not launch EKS nodes are left alone.

The unsafe fix rewrites it as a launch template under a new logical ID, and points its groups and
cfn-init at that. There is none where an output or a nested stack gets the old name.",
    source: "https://docs.amazonaws.cn/en_us/autoscaling/ec2/userguide/create-launch-config.html",
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let Some(found) = pool.launch().filter(|it| it.resource.is(LAUNCH_CONFIGURATION)) else {
        return;
    };
    let launch = found.resource;
    let finding = findings
        .report(
            launch.attribute("Type"),
            format!("`{}` is a launch configuration, which accounts made since October 2024 cannot create", launch.name()),
        )
        .help(
            "they get `The Launch Configuration creation operation is not available in your \
             account`; use an `AWS::EC2::LaunchTemplate`",
        )
        .fix(to_launch_template(found).ok());
    if launch != pool.resource {
        finding.label(pool.get("LaunchConfigurationName").site(), "used here");
    }
}
