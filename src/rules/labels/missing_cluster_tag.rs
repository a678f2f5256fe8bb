use crate::edit::{Fix, Fragment};
use crate::eks::{AUTO_SCALING_GROUP, Pool};
use crate::eval::{HOLE, Text, TextBuilder, Value};
use crate::finding::{Findings, Severity};
use crate::rules::limits::Form;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-cluster-tag",
    severity: Severity::Warning,
    summary: "Self-managed nodes lack the tag `kubernetes.io/cluster/NAME`",
    explanation: "\
EKS requires the tag on self-managed nodes: the AWS cloud provider tells by it which instances are the
cluster's. It may come from the Auto Scaling group, with `PropagateAtLaunch`, or from the launch
template. A tag for another cluster than the one that the user data names does not count. The rule is
silent when a tag's key is unknown, and cannot see tags given to the stack.

The fix adds the tag for the cluster that the user data names, or turns on `PropagateAtLaunch`. It is
unsafe, since it changes how new nodes are tagged.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/worker.html",
    checks: &[Check::Pool(check), Check::Pool(check_name)],
};

const PREFIX: &str = "kubernetes.io/cluster/";
const LEGACY_KEY: &str = "KubernetesCluster";
const CONSEQUENCE: &str = "new nodes get the tag, and running ones do not";
const RISK: &str = "without the tag, nodes may fail to join or be left out of load balancers";

fn may_be_cluster_tag(key: Value) -> bool {
    key.text().is_none_or(|key| match key.as_str().split_once(HOLE) {
        _ if key.as_str().starts_with(PREFIX) => true,
        Some((start, _)) => PREFIX.starts_with(start),
        None => key.as_str() == LEGACY_KEY,
    })
}

fn check(pool: Pool, findings: &mut Findings) {
    if !pool.resource.is(AUTO_SCALING_GROUP) || pool.launch().is_none() {
        return;
    }
    let mut held_back = pool.get("Tags").items();
    held_back.retain(|tag| {
        may_be_cluster_tag(tag.get("Key")) && tag.get("PropagateAtLaunch").boolean() == Some(false)
    });
    let tags = pool.instance_tags();
    if tags.iter().filter(|(key, _)| may_be_cluster_tag(*key)).count() > held_back.len() {
        return;
    }
    match held_back.iter().find(|tag| tag.get("Key").to_string().starts_with(PREFIX)) {
        Some(tag) => report_held_back(*tag, findings),
        None => report_missing(pool, findings),
    }
}

fn report_held_back(tag: Value, findings: &mut Findings) {
    let switch = tag.get("PropagateAtLaunch");
    findings
        .report(switch, format!("`{}` does not reach the nodes", tag.get("Key")))
        .help(format!("{RISK}; set `PropagateAtLaunch` to true"))
        .fix(Fix::risky("propagate the tag", CONSEQUENCE).replace(switch, Fragment::literal(true)));
}

fn report_missing(pool: Pool, findings: &mut Findings) {
    let tags = pool.get("Tags");
    let finding = findings
        .report(
            pool.resource,
            format!("the nodes of `{}` get no `{PREFIX}NAME` tag", pool.resource.name()),
        )
        .help(format!("{RISK}; add it with the value `owned` and `PropagateAtLaunch: true`"))
        .fix(add_tag(pool));
    if tags.is_present() {
        finding.label(tags.site(), "not among these");
    }
}

fn check_name(pool: Pool, findings: &mut Findings) {
    if !pool.resource.is(AUTO_SCALING_GROUP) {
        return;
    }
    let mut keys =
        pool.instance_tags().into_iter().map(|(key, _)| key).filter(|key| may_be_cluster_tag(*key));
    let (Some(key), None) = (keys.next(), keys.next()) else { return };
    let Some(tagged) = key.known().and_then(|key| key.strip_prefix(PREFIX)) else { return };
    if tagged.contains("${") {
        findings
            .report(key, format!("without `Fn::Sub`, the tag is for a cluster called `{tagged}`"))
            .help(format!("{RISK}; put the key under `!Sub`"));
    } else if let Some(joined) = joined_cluster(pool)
        && joined.known().is_some_and(|joined| joined != tagged)
    {
        findings
            .report(key, format!("the tag is for `{tagged}`, and the nodes join `{joined}`"))
            .label(joined, "the cluster that they join")
            .help(format!("{RISK}; write `{PREFIX}{joined}`"));
    }
}

/// The cluster's name, if the user data gives the same on every path.
fn joined_cluster(pool: Pool) -> Option<Text> {
    let boot = pool.boot()?;
    let mut names = boot.bootstraps.iter().filter_map(|call| call.positionals.first().copied());
    let from_script = names.next();
    if from_script.is_some_and(|first| names.any(|other| !other.is_same(first))) {
        return None;
    }
    let name = from_script.or_else(|| {
        let mut configs = boot.node_configs.iter().rev();
        configs.find_map(|c| c.string(pool.model.scenario, c.get("spec.cluster.name")?))
    });
    name.filter(|name| !name.is_empty() && Form::ClusterName.flaw(name.as_str()).is_none())
}

fn add_tag(pool: Pool) -> Option<Fix> {
    let (scenario, name) = (pool.model.scenario, joined_cluster(pool)?);
    let mut key = TextBuilder::default();
    key.push(Text::derived(scenario.arena, PREFIX, pool.resource.span()));
    key.push(name);
    let tag = Fragment::map([
        ("Key", Fragment::yielding(key.finish(scenario.arena)?, pool.model.template)?),
        ("Value", Fragment::text("owned")),
        ("PropagateAtLaunch", Fragment::literal(true)),
    ]);
    Some(Fix::risky("add the tag", CONSEQUENCE).append(
        pool.resource.properties(),
        "Tags",
        vec![tag],
    ))
}
