use super::{LAUNCH_TEMPLATES_URL, NEVER_JOIN};
use crate::catalog::Os;
use crate::eks::{Pool, PoolKind};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::userdata::{Boot, Content};

pub static RULE: Rule = Rule {
    name: "missing-bootstrap",
    severity: Severity::Error,
    summary: "Nothing makes the nodes join the cluster",
    explanation: "\
EKS bootstraps a node only in a managed node group whose launch template has no `ImageId`. Any
`ImageId` counts as a custom image, even that of an official one. The user data must then call
`/etc/eks/bootstrap.sh` on Amazon Linux 2 and Ubuntu, or hold a NodeConfig on Amazon Linux 2023.
One that a script only writes to a file comes too late.

The rule is silent when an unknown image, an unknown value or a downloaded script could be doing it.",
    source: LAUNCH_TEMPLATES_URL,
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let Some(launch) = pool.launch().filter(|_| pool.is_bootstrapped_by_eks() == Some(false))
    else {
        return;
    };
    let boot = launch.boot();
    // Whoever uses a launch template from elsewhere may add the user data.
    if may_join(&boot) || pool.kind == PoolKind::Detached && boot.content() == Some(Content::Empty)
    {
        return;
    }
    let image = pool.image();
    let needed = match image.os {
        Some(Os::Al2 | Os::Ubuntu) => "call `/etc/eks/bootstrap.sh CLUSTER_NAME`",
        Some(Os::Al2023) => {
            "add a NodeConfig with the cluster's `name`, `apiServerEndpoint`, `certificateAuthority` and `cidr`"
        }
        _ => return,
    };
    let alternative =
        if pool.is_managed() { ", or leave `ImageId` out so that EKS does it" } else { "" };
    let why = if pool.is_managed() {
        "with an `ImageId`, EKS adds no bootstrap"
    } else {
        "this image does not join by itself"
    };
    findings
        .report(
            launch.get("UserData").site(),
            format!("nothing bootstraps the nodes of `{}`", pool.resource.name()),
        )
        .label(launch.get("ImageId").site(), why)
        .label(boot.text.first_line(), "no bootstrap here")
        .help(format!("{NEVER_JOIN}; {needed}{alternative}"));
}

/// A way of joining that does not suit the image counts too, being another finding.
fn may_join(boot: &Boot) -> bool {
    // nodeadm has run before any script, so a NodeConfig in a file needs another run.
    let starts_node = |text: &str| {
        text.contains("bootstrap.sh")
            || text.matches("nodeadm").count() > text.matches("nodeadm.d").count()
    };
    let has = |words: &[&str]| words.iter().any(|word| boot.text.as_str().contains(word));
    let may_read_config = boot.written_node_configs.is_empty()
        || starts_node(boot.text.as_str())
        || has(&["reboot", "systemctl"]);
    boot.is_opaque
        || !boot.bootstraps.is_empty()
        || matches!(boot.content(), Some(Content::Toml | Content::Windows))
        || boot.calls_of("nodeadm").next().is_some()
        || boot.files().any(|(_, content)| starts_node(content.as_str()))
        || may_read_config
            && (has(&["NodeConfig", "node.eks.aws"])
                || boot.files().any(|(_, content)| content.as_str().contains("NodeConfig")))
        || has(&["start kubelet", "--now kubelet", "trap "])
        || !boot.node_configs.is_empty()
}
