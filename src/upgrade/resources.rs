//! Replacing resources that can no longer be created, by the fixes of the rules that report them.

use rustc_hash::FxHashSet;

use super::draft::View;
use super::rewrite::Rewrite;
use super::{Context, Stage, Topic};
use crate::edit::Fix;
use crate::eks::LAUNCH_CONFIGURATION;
use crate::eval::Resource;
use crate::rules::{hooked_cluster, is_auth_hook, to_access_entry, to_launch_template};

/// Converts the launch configurations that cannot get in each other's way. The rest take further turns.
pub(super) fn next_launch_templates(view: &View, context: &mut Context) -> Rewrite {
    let (mut rewrite, mut is_closed) = (Rewrite::default(), false);
    // A title has the new name, which two may want.
    let (mut converted, mut titles) = (FxHashSet::default(), FxHashSet::default());
    for pool in context.pools(view.model) {
        let configuration = || pool.launch().filter(|it| it.resource.is(LAUNCH_CONFIGURATION));
        let conversion = || configuration().map(|it| (it.resource, to_launch_template(it)));
        let Some((launch, fix)) = view.model.scenario.first(conversion) else { continue };
        if !converted.contains(&launch.span()) {
            let title = fix.as_ref().ok().map(|fix| fix.title.clone());
            let is_entangled = fix.as_ref().is_ok_and(|fix| reaches_into_another(fix, launch));
            let has_to_wait =
                is_closed || titles.contains(&title) || is_entangled && !converted.is_empty();
            if has_to_wait || !apply(launch, fix, view, context, &mut rewrite) {
                continue;
            }
            converted.insert(launch.span());
            titles.insert(title);
            is_closed = is_entangled;
        }
        context.roll(pool, &mut rewrite);
    }
    rewrite
}

/// Whether another launch configuration names this one.
fn reaches_into_another(fix: &Fix, launch: Resource) -> bool {
    let template = launch.scenario.template;
    let mut changed = fix.changes().iter().filter_map(|it| template.resource_at(it.target()));
    changed.any(|other| other.type_name == LAUNCH_CONFIGURATION && other != launch.declaration)
}

/// Converts one `eks-auth-update-hook` app.
pub(super) fn next_access_entry(view: &View, context: &mut Context) -> Rewrite {
    let (model, mut rewrite) = (view.model, Rewrite::default());
    for app in model.scenario.declared("AWS::Serverless::Application") {
        let converted = || {
            is_auth_hook(app)
                .then(|| (to_access_entry(model, app), hooked_cluster(model, app).is_some()))
        };
        let Some((fix, has_cluster)) = model.scenario.first(converted) else { continue };
        if apply(app, fix, view, context, &mut rewrite) {
            rewrite.remark(Topic::Deploy(Stage::Access), app, "the access entry");
            if !has_cluster {
                let text = "set the cluster's `AccessConfig.AuthenticationMode` to `API_AND_CONFIG_MAP` \
                            first, or EKS refuses the access entry";
                rewrite.remark(Topic::ByHand, app, text);
            }
            break;
        }
    }
    rewrite
}

/// Gives whether the fix is taken.
fn apply(
    old: Resource,
    fix: Result<Fix, String>,
    view: &View,
    context: &mut Context,
    rewrite: &mut Rewrite,
) -> bool {
    let reason = match fix {
        Ok(fix)
            if !context.is_untouched(old)
                && view.can_apply(fix.changes())
                && rewrite.take(&fix, old).is_ok() =>
        {
            rewrite.remark(Topic::Changed, old, format!("`{}`: {}", old.name(), fix.title));
            return true;
        }
        Ok(_) => "it is shared through an anchor, or holds a comment that would be lost".into(),
        Err(reason) => reason,
    };
    context.leave(old, old.span(), &reason, rewrite);
    false
}
