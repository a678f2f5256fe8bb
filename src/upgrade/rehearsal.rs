//! Holding the result of an upgrade against the stack as it was, as `check --base` would.

use super::Topic;
use super::draft::Entry;
use crate::change::Outline;
use crate::engine::Group;
use crate::finding::{Finding, Severity};
use crate::review::consequences;
use crate::rules::review::{cluster, launch, node_group, rollout, version};

/// The node groups that are replaced. Fails if the update would fail, or lose a cluster.
pub(super) fn rehearse(before: &Group, after: &Group) -> Result<Vec<(String, Entry)>, Entry> {
    let mut outlines = before.inspect(|opened| Outline::of(opened.model)).into_iter();
    let findings = after.inspect(|opened| Some(consequences(&outlines.next()?, opened)));
    let mut replaced = Vec::new();
    for mut finding in findings.into_iter().flatten().flatten() {
        let rule = finding.rule;
        let is = |rules: &[&str]| rules.contains(&rule);
        // The step has been judged already, and from a retired version any is allowed.
        let is_refused = finding.severity == Severity::Error
            && !is(&[version::JUMP.name, version::DOWNGRADE.name]);
        if is_refused || is(&[cluster::REPLACED.name, cluster::DELETED.name, launch::SWITCHED.name])
        {
            finding.message = finding.message.replace(" will ", " would ");
            if is(&[rollout::MIXED.name]) {
                finding.message += ", and the two have to be deployed one after the other";
            }
            return entry(after, Topic::Untouched, &finding).map_or(Ok(Vec::new()), Err);
        }
        if is(&[node_group::REPLACED.name]) {
            replaced.extend(finding.resource.clone().zip(entry(after, Topic::Disrupted, &finding)));
        }
    }
    Ok(replaced)
}

fn entry(group: &Group, topic: Topic, finding: &Finding) -> Option<Entry> {
    let mut sources = group.units.iter().map(|unit| &unit.source);
    let own = sources.clone().find(|it| *it.path() == finding.location.file);
    // In a parameter file, it is told at the top of the first template.
    let offset = own.map_or(0, |_| finding.location.span.start());
    Some(Entry {
        topic,
        file: own.or(sources.next())?.clone(),
        offset,
        text: finding.message.clone(),
    })
}
