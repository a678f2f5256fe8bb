use super::REPLACES_GROUP;
use crate::catalog::{Accelerator, AmiType, InstanceType, Os};
use crate::edit::{Fix, Fragment};
use crate::eks::{ImageSource, Pool};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-gpu-drivers",
    severity: Severity::Warning,
    summary: "GPU or Neuron instances run an image without their drivers",
    explanation: "\
The nodes join, but pods cannot use the accelerators that they are paid for. The rule is silent when
the user data may install a driver, and about a type that `AllowedValues` merely offers. If an
operator in the cluster installs the drivers, suppress the finding.

Where all of a node group's instance types agree, the unsafe fix sets the `AmiType` that has them.",
    source: "https://docs.aws.amazon.com/eks/latest/userguide/ml-eks-optimized-ami.html",
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let accelerated = pool.instance_types().into_iter().filter_map(|value| {
        let InstanceType { cpu, accelerator } = InstanceType::parse(value.known()?)?;
        Some((value, cpu, accelerator?))
            .filter(|_| !pool.model.template.merely_offers(value.span()))
    });
    let mut accelerated = accelerated.peekable();
    // Only then is the image read, whose choices multiply with those of the types.
    let Some(image) = accelerated.peek().map(|_| pool.image()) else { return };
    let Some(drivers) = image.drivers else { return };
    let lacking: Vec<_> = accelerated
        .filter(|(_, cpu, needed)| Some(*cpu) == image.cpu && !drivers.contains(needed))
        .map(|(value, _, needed)| (value, needed))
        // Bottlerocket's standard variant has the Neuron drivers.
        .filter(|(_, needed)| (*needed, image.os) != (Accelerator::Neuron, Some(Os::Bottlerocket)))
        .collect();
    let Some(&(value, needed)) = lacking.first() else { return };
    let name = if needed == Accelerator::Nvidia { "NVIDIA" } else { "Neuron" };
    if pool.boot().is_some_and(|boot| {
        boot.is_opaque || boot.text.as_str().to_lowercase().contains(&name.to_lowercase())
    }) {
        return;
    }
    let suitable =
        image.cpu.and_then(|cpu| AmiType::find(image.os.unwrap_or(Os::Al2023), cpu, &[needed]));
    let is_settled = pool.count_instance_types()
        == Some(lacking.iter().filter(|(_, other)| *other == needed).count())
        && matches!(image.source, ImageSource::Default(_))
            | matches!(image.source, ImageSource::Type(_, own) if !own.name.contains("FIPS"));
    findings
        .report(value, format!("`{value}` needs {name} drivers, which the image does not have"))
        .label(image.span(), image.description())
        .help(format!(
            "the nodes join, but pods cannot use the accelerators; use the image's {name} variant"
        ))
        .fix(suitable.filter(|_| is_settled).map(|ami_type| {
            Fix::risky(format!("set `AmiType` to `{}`", ami_type.name), REPLACES_GROUP)
                .set_unless_computed(
                    pool.resource.properties(),
                    "AmiType",
                    Fragment::text(&ami_type.name),
                )
        }));
}
