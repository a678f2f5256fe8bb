use crate::edit::Fix;
use crate::eks::{ImageSource, Pool, PoolKind};
use crate::eval::{Hole, Resource, Text, Value};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::userdata::{Boot, Invocation};

pub static RULE: Rule = Rule {
    name: "missing-signal",
    severity: Severity::Error,
    summary: "CloudFormation waits for a signal that the nodes never send",
    explanation: "\
With a `CreationPolicy`, the stack waits for `cfn-signal` from each node, and rolls back when the
time is up. With `WaitOnResourceSignals` the same happens to each rolling update, which is a
warning. The signal may be missing, tell only of failure, name another resource, lack `--stack`, or
lack `--region` and go to `us-east-1`. The rule is silent when code that cannot be seen may send it,
such as a service that the user data starts on an image of your own.

The unsafe fix corrects a `--resource` that names nothing which waits.",
    source: "https://docs.aws.amazon.com/AWSCloudFormation/latest/TemplateReference/cfn-signal.html",
    checks: &[Check::Pool(check)],
};

/// The setting that makes CloudFormation wait, and whether it does so at creation.
fn awaited(resource: Resource) -> Option<(Value, bool)> {
    let needs_none =
        |policy: Value| policy.get("MinSuccessfulInstancesPercent").integer() == Some(0);
    let creation = resource.attribute("CreationPolicy");
    let at_creation = creation.get("ResourceSignal");
    if at_creation.is_map()
        && at_creation.get("Count").integer() != Some(0)
        && !needs_none(creation.get("AutoScalingCreationPolicy"))
    {
        return Some((at_creation, true));
    }
    let update = resource.attribute("UpdatePolicy").get("AutoScalingRollingUpdate");
    let on_update = update.get("WaitOnResourceSignals");
    (on_update.boolean() == Some(true) && !needs_none(update)).then_some((on_update, false))
}

fn check(pool: Pool, findings: &mut Findings) {
    let Some((policy, at_creation)) =
        awaited(pool.resource).filter(|_| pool.kind == PoolKind::SelfManaged)
    else {
        return;
    };
    let Some((launch, boot)) = pool.launch().zip(pool.boot()) else { return };
    let name = pool.resource.name();
    let calls: Vec<&Invocation> = boot.calls_of("cfn-signal").collect();
    let target = |call: &Invocation<'_>| {
        call.option(&["--resource"]).map(|text| text.known().map(str::to_owned))
    };
    let is_ours = |call: &&Invocation| {
        target(call).is_some_and(|target| target.is_none_or(|target| target == name))
    };
    let ours: Vec<&Invocation> = calls.iter().copied().filter(is_ours).collect();
    let (severity, event) = if at_creation {
        (Severity::Error, "creation")
    } else {
        (Severity::Warning, "rolling update")
    };
    let timeout = format!("the {event} times out with `Received 0 SUCCESS signal(s)`");
    let may_come_otherwise = || {
        let is_unknown = |word: &Text| matches!(word.as_hole(), Some(Hole::Other));
        let may_be_ours =
            |call: &&Invocation| target(call).is_none() && call.arguments.iter().any(is_unknown);
        boot.is_opaque
            || calls.iter().any(may_be_ours)
            || boot.starts_unseen_service && matches!(pool.image().source, ImageSource::Unknown(_))
            || may_signal_otherwise(&boot, calls.len())
    };
    if let Some(first) = ours.first() {
        let all_lack = |options: &[&str]| ours.iter().all(|call| lacks(call, options));
        let (message, advice, severity) = if all_lack(&["--stack"]) && !may_come_otherwise() {
            let advice = format!("{timeout}; add `--stack ${{AWS::StackName}}`");
            ("without `--stack`, `cfn-signal` sends nothing", advice, severity)
        } else if ours.iter().all(|call| tells_of_failure(call))
            && !boot.text.as_str().contains("trap ")
            && !may_come_otherwise()
        {
            let advice =
                format!("{timeout}; signal success too, as `-e $?` after the bootstrap does");
            ("the nodes only ever signal failure", advice, severity)
        } else if all_lack(&["--region", "--url", "-u"]) {
            let advice = format!("in any other region {timeout}; add `--region ${{AWS::Region}}`");
            (
                "without `--region`, `cfn-signal` sends the signal to us-east-1",
                advice,
                Severity::Warning,
            )
        } else {
            return;
        };
        let draft = findings.report(first.place(), message).label(policy.site(), "awaited here");
        draft.help(advice).severity(severity);
        return;
    }
    if may_come_otherwise() {
        return;
    }
    let stray = calls.iter().find_map(|call| Some((*call, call.option(&["--resource"])?)));
    let draft = match stray {
        Some((call, other)) => {
            let waits = pool.resource.scope().resource(other.as_str()).is_some_and(|other| awaited(pool.model.scenario.resource(other)).is_some());
            findings
                .report(other, format!("the nodes signal `{other}`, but it is `{name}` that waits for them"))
                .label(policy.site(), "awaited here")
                .help(format!("{timeout}; write `--resource {name}`"))
                .fix((!waits && !launch.is_shared() && is_own_word(call, other)).then(|| Fix::replacing_nodes(format!("signal `{name}`")).replace_text(other, name)))
        }
        None => findings
            .report(policy.site(), format!("`{name}` waits for a signal that its nodes never send"))
            .label(launch.get("UserData").site(), "no `cfn-signal` for it here")
            .help(format!("{timeout}; end the user data with `/opt/aws/bin/cfn-signal -e $? --stack ${{AWS::StackName}} --resource {name} --region ${{AWS::Region}}`, or stop waiting")),
    };
    draft.severity(severity);
}

/// A word that is unknown could be any option.
fn lacks(call: &Invocation, options: &[&str]) -> bool {
    let is_a_value = |hole| matches!(hole, Hole::Pseudo(_) | Hole::OfStack(..));
    call.option(options).is_none()
        && call.arguments.iter().all(|word| word.as_hole().is_none_or(is_a_value))
}

/// Only by a word in the call itself, since a variable may differ from one run to the next.
fn tells_of_failure(call: &Invocation) -> bool {
    let is_written = |word: &Text| call.source.range_of(word.as_str()).is_some();
    let code = call.option(&["--exit-code", "-e"]).filter(is_written);
    code.and_then(|code| code.as_str().parse::<u8>().ok()).is_some_and(|code| code != 0)
}

/// Whether the name is meant for this stack, and stands in no variable that others may use.
fn is_own_word(call: &Invocation, name: Text) -> bool {
    let is_own_stack =
        |stack: Text| matches!(stack.as_hole(), Some(Hole::Pseudo(_) | Hole::OfStack(..)));
    call.source.as_str().contains(name.as_str())
        && call.option(&["--stack"]).is_none_or(is_own_stack)
}

/// By a trap, a service, PowerShell, a Bottlerocket container or the AWS CLI.
fn may_signal_otherwise(boot: &Boot, calls: usize) -> bool {
    let texts = boot.files().map(|(_, content)| content).chain([boot.text]);
    let lines: Vec<&str> = texts
        .flat_map(|text| text.as_str().lines())
        .filter(|line| !line.trim_start().starts_with('#'))
        .collect();
    let count = |word: &str| lines.iter().filter(|line| line.contains(word)).count();
    count("cfn-signal") > calls
        || ["signal-resource", "Send-CFNResourceSignal", "-containers"]
            .iter()
            .any(|word| count(word) > 0)
}
