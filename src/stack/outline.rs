//! What a template says about other files.

use crate::eval::{HOLE, Hole, Piece, Scenario, Text};
use crate::source::Span;
use crate::syntax::Node;
use crate::template::{Call, Function, NESTING_TYPES};

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub children: Vec<Reference>,
    /// The `Location` of each `AWS::Include`.
    pub includes: Vec<String>,
    /// Each `Fn::ImportValue`, by its text.
    pub imports: Vec<(String, ExportName)>,
    /// Each export, with the name of its output.
    pub exports: Vec<(ExportName, String)>,
}

/// A resource that creates another stack.
#[derive(Clone, Debug)]
pub struct Reference {
    pub resource: String,
    /// The URL or path with the defaults filled in, and [`HOLE`] for what is unknown.
    pub url: String,
    /// The string of its `Fn::Sub`, or else the same as `url`.
    pub written: String,
    /// How many of the last bytes of `url` come from no parameter.
    pub fixed: usize,
    pub is_application: bool,
}

/// The name of an export, as the defaults make it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportName {
    /// What follows the last variable.
    pub ending: String,
    /// All of it, if that is known.
    pub whole: Option<String>,
    /// Whether it starts with the name of some stack: `AWS::StackName`, or for an import a parameter.
    pub is_prefixed: bool,
}

impl ExportName {
    /// What the texts of both the exporter and the importer have. It is empty if all comes from
    /// defaults, and `None` if too little is known for the name to meet another.
    pub fn last_word(&self) -> Option<&str> {
        let can_meet = self.whole.is_some() || !self.ending.is_empty();
        self.ending.rsplit(['-', ':']).next().filter(|_| can_meet)
    }
}

impl Outline {
    pub fn of<'t>(scenario: &'t Scenario<'t>, text: &str) -> Self {
        let (template, mut outline) = (scenario.template, Self::default());
        for (type_name, property) in NESTING_TYPES {
            for stack in scenario.declared(type_name) {
                let url = || {
                    let value = stack.get(property);
                    Some((value.text()?, value.reached()))
                };
                let found = scenario
                    .first(|| stack.exists().then(url))
                    .unwrap_or_else(|| scenario.first(url));
                outline.children.extend(found.map(|(url, node)| Reference {
                    resource: stack.name().to_owned(),
                    url: url.as_str().to_owned(),
                    written: node.and_then(sub_string).unwrap_or(url.as_str()).to_owned(),
                    fixed: fixed_ending(scenario, url).len(),
                    is_application: property == "Location",
                }));
            }
        }
        if template.mentions("ImportValue") || template.mentions("AWS::Include") {
            template.root.walk(&mut |node| outline.note(scenario, node, text));
        }
        for output in template.root.get("Outputs").into_iter().flat_map(Node::entries) {
            let name = output
                .value
                .get("Export")
                .and_then(|export| export.get("Name"))
                .and_then(|name| export_name(scenario, name));
            outline.exports.extend(name.map(|name| (name, output.name().to_owned())));
        }
        outline
    }

    fn note<'t>(&mut self, scenario: &'t Scenario<'t>, node: &'t Node<'t>, text: &str) {
        self.includes.extend(inclusion(node).map(|(_, location)| location.to_owned()));
        // The passes of a loop would each need a name of their own.
        let is_in_loop =
            scenario.template.region_at(node.span).is_some_and(|region| region.binding.is_some());
        if let Some(call) =
            Call::of(node).filter(|call| call.function == Function::ImportValue && !is_in_loop)
        {
            self.imports.extend(
                export_name(scenario, call.argument)
                    .map(|name| (node.span.of(text).to_owned(), name)),
            );
        }
    }
}

/// The `Location` of an `AWS::Include` at this node, with its key if it is one entry of a map.
pub(super) fn inclusion<'n>(node: &'n Node<'n>) -> Option<(Option<Span>, &'n str)> {
    let (key, transform) = match Call::of(node) {
        Some(call) => (None, (call.name == "Transform").then_some(call.argument)?),
        None => node.entry("Fn::Transform").map(|entry| (Some(entry.key.span), &entry.value))?,
    };
    (transform.get("Name")?.as_str()? == "AWS::Include").then_some(())?;
    Some((key, transform.get("Parameters")?.get("Location")?.as_str()?))
}

fn sub_string<'t>(node: &'t Node<'t>) -> Option<&'t str> {
    Call::of(node).filter(|call| call.function == Function::Sub)?.arguments().first()?.as_str()
}

/// What follows the last hole or parameter.
fn fixed_ending<'t>(scenario: &Scenario<'t>, text: Text<'t>) -> &'t str {
    let is_fixed = |(part, piece): &(&str, Piece)| match piece {
        Piece::Written(node, _) => {
            part.is_empty() || scenario.template.parameter_at(node.span).is_none()
        }
        _ => !part.contains(HOLE),
    };
    let length: usize = text.pieces().rev().take_while(is_fixed).map(|(part, _)| part.len()).sum();
    &text.as_str()[text.as_str().len() - length..]
}

/// `None` if the name differs from one scenario to the next.
fn export_name<'t>(scenario: &'t Scenario<'t>, node: &'t Node<'t>) -> Option<ExportName> {
    let outcomes = scenario.explore(|| scenario.value(node).text()).outcomes;
    let name = outcomes.first()?.value;
    let ending = fixed_ending(scenario, name);
    let is_steady = outcomes
        .iter()
        .all(|other| other.value.as_str() == name.as_str() || other.value.known().is_none());
    let start = name.slice(0..name.as_str().len() - ending.len());
    let is_prefixed = match start.as_hole() {
        Some(hole) => matches!(hole, Hole::Pseudo("AWS::StackName") | Hole::Parameter(_)),
        None => start.as_whole_scalar().is_some(),
    };
    is_steady.then(|| ExportName {
        ending: ending.to_owned(),
        whole: name.known().map(str::to_owned),
        is_prefixed,
    })
}
