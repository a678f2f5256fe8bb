use super::policy_arn::{PARTITION, portable_arn};
use crate::edit::Fix;
use crate::eks::Model;
use crate::eks::iam::ROLE;
use crate::eval::{Input, Scenario, Text, Value};
use crate::finding::{Draft, Findings, Locate, Severity};
use crate::rules::{Check, Rule};
use crate::syntax::Node;
use crate::template::{Call, Function, Template};

pub static RULE: Rule = Rule {
    name: "hardcoded-partition",
    severity: Severity::Warning,
    summary: "An EKS stack writes `arn:aws:`, which fails in China and GovCloud",
    explanation: "\
ARNs there begin with `arn:aws-cn:` and `arn:aws-us-gov:`. This is a warning when the template's
parameters, mappings or conditions name such a region or partition, and a note otherwise. A table of
service principals or Node.js runtimes is often copied or generated, so it counts only against the
ARN of an AWS policy. The ARNs that resources write out share one finding.

The rule passes over ARNs that name a region or an account, and those under a condition that depends
on the region or the partition.

The safe fix writes `${AWS::Partition}`, which yields the same ARNs in commercial regions.",
    source: "https://github.com/aws-ia/terraform-aws-eks-blueprints-addons/issues/358",
    checks: &[Check::Template(check), Check::Template(check_computed)],
};

const COMMERCIAL: &str = "arn:aws:";
const OTHER_PARTITIONS: [&str; 4] = ["cn-north", "us-gov-", "aws-cn", "aws-us-gov"];
const MEANT_FOR: &str = "the template is also meant for this partition";

/// A string that begins with [`COMMERCIAL`].
struct Literal<'t> {
    scalar: &'t Node<'t>,
    is_in_sub: bool,
}

fn check<'t>(model: &'t Model<'t>, findings: &mut Findings) {
    if !model.template.mentions(COMMERCIAL) || !model.is_eks_stack() {
        return;
    }
    let mut literals = Vec::new();
    for resource in &model.template.resources {
        let (scenario, before) = (model.scenario, literals.len());
        resource
            .body()
            .get("Properties")
            .into_iter()
            .for_each(|all| collect(scenario, all, &mut literals));
        if literals.len() > before
            && depends_on_place(scenario, || scenario.resource(resource).exists())
        {
            literals.truncate(before);
        }
    }
    let Some((first, others)) = literals.split_first() else { return };
    let fix = Fix::safe(format!("write `{PARTITION}`")).in_any_scenario();
    let draft = report(first.scalar, findings).fix(literals.iter().fold(fix, make_portable));
    let names_a_policy =
        literals.iter().any(|one| one.scalar.as_str().is_some_and(|arn| arn.contains("::aws:")));
    let Some(place) = other_partition(model.template, names_a_policy) else {
        draft.severity(Severity::Note);
        return;
    };
    draft.label(place, MEANT_FOR);
    for other in others {
        draft.label(other.scalar, "another such ARN");
    }
}

/// Policy ARNs that get their partition from a parameter, a mapping or the parts of a `Fn::Join`.
fn check_computed<'t>(model: &'t Model<'t>, findings: &mut Findings) {
    let scenario = model.scenario;
    let Some(place) = other_partition(model.template, true).filter(|_| model.is_eks_stack()) else {
        return;
    };
    let is_faulty = |arn: &Value<'t>| {
        let mut literals = Vec::new();
        arn.written().into_iter().for_each(|node| collect(scenario, node, &mut literals));
        arn.text().is_some_and(|text| could_be_portable(text.as_str())) && literals.is_empty()
    };
    for role in scenario.declared(ROLE) {
        let faulty = || {
            let arns = role.get("ManagedPolicyArns").items();
            arns.into_iter().find(is_faulty).filter(|_| role.exists())
        };
        // Only roles that can have the fault add their choices to the current scenario.
        if scenario.first(faulty).is_some()
            && !depends_on_place(scenario, faulty)
            && let Some(arn) = faulty()
        {
            report(arn, findings).label(place, MEANT_FOR);
        }
    }
}

fn report(arn: impl Locate, findings: &mut Findings) -> &mut Draft {
    findings.report(arn, "this ARN is valid only in the commercial partition").help(format!(
        "the stack fails in China and GovCloud; write `arn:{PARTITION}:` in a `Fn::Sub`"
    ))
}

fn collect<'t>(scenario: &'t Scenario<'t>, node: &'t Node<'t>, found: &mut Vec<Literal<'t>>) {
    let mut note = |scalar: &'t Node<'t>, is_in_sub| {
        if scalar.as_str().is_some_and(could_be_portable) {
            found.push(Literal { scalar, is_in_sub });
        }
    };
    let children = match Call::of(node).map(|call| (call.function, call.arguments())) {
        Some((Function::Sub, [string, ..])) => return note(string, true),
        Some((Function::If, [_, branches @ ..]))
            if node.mentions(COMMERCIAL)
                && !depends_on_place(scenario, || scenario.value(node)) =>
        {
            branches
        }
        Some((Function::Join, [_, items])) => items.one_or_many(),
        Some(_) => return,
        None if node.as_scalar().is_some() => return note(node, false),
        None => {
            node.entries().for_each(|entry| collect(scenario, &entry.value, found));
            node.as_list().unwrap_or_default()
        }
    };
    children.iter().for_each(|child| collect(scenario, child, found));
}

/// An ARN that names a region or an account belongs to one partition anyway.
fn could_be_portable(text: &str) -> bool {
    text.strip_prefix(COMMERCIAL).is_some_and(|rest| {
        let mut place = rest.split(':').skip(1).take(2);
        !rest.starts_with("serverlessrepo:")
            && !place.any(|field| field.ends_with(|c: char| c.is_ascii_digit()))
    })
}

fn depends_on_place<'t, T>(scenario: &'t Scenario<'t>, evaluate: impl Fn() -> T) -> bool {
    let outcomes = scenario.explore(|| Some(evaluate())).outcomes;
    let mut choices = outcomes.iter().flat_map(|outcome| &outcome.trail.choices);
    choices.any(|choice| matches!(choice.input, Input::Region | Input::Partition))
}

/// A key or value that names a region or partition other than the commercial ones.
fn other_partition<'t>(template: &Template<'t>, counts_boilerplate: bool) -> Option<&'t Node<'t>> {
    let root =
        OTHER_PARTITIONS.iter().any(|stem| template.mentions(stem)).then_some(template.root)?;
    let is_other = |node: &&Node| {
        node.as_str().is_some_and(|text| OTHER_PARTITIONS.iter().any(|stem| text.starts_with(stem)))
    };
    let mut found = None;
    for section in ["Parameters", "Rules", "Mappings", "Conditions"]
        .into_iter()
        .filter_map(|name| root.get(name))
    {
        section.walk(&mut |node| {
            let rows =
                node.entries().filter(|row| counts_boilerplate || !is_boilerplate(&row.value));
            let values =
                node.entries().map(|entry| &entry.value).chain(node.as_list().unwrap_or_default());
            found = found.or_else(|| rows.map(|row| &row.key).chain(values).find(is_other));
        });
    }
    found
}

/// Sample templates bring a table of service principals, and the CDK adds one of Lambda runtimes.
fn is_boilerplate(row: &Node) -> bool {
    let is_stock = |cell: &str| {
        cell.contains(".amazonaws.com") && !cell.contains(['/', ':']) || cell.starts_with("nodejs")
    };
    let mut cells = row.entries().map(|cell| cell.value.as_str()).peekable();
    cells.peek().is_some() && cells.all(|cell| cell.is_some_and(is_stock))
}

fn make_portable(fix: Fix, literal: &Literal) -> Fix {
    let text = Text::written(literal.scalar);
    if literal.is_in_sub {
        return fix.replace_text(text.slice("arn:".len().."arn:aws".len()), PARTITION);
    }
    let rest = text.as_str().trim_start_matches(COMMERCIAL);
    fix.replace_node(literal.scalar, portable_arn(&rest.replace("${", "${!")))
}
