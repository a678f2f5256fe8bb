use super::envelope::{MIME_BOUNDARY, SCRIPT_TYPE, mime_envelope};
use crate::catalog::Os;
use crate::edit::Fix;
use crate::eks::{Launch, Pool};
use crate::finding::{Findings, Severity};
use crate::rules::sources::LAUNCH_TEMPLATES_URL;
use crate::rules::{Check, Rule};
use crate::userdata::{Boot, Content, NODE_CONFIG_TYPE};

pub static RULE: Rule = Rule {
    name: "wrong-user-data-format",
    severity: Severity::Error,
    summary: "User data is not in the format that the operating system, or EKS, takes",
    explanation: "\
| Nodes | User data |
|---|---|
| Amazon Linux, managed, no `ImageId` | MIME multipart, into which EKS merges its own part |
| Amazon Linux 2 or Ubuntu, otherwise | A script, or MIME; a NodeConfig is ignored |
| Amazon Linux 2023, otherwise | A NodeConfig, bare or in MIME |
| Bottlerocket | TOML |
| Windows | A `<powershell>` block |

The unsafe fix wraps a lone script, cloud-config or NodeConfig in MIME.",
    source: LAUNCH_TEMPLATES_URL,
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let Some(launch) = pool.launch() else { return };
    let boot = launch.boot();
    let content = boot.content();
    if matches!(content, Some(Content::Empty | Content::Unknown)) {
        return;
    }
    let image = pool.image();
    let found = match content {
        None => "MIME",
        Some(Content::Toml) => "TOML",
        Some(Content::Windows) => "PowerShell",
        Some(Content::NodeConfig) => "a NodeConfig",
        Some(Content::CloudConfig | Content::Directive) => "for cloud-init",
        Some(Content::Unmarked) => "plain text",
        Some(_) => "a script",
    };
    let is_for_linux = !matches!(content, Some(Content::Toml | Content::Windows));
    // Text that is no script may be TOML that starts unusually, or that has only comments.
    let may_be_toml = || {
        let is_comment = |line: &str| line.trim().is_empty() || line.trim().starts_with('#');
        boot.text.as_str().contains('=') || boot.text.as_str().lines().all(is_comment)
    };
    let (problem, advice) = match image.os {
        Some(Os::Bottlerocket)
            if content != Some(Content::Toml)
                && (content != Some(Content::Unmarked) || !may_be_toml()) =>
        {
            (
                "Bottlerocket takes TOML",
                "it has no shell and no cloud-init; write settings under tables such as `[settings.kubernetes]`",
            )
        }
        Some(Os::Windows)
            if !boot.text.as_str().contains("<powershell>")
                && content != Some(Content::Windows) =>
        {
            (
                "Windows takes PowerShell",
                "put the commands between `<powershell>` and `</powershell>`",
            )
        }
        _ if !is_for_linux && (image.is_amazon_linux() || image.os == Some(Os::Ubuntu)) => (
            "the image is one that runs cloud-init",
            "pick the image that this user data is for, or rewrite it as MIME multipart",
        ),
        _ if content.is_some()
            && image.is_amazon_linux()
            && pool.is_bootstrapped_by_eks() == Some(true) =>
        {
            return report_not_mime(launch, &boot, found, findings);
        }
        Some(os @ (Os::Al2 | Os::Ubuntu)) if let Some(config) = boot.node_configs.first() => {
            let joins = pool.is_bootstrapped_by_eks() == Some(true)
                || !boot.bootstraps.is_empty()
                || boot.is_opaque;
            findings
                .report(config.text.first_line(), format!("{os} has no nodeadm, and ignores a NodeConfig"))
                .label(image.span(), image.description())
                .label(launch.get("UserData").site(), "in this user data")
                .help("use an Amazon Linux 2023 image, or pass these settings to `/etc/eks/bootstrap.sh`")
                .severity(if joins { Severity::Warning } else { Severity::Error });
            return;
        }
        _ => return,
    };
    findings
        .report(boot.text.first_line(), format!("this user data is {found}, but {problem}"))
        .label(image.span(), image.description())
        .help(advice);
}

fn report_not_mime(launch: Launch, boot: &Boot, found: &str, findings: &mut Findings) {
    let content_type = match boot.content() {
        Some(Content::Script) if !boot.text.as_str().contains("multipart/") => Some(SCRIPT_TYPE),
        Some(Content::NodeConfig) => Some(NODE_CONFIG_TYPE),
        Some(Content::CloudConfig) => Some("text/cloud-config"),
        _ => None,
    };
    let fix =
        content_type.filter(|_| !boot.text.as_str().contains(MIME_BOUNDARY)).map(|content_type| {
            let (opening, closing) = mime_envelope(boot.text, None, content_type);
            Fix::replacing_nodes("wrap it in MIME multipart").wrap_text(boot.text, opening, closing)
        });
    findings
        .report(boot.text.first_line(), format!("this user data is {found}, but a managed node group without an `ImageId` takes only MIME multipart"))
        .label(launch.get("ImageId"), "no `ImageId`, so EKS merges a part of its own into the user data")
        .help("the node group fails with `User data was not in the MIME multipart format`; make it a part of a `multipart/mixed` document")
        .fix(fix);
}
