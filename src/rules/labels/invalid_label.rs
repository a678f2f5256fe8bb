use super::reader::Reader;
use crate::eks::Pool;
use crate::finding::{Findings, Severity};
use crate::rules::limits::Form;
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "invalid-label",
    severity: Severity::Error,
    summary: "A node label breaks the syntax of Kubernetes or of EKS",
    explanation: "\
Checks keys and values in a node group's `Labels`, in `--node-labels` wherever user data passes it,
and in Bottlerocket's `node-labels`. EKS is stricter than the kubelet: it refuses an empty value, and
its API model caps the whole key at 63 characters, which is a warning.",
    source: "https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/",
    checks: &[Check::Pool(check_property), Check::Pool(check_user_data)],
};

const MAX_API_KEY: usize = 63;

fn check_property(pool: Pool, findings: &mut Findings) {
    for (key, value) in pool.get("Labels").entries() {
        let is_well_formed = Reader::Eks.check("label key", key, Form::QualifiedName, findings);
        if is_well_formed && key.as_str().len() > MAX_API_KEY {
            findings
                .report(
                    key,
                    format!("the label key `{key}` has more than {MAX_API_KEY} characters"),
                )
                .help("the EKS API counts the prefix too; shorten the key")
                .severity(Severity::Warning);
        }
        if value.is("") {
            findings.report(value, format!("the label `{key}` has an empty value")).help(
                "EKS refuses that, though Kubernetes allows it; give a value such as \"true\"",
            );
        }
        Reader::Eks.check("label value", value, Form::LabelValue, findings);
    }
}

fn check_user_data(pool: Pool, findings: &mut Findings) {
    let Some(boot) = pool.boot() else { return };
    // A hole may hold any number of further labels.
    for label in boot.node_labels().iter().filter(|label| label.key.known().is_some()) {
        Reader::Kubelet.check("label key", label.key, Form::QualifiedName, findings);
        // Without a `=`, the kubelet gives the label an empty value.
        if let Some(value) = label.value {
            Reader::Kubelet.check("label value", value, Form::LabelValue, findings);
        }
    }
}
