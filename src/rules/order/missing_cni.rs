use crate::eks::{ADDON, Cluster, NODEGROUP};
use crate::eval::Resource;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "missing-cni",
    severity: Severity::Warning,
    summary: "A cluster with managed nodes starts without a CNI, and none is added",
    explanation: "\
With `BootstrapSelfManagedAddons: false` nothing installs the VPC CNI, and nodes stay `NotReady`.
The rule is silent when the template has a `vpc-cni` add-on, or anything that could install another
CNI: a custom or third-party resource, a nested stack, a CodeBuild project, or a mention of
Cilium or Calico.",
    source: "https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3446",
    checks: &[Check::Cluster(check)],
};

fn check<'t>(cluster: Cluster<'t>, findings: &mut Findings) {
    let (model, defaults) = (cluster.model, cluster.get("BootstrapSelfManagedAddons"));
    let may_install = |name: &str| {
        !name.starts_with("AWS::")
            || name.starts_with("AWS::CloudFormation::")
            || name == "AWS::CodeBuild::Project"
    };
    let may_be_cni =
        |addon: Resource| addon.get("AddonName").known().is_none_or(|name| name == "vpc-cni");
    if defaults.boolean() != Some(false)
        || model.template.resources.iter().any(|one| may_install(one.type_name))
        || model.scenario.declared(ADDON).any(may_be_cni)
        || ["cilium", "calico"].iter().any(|name| model.template.mentions(name))
    {
        return;
    }
    let is_own = |group: &Resource<'t>| {
        model
            .cluster_named(group.get("ClusterName"))
            .is_some_and(|one| one.resource == cluster.resource)
            && group.get("ScalingConfig.DesiredSize").integer() != Some(0)
    };
    if let Some(group) = model.scenario.declared(NODEGROUP).find(is_own).filter(|one| one.exists())
    {
        findings
            .report(defaults, "the cluster starts without a CNI, and the template adds none")
            .label(group, "these nodes need one to become ready")
            .help("the node group fails with `NodeCreationFailure`; add the `vpc-cni` and `kube-proxy` add-ons");
    }
}
