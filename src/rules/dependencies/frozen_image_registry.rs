use super::mention::{mentions, report_all};
use crate::edit::Fix;
use crate::eks::Model;
use crate::eval::Text;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "frozen-image-registry",
    severity: Severity::Warning,
    summary: "An EKS stack pulls from `k8s.gcr.io`",
    explanation: "\
The registry is frozen. It has redirected to `registry.k8s.io` since 2023-03-20, and gets no
releases from Kubernetes 1.27 on. The host alone, as in a list of allowed domains, counts only under
a name with `image`, `registry` or `repo` in it.

The fix writes the new name.",
    source: "https://github.com/kubernetes/registry.k8s.io",
    checks: &[Check::Template(check)],
};

const SUCCESSOR: &str = "registry.k8s.io";

fn check<'t>(model: &'t Model<'t>, findings: &mut Findings) {
    let mut places = mentions(model, "k8s.gcr.io");
    // Bottlerocket's setting names the registry that is not to be used.
    let is_mirrored = |place: &Text| {
        let scalar = place.starts().next().and_then(|start| start.scalar.as_str());
        scalar.is_some_and(|text| text.contains("container-registry.mirrors"))
    };
    places.retain(|place| !is_mirrored(place) && is_pulled_from(model, *place));
    let Some(draft) = report_all(&places, "`k8s.gcr.io` is frozen", findings) else { return };
    let fix = Fix::risky(
        format!("pull from `{SUCCESSOR}`"),
        "the pods or nodes that use the images are replaced",
    );
    draft
        .help(format!(
            "it gets no new releases, and works only through a redirect; write `{SUCCESSOR}`"
        ))
        .fix(places.iter().fold(fix, |fix, place| fix.replace_text(*place, SUCCESSOR)));
}

/// A firewall's or a proxy's list of hosts has the name too.
fn is_pulled_from(model: &Model, host: Text) -> bool {
    let Some((scalar, range)) = host.stretch() else { return true };
    let text = Text::written(scalar).as_str();
    let line = text[..range.start].rsplit('\n').next().unwrap_or_default();
    let above = model.template.root.path_to(scalar.span).into_iter().rev();
    let keys = above.filter_map(|node| Some(node.as_map()?.written_at(scalar.span)?.name()));
    let is_about_images = |name: &str| {
        let name = name.to_ascii_lowercase();
        ["image", "registr", "repo"].iter().any(|word| name.contains(word))
    };
    // The second key is the name of a parameter, above its `Default`.
    text[range.end..].starts_with('/') || keys.take(2).chain([line]).any(is_about_images)
}
