//! Rewriting a launch configuration as a launch template.

use heck::ToSnakeCase;

use crate::edit::{Fix, Fragment};
use crate::eks::{AUTO_SCALING_GROUP, LAUNCH_CONFIGURATION, LAUNCH_TEMPLATE, Launch};
use crate::eval::{HOLE, Text};
use crate::rules::naming::unused_name;
use crate::syntax::{Entry, Node};
use crate::template::{Call, Declaration, Function, NESTING_TYPES, refers_to};

/// The properties that a launch template spells the same way.
const UNCHANGED: [&str; 9] = [
    "BlockDeviceMappings",
    "EbsOptimized",
    "ImageId",
    "InstanceType",
    "KernelId",
    "KeyName",
    "MetadataOptions",
    "RamDiskId",
    "UserData",
];
const NAME: &str = "LaunchConfigurationName";
const PUBLIC_ADDRESS: &str = "AssociatePublicIpAddress";

/// The fix, or the reason why there is none.
pub fn to_launch_template(launch: Launch) -> Result<Fix, String> {
    let (scope, declaration) = (launch.resource.scope(), launch.resource.declaration);
    let (old, body) = (declaration.name, declaration.body());
    let (Some(type_name), Some(properties)) = (body.get("Type"), body.get("Properties")) else {
        return Err(format!("`{old}` has no properties"));
    };
    // CloudFormation does not let a logical ID change its type.
    let stem = old.replace("LaunchConfiguration", "LaunchConfig");
    let new = match stem.contains("LaunchConfig") {
        true => unused_name(scope, &stem.replace("LaunchConfig", "LaunchTemplate")),
        false => unused_name(scope, &format!("{old}Template")),
    };
    let name = properties.get(NAME).map(|name| ("LaunchTemplateName".into(), Fragment::copy(name)));
    let mut fix = Fix::replacing_nodes(format!("make it the launch template `{new}`"))
        .in_any_scenario()
        .replace_node(&declaration.entry.key, Fragment::text(&new))
        .replace_node(type_name, Fragment::text(LAUNCH_TEMPLATE))
        .nest(properties, "LaunchTemplateData", name.into_iter().collect());
    for entry in properties.entries() {
        fix = convert(fix, launch, properties, entry)?;
    }
    if properties.get("InstanceMonitoring").is_none() {
        // It is on by default in a launch configuration, and off in a launch template.
        let monitoring = Fragment::map([("Enabled", Fragment::literal(true))]);
        fix = fix.insert_entry(properties, 0, "Monitoring", monitoring);
    }
    follow_references(fix, launch, &new)
}

fn convert<'t>(
    fix: Fix,
    launch: Launch<'t>,
    properties: &Node,
    entry: &'t Entry<'t>,
) -> Result<Fix, String> {
    let under = |key: &'static str| move |value| Fragment::map([(key, value)]);
    let (key, value) = match entry.name() {
        "BlockDeviceMappings" if has_key(&entry.value, "NoDevice") => {
            return Err("`NoDevice` has another type in a launch template".into());
        }
        name if UNCHANGED.contains(&name) => return Ok(fix),
        NAME => return Ok(fix.remove_member(entry.key.span)),
        "SecurityGroups" if properties.get(PUBLIC_ADDRESS).is_some() => {
            return Ok(fix.remove_member(entry.key.span));
        }
        "SecurityGroups" => {
            return Ok(fix.replace_node(&entry.key, Fragment::text("SecurityGroupIds")));
        }
        PUBLIC_ADDRESS => {
            let own = [
                ("DeviceIndex", Fragment::literal(0)),
                (PUBLIC_ADDRESS, Fragment::copy(&entry.value)),
            ];
            let groups = properties.get("SecurityGroups").map(|g| ("Groups", Fragment::copy(g)));
            let interface = Fragment::map(own.into_iter().chain(groups));
            ("NetworkInterfaces", Fragment::List(vec![interface]))
        }
        "IamInstanceProfile" => {
            let key = |node| if is_arn(launch, node) { "Arn" } else { "Name" };

            let profile = |node| under(key(node))(Fragment::copy(node));
            ("IamInstanceProfile", in_each_branch(&entry.value, &profile))
        }
        "InstanceMonitoring" => ("Monitoring", under("Enabled")(Fragment::copy(&entry.value))),
        "PlacementTenancy" => ("Placement", under("Tenancy")(Fragment::copy(&entry.value))),
        "SpotPrice" => {
            let is_empty = || launch.get("SpotPrice").is("").then_some(());
            if launch.model.scenario.first(is_empty).is_some() {
                return Err("`SpotPrice` may be empty, which a launch template cannot say".into());
            }
            let spot = |price: &Node| {
                let options = under("MaxPrice")(Fragment::copy(price));
                Fragment::map([("MarketType", Fragment::text("spot")), ("SpotOptions", options)])
            };
            ("InstanceMarketOptions", in_each_branch(&entry.value, &spot))
        }
        name => return Err(format!("a launch template has nothing like `{name}`")),
    };
    Ok(replace_entry(fix, entry, key, value))
}

/// By its value as far as that is known, and else by the words that it is spelt with.
fn is_arn<'t>(launch: Launch<'t>, node: &'t Node<'t>) -> bool {
    let scenario = launch.model.scenario;
    let text = scenario.first(|| scenario.value(node).text().filter(|text| !text.is_empty()));
    match text.map(Text::as_str).filter(|text| !text.starts_with(HOLE)) {
        Some(text) => text.starts_with("arn:"),
        None => {
            let mut found = false;
            node.walk(&mut |part| {
                let words = part.as_str().unwrap_or_default().to_snake_case();
                found |= words.split('_').any(|word| word == "arn");
            });
            found
        }
    }
}

/// In its place, so that a comment above it still speaks of it.
fn replace_entry(fix: Fix, entry: &Entry, key: &str, value: Fragment) -> Fix {
    fix.replace_node(&entry.key, Fragment::text(key)).replace_node(&entry.value, value)
}

fn has_key(tree: &Node, key: &str) -> bool {
    let mut found = false;
    tree.walk(&mut |node| found |= node.get(key).is_some());
    found
}

/// Wraps the value inside each `Fn::If`, so that `AWS::NoValue` still leaves all of it out.
fn in_each_branch<'t>(node: &'t Node<'t>, wrap: &dyn Fn(&'t Node<'t>) -> Fragment) -> Fragment {
    match Call::of(node).map(|call| (call.function, call.arguments())) {
        Some((Function::If, [condition, yes, no])) => {
            let (yes, no) = (in_each_branch(yes, wrap), in_each_branch(no, wrap));
            Fragment::call("If", Fragment::List(vec![Fragment::copy(condition), yes, no]))
        }
        Some((Function::Ref, [name])) if name.as_str() == Some("AWS::NoValue") => {
            Fragment::copy(node)
        }
        _ => wrap(node),
    }
}

/// Points groups, `DependsOn`, outputs, cfn-init and cfn-hup at the new name.
fn follow_references(mut fix: Fix, launch: Launch, new: &str) -> Result<Fix, String> {
    let (old, stack) = (launch.resource.name(), launch.resource.declaration.stack);
    let reference = || Fragment::call("Ref", Fragment::text(new));
    let mut replaced = Vec::new();
    let groups = launch.resource.possible_referrers(AUTO_SCALING_GROUP, NAME);
    for resource in groups.filter(|it| it.declaration.stack == stack) {
        let (model, group) = (launch.model, resource.declaration);
        let Some(properties) = group.body().get("Properties") else { continue };
        let Some(entry) = properties.entry(NAME).filter(|it| refers_to(&it.value, old)) else {
            let named = || model.named_by(resource.get(NAME), LAUNCH_CONFIGURATION, NAME);
            if model.scenario.first(|| named().filter(|it| *it == launch.resource)).is_some() {
                return Err(format!("`{}` finds its launch configuration by name", group.name));
            }
            continue;
        };
        if Call::of(&entry.value).is_none_or(|call| call.function != Function::Ref) {
            return Err(format!("`{}` chooses its launch configuration by a function", group.name));
        }
        let version = Fragment::get_att(new, "LatestVersionNumber");
        let value = Fragment::map([("LaunchTemplateId", reference()), ("Version", version)]);
        fix = replace_entry(fix, entry, "LaunchTemplate", value);
        replaced.push(entry.value.span);
    }
    let is_kept = |name: &Text| !replaced.iter().any(|span| span.contains(name.span()));
    let mut names: Vec<Text> = launch.namings().into_iter().filter(is_kept).collect();
    names.iter().try_for_each(|name| stays_in_the_stack(launch, *name))?;
    // The name may reach cfn-init through a variable of the shell.
    let passed = launch.model.scenario.first(|| Some(launch.boot())).into_iter().flat_map(|boot| {
        let calls = boot.calls_of("cfn-init").chain(boot.calls_of("cfn-signal"));
        calls.filter_map(|call| call.option(&["--resource", "-r"])).collect::<Vec<_>>()
    });
    for name in passed.filter(|name| name.as_str() == old) {
        names.extend(Some(name).filter(|_| names.iter().all(|known| known.span() != name.span())));
    }
    Ok(names.into_iter().fold(fix, |fix, name| fix.replace_text(name, new)))
}

/// Another stack would get a launch template's ID where it expects a launch configuration's name.
fn stays_in_the_stack(launch: Launch, name: Text) -> Result<(), String> {
    let (scope, at) = (launch.resource.scope(), name.span());
    let outputs = scope.root().get("Outputs").and_then(Node::as_map);
    if let Some(output) = outputs.and_then(|all| all.written_at(at)) {
        return Err(format!("the output `{}` hands its name to other stacks", output.name()));
    }
    let is_passed = |it: &&Declaration| {
        NESTING_TYPES.iter().any(|(type_name, _)| it.type_name == *type_name)
            && it.body().get("Properties").is_some_and(|all| all.span.contains(at))
    };
    match scope.template().resource_at(at).filter(is_passed) {
        Some(stack) => Err(format!("its name is passed to the stack `{}`", stack.name)),
        None => Ok(()),
    }
}
