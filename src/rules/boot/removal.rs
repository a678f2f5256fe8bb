//! Taking a call of `bootstrap.sh` out of user data without losing anything.

use std::collections::BTreeSet;

use crate::edit::{Fix, Fragment};
use crate::eks::Pool;
use crate::eval::{Piece, Text, Value};
use crate::template::Template;
use crate::userdata::{Boot, Bootstrap, NodeLabel, NodeTaint, Site, Statement};

/// Adds the call's removal to `fix`. `None` if that would change what `$?` reports on.
pub(super) fn remove_call(fix: Fix, boot: &Boot, call: &Bootstrap) -> Option<Fix> {
    let shares_statement =
        |other: &Bootstrap| !std::ptr::eq(other, call) && other.call.place() == call.call.place();
    if boot.has_gaps
        || call.is_status_read && !call.follows_bootstrap
        || boot.bootstraps.iter().any(shares_statement)
    {
        return None;
    }
    Some(take_out(fix, call.site.as_ref()?))
}

/// As [`remove_call`], where nodeadm takes over. If `$?` is looked at, it reports success.
pub(crate) fn retire_call(fix: Fix, call: &Bootstrap) -> Option<Fix> {
    Some(match call.site.as_ref()? {
        Site::Statement(Statement { script, range, .. }) if call.is_status_read => {
            let rest = script.as_str()[range.end..].lines().next().unwrap_or_default();
            let with =
                if rest.trim().is_empty() { "true # nodeadm joins the node" } else { "true" };
            fix.overwrite_text(script.slice(range.clone()), with)
        }
        site => take_out(fix, site),
    })
}

fn take_out(fix: Fix, site: &Site) -> Fix {
    match site {
        Site::Entry(key) => fix.remove_member(*key),
        Site::Statement(statement) => {
            let (text, with) = extent(statement);
            fix.overwrite_text(text, with)
        }
    }
}

/// The text to overwrite, and with what.
fn extent<'t>(statement: &Statement<'t>) -> (Text<'t>, &'static str) {
    let Statement { script, range, is_alone } = statement;
    let (before, after) = (&script.as_str()[..range.start], &script.as_str()[range.end..]);
    let (before, after) =
        (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
    let rest =
        after.strip_prefix(';').filter(|rest| !rest.starts_with([';', '&'])).unwrap_or(after);
    let has_own_line = (before.is_empty() || before.ends_with('\n'))
        && (rest.is_empty() || rest.starts_with('\n'));
    if has_own_line && !is_alone {
        let end = script.as_str().len() - rest.strip_prefix('\n').unwrap_or(rest).len();
        // The delimiter of a `Fn::Join` cannot be taken out at one place.
        let mut pieces = script.slice(range.end..end).pieces().filter(|(text, _)| !text.is_empty());
        let is_joined = pieces.next_back().is_some_and(|(_, it)| matches!(it, Piece::Derived(_)));
        (script.slice(before.len()..if is_joined { range.end } else { end }), "")
    } else {
        // `:` does nothing, and keeps the block or the line valid.
        (script.slice(range.clone()), ":")
    }
}

/// The parameters that feed the pieces. One with an empty default may still carry arguments.
fn parameters<'t>(
    pieces: impl Iterator<Item = (&'t str, Piece<'t>)>,
    template: &Template,
) -> BTreeSet<usize> {
    let written = pieces.filter_map(|(_, piece)| match piece {
        Piece::Written(node, _) => template.parameter_at(node.span),
        _ => None,
    });
    written.map(|parameter| parameter.index).collect()
}

/// Whether `kept` passes everything that `removed` does.
pub(super) fn subsumes<'t>(
    kept: &Bootstrap<'t>,
    removed: &Bootstrap<'t>,
    template: &Template,
) -> bool {
    let is_same = |a: Option<Text<'t>>, b: Option<Text<'t>>| {
        a.zip(b).is_some_and(|(a, b)| a.is_same(b) || is_same_source(a, b))
    };
    let has_setting = |(name, value): &(&str, Option<Text<'t>>)| {
        kept.exported.iter().any(|(n, v)| n == name && is_same(*v, *value))
    };
    let has_arguments = removed
        .positionals
        .iter()
        .enumerate()
        .all(|(at, word)| is_same(kept.positionals.get(at).copied(), Some(*word)))
        && removed
            .options
            .iter()
            .all(|option| is_same(kept.option(option.name.as_str()), option.value));
    has_arguments
        && removed.exported.iter().all(has_setting)
        && parameters(removed.line.pieces(), template)
            .is_subset(&parameters(kept.line.pieces(), template))
}

/// Whether both come from the one place, as the uses of a shell variable do.
fn is_same_source(a: Text, b: Text) -> bool {
    a.as_str() == b.as_str() && a.span() == b.span()
}

/// Removes a call from a managed node group's user data, where EKS bootstraps the node anyway.
pub(super) fn leave_to_eks<'t>(
    pool: Pool<'t>,
    boot: &Boot<'t>,
    call: &Bootstrap<'t>,
) -> Option<Fix> {
    // Labels that only some paths set cannot become the whole group's.
    let is_for_all =
        call.kubelet_flags().is_empty() || boot.bootstraps.len() == 1 && !boot.may_skip_bootstrap;
    if pool.launch()?.is_shared() || !is_for_all {
        return None;
    }
    let fix = move_to_node_group(Fix::replacing_nodes("leave bootstrapping to EKS"), pool, call)?;
    remove_call(fix, boot, call)
}

/// Adds to `fix` what gives the node group the call's labels and taints.
/// `None` if the call has any other argument that EKS's own does not.
fn move_to_node_group<'t>(mut fix: Fix, pool: Pool<'t>, call: &Bootstrap<'t>) -> Option<Fix> {
    const PASSED_BY_EKS: [&str; 3] =
        ["--apiserver-endpoint", "--b64-cluster-ca", "--kubelet-extra-args"];
    let template = pool.model.template;
    let filled = call
        .call
        .arguments
        .iter()
        .flat_map(|word| word.pieces())
        .filter(|(text, _)| !text.is_empty());
    let carried = parameters(filled, template);
    if call.positionals.len() > 1
        || call.options.iter().any(|option| !PASSED_BY_EKS.contains(&option.name.as_str()))
        || call
            .exported
            .iter()
            .any(|(name, value)| *name != "KUBELET_EXTRA_ARGS" || value.is_none())
        || !parameters(call.line.pieces(), template).is_subset(&carried)
    {
        return None;
    }
    let (mut labels, mut taints) = (Vec::new(), Vec::new());
    for flag in call.kubelet_flags() {
        match flag.name.as_str() {
            "--node-labels" => flag
                .labels()
                .try_for_each(|item| label(item, pool).map(|new| labels.extend(new)))?,
            "--register-with-taints" => flag
                .taints()
                .try_for_each(|item| taint(item, pool).map(|new| taints.extend(new)))?,
            _ => return None,
        }
    }
    let (properties, existing) = (pool.resource.properties(), pool.get("Labels"));
    if existing.is_absent() && !labels.is_empty() {
        fix = fix.set(properties, "Labels", Fragment::Map(labels));
    } else {
        for (key, value) in labels {
            fix = fix.insert_entry(
                existing.reached().filter(|_| existing.is_map())?,
                usize::MAX,
                &key,
                value,
            );
        }
    }
    Some(if taints.is_empty() { fix } else { fix.append(properties, "Taints", taints) })
}

/// The entry for `Labels`, unless the group has it already. `None` if it cannot go there.
fn label<'t>(label: NodeLabel<'t>, pool: Pool<'t>) -> Option<Option<(String, Fragment)>> {
    let template = pool.model.template;
    let (key, value) = (label.key, label.value.filter(|value| !value.is_empty())?);
    let Fragment::Text(key) = Fragment::yielding(key, template)? else { return None };
    let existing = pool.get("Labels").get(&key);
    if existing.is_absent() {
        return Some(Some((key, Fragment::yielding(value, template)?)));
    }
    existing.text()?.is_same(value).then_some(None)
}

/// The item for `Taints`, unless the group has it already. `None` if it cannot go there.
fn taint<'t>(
    NodeTaint { key, value, effect }: NodeTaint<'t>,
    pool: Pool<'t>,
) -> Option<Option<Fragment>> {
    let template = pool.model.template;
    let effect = match effect?.known()? {
        "NoSchedule" => "NO_SCHEDULE",
        "PreferNoSchedule" => "PREFER_NO_SCHEDULE",
        "NoExecute" => "NO_EXECUTE",
        _ => return None,
    };
    let has_key = |taint: &Value<'t>| taint.get("Key").text().is_some_and(|own| own.is_same(key));
    if let Some(existing) =
        pool.get("Taints").items().into_iter().filter(has_key).find(|t| t.get("Effect").is(effect))
    {
        return (existing.get("Value").known_or("")? == value.map_or(Some(""), Text::known)?)
            .then_some(None);
    }
    let mut entries = vec![("Key", Fragment::yielding(key, template)?)];
    if let Some(value) = value.filter(|value| !value.is_empty()) {
        entries.push(("Value", Fragment::yielding(value, template)?));
    }
    entries.push(("Effect", Fragment::text(effect)));
    Some(Some(Fragment::map(entries)))
}
