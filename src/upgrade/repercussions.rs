//! What else a template makes of a parameter that holds the version.

use super::rewrite::{Obstacle, Rewrite};
use super::{Context, Topic};
use crate::catalog::Version;
use crate::eks::{CLUSTER, NODEGROUP};
use crate::eval::{Candidate, Input, Resource, Scenario, Text};
use crate::template::{Declaration, Parameter};

/// A resource in the scenario of the defaults.
struct Presence {
    exists: bool,
    /// That of a cluster or a node group, with a mark for each unknown part.
    name: Option<String>,
}

impl Presence {
    fn of<'t>(scenario: &'t Scenario<'t>, declaration: &'t Declaration<'t>) -> Option<Self> {
        let resource = scenario.resource(declaration);
        let keys = [(CLUSTER, "Name"), (NODEGROUP, "NodegroupName")];
        let key = keys.into_iter().find(|(type_name, _)| resource.is(type_name));
        scenario.first(|| {
            let name = key.and_then(|(_, key)| resource.get(key).text());
            Some(Self {
                exists: resource.exists(),
                name: name.map(|name| name.as_str().to_owned()),
            })
        })
    }
}

/// Fails if giving `target` to the `moved` parameters would do more harm than an upgrade does.
pub(super) fn review<'t>(
    before: &'t Scenario<'t>,
    moved: &[&'t Parameter<'t>],
    target: Version,
    context: &Context,
    rewrite: &mut Rewrite,
) -> Result<(), Obstacle> {
    let Some(first) = moved.first() else { return Ok(()) };
    let value = before.arena.alloc_str(&target.to_string());
    let value = Text::derived(before.arena, value, first.entry.key.span);
    let mut after = before.supplying(first.index, value);
    moved.iter().for_each(|it| after.supply(Input::Parameter(it.index), Candidate::Value(value)));
    let after = &after;
    if let Some(refused) = moved.iter().find(|it| after.first(|| Some(after.given(it))).is_none()) {
        let reason = format!("`Rules` do not allow {target} as `{}`", refused.name);
        return Err(Obstacle::at(&refused.entry.key, reason));
    }
    for declaration in &before.template.resources {
        let both = Presence::of(before, declaration).zip(Presence::of(after, declaration));
        let Some((old, new)) = both else { continue };
        compare(before.resource(declaration), old, new, target, context, rewrite)?;
    }
    Ok(())
}

fn compare(
    resource: Resource,
    old: Presence,
    new: Presence,
    target: Version,
    context: &Context,
    rewrite: &mut Rewrite,
) -> Result<(), Obstacle> {
    let id = resource.name();
    let is_renamed = old.name.zip(new.name).is_some_and(|(old, new)| old != new);
    match (old.exists, new.exists) {
        (true, false) if context.is_new_stack => {
            let text = format!("`{id}` is left out, as its condition does not hold for {target}");
            rewrite.remark(Topic::Changed, resource, text);
        }
        (true, false) => {
            let reason = format!("a condition leaves `{id}` out when the version is {target}");
            return Err(Obstacle::at(resource, reason));
        }
        (false, true) => {
            let text = format!("`{id}` is created, as a condition holds for {target}");
            rewrite.remark(Topic::Changed, resource, text);
        }
        (true, true) if is_renamed && !context.is_new_stack => {
            let text = format!("`{id}` is replaced, as its name is made from the version");
            if resource.is(CLUSTER) {
                return Err(Obstacle::at(
                    resource,
                    text.replace(" is replaced", " would be replaced"),
                ));
            }
            rewrite.remark(Topic::Disrupted, resource, text);
        }
        _ => {}
    }
    Ok(())
}
