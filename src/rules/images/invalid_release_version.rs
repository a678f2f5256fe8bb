use super::NODEGROUP_API_URL;
use crate::catalog::{Os, Version};
use crate::eks::Pool;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "invalid-release-version",
    severity: Severity::Error,
    summary: "A node group's `ReleaseVersion` has the wrong form, or is for another version",
    explanation: "\
For Amazon Linux a release is a Kubernetes patch version and a date, such as `1.36.2-20260714`, and
its minor version must be the node group's, also where it is looked up in SSM. For Bottlerocket it is
Bottlerocket's own version and a hash, such as `1.34.0-18d04e52`, and says nothing about Kubernetes.
What Windows accepts is not confirmed, so a mismatch there is a warning.",
    source: NODEGROUP_API_URL,
    checks: &[Check::Pool(check), Check::Pool(check_look_up)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let value = pool.get("ReleaseVersion");
    let Some(release) = value.known().filter(|release| pool.is_managed() && !release.is_empty())
    else {
        return;
    };
    let image = pool.image();
    let (number, build) = release.split_once('-').unwrap_or((release, ""));
    let is_built = |digit: fn(&u8) -> bool| {
        semver::Version::parse(number).is_ok()
            && build.len() == 8
            && build.as_bytes().iter().all(digit)
    };
    let (is_well_formed, form) = match image.os {
        Some(Os::Bottlerocket) => (
            is_built(u8::is_ascii_hexdigit),
            "Bottlerocket's own version and its hash, such as `1.34.0-18d04e52`",
        ),
        Some(Os::Windows) => (true, ""),
        _ if image.is_amazon_linux() => (
            is_built(u8::is_ascii_digit),
            "a Kubernetes patch version and a date, such as `1.36.2-20260714`",
        ),
        _ => return,
    };
    if !is_well_formed {
        findings
            .report(value, format!("`{release}` is not the name of a release of this image"))
            .label(image.span(), image.description())
            .help(format!("EKS answers `Requested release version {release} is not valid`; write {form}, or leave it out for the latest"));
    } else if image.os != Some(Os::Bottlerocket)
        && let (Some(built_for), Some((version, given))) =
            (Version::leading(release), pool.declared_version())
        && built_for != version
    {
        findings
            .report(value, format!("release `{release}` is for Kubernetes {built_for}, but the node group gets {version}"))
            .label(given, format!("Kubernetes {version}"))
            .help(format!("EKS answers `Requested release version {release} is not valid for kubernetes version {version}`; name a release of {version}, or leave it out for the latest"))
            .severity(if image.os == Some(Os::Windows) { Severity::Warning } else { Severity::Error });
    }
}

fn check_look_up(pool: Pool, findings: &mut Findings) {
    if let Some((text, path)) = pool.looked_up_release()
        && let Some(built_for) = Version::parse(path.version)
        && let Some((version, given)) = pool.declared_version()
        && built_for != version
    {
        findings
            .report(text.part(path.version), format!("this looks up a release for Kubernetes {built_for}, but the node group gets {version}"))
            .label(given, format!("Kubernetes {version}"))
            .help(format!("EKS answers that the release `is not valid for kubernetes version {version}`; write {version} in the path, or leave `ReleaseVersion` out for the latest"));
    }
}
