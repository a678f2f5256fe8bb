//! Letting go of a node group's `ReleaseVersion` where it does not suit the new version or image.

use super::look_ups::look_ups;
use super::rewrite::Rewrite;
use super::{Context, Topic};
use crate::catalog::{Os, Version};
use crate::edit::{Change, Fragment};
use crate::eks::Pool;
use crate::eval::{Text, Value};
use crate::syntax::Node;
use crate::template::{Call, Function, referent};

const KEY: &str = "ReleaseVersion";

/// What the property comes to in some scenario.
struct Pin<'t> {
    value: Value<'t>,
    text: Text<'t>,
    /// The branch of a `Fn::If` that yields it.
    branch: Option<&'t Node<'t>>,
}

/// Whether the release is looked up for another system than the one that the nodes now run. Where
/// theirs is unknown, only Amazon Linux 2 counts as another, since it has no newer releases.
pub(super) fn is_of_other_image(pool: Pool) -> bool {
    let looked_up = pool.looked_up_release().and_then(|(_, path)| path.os);
    looked_up.is_some_and(|os| pool.image().os.map_or(os == Os::Al2, |own| own != os))
}

pub(super) fn unpin<'t>(pool: Pool<'t>, target: Version, context: &Context, rewrite: &mut Rewrite) {
    let is_due = || pool.exists() && pool.is_bootstrapped_by_eks() == Some(true);
    let outcomes = pool.model.scenario.explore(|| is_due().then(|| stale_pin(pool, context)));
    let pins: Vec<&Pin> = outcomes.outcomes.iter().filter_map(|it| it.value.as_ref()).collect();
    let is_all_stale = pins.len() == outcomes.outcomes.len();
    let goes_whole = is_all_stale || pins.iter().any(|pin| pin.branch.is_none());
    for pin in pins {
        let is_emptied = pin.branch.is_some_and(|branch| may_be_empty(pool, branch))
            && pin.text.known().is_some()
            && rewrite.overwrite(pool.model.template, pin.text, "").is_ok();
        match pin.branch {
            _ if is_emptied => {}
            Some(branch) if !goes_whole => {
                rewrite.replace(branch, Fragment::call("Ref", Fragment::text("AWS::NoValue")))
            }
            _ => rewrite.change(Change::Remove { member: pin.value.site() }),
        }
        let (name, release) = (pool.resource.name(), pin.text.known().unwrap_or("from SSM"));
        let text =
            format!("`{name}` loses its `{KEY}` {release}, and gets the newest for {target}");
        rewrite.remark(Topic::Changed, pin.value.site(), text);
    }
}

fn stale_pin<'t>(pool: Pool<'t>, context: &Context) -> Option<Pin<'t>> {
    let (value, template) = (pool.get(KEY), pool.model.template);
    let text = value.text().filter(|text| !template.merely_compares(text.span()))?;
    let follows_version = value.mapping().is_some_and(|table| {
        look_ups(template).iter().any(|it| it.mapping == table.name() && it.is_by_version())
    });
    let is_old = text.known().and_then(Version::leading).is_some_and(|it| context.replaces(it))
        && !follows_version
        && pool.image().os != Some(Os::Bottlerocket);
    let is_if = |node: &&Node| Call::of(node).is_some_and(|call| call.function == Function::If);
    let choice = value.written().filter(is_if);
    let branch = value.reached().filter(|it| choice.is_some_and(|all| all.span.contains(it.span)));
    (is_old || is_of_other_image(pool)).then_some(Pin { value, text, branch })
}

/// Whether the branch is a parameter that, when empty, leaves the property out.
fn may_be_empty<'t>(pool: Pool<'t>, branch: &'t Node<'t>) -> bool {
    let (scenario, scope) = (pool.model.scenario, pool.resource.scope());
    let Some(parameter) = referent(branch).and_then(|name| scope.parameter(name)) else {
        return false;
    };
    let empty = scenario.supplying(parameter.index, Text::derived(scenario.arena, "", branch.span));
    let resource = empty.resource(pool.resource.declaration);
    empty.first(|| resource.get(KEY).is("").then_some(())).is_none()
}
