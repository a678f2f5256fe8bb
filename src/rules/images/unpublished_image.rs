use super::{AMI_IDS_URL, REPLACES_GROUP};
use crate::catalog::{AmiType, ImagePath, Os, PathFlaw, Version};
use crate::edit::Fix;
use crate::eks::{ImageSource, Pool};
use crate::eval::{Text, Value};
use crate::finding::{Findings, Severity};
use crate::rules::limits::correction;
use crate::rules::{Check, Rule, closest, quoted};
use crate::template::Template;

pub static RULE: Rule = Rule {
    name: "unpublished-image",
    severity: Severity::Error,
    summary: "The `AmiType` or SSM path names an image that was never published",
    explanation: "\
Amazon Linux 2 images end with Kubernetes 1.32, and Windows Server 2025 images begin with 1.35.
Each operating system also spells its SSM path in its own way: Amazon Linux 2023 needs an
architecture and a kind, and Ubuntu writes `amd64` and `ami-id`. CloudFormation fails on a path that
does not exist, and EKS on an `AmiType` that the version does not have.

An `AmiType` that resembles no known one may be new, and is a warning, as are Ubuntu's version
ranges.

The safe fix corrects a spelling that has one right form. It is unsafe in a default that other text is
built from. Another unsafe fix moves a node group without user data from Amazon Linux 2 to 2023.",
    source: AMI_IDS_URL,
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    match pool.image().source {
        ImageSource::Path(text, path) => check_path(pool.model.template, text, path, findings),
        ImageSource::Type(value, ami_type) => check_type(pool, value, ami_type, findings),
        ImageSource::Default(_) | ImageSource::Unknown(_) if pool.is_managed() => {
            check_name(pool.get("AmiType"), findings)
        }
        _ => {}
    }
}

fn check_path(template: &Template, text: Text, path: ImagePath, findings: &mut Findings) {
    const FAILURE: &str = "CloudFormation fails when it cannot find the parameter";
    let version = text.part(path.version);
    if let Some(PathFlaw { part, expected }) = path.flaw {
        let synonym = match part {
            "amd64" | "x86" | "x86-64" => Some("x86_64"),
            "x86_64" => Some("amd64"),
            "aarch64" | "arm" | "arm_64" => Some("arm64"),
            _ => None,
        };
        let only = (expected.len() == 1 && expected[0] != "recommended").then(|| expected[0]);
        let meant = synonym.filter(|word| expected.contains(word)).or(only);
        findings
            .report(
                text.part(part),
                format!("no published image has `{part}` at this place in its path"),
            )
            .help(format!("{FAILURE}; {} belongs here", quoted(expected, "or")))
            .fix(meant.map(|word| {
                correction(template, text.part(part).span(), format!("write `{word}`"))
                    .replace_text(text.part(part), word)
            }));
    } else if let (Some(minor), Some(os)) = (Version::parse(path.version), path.os) {
        if !path.versions.contains(minor) {
            let advice = match os {
                Os::Al2 => {
                    "use `amazon-linux-2023/x86_64/standard` or its like, with a NodeConfig in place of `bootstrap.sh`"
                }
                _ => "pick another release of the operating system",
            };
            findings
                .report(
                    text.part(path.os_name),
                    format!(
                        "no such {os} image was published for Kubernetes {minor}, only for {}",
                        path.versions
                    ),
                )
                .label(version, format!("Kubernetes {minor}"))
                .help(format!("{FAILURE}; {advice}"))
                .severity(if os == Os::Ubuntu { Severity::Warning } else { Severity::Error });
        }
    } else if version.known().is_some_and(|written| Version::parse(written).is_none()) {
        let minor = Version::leading(path.version);
        findings
            .report(
                version,
                format!("image paths have a minor version such as 1.35 here, not `{version}`"),
            )
            .help(format!("{FAILURE}; write the version as 1.MINOR"))
            .fix(minor.map(|minor| {
                correction(template, version.span(), format!("write {minor}"))
                    .replace_text(version, minor.to_string())
            }));
    }
}

fn check_type<'t>(pool: Pool<'t>, value: Value<'t>, ami_type: &AmiType, findings: &mut Findings) {
    if ami_type.versions == Default::default() {
        return;
    }
    let Some((version, given)) =
        pool.declared_version().filter(|(version, _)| !ami_type.versions.contains(*version))
    else {
        return;
    };
    let AmiType { name, versions, .. } = ami_type;
    let draft = findings
        .report(
            value,
            format!("`{name}` does not exist for Kubernetes {version}, only for {versions}"),
        )
        .label(given, format!("the nodes get Kubernetes {version}"));
    if ami_type.os == Os::Al2 {
        let successor = AmiType::find(Os::Al2023, ami_type.cpu, &ami_type.drivers);
        let may_have_user_data = match pool.launch() {
            Some(launch) => !launch.get("UserData").is_absent(),
            None => !pool.launch_reference().is_absent(),
        };
        draft
            .help(format!("EKS answers `AMI Type {name} is only supported for kubernetes versions 1.32 or earlier`; use Amazon Linux 2023 or Bottlerocket"))
            .fix(successor.filter(|_| !may_have_user_data).zip(value.text()).map(|(successor, text)| {
                Fix::risky(format!("use `{}`", successor.name), REPLACES_GROUP).replace_text(text, &successor.name)
            }));
    } else {
        draft.help("EKS refuses the node group; pick another release of the operating system");
    }
}

fn check_name(value: Value, findings: &mut Findings) {
    let Some((text, name)) = value.text().zip(value.known()).filter(|(_, name)| !name.is_empty())
    else {
        return;
    };
    let names = || AmiType::all().iter().map(|known| known.name.as_str()).chain(["CUSTOM"]);
    if names().any(|known| known == name) {
        return;
    }
    let letters = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let meant =
        names().find(|known| [letters(name), letters(name) + "standard"].contains(&letters(known)));
    let draft = findings.report(value, format!("EKS has no `AmiType` `{name}`"));
    match (meant, closest(name, names())) {
        (Some(known), _) => draft
            .help(format!("write `{known}`; the spelling has to be exact"))
            .fix(Fix::safe(format!("write `{known}`")).in_any_scenario().replace_text(text, known)),
        (None, Some(known)) => {
            draft.severity(Severity::Warning).help(format!("did you mean `{known}`?"))
        }
        (None, None) => draft
            .severity(Severity::Warning)
            .help("unless it is newer than ekslint, the node group is refused"),
    };
}
