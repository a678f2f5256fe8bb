//! What the rules say about themselves.

use std::fmt::Write;

use super::Presentation;
use crate::policy;
use crate::rules::{FAMILIES, Family, Rule};

/// Every rule with its summary, by family.
pub fn list(presentation: Presentation) -> String {
    let families = || FAMILIES.iter().copied().chain(policy::packs());
    let width =
        families().flat_map(|family| family.rules).map(|rule| rule.name.len()).max().unwrap_or(0);
    let mut out = String::new();
    for family in families() {
        _ = writeln!(out, "{} ({})", family.title, family.name);
        for rule in family.rules {
            let name = format!("  {:width$}  {:7}  ", rule.name, rule.severity);
            _ = writeln!(out, "{name}{}", presentation.fit_beside(name.len(), rule.summary));
        }
        out.push('\n');
    }
    out + "`ekslint explain RULE` tells more.\n"
}

pub fn explain(rule: &Rule, presentation: Presentation) -> String {
    let Rule { name, severity, summary, explanation, source, .. } = rule;
    let text = presentation.fit_markdown(&format!("{summary}.\n\n{explanation}"));
    format!("{name} ({severity})\n\n{text}\n\nSource: {source}\n")
}

/// A family's page of the rule reference, as Markdown.
pub fn markdown(family: &Family) -> String {
    let Family { name, title, rules } = family;
    let home = if rules.iter().any(|rule| rule.origin().is_some()) { "rules" } else { "src/rules" };
    let mut out = format!(
        "# {title}\n\n<!-- Generated from {home} by `UPDATE=1 cargo test`. -->\n\n\
         `--select` and `--ignore` take the name of a rule, or `{name}` for all of these.\n\n\
         | Rule | Severity | Reports |\n|---|---|---|\n"
    );
    for Rule { name, severity, summary, .. } in *rules {
        _ = writeln!(out, "| [`{name}`](#{name}) | {severity} | {summary} |");
    }
    for Rule { name, summary, explanation, source, .. } in *rules {
        _ = writeln!(out, "\n## {name}\n\n{summary}.\n\n{explanation}\n\nSource: <{source}>");
    }
    out
}
