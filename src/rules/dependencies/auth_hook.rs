//! Rewriting the `eks-auth-update-hook` app, which edited `aws-auth`, as an access entry.

use crate::edit::{Fix, Fragment};
use crate::eks::{Cluster, Model};
use crate::eval::Resource;
use crate::rules::naming::unused_name;
use crate::syntax::{Entry, Node};
use crate::template::{Declaration, refers_to};

const MODE: &str = "AccessConfig.AuthenticationMode";

pub fn is_auth_hook(app: Resource) -> bool {
    let id = app.get("Location.ApplicationId").text();
    id.is_some_and(|id| id.as_str().ends_with(":applications/eks-auth-update-hook"))
}

/// The cluster that the hook serves, if the stack has it.
pub fn hooked_cluster<'t>(model: &'t Model<'t>, app: Resource<'t>) -> Option<Cluster<'t>> {
    model.cluster_named(app.get("Parameters.ClusterName"))
}

/// The fix, or the reason why there is none.
pub fn to_access_entry<'t>(model: &'t Model<'t>, app: Resource<'t>) -> Result<Fix, String> {
    let scope = app.scope();
    let siblings = || model.template.resources.iter().filter(|it| it.stack == scope.index);
    let given = |name: &str| {
        let value = app.get("Parameters").get(name).written();
        value.map(Fragment::copy).ok_or_else(|| format!("the app is given no `{name}`"))
    };
    let properties = Fragment::map([
        ("ClusterName", given("ClusterName")?),
        ("PrincipalArn", given("NodeInstanceRoleArn")?),
        ("Type", Fragment::text("EC2_LINUX")),
    ]);
    let is_trigger = |resource: &&Declaration| {
        let properties = resource.body().get("Properties");
        properties.is_some_and(|all| {
            all.entries().count() == 1
                && all.get("ServiceToken").is_some_and(|token| refers_to(token, app.name()))
        })
    };
    let triggers = siblings().filter(is_trigger);
    let gone: Vec<&Declaration> = std::iter::once(app.declaration).chain(triggers).collect();
    let is_gone = |name: &Node| gone.iter().any(|resource| name.as_str() == Some(resource.name));
    let uses_gone = |node: &'t Node<'t>| gone.iter().any(|resource| refers_to(node, resource.name));

    let mut awaited: Vec<&str> = (gone.iter().flat_map(|resource| resource.depends_on()))
        .filter(|name| !is_gone(name))
        .filter_map(Node::as_str)
        .collect();
    let cluster = hooked_cluster(model, app);
    let by_name = cluster
        .map(|it| it.resource.declaration)
        .filter(|it| it.stack == scope.index)
        .map(|it| it.name);
    awaited.extend(by_name.filter(|name| !refers_to(app.declaration.body(), name)));
    awaited.sort_unstable();
    awaited.dedup();
    let mut entry = vec![("Type", Fragment::text("AWS::EKS::AccessEntry"))];
    let condition = gone.iter().rev().find_map(|resource| resource.condition);
    entry.extend(condition.map(|name| ("Condition", Fragment::copy(name))));
    if !awaited.is_empty() {
        entry.push(("DependsOn", Fragment::List(awaited.iter().map(Fragment::text).collect())));
    }
    entry.push(("Properties", properties));

    let name = unused_name(scope, "NodeAccessEntry");
    let resources = scope.root().get("Resources").ok_or("the template has no resources")?;
    let consequence = "the cluster needs an authentication mode of `API_AND_CONFIG_MAP` or `API`, \
                       and cannot return from it";
    let mut fix = Fix::risky(format!("replace the app by the access entry `{name}`"), consequence)
        .in_any_scenario()
        .insert_entry(
            resources,
            siblings().take_while(|it| *it != app.declaration).count(),
            &name,
            Fragment::map(entry),
        );
    for resource in siblings() {
        if gone.contains(&resource) {
            fix = fix.remove_member(resource.entry.key.span);
            continue;
        } else if uses_gone(resource.body()) {
            return Err(format!("`{}` uses a value of the app", resource.name));
        }
        for (at, old) in resource.depends_on().iter().filter(|old| is_gone(old)).enumerate() {
            fix = match at {
                0 => fix.replace_node(old, Fragment::text(&name)),
                _ => fix.remove_member(old.span),
            };
        }
    }
    if let Some(outputs) = scope.root().entry("Outputs") {
        let stale: Vec<&Entry> = outputs.value.entries().filter(|o| uses_gone(&o.value)).collect();
        let parent = scope.creator().map(|creator| model.template.scope(creator.stack).root());
        let is_read = |it: &&&Entry| {
            parent.is_some_and(|root| root.mentions(&format!("Outputs.{}", it.name())))
        };
        if let Some(output) = stale.iter().find(is_read) {
            return Err(format!("the parent stack uses the output `{}`", output.name()));
        }
        if let Some(output) = stale.iter().find(|it| it.value.get("Export").is_some()) {
            return Err(format!("other stacks may import the output `{}`", output.name()));
        }
        let all = stale.len() == outputs.value.entries().count();
        let removed = if all { vec![outputs] } else { stale };
        fix = removed.iter().fold(fix, |fix, entry| fix.remove_member(entry.key.span));
    }
    match cluster.filter(|cluster| cluster.get(MODE).known_or("CONFIG_MAP") == Some("CONFIG_MAP")) {
        Some(cluster) if cluster.get(MODE).written().is_some_and(|it| it.as_scalar().is_none()) => {
            Err("the cluster's `AuthenticationMode` is computed, and may rule out access entries"
                .into())
        }
        Some(cluster) => {
            Ok(fix.set(cluster.resource.properties(), MODE, Fragment::text("API_AND_CONFIG_MAP")))
        }
        None => Ok(fix),
    }
}
