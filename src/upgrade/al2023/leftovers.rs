//! The user's own commands that may not do on Amazon Linux 2023 what they did before.

use crate::eks::Pool;
use crate::eval::Text;
use crate::upgrade::Topic;
use crate::upgrade::rewrite::{Obstacle, Rewrite};
use crate::userdata::Boot;

/// A word, and what has become of it.
const CHANGED: [(&str, &str); 6] = [
    ("amazon-linux-extras", "Amazon Linux 2023 has no `amazon-linux-extras`; use `dnf`"),
    (
        "kubelet-config.json",
        "nodeadm writes the kubelet's settings; move this to `spec.kubelet.config`",
    ),
    ("/etc/docker", "the nodes run containerd, not Docker"),
    ("/etc/sysconfig/network-scripts", "Amazon Linux 2023 uses systemd-networkd"),
    ("/sys/class/net", "interfaces are not named `eth0`, `eth1` and so on in Amazon Linux 2023"),
    (
        "169.254.169.254",
        "Amazon Linux 2023 asks for IMDSv2 by default; see that this sends a token",
    ),
];

/// What people set for a managed node group, whose call of `bootstrap.sh` is out of their reach.
const VARIABLES: [&str; 3] = ["KUBELET_EXTRA_ARGS", "USE_MAX_PODS", "/etc/profile.d/bootstrap.sh"];

fn commands_in(script: Text) -> Vec<Text> {
    let lines = script.split('\n').map(Text::trim);
    lines.filter(|line| !line.is_empty() && !line.as_str().starts_with('#')).collect()
}

/// As they are written in the metadata of each resource that it is called for.
fn commands_of_cfn_init<'t>(pool: Pool<'t>, boot: &Boot) -> Vec<Text<'t>> {
    let mut commands = Vec::new();
    let names = boot.calls_of("cfn-init").filter_map(|call| call.option(&["--resource", "-r"]));
    let resources = names.filter_map(|name| pool.resource.scope().resource(name.as_str()));
    for init in
        resources.filter_map(|it| it.body().get("Metadata")?.get("AWS::CloudFormation::Init"))
    {
        init.walk(&mut |node| commands.extend(commands_in(Text::written(node))));
    }
    commands
}

pub(super) fn review<'t>(
    pool: Pool<'t>,
    boot: &Boot<'t>,
    rewrite: &mut Rewrite,
) -> Result<(), Obstacle> {
    let commands = commands_in(boot.text);
    let mut mentions =
        commands.iter().filter(|line| line.as_str().contains("/etc/eks/bootstrap.sh"));
    if let Some(line) = mentions.nth(boot.bootstraps.len()) {
        return Err(Obstacle::at(*line, "its user data edits or reads `bootstrap.sh`"));
    }
    let sets_variable = |line: &&Text| {
        let code = line.as_str().split(" # ").next().unwrap_or_default();
        VARIABLES.iter().any(|name| code.contains(name))
    };
    if let Some(line) = commands.iter().find(sets_variable).filter(|_| boot.bootstraps.is_empty()) {
        return Err(Obstacle::at(
            *line,
            "its user data sets variables for the `bootstrap.sh` that EKS calls",
        ));
    }
    let in_metadata = commands_of_cfn_init(pool, boot);
    for (word, change) in CHANGED {
        if let Some(line) =
            commands.iter().chain(&in_metadata).find(|line| line.as_str().contains(word))
        {
            rewrite.remark(Topic::ByHand, *line, change);
        }
    }
    let Some(call) = boot.bootstraps.first() else { return Ok(()) };
    for signal in boot.calls_of("cfn-signal") {
        let text = format!(
            "`cfn-signal` now runs before the node joins, so it no longer tells that `{}` works",
            pool.resource.name()
        );
        rewrite.remark(Topic::ByHand, signal.place(), text);
    }
    if !call.callers.is_empty() {
        let text = "this ran `bootstrap.sh`, which started the kubelet; now it starts when all commands \
                    have ended, so none may wait for it, restart it or reboot";
        rewrite.remark(Topic::ByHand, call.outermost().first_line(), text);
    }
    let range = |text: Text| boot.text.range_of(text.as_str());
    let is_signal = |at| {
        boot.calls_of("cfn-signal").any(|it| range(it.source).is_some_and(|r| r.contains(&at)))
    };
    let Some(end) = range(call.outermost()).map(|range| range.end) else { return Ok(()) };
    let later = commands
        .iter()
        .filter(|line| range(**line).is_some_and(|it| it.start >= end && !is_signal(it.start)));
    // The next boundary ends the script.
    if let Some(line) = later.take_while(|line| !line.as_str().starts_with("--")).next() {
        let text = "from here on, commands ran after `bootstrap.sh` had started the kubelet; now it \
                    starts when they have ended, so none may wait for it, restart it or reboot";
        rewrite.remark(Topic::ByHand, *line, text);
    }
    Ok(())
}
