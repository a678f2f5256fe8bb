use super::{NODEGROUP_API_URL, REPLACES_GROUP};
use crate::catalog::{AmiType, InstanceType, Os};
use crate::edit::{Fix, Fragment};
use crate::eks::{ImageSource, Pool};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "cpu-mismatch",
    severity: Severity::Error,
    summary: "An instance type's CPU is not the one that the image is built for",
    explanation: "\
Graviton instances, such as `m7g` and `c7gn`, need an Arm image, and all others an x86-64 one.
EKS refuses the node group, and an Auto Scaling group fails to launch. Without `AmiType` the image
is for x86-64; that is a warning, since it is not confirmed that the default never follows the
instance type.

Where all of a node group's instance types agree, the unsafe fix sets the `AmiType` that suits them.",
    source: NODEGROUP_API_URL,
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let image = pool.image();
    let Some(built_for) = image.cpu else { return };
    let given = pool.instance_types();
    let mut strangers = given
        .iter()
        .filter_map(|value| Some((*value, InstanceType::parse(value.known()?)?.cpu)))
        .filter(|(_, cpu)| *cpu != built_for);
    let Some((value, cpu)) = strangers.next() else { return };
    let others: Vec<_> = strangers.collect();
    let suitable = match image.source {
        ImageSource::Type(_, ami_type) if !ami_type.name.contains("FIPS") => {
            AmiType::find(ami_type.os, cpu, &ami_type.drivers)
        }
        ImageSource::Default(_) => AmiType::find(image.os.unwrap_or(Os::Al2023), cpu, &[]),
        _ => None,
    };
    let fix = suitable.filter(|_| pool.count_instance_types() == Some(others.len() + 1)).map(
        |ami_type| {
            Fix::risky(format!("set `AmiType` to `{}`", ami_type.name), REPLACES_GROUP)
                .set_unless_computed(
                    pool.resource.properties(),
                    "AmiType",
                    Fragment::text(&ami_type.name),
                )
        },
    );
    let refusal = match image.source {
        ImageSource::Path(..) => "EC2 refuses to launch it".into(),
        _ => format!("EKS answers `[{value}] is not a valid instance type for requested amiType`"),
    };
    let is_default = matches!(image.source, ImageSource::Default(_));
    let draft = findings
        .report(value, format!("`{value}` has an {cpu} CPU, but the image is for {built_for}"))
        .label(
            image.span(),
            if is_default { image.description() } else { format!("an image for {built_for}") },
        )
        .help(format!("{refusal}; use an image for {cpu}, or instance types for {built_for}"))
        .severity(if is_default { Severity::Warning } else { Severity::Error })
        .fix(fix);
    // One allowed value stands for all that are like it.
    if pool.model.template.merely_offers(value.span()) {
        draft.message += &format!(", as with any other {cpu} type in this list");
        draft.help(format!(
            "{refusal}; take the {cpu} types out of `AllowedValues`, or choose the image by the instance type"
        ));
    }
    for (other, _) in others {
        draft.label(other, format!("{cpu} too"));
    }
}
