use super::autoscaler::{NODE_TEMPLATE, PREFIX, URL};
use super::own_tags;
use super::reader::Reader;
use crate::edit::Fix;
use crate::eks::Pool;
use crate::eval::{HOLE, Text, Value};
use crate::finding::{Findings, Severity};
use crate::rules::limits::meant;
use crate::rules::{Check, Rule, closest, quoted};

pub static RULE: Rule = Rule {
    name: "malformed-autoscaler-tag",
    severity: Severity::Warning,
    summary: "Cluster Autoscaler cannot read a tag that is meant for it",
    explanation: "\
Tags under `k8s.io/cluster-autoscaler/node-template/` tell the autoscaler what an empty group's nodes
will look like. It skips a misspelt key, and a taint whose value is not `value:Effect` in the
kubelet's spelling, without a word. It then scales up the wrong group, or none.

The fix corrects the spelling. It is unsafe, since the autoscaler starts to act on the tag.",
    source: URL,
    checks: &[Check::Pool(check)],
};

const KINDS: [&str; 4] = ["label", "taint", "resources", "autoscaling-options"];

fn check(pool: Pool, findings: &mut Findings) {
    for (key, value) in own_tags(pool) {
        if let Some((wrong, right)) = misspelling(key) {
            let corrected = |segment: Text<'_>| {
                if segment.span() == wrong.span() { right.to_owned() } else { segment.to_string() }
            };
            let meant = key.split('/').map(corrected).collect::<Vec<_>>().join("/");
            let is_taken = own_tags(pool).into_iter().any(|(other, _)| other.to_string() == meant);
            findings
                .report(wrong, format!("the autoscaler reads `{right}` here, not `{wrong}`"))
                .help(format!("it ignores this tag; write `{right}`"))
                .fix((!is_taken).then(|| correction(wrong, right)));
        } else if let Some(hint) =
            key.strip_prefix(PREFIX).and_then(|k| k.strip_prefix(NODE_TEMPLATE))
            && hint.as_str().starts_with("taint/")
        {
            check_taint(value, findings);
        }
    }
}

/// The one segment by which the key misses being the autoscaler's, and what belongs there.
fn misspelling(key: Text) -> Option<(Text, &'static str)> {
    let of_hint: [&[&str]; 4] = [&["k8s.io"], &["cluster-autoscaler"], &["node-template"], &KINDS];
    let expected = match key.split('/').count() {
        ..3 => return None,
        // The last segment of a discovery tag is free.
        3 => &of_hint[..2],
        _ => &of_hint[..],
    };
    let pairs = key.split('/').zip(expected);
    let mut misses = pairs.filter(|(segment, choices)| !choices.contains(&segment.as_str()));
    let (Some((wrong, choices)), None) = (misses.next(), misses.next()) else { return None };
    let word = wrong.known()?;
    Some((wrong, meant(word, choices).or_else(|| closest(word, choices.iter().copied()))?))
}

fn check_taint(value: Value, findings: &mut Findings) {
    let Some(text) = value.text().filter(|text| !text.as_str().ends_with(HOLE)) else { return };
    let effects = Reader::Kubelet.effects();
    let effect = text.split_once(':').map(|(_, effect)| effect);
    if effect.unwrap_or(text).known().is_none()
        || effect.is_some_and(|e| effects.contains(&e.as_str()))
    {
        return;
    }
    findings
        .report(value, format!("the autoscaler cannot read `{text}` as a taint"))
        .help(format!(
            "it plans as if the nodes had none; write `value:Effect`, with {} as the effect",
            quoted(effects, "or")
        ))
        .fix(effect.and_then(|effect| Some(correction(effect, meant(effect.as_str(), effects)?))));
}

fn correction(wrong: Text, right: &str) -> Fix {
    Fix::risky(format!("write `{right}`"), "the autoscaler starts to act on the tag")
        .in_any_scenario()
        .replace_text(wrong, right)
}
