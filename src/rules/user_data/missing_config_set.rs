use crate::eks::Pool;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-config-set",
    severity: Severity::Error,
    summary: "`cfn-init` is asked for a config set, or a resource, that does not exist",
    explanation: "\
`cfn-init` fails and configures nothing. `--configsets` takes names from `configSets`, in the
`AWS::CloudFormation::Init` metadata of the resource that `--resource` names. The key of a single
config is not such a name.",
    source: "https://docs.aws.amazon.com/AWSCloudFormation/latest/TemplateReference/cfn-init.html",
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let Some(boot) = pool.boot() else { return };
    for name in &boot.missing_resources {
        findings
            .report(*name, format!("`cfn-init` is to read `{name}`, which this stack does not have"))
            .help("`cfn-init` fails and configures nothing; name the resource that has the `AWS::CloudFormation::Init` metadata");
    }
    for (name, sets) in &boot.missing_config_sets {
        findings
            .report(*name, format!("`cfn-init` is asked for the config set `{name}`, which does not exist"))
            .label(*sets, "not among these")
            .help("`cfn-init` fails and configures nothing; name one of the `configSets`, or add this one");
    }
}
