use super::{LAUNCH_TEMPLATES_URL, managed_launch};
use crate::catalog::Os;
use crate::edit::{Fix, Fragment};
use crate::eks::Pool;
use crate::eval::Value;
use crate::finding::{Draft, Findings, Severity};
use crate::rules::limits::is_set;
use crate::rules::{Check, Rule};
use crate::syntax::Node;

pub static RULE: Rule = Rule {
    name: "launch-template-conflict",
    severity: Severity::Error,
    summary: "A node group sets what its launch template has to set",
    explanation: "\
Once a managed node group has a launch template, EKS refuses `DiskSize` and `RemoteAccess` on the
group. `InstanceTypes` may stay, but only if the template has no `InstanceType`.

One fix moves `DiskSize` into `BlockDeviceMappings`, when the image tells which device it means.
Another removes an `InstanceType` that the group lists too. Both make a new version of the launch
template, so they are unsafe, and neither is offered for a template that several groups share.",
    source: LAUNCH_TEMPLATES_URL,
    checks: &[
        Check::Pool(check_disk_size),
        Check::Pool(check_remote_access),
        Check::Pool(check_instance_types),
    ],
};

/// Reports a property that no launch template can stand beside.
fn report_beside<'f>(pool: Pool, key: &str, findings: &'f mut Findings) -> Option<&'f mut Draft> {
    if !pool.is_managed() || !pool.launch_reference().is_map() || !is_set(pool.get(key)) {
        return None;
    }
    let message = format!("`{key}` cannot be set on a node group that has a launch template");
    let finding = findings.report(pool.get(key).site(), message);
    Some(finding.label(pool.launch_reference().site(), "the launch template"))
}

fn check_disk_size(pool: Pool, findings: &mut Findings) {
    if let Some(finding) = report_beside(pool, "DiskSize", findings) {
        finding
            .help(
                "EKS answers `Disk size must be specified within the launch template`; give it as \
                 `Ebs.VolumeSize` in the template's `BlockDeviceMappings`",
            )
            .fix(move_disk_size(pool));
    }
}

fn move_disk_size(pool: Pool) -> Option<Fix> {
    const MAPPINGS: &str = "BlockDeviceMappings";
    let launch = pool.launch().filter(|l| !l.is_shared() && l.get(MAPPINGS).is_absent())?;
    // A version that is passed in may be an older one, which would lack the size.
    let version = pool.launch_reference().get("Version").written();
    (pool.follows_launch_template() || version.is_none_or(|it| it.as_scalar().is_some()))
        .then_some(())?;
    let (size, image) = (pool.get("DiskSize"), pool.image());
    let device = match image.os {
        _ if image.is_amazon_linux() => "/dev/xvda",
        // Its first volume holds only the operating system.
        Some(Os::Bottlerocket) => "/dev/xvdb",
        Some(Os::Windows | Os::Ubuntu) => "/dev/sda1",
        _ => return None,
    };
    let mapping = Fragment::map([
        ("DeviceName", Fragment::text(device)),
        ("Ebs", Fragment::map([("VolumeSize", Fragment::copy(size.written()?))])),
    ]);
    let fix = Fix::replacing_nodes("move the size into the launch template");
    Some(fix.append(launch.settings(), MAPPINGS, vec![mapping]).remove(size))
}

fn check_remote_access(pool: Pool, findings: &mut Findings) {
    if let Some(finding) = report_beside(pool, "RemoteAccess", findings) {
        finding.help(
            "EKS answers `Remote access configuration cannot be specified with a launch template`; \
             give the template a `KeyName`, and a security group that admits the connection",
        );
    }
}

fn check_instance_types(pool: Pool, findings: &mut Findings) {
    let listed = pool.get("InstanceTypes");
    let Some(launch) = listed.is_present().then(|| managed_launch(pool)).flatten() else { return };
    let single = launch.get("InstanceType");
    if !is_set(single) || !has_items(pool, listed) {
        return;
    }
    let is_written_alike =
        |item: &_| single.written().map(Fragment::copy) == Some(Fragment::copy(item));
    let is_listed =
        listed.reached().is_some_and(|list| list.one_or_many().iter().any(is_written_alike));
    let fix = (is_listed && !launch.is_shared()).then(|| {
        Fix::replacing_nodes("remove `InstanceType` from the launch template").remove(single)
    });
    findings
        .report(
            single.site(),
            format!("the instance type is set both here and on `{}`", pool.resource.name()),
        )
        .label(listed.site(), "the node group's own")
        .help(
            "EKS answers `Cannot specify instance types in launch template and API request`; \
             keep one of the two",
        )
        .fix(fix);
}

/// Stops at the first item, as each may be a parameter with hundreds of allowed values.
fn has_items<'t>(pool: Pool<'t>, list: Value<'t>) -> bool {
    match list.reached().and_then(Node::as_list) {
        Some(items) => items.iter().any(|item| is_set(pool.model.scenario.value(item))),
        None => list.items().into_iter().any(|item| !item.is("")),
    }
}
