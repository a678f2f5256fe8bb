use super::{LAUNCH_TEMPLATES_URL, NEVER_JOIN};
use crate::catalog::Os;
use crate::eks::{Pool, PoolKind};
use crate::eval::HOLE;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::userdata::{Content, WindowsBootstrap};

pub static RULE: Rule = Rule {
    name: "windows-bootstrap",
    severity: Severity::Error,
    summary: "`Start-EKSBootstrap.ps1` runs twice on a Windows node, or not at all",
    explanation: "\
EKS calls the script in a managed node group without an `ImageId`, and the user data must not. In
any other group the user data has to call it once, with `-EKSClusterName`. PowerShell's control flow
is not followed: a call inside braces is never counted as a second run, and another script may be
making the first.",
    source: LAUNCH_TEMPLATES_URL,
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let Some((launch, boot)) = pool.launch().zip(pool.boot()) else { return };
    let is_empty = boot.content() == Some(Content::Empty) && pool.kind != PoolKind::Detached;
    if boot.content() != Some(Content::Windows) && !is_empty {
        return;
    }
    let calls = &boot.windows_bootstraps;
    let mut certain = calls.iter().filter(|call| !call.is_conditional);
    match (pool.is_bootstrapped_by_eks(), calls.first()) {
        (Some(true), Some(call)) => {
            findings
                .report(
                    call.program,
                    "the Windows bootstrap runs twice: EKS adds a call of its own after this one",
                )
                .label(launch.get("ImageId"), "no `ImageId`, so EKS bootstraps the node itself")
                .help("remove the call, or keep it and give the launch template an `ImageId`");
        }
        (Some(false), None) if !boot.is_opaque && pool.image().os == Some(Os::Windows) => {
            findings
                .report(launch.get("UserData").site(), format!("nothing bootstraps the nodes of `{}`", pool.resource.name()))
                .label(launch.get("ImageId").site(), "this image does not join by itself")
                .label(boot.text.first_line(), "no bootstrap here")
                .help(format!("{NEVER_JOIN}; call `& \"$env:ProgramFiles\\Amazon\\EKS\\Start-EKSBootstrap.ps1\" -EKSClusterName NAME`"));
        }
        (_, Some(_)) if let (Some(first), Some(second)) = (certain.next(), certain.next()) => {
            findings
                .report(second.program, "the Windows bootstrap runs a second time here")
                .label(first.program, "the first run")
                .help("call it once, with all the parameters");
        }

        (_, Some(call)) if lacks_name(call) => {
            findings
                .report(call.program, "the Windows bootstrap is given no `-EKSClusterName`")
                .help(format!("{NEVER_JOIN}; add it, with the cluster's name"));
        }
        _ => {}
    }
}

/// PowerShell also takes a parameter by its position, by a prefix of its name, or from a table.
fn lacks_name(call: &WindowsBootstrap) -> bool {
    let arguments =
        call.arguments.as_str().trim_start_matches(['"', '\'', ' ', '\t', '`', '\r', '\n']);
    call.parameter("-EKS").is_none()
        && !arguments.contains(['@', HOLE])
        && arguments.chars().next().is_none_or(|c| c == '-')
}
