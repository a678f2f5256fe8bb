use super::{LAUNCH_TEMPLATES_URL, NEVER_JOIN};
use crate::catalog::Os;
use crate::eks::{Pool, PoolKind};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule, quoted};
use crate::userdata::Content;

pub static RULE: Rule = Rule {
    name: "bottlerocket-settings",
    severity: Severity::Error,
    summary: "Bottlerocket's user data is not valid TOML, or lacks the cluster's settings",
    explanation: "\
Unless EKS merges its own settings in, as it does in a managed node group without an `ImageId`, the
user data needs `api-server`, `cluster-certificate` and `cluster-name` under `[settings.kubernetes]`.
Where EKS does merge, it cannot read escaped quotes or a quoted key in a table's header, though both
are valid TOML; those are warnings.",
    source: LAUNCH_TEMPLATES_URL,
    checks: &[Check::Pool(check)],
};

const REQUIRED: [&str; 3] = ["api-server", "cluster-certificate", "cluster-name"];

fn check(pool: Pool, findings: &mut Findings) {
    let Some((launch, boot)) = pool.launch().zip(pool.boot()) else { return };
    let is_empty = boot.content() == Some(Content::Empty) && pool.kind != PoolKind::Detached;
    if boot.toml.is_none() && !is_empty
        || pool.image().os.map_or(is_empty, |os| os != Os::Bottlerocket)
    {
        return;
    }
    if let Some((message, at)) = boot.toml.as_ref().and_then(|toml| toml.error.as_ref()) {
        findings
            .report(*at, format!("this is not valid TOML: {message}"))
            .help(format!("Bottlerocket does not boot, and {NEVER_JOIN}; mend the syntax"));
        return;
    }
    if pool.is_bootstrapped_by_eks() != Some(false) {
        let is_unreadable = |line: &str| {
            let line = line.split(" #").next().unwrap_or(line);
            !line.starts_with('#')
                && (line.contains("\\\"")
                    || line.starts_with("[settings") && line.contains(['"', '\'']))
        };
        for line in boot
            .text
            .split('\n')
            .map(|line| line.trim())
            .filter(|line| pool.is_managed() && is_unreadable(line.as_str()))
        {
            findings
                .report(line, "EKS cannot merge its settings into TOML with an escaped quote, or a quoted key in a header")
                .help("write it without, or give the launch template an `ImageId` and all the settings")
                .severity(Severity::Warning);
        }
        return;
    }
    let has = |name: &str| {
        let mut settings = boot.toml.iter().flat_map(|toml| toml.under("settings.kubernetes"));
        settings.any(|(key, values)| {
            key.as_str() == name && values.iter().any(|value| !value.is_empty())
        })
    };
    let missing: Vec<&str> = REQUIRED.into_iter().filter(|name| !has(name)).collect();
    // A container that runs at boot can set them through Bottlerocket's API.
    let may_set_them = boot.toml.as_ref().is_some_and(|toml| toml.is_open)
        || ["bootstrap-containers", "bootstrap-commands"]
            .iter()
            .any(|table| boot.text.as_str().contains(table));
    if !missing.is_empty() && !may_set_them {
        let table =
            boot.text.split('\n').find(|line| line.trim().as_str() == "[settings.kubernetes]");
        findings
            .report(table.unwrap_or(boot.text).first_line(), format!("the user data gives no {} under `[settings.kubernetes]`", quoted(&missing, "or")))
            .label(launch.get("ImageId").site(), "with an `ImageId`, EKS adds no settings")
            .label(launch.get("UserData").site(), "in this user data")
            .help(format!("{NEVER_JOIN}; set `api-server`, `cluster-certificate` and `cluster-name` to the cluster's `Endpoint`, `CertificateAuthorityData` and name"));
    }
}
