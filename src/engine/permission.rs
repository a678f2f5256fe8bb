//! Which changes a fix may make, given all else that depends on the same text.

use crate::edit::{Change, Fix, Fragment, splice_range};
use crate::source::Span;
use crate::syntax::Node;
use crate::template::{Scope, Template};

/// `is_local` if the finding involves no stack but the top one.
pub(super) fn is_permitted(template: &Template, fix: &Fix, is_local: bool) -> bool {
    fix.changes().iter().all(|change| {
        let target = change.target();
        let (scope, parameter) = (template.scope_at(target), template.parameter_at(target));
        let is_shared = scope.index > 0
            || template.region_at(target).is_some_and(|region| region.binding.is_some());
        // New structure may name what only another stack has, and what suits one of
        // a file's or a loop's uses may not suit the others.
        let suits_other_uses = fix.suits_every_scenario && is_rewording(change);
        // A default that is edited alone could fall out of its `AllowedValues` or `AllowedPattern`.
        let loosens_default = matches!(change, Change::Splice { .. })
            && parameter.is_some_and(|parameter| parameter.is_constrained());
        // A mapping takes no function, and any number of resources may share a list in it.
        let restructures_mapping = is_in(scope, "Mappings", target) && !is_rewording(change);
        !scope.is_generated()
            && !restructures_mapping
            && !loosens_default
            && (suits_other_uses || parameter.is_some() || is_local && !is_shared)
            && !upsets_a_comparison(scope, change)
    })
}

fn is_in(scope: Scope, section: &str, target: Span) -> bool {
    scope.root().get(section).is_some_and(|all| all.span.contains(target))
}

fn is_rewording(change: &Change) -> bool {
    matches!(
        change,
        Change::Splice { .. }
            | Change::Replace { with: Fragment::Text(_) | Fragment::Literal(_), .. }
    )
}

/// Whether a default or a mapping's value is rewritten, while a condition, a rule or a mapping
/// knows the old text and not the new.
fn upsets_a_comparison(scope: Scope, change: &Change) -> bool {
    let (root, target) = (scope.root(), change.target());
    if !is_in(scope, "Parameters", target) && !is_in(scope, "Mappings", target) {
        return false;
    }
    let Some(old) = root.path_to(target).last().and_then(|node| node.as_str()) else {
        return false;
    };
    let new = match change {
        Change::Replace { with: Fragment::Text(new), .. } => Some(new.clone()),
        Change::Splice { range, with, .. } => {
            splice_range(old, 0..old.len(), [(range, with.as_str())], str::to_owned)
        }
        _ => None,
    };
    let Some(new) = new else { return false };
    let in_lists = |node: &Node, text: &str| {
        node.as_list().unwrap_or_default().iter().any(|item| item.as_str() == Some(text))
    };
    let in_keys = |node: &Node, text: &str| node.entry(text).is_some();
    let knows_only_old = |section, has: &dyn Fn(&Node, &str) -> bool| {
        let mut found = false;
        if let Some(section) = root.get(section) {
            section.walk(&mut |node| found |= has(node, old) && !has(node, &new));
        }
        found
    };
    knows_only_old("Conditions", &in_lists)
        || knows_only_old("Rules", &in_lists)
        || knows_only_old("Mappings", &in_keys)
}
