//! Taking the call of `bootstrap.sh` out of user data, and putting a NodeConfig part in.

use std::collections::BTreeMap;

use bumpalo::Bump;
use indexmap::IndexSet;

use super::arguments::{Arguments, EXTRA_ARGS, Speller, stray};
use super::cluster_fact::{Fact, Source};
use super::node_config::{NodeConfig, Writer};
use super::parameters::{Names, Purpose, Successor};
use super::{Conversion, leftovers};
use crate::catalog::Os;
use crate::edit::{Change, Fix, Fragment, splice_range};
use crate::eks::{Launch, Pool};
use crate::eval::{Outcome, Text};
use crate::rules::{MIME_BOUNDARY, SCRIPT_TYPE, mime_envelope, retire_call};
use crate::source::Span;
use crate::syntax::{Node, Quoting};
use crate::template::{Call, Function, Parameter, SubPart, sub_parts};
use crate::upgrade::context::ResourceId;
use crate::upgrade::rewrite::{Obstacle, Rewrite, borrowed, take_splices};
use crate::userdata::{Boot, Bootstrap, Content, Encoding, NODE_CONFIG_TYPE, Part};

/// Converts the user data in each scenario in which it is not for another system.
pub(super) fn convert(
    pool: Pool,
    id: &ResourceId,
    names: &mut Names,
    conversion: &mut Conversion,
) -> Result<(), Obstacle> {
    let scenario = pool.model.scenario;
    let (cluster, mut kept) = (pool.certain_cluster(), Vec::new());
    let exploration = scenario.explore(|| {
        let (reference, os) = pool.exists().then(|| (pool.launch_reference(), pool.image().os))?;
        let Some(launch) = pool.launch() else {
            let reason =
                "it may use a launch template from elsewhere, whose user data cannot be seen";
            return (!reference.is_absent()).then(|| Err(Obstacle::at(reference.site(), reason)));
        };
        let (boot, user_data) = (launch.boot(), launch.get("UserData").reached());
        let calls_bootstrap = !boot.bootstraps.is_empty();
        if os.is_some_and(|os| os != Os::Al2) || os.is_none() && !calls_bootstrap {
            kept.extend(user_data.filter(|_| calls_bootstrap && os != Some(Os::Al2023)));
            return None;
        }
        // Read here, so that each of its values gets a scenario.
        if let Some(Source::Property(range)) = cluster.and_then(|it| Fact::ServiceRange.source(it))
        {
            range.text();
        }
        Some(Ok((launch, boot, user_data)))
    });
    let mut writer = Writer { pool, cluster, id, names, conversion };
    for Outcome { trail, value } in exploration.outcomes {
        let (launch, with_defaults, user_data) = value?;
        if let Some(node) = user_data.filter(|node| kept.contains(node)) {
            return Err(Obstacle::at(node, "its user data also serves another system"));
        }
        scenario.rerun_unpinned(&trail, || rewrite(&mut writer, launch, &with_defaults))?;
    }
    Ok(())
}

/// Runs with the parameters unknown, so that the NodeConfig follows them and not their defaults.
fn rewrite<'t>(
    writer: &mut Writer<'t, '_>,
    launch: Launch<'t>,
    with_defaults: &Boot<'t>,
) -> Result<(), Obstacle> {
    let (pool, boot, site) = (writer.pool, launch.boot(), launch.get("UserData").site());
    leftovers::review(pool, &boot, &mut writer.conversion.rewrite)?;
    let Some(call) = only_call(pool, &boot, site)? else { return Ok(()) };
    if with_defaults.has_gaps {
        return Err(Obstacle::at(site, "its script cannot be followed"));
    }
    let start =
        boot.mime().and_then(|mime| mime.parts.first()).map_or(boot.text, |it| it.delimiter);
    let host = start.starts().last().map(|cursor| cursor.scalar);
    let speller =
        Speller { template: pool.model.template, host: host.filter(|it| is_sub(launch, it)) };
    let mut arguments = Arguments::of(call)?;
    // `bootstrap.sh` works out what is given as empty, and nodeadm does not.
    let defaults = with_defaults.bootstraps.iter().flat_map(|call| &call.options);
    let mut empty = defaults
        .filter(|it| it.value.is_some_and(Text::is_empty) && it.name.as_str() != EXTRA_ARGS);
    if let Some(option) = empty.find(|it| spelled(&arguments).contains_key(it.name.as_str())) {
        let reason =
            format!("`{}` is empty by default, which a NodeConfig cannot say", option.name);
        return Err(Obstacle::at(option.name, reason));
    }
    let mut passed_flags = None;
    if let Some((parameter, word)) = arguments.free_form {
        let own = spelled(&arguments);
        let default =
            spread_default(pool.model.scenario.arena, parameter, with_defaults, &mut arguments)?;
        let successor = Successor {
            fixes_old_default: spelled(&arguments) != own,
            adds_to_own_flags: own.contains_key(EXTRA_ARGS),
            ..Successor::new(launch.resource, parameter, Purpose::KubeletFlags, default)?
        };
        passed_flags = Some(format!("${{{}}}", successor.name));
        writer.conversion.parameters.replace(successor, word.span());
    }
    let mut config = NodeConfig::of(writer, arguments, speller)?;
    config.flags.extend(passed_flags);

    let fix =
        retire_call(Fix::replacing_nodes("rewrite the user data"), call).ok_or_else(|| {
            Obstacle::at(call.call.place(), "`bootstrap.sh` is part of a larger command")
        })?;
    let mut edits = Rewrite::default();
    edits.take(&add_part(fix, &boot, start, config.document()), site)?;
    edits.changes = one_per_scalar(edits.changes, launch, host.filter(|_| speller.host.is_none()))
        .ok_or_else(|| {
            Obstacle::at(site, "its user data is written outside its launch template")
        })?;
    writer.conversion.rewrite.absorb(edits);
    Ok(())
}

fn spelled<'t>(arguments: &Arguments<'t>) -> BTreeMap<String, &'t str> {
    arguments.options.iter().map(|(name, value)| (name.clone(), value.as_str())).collect()
}

/// The call to convert, or `None` if EKS does all the bootstrapping.
fn only_call<'b, 't>(
    pool: Pool<'t>,
    boot: &'b Boot<'t>,
    site: Span,
) -> Result<Option<&'b Bootstrap<'t>>, Obstacle> {
    let is_merged = pool.is_bootstrapped_by_eks() == Some(true);
    let is_flawed = boot.mime().is_some_and(|mime| {
        !mime.flaws.is_empty()
            || mime.boundary.is_none()
            || mime.parts.iter().any(Part::has_malformed_type)
    });
    let reason = match &boot.bootstraps[..] {
        _ if is_flawed => {
            "its MIME has a flaw that nodeadm does not forgive; `ekslint check` shows it"
        }
        _ if boot.content() == Some(Content::Unknown) => "its user data cannot be read",
        [] if is_merged || !boot.node_configs.is_empty() => return Ok(None),
        [] => "no call of `bootstrap.sh` can be seen in its user data",
        [_, second, ..] => {
            let reason = "it has several calls of `bootstrap.sh`, and a NodeConfig is the same for every node";
            return Err(Obstacle::at(second.call.place(), reason));
        }
        _ if boot.encoding != Encoding::ByFunction => {
            "its user data is not plain text under `Fn::Base64`"
        }
        _ if !boot.node_configs.is_empty() => {
            "its user data has a NodeConfig beside `bootstrap.sh`"
        }
        _ if boot.may_skip_bootstrap => "it calls `bootstrap.sh` only on some paths",
        _ if boot.mime().is_none() && boot.text.as_str().contains(MIME_BOUNDARY) => {
            "its script holds MIME"
        }
        [call] if matches!(boot.content(), None | Some(Content::Script)) => return Ok(Some(call)),
        _ => "its user data is neither a script with `#!` nor MIME",
    };
    Err(Obstacle::at(site, reason))
}

/// Moves the options in the parameter's default to `arguments`, and gives the kubelet's flags in it.
fn spread_default<'t>(
    arena: &'t Bump,
    parameter: &Parameter<'t>,
    with_defaults: &Boot<'t>,
    arguments: &mut Arguments<'t>,
) -> Result<Option<String>, Obstacle> {
    let Some((default, call)) = parameter.default.zip(with_defaults.bootstraps.first()) else {
        return Ok(None);
    };
    if let Some(word) = call.positionals.get(1) {
        return Err(stray(*word));
    } else if default.as_str().is_some_and(|text| text.contains(['$', '`'])) {
        return Err(Obstacle::at(default, format!("`{}` leans on the shell", parameter.name)));
    }
    let mut flags = String::new();
    for option in call.options.iter().filter(|option| default.span.contains(option.name.span())) {
        let value = option.value.ok_or_else(|| stray(option.name))?;
        if option.name.as_str() != EXTRA_ARGS {
            arguments.set(
                option.name.to_string(),
                Text::derived(arena, value.as_str(), call.call.place()),
            );
        } else if arguments.take(EXTRA_ARGS).is_some() {
            return Err(Obstacle::at(option.name, format!("`{EXTRA_ARGS}` is given twice")));
        } else {
            flags = value.to_string();
        }
    }
    Ok(Some(flags))
}

/// Puts the NodeConfig before `start`, as the first part of a MIME document.
fn add_part(fix: Fix, boot: &Boot, start: Text, config: Option<String>) -> Fix {
    let part = config.map(|config| format!("Content-Type: {NODE_CONFIG_TYPE}\n\n{config}\n"));
    match (boot.mime(), part) {
        (Some(_), None) => fix,
        (Some(_), Some(part)) => fix.prepend_text(start, format!("{start}\n{part}")),
        (None, part) => {
            let (opening, closing) = mime_envelope(boot.text, part.as_deref(), SCRIPT_TYPE);
            fix.prepend_text(start, opening).append_text(boot.text, closing)
        }
    }
}

fn is_sub(launch: Launch, scalar: &Node) -> bool {
    let path = launch.resource.declaration.body().path_to(scalar.span);
    let mut calls = path.into_iter().filter_map(Call::of);
    calls.any(|call| call.function == Function::Sub && call.arguments().first() == Some(scalar))
}

/// Joins the splices of each scalar, which may have to be spelled anew as a whole. `plain_host`
/// becomes a `Fn::Sub` if it gains a variable. `None` if a scalar lies outside the launch template.
fn one_per_scalar(
    changes: IndexSet<Change>,
    launch: Launch,
    plain_host: Option<&Node>,
) -> Option<IndexSet<Change>> {
    let mut changes = Vec::from_iter(changes);
    for (scalar, splices) in take_splices(&mut changes) {
        let path = launch.resource.declaration.body().path_to(scalar);
        let node = *path.last().filter(|node| node.span == scalar)?;
        let text = node.as_str()?;
        let has_variable =
            |text| sub_parts(text).iter().any(|it| matches!(it, SubPart::Variable(..)));
        if plain_host == Some(node) && splices.iter().any(|(_, with)| has_variable(with)) {
            let whole = splice_range(text, 0..text.len(), borrowed(&splices), |kept| {
                kept.replace("${", "${!")
            })?;
            let sub = Fragment::call("Sub", Fragment::Text(whole));
            let encoding = launch.get("UserData").reached()?;
            changes.push(match Call::of(encoding).is_some_and(|call| call.argument == node) {
                true => {
                    Change::Replace { node: encoding.span, with: Fragment::call("Base64", sub) }
                }
                false => Change::Replace { node: scalar, with: sub },
            });
        } else {
            // The lines of a `|` block are edited one by one, and those between keep their bytes.
            let is_literal = matches!(node.as_scalar()?.quoting, Quoting::Literal(_));
            let is_apart =
                |gap| is_literal && text.get(gap).is_some_and(|gap: &str| gap.contains('\n'));
            for near in splices.chunk_by(|(a, _), (b, _)| !is_apart(a.end..b.start)) {
                let range = near.first()?.0.start..near.last()?.0.end;
                let with = splice_range(text, range.clone(), borrowed(near), str::to_owned)?;
                changes.push(Change::Splice { scalar, range, with });
            }
        }
    }
    Some(changes.into_iter().collect())
}
