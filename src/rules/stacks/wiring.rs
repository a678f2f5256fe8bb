//! The parameters and outputs by which one stack meets another.

use super::NESTED_STACKS_URL;
use crate::eks::Model;
use crate::eval::{Resource, Text};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule, closest, quoted};
use crate::syntax::Node;
use crate::template::{
    Call, Function, NESTING_TYPES, Parameter, Provider, Scope, SubPart, for_each_reference,
    sub_parts,
};

const NESTING: &[&str] = &[NESTING_TYPES[0].0, NESTING_TYPES[1].0];
/// The most allowed values that a message lists.
const MAX_LISTED: usize = 12;

pub static DISALLOWED_VALUE: Rule = Rule {
    name: "disallowed-parameter-value",
    severity: Severity::Error,
    summary: "A stack is given a value outside its parameter's `AllowedValues`",
    explanation: "\
The value may come from a parent stack, a parameter file or `--parameter`. As with the other rules
on nested stacks, it is a warning where only part of the URL spoke for the child's file.",
    source: NESTED_STACKS_URL,
    checks: &[Check::Parameter(check_value)],
};

pub static UNKNOWN_PARAMETER: Rule = Rule {
    name: "unknown-stack-parameter",
    severity: Severity::Error,
    summary: "A stack is given a parameter that it does not have",
    explanation: "\
CloudFormation refuses the stack. A parameter file or an environment is held to this only if it is for
one template, by `template-file-path` or the environment's `templates`.",
    source: NESTED_STACKS_URL,
    checks: &[Check::Resource(NESTING, check_unknown)],
};

pub static MISSING_PARAMETER: Rule = Rule {
    name: "missing-stack-parameter",
    severity: Severity::Error,
    summary: "A nested stack is not given a parameter that has no default",
    explanation: "CloudFormation refuses the nested stack, and rolls its parent back.",
    source: NESTED_STACKS_URL,
    checks: &[Check::Resource(NESTING, check_missing)],
};

pub static UNKNOWN_OUTPUT: Rule = Rule {
    name: "unknown-stack-output",
    severity: Severity::Error,
    summary: "A template asks a nested stack for an output that it does not have",
    explanation: "CloudFormation finds out only after it has built the nested stack, and then rolls back.",
    source: NESTED_STACKS_URL,
    checks: &[Check::Template(check_outputs)],
};

fn child_of<'t>(model: &'t Model<'t>, stack: Resource<'t>) -> Option<Scope<'t, 't>> {
    Some(model.template.scope(stack.declaration.child?))
        .filter(|child| !child.is_open("Parameters"))
}

fn check_value<'t>(model: &'t Model<'t>, parameter: &'t Parameter<'t>, findings: &mut Findings) {
    let Some(list) = parameter.entry.value.entry("AllowedValues") else { return };
    let Some(given) = model.scenario.given(parameter) else { return };
    let allowed: Vec<&str> = parameter.allowed_values.iter().filter_map(Node::as_str).collect();
    let is_allowed = |value: &str| {
        let is_same_number = |other: &str| {
            parameter.type_name == "Number"
                && other.parse::<f64>().is_ok_and(|n| value.parse() == Ok(n))
        };
        let is_same_boolean = |item: &Node| {
            item.as_scalar().and_then(|s| s.as_boolean()).is_some_and(|b| value.parse() == Ok(b))
        };
        allowed.iter().any(|other| *other == value || is_same_number(other))
            || parameter.allowed_values.iter().any(is_same_boolean)
    };
    let items: Vec<Text> =
        if parameter.is_list() { given.split(',').map(Text::trim).collect() } else { vec![given] };
    let Some(value) =
        items.into_iter().find(|item| item.known().is_some_and(|known| !is_allowed(known)))
    else {
        return;
    };
    let name = parameter.name;
    let passed = match parameter.provider {
        Provider::Parent(passed) => Some(passed),
        _ => None,
    };
    let mut is_secret = parameter.is_secret || model.template.source_of(parameter).is_secret;
    passed.into_iter().for_each(|node| {
        for_each_reference(node, &mut |name| {
            is_secret |= model
                .template
                .scope_at(node.span)
                .parameter(name)
                .is_some_and(|used| model.template.source_of(used).is_secret);
        });
    });
    let choices =
        if allowed.len() <= MAX_LISTED { quoted(&allowed, "or") } else { "one of them".into() };
    let draft = match is_secret {
        true => findings.report(
            passed.map_or(parameter.entry.key.span, |node| node.span),
            format!("`{name}` does not allow the value that it is given"),
        ),
        false if value.is_empty() => {
            findings.report(value, format!("`{name}` does not allow an empty value"))
        }
        false => findings.report(value, format!("`{name}` does not allow `{value}`")),
    };
    draft
        .label(&list.key, "not among these")
        .help(format!(
            "CloudFormation answers `Parameter '{name}' must be one of AllowedValues`; pass {choices}, or add this value to the list"
        ));
    if let Some(passed) = passed.filter(|passed| !passed.span.contains(draft.span)) {
        draft.label(passed, "passed on here");
    }
}

fn check_unknown<'t>(model: &'t Model<'t>, stack: Resource<'t>, findings: &mut Findings) {
    let Some(child) = child_of(model, stack) else { return };
    let passed = stack.get("Parameters");
    let strangers =
        passed.reached().filter(|_| passed.is_map()).into_iter().flat_map(Node::entries);
    for entry in strangers.filter(|entry| {
        child.parameter(entry.name()).is_none() && !entry.name().starts_with("Fn::")
    }) {
        if model.scenario.value_of(entry).is_absent() {
            continue;
        }
        let name = entry.name();
        let hint = closest(name, child.parameters().map(|parameter| parameter.name))
            .map_or("leave it out, or declare it there".into(), did_you_mean);
        findings
            .report(
                &entry.key,
                format!("the template of `{}` has no parameter `{name}`", stack.name()),
            )
            .label(section(child, "Parameters"), "not among these")
            .help(format!(
                "CloudFormation answers `Parameters: [{name}] do not exist in the template`; {hint}"
            ));
    }
}

fn check_missing<'t>(model: &'t Model<'t>, stack: Resource<'t>, findings: &mut Findings) {
    let Some(child) = child_of(model, stack) else { return };
    let is_missing = |parameter: &&Parameter| {
        matches!(parameter.provider, Provider::Default)
            && parameter.entry.value.get("Default").is_none()
    };
    let missing: Vec<&Parameter> = child.parameters().filter(is_missing).collect();
    if missing.is_empty() {
        return;
    }
    let names = quoted(missing.iter().map(|parameter| parameter.name), "or");
    let draft = findings
        .report(stack.get("Parameters").site(), format!("`{}` is not given {names}, which its template requires", stack.name()))
        .help("CloudFormation answers `Parameters: [...] must have values`; pass a value, or give the parameter a `Default`");
    missing.iter().for_each(|parameter| _ = draft.label(&parameter.entry.key, "no default"));
}

fn did_you_mean(meant: &str) -> String {
    format!("did you mean `{meant}`?")
}

fn section<'t>(scope: Scope<'_, 't>, name: &str) -> &'t Node<'t> {
    let root = scope.root();
    root.entry(name).or(root.entries().next()).map_or(root, |entry| &entry.key)
}

fn check_outputs<'t>(model: &'t Model<'t>, findings: &mut Findings) {
    let template = model.template;
    let parents = template.scopes().filter(|scope| {
        template.resources.iter().any(|r| r.stack == scope.index && r.child.is_some())
    });
    for scope in parents {
        let mut check = |stack: &str, attribute: Text<'t>| {
            let child = scope
                .resource(stack)
                .and_then(|stack| stack.child)
                .map(|child| template.scope(child));
            let Some((child, name)) = child.zip(attribute.strip_prefix("Outputs.")) else { return };
            if child.output(name.as_str()).is_none() && !child.is_open("Outputs") {
                let outputs = child
                    .root()
                    .get("Outputs")
                    .into_iter()
                    .flat_map(Node::entries)
                    .map(|output| output.name());
                let hint = closest(name.as_str(), outputs)
                    .map_or("add it to that template's `Outputs`".into(), did_you_mean);
                findings
                    .report(name, format!("the template of `{stack}` has no output `{name}`"))
                    .label(section(child, "Outputs"), "not among these")
                    .help(format!(
                        "CloudFormation answers `Output '{name}' not found in stack`; {hint}"
                    ));
            }
        };
        let sections =
            ["Resources", "Outputs"].into_iter().filter_map(|name| scope.root().get(name));
        sections.for_each(|section| {
            section.walk(&mut |node| {
                attributes(node).into_iter().for_each(|(stack, attribute)| check(stack, attribute))
            })
        });
    }
}

/// The resources and attributes that a `Fn::GetAtt` or `Fn::Sub` names.
fn attributes<'t>(node: &'t Node<'t>) -> Vec<(&'t str, Text<'t>)> {
    let split = |path: Text<'t>| {
        path.split_once('.').map(|(resource, attribute)| (resource.as_str(), attribute))
    };
    match Call::of(node).map(|call| (call.function, call.arguments())) {
        Some((Function::GetAtt, [path])) => split(Text::written(path)).into_iter().collect(),
        Some((Function::GetAtt, [resource, attribute])) => {
            resource.as_str().map(|name| (name, Text::written(attribute))).into_iter().collect()
        }
        Some((Function::Sub, [string, ..])) => {
            let text = Text::written(string);
            let variables = sub_parts(text.as_str()).into_iter().filter_map(|part| match part {
                SubPart::Variable(name, _) => split(text.part(name)),
                SubPart::Text(_) => None,
            });
            variables.collect()
        }
        _ => Vec::new(),
    }
}
