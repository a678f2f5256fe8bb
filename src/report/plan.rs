//! The plan that ends an upgrade.

use std::fmt::Write;

use anstyle::Style;

use super::{Presentation, printable};
use crate::upgrade::{Note, Plan, Stage, Topic};

const STAGES: [(Stage, &str); 3] = [
    (
        Stage::ControlPlane,
        "The control plane, in an update of its own: a stack's rollback does not undo it",
    ),
    (Stage::Access, "Access for the nodes"),
    (Stage::Nodes, "The nodes, once the control plane has the new version"),
];

/// `is_written` tells an upgrade from its preview.
pub fn plan(plan: &Plan, is_written: bool, presentation: Presentation) -> String {
    let list = |topic, indent: &str| -> String {
        let line = |Note { location, text, .. }: &Note| {
            let place = format!("{}:{}", printable(&location.path()), location.start.line);
            let place = presentation.paint(Style::new().dimmed(), place);
            let line = format!("{place}: {}", printable(text));
            presentation.fit_item(indent, &line) + "\n"
        };
        plan.about(topic).map(line).collect()
    };
    let stages = STAGES.map(|(stage, title)| (title, list(Topic::Deploy(stage), "     ")));
    let mut order = String::new();
    for (at, (title, lines)) in stages.iter().filter(|(_, lines)| !lines.is_empty()).enumerate() {
        let number = format!("  {}. ", at + 1);
        _ = write!(order, "{number}{}\n{lines}", presentation.fit_beside(number.len(), title));
    }
    let sections = [
        ("Changed", list(Topic::Changed, "  ")),
        ("Replaced or rolled on deployment", list(Topic::Disrupted, "  ")),
        ("Deploy in this order", order),
        ("Left untouched", list(Topic::Untouched, "  ")),
        ("To do by hand", list(Topic::ByHand, "  ")),
    ];
    let mut text = String::new();
    for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        _ = writeln!(text, "{}\n{lines}", presentation.paint(Style::new().bold(), title));
    }
    let verb = if is_written { "Rewrote" } else { "Would rewrite" };
    text + &match plan.changes.len() {
        0 => "Nothing was changed.\n".to_owned(),
        1 => format!("{verb} 1 file.\n"),
        count => format!("{verb} {count} files.\n"),
    }
}
