//! The files of a stack in one space of offsets, and which names are seen from where.

use rustc_hash::FxHashMap;

use super::{Declaration, Parameter, Template};
use crate::source::Span;
use crate::syntax::{Entry, Node};

/// A stretch of offsets that holds one copy of a file, or of a fragment of one.
#[derive(Clone, Debug)]
pub struct Region {
    pub start: usize,
    /// Which file, by the caller's count.
    pub file: usize,
    /// How far the region's offsets lie past the file's own.
    pub distance: usize,
    /// The stack that it belongs to, by its place among the members.
    pub stack: usize,
    /// Set in one pass of a `Fn::ForEach`.
    pub binding: Option<Binding>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub identifier: String,
    pub value: String,
    pub origin: Span,
    /// The loop, in the region that it was copied from.
    pub enclosing: Span,
}

/// One stack: the root, one that is nested, or one whose exports are imported.
#[derive(Clone, Debug)]
pub struct Member<'t> {
    pub root: &'t Node<'t>,
    pub text: &'t str,
    /// The member that nests it, which comes before it, and the logical ID under which.
    pub parent: Option<(usize, &'t str)>,
    /// Whether only part of its URL spoke for the file.
    pub is_guess: bool,
}

/// A `Fn::ImportValue`, and the output that it meets.
#[derive(Clone, Debug)]
pub struct Import {
    pub call: Span,
    pub stack: usize,
    pub output: String,
}

/// What a `Ref` can name, by its place in the template.
#[derive(Clone, Copy, Debug)]
pub(super) enum Name {
    Parameter(usize),
    Resource(usize),
}

#[derive(Debug)]
pub(super) struct Names<'t> {
    pub member: Member<'t>,
    pub referents: FxHashMap<&'t str, Name>,
    pub conditions: FxHashMap<&'t str, usize>,
    /// The resource that creates the stack.
    pub creator: Option<usize>,
    pub is_generated: bool,
    pub sections_with_macros: Vec<&'t str>,
}

/// One stack's own names.
#[derive(Clone, Copy)]
pub struct Scope<'s, 't> {
    pub(super) template: &'s Template<'t>,
    pub index: usize,
}

impl<'s, 't> Scope<'s, 't> {
    fn names(self) -> &'s Names<'t> {
        &self.template.stacks[self.index]
    }

    pub fn template(self) -> &'s Template<'t> {
        self.template
    }

    pub fn root(self) -> &'t Node<'t> {
        self.names().member.root
    }

    /// This stack as if it were deployed by itself. Its spans stay the same.
    pub fn alone(self) -> Template<'t> {
        Template::linked(Member { parent: None, ..self.names().member }, Vec::new(), &[], &[])
    }

    /// Whether this stack, or one above it, may be made from another file than was guessed.
    pub fn is_guess(self) -> bool {
        let member = &self.names().member;
        member.is_guess
            || member.parent.is_some_and(|(above, _)| self.template.scope(above).is_guess())
    }

    /// Whether the AWS CDK wrote it, so that an edit would be lost.
    pub fn is_generated(self) -> bool {
        self.names().is_generated
    }

    /// The resource that creates this stack, if it is nested.
    pub fn creator(self) -> Option<&'s Declaration<'t>> {
        self.template.resources.get(self.names().creator?)
    }

    pub fn parameter(self, name: &str) -> Option<&'s Parameter<'t>> {
        match self.names().referents.get(name)? {
            Name::Parameter(index) => self.template.parameters.get(*index),
            Name::Resource(_) => None,
        }
    }

    pub fn parameters(self) -> impl Iterator<Item = &'s Parameter<'t>> {
        self.template.parameters.iter().filter(move |parameter| parameter.stack == self.index)
    }

    pub fn resource(self, name: &str) -> Option<&'s Declaration<'t>> {
        match self.names().referents.get(name)? {
            Name::Resource(index) => self.template.resources.get(*index),
            Name::Parameter(_) => None,
        }
    }

    pub fn condition_index(self, name: &str) -> Option<usize> {
        self.names().conditions.get(name).copied()
    }

    pub fn mapping(self, name: &str) -> Option<&'t Entry<'t>> {
        self.root().get("Mappings")?.entry(name)
    }

    pub fn output(self, name: &str) -> Option<&'t Node<'t>> {
        self.root().get("Outputs")?.get(name)
    }

    /// The names under `Transform`.
    pub fn transforms(self) -> impl Iterator<Item = &'t str> + use<'t> {
        let transforms = self.root().get("Transform").map_or(&[][..], Node::one_or_many);
        transforms.iter().filter_map(|node| node.get("Name").unwrap_or(node).as_str())
    }

    /// Whether `Fn::Sub` would find a pseudo parameter, a parameter or a resource for `${name}`.
    pub fn declares(self, name: &str) -> bool {
        name.starts_with("AWS::")
            || self.parameter(name).is_some()
            || self.resource(name.split('.').next().unwrap_or(name)).is_some()
    }

    /// Whether a macro or a module may add a resource of this name. Modules and the serverless
    /// transform name theirs after the resource that they expand.
    pub fn may_gain_resource(self, name: &str) -> bool {
        let is_stem = |resource: &Declaration| {
            let kind = resource.type_name;
            (kind.starts_with("AWS::Serverless::") || kind.ends_with("::MODULE"))
                && name.starts_with(resource.name)
        };
        let is_stock = ["Serverless", "CodeDeploy"].iter().any(|stem| name.starts_with(stem));
        self.is_open("Resources") && (is_stock || self.is_open("Parameters"))
            || self.names().sections_with_macros.contains(&"Resources")
            || self.template().resources.iter().any(is_stem)
    }

    /// Whether a macro may add keys to this section that cannot be seen.
    pub fn is_open(self, section: &str) -> bool {
        let is_known = |name: &str| {
            name == "AWS::LanguageExtensions"
                || name.starts_with("AWS::Serverless-") && section != "Resources"
        };
        !self.transforms().all(is_known) || self.names().sections_with_macros.contains(&section)
    }
}
