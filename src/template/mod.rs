//! Parameters, mappings, conditions and resources, as the templates of a stack declare them.

mod detect;
mod intrinsic;
pub mod order;
mod parameter;
mod resource;
mod scope;

use rustc_hash::FxHashMap;

use crate::source::Span;
use crate::syntax::{Document, Entry, Node};
pub use detect::{
    has_unquoted_action, is_template, is_text_template, may_have_key, resembles_template,
};
pub use intrinsic::{Call, Function, SubPart, for_each_reference, referent, refers_to, sub_parts};
pub use parameter::{Parameter, Provider};
pub use resource::{CDK_CLUSTER, Declaration, NESTING_TYPES};
pub use scope::{Binding, Import, Member, Region, Scope};
use scope::{Name, Names};

/// One template, or one together with the stacks that it is linked to. The lists run
/// over all of them, and a span tells which one it lies in.
#[derive(Debug)]
pub struct Template<'t> {
    /// The top template's tree.
    pub root: &'t Node<'t>,
    pub parameters: Vec<Parameter<'t>>,
    pub resources: Vec<Declaration<'t>>,
    pub conditions: Vec<&'t Entry<'t>>,
    stacks: Vec<Names<'t>>,
    /// In order. None if there is only the one file.
    regions: &'t [Region],
    imports: &'t [Import],
    /// The parameters and resources, in the order of their spans.
    places: Vec<(Span, Name)>,
    by_type: FxHashMap<&'t str, Vec<usize>>,
}

impl<'t> Template<'t> {
    pub fn new(document: &'t Document<'t>) -> Self {
        let member =
            Member { root: &document.root, text: document.text, parent: None, is_guess: false };
        Self::linked(member, Vec::new(), &[], &[])
    }

    pub fn linked(
        top: Member<'t>,
        others: Vec<Member<'t>>,
        regions: &'t [Region],
        imports: &'t [Import],
    ) -> Self {
        let mut template = Self {
            root: top.root,
            parameters: Vec::new(),
            resources: Vec::new(),
            conditions: Vec::new(),
            stacks: Vec::new(),
            regions,
            imports,
            places: Vec::new(),
            by_type: FxHashMap::default(),
        };
        std::iter::once(top).chain(others).for_each(|member| template.add(member));
        template.places.sort_by_key(|(span, _)| *span);
        template
    }

    fn add(&mut self, member: Member<'t>) {
        let stack = self.stacks.len();
        let section = |name| member.root.get(name).into_iter().flat_map(Node::entries);
        let creator =
            member.parent.and_then(|(index, name)| Scope { template: self, index }.resource(name));
        let (passed, creator) =
            (creator.map(Declaration::body), creator.map(|resource| resource.index));
        let (mut referents, mut conditions) = (FxHashMap::default(), FxHashMap::default());
        let (resources, parameters) = (section("Resources").count(), section("Parameters").count());
        referents.reserve(resources + parameters);
        self.places.reserve(resources + parameters);
        self.resources.reserve(resources);
        self.parameters.reserve(parameters);
        let mut is_generated = false;
        for entry in section("Resources") {
            let resource = Declaration::new(self.resources.len(), stack, entry);
            is_generated |= resource.is_from_cdk();
            for type_name in resource.type_names() {
                self.by_type.entry(type_name).or_default().push(resource.index);
            }
            referents.insert(resource.name, Name::Resource(resource.index));
            self.places.push((entry.span(), Name::Resource(resource.index)));
            self.resources.push(resource);
        }
        for entry in section("Parameters") {
            let parameter = Parameter::new(self.parameters.len(), stack, entry, passed);
            is_generated |= parameter
                .default
                .and_then(Node::as_str)
                .is_some_and(|path| path.starts_with("/cdk-bootstrap/"));
            referents.insert(parameter.name, Name::Parameter(parameter.index));
            self.places.push((entry.span(), Name::Parameter(parameter.index)));
            self.parameters.push(parameter);
        }
        for entry in section("Conditions") {
            conditions.insert(entry.name(), self.conditions.len());
            self.conditions.push(entry);
        }
        if let Some(creator) = creator {
            self.resources[creator].child = Some(stack);
        }
        let has_macro = |section: &&Entry| {
            section.value.as_map().is_none()
                || section.value.entries().any(|entry| entry.name().starts_with("Fn::"))
        };
        let sections_with_macros =
            member.root.entries().filter(has_macro).map(Entry::name).collect();
        self.stacks.push(Names {
            member,
            referents,
            conditions,
            creator,
            is_generated,
            sections_with_macros,
        });
    }

    pub fn scope(&self, index: usize) -> Scope<'_, 't> {
        Scope { template: self, index }
    }

    /// The top template, then the others.
    pub fn scopes(&self) -> impl Iterator<Item = Scope<'_, 't>> {
        (0..self.stacks.len()).map(|index| self.scope(index))
    }

    /// The names that are seen from `span`.
    pub fn scope_at(&self, span: Span) -> Scope<'_, 't> {
        self.scope(self.region_at(span).map_or(0, |region| region.stack))
    }

    pub fn region_at(&self, span: Span) -> Option<&'t Region> {
        self.regions.get(
            self.regions.partition_point(|region| region.start <= span.start()).checked_sub(1)?,
        )
    }

    /// What a `Fn::ForEach` around `span` has given this identifier.
    pub fn binding(&self, identifier: &str, span: Span) -> Option<&'t Binding> {
        let binding_at = |span| self.region_at(span)?.binding.as_ref();
        std::iter::successors(binding_at(span), |inner| binding_at(inner.enclosing))
            .find(|binding| binding.identifier == identifier)
    }

    /// The output that the `Fn::ImportValue` at `call` meets.
    pub fn imported(&self, call: Span) -> Option<&'t Node<'t>> {
        let import = self.imports.iter().find(|import| import.call == call)?;
        self.scope(import.stack).output(&import.output)
    }

    /// A parameter of the top template.
    pub fn parameter(&self, name: &str) -> Option<&Parameter<'t>> {
        self.scope(0).parameter(name)
    }

    /// A resource of the top template.
    pub fn resource(&self, name: &str) -> Option<&Declaration<'t>> {
        self.scope(0).resource(name)
    }

    pub fn resources_of<'s>(
        &'s self,
        type_name: &str,
    ) -> impl Iterator<Item = &'s Declaration<'t>> + use<'s, 't> {
        self.by_type.get(type_name).into_iter().flatten().map(|&index| &self.resources[index])
    }

    /// The parameter that `parameter` is handed down from unchanged, or else itself.
    pub fn source_of<'s>(&'s self, parameter: &'s Parameter<'t>) -> &'s Parameter<'t> {
        let above = |parameter: &&'s Parameter<'t>| match parameter.provider {
            Provider::Parent(value) => self.scope_at(value.span).parameter(referent(value)?),
            _ => None,
        };
        std::iter::successors(Some(parameter), above).last().unwrap_or(parameter)
    }

    fn name_at(&self, span: Span) -> Option<Name> {
        let after = self.places.partition_point(|(place, _)| place.start() <= span.start());
        let (place, name) = self.places.get(after.checked_sub(1)?)?;
        place.contains(span).then_some(*name)
    }

    /// The parameter whose declaration encloses `span`.
    pub fn parameter_at(&self, span: Span) -> Option<&Parameter<'t>> {
        let Name::Parameter(index) = self.name_at(span)? else { return None };
        self.parameters.get(index)
    }

    /// The resource whose declaration encloses `span`.
    pub fn resource_at(&self, span: Span) -> Option<&Declaration<'t>> {
        let Name::Resource(index) = self.name_at(span)? else { return None };
        self.resources.get(index)
    }

    /// Whether `span` lies in a parameter's `AllowedValues`, where a value is on offer but not in use.
    pub fn merely_offers(&self, span: Span) -> bool {
        let list = self
            .parameter_at(span)
            .and_then(|parameter| parameter.entry.value.get("AllowedValues"));
        list.is_some_and(|list| list.span.contains(span))
    }

    /// Whether `span` lies in what values are only held against: a condition, a rule or a mapping's key.
    pub fn merely_compares(&self, span: Span) -> bool {
        let root = self.scope_at(span).root();
        let mut entries =
            root.path_to(span).into_iter().filter_map(|node| node.as_map()?.written_at(span));
        match entries.next().map(Entry::name) {
            Some("Conditions" | "Rules") => true,
            Some("Mappings") => entries.any(|entry| entry.key.span.contains(span)),
            _ => false,
        }
    }

    /// Whether the text has `word` anywhere, comments included: a quick test before a slower search.
    pub fn mentions(&self, word: &str) -> bool {
        self.stacks.iter().map(|stack| stack.member.text).any(|text| {
            let has = |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
            // JSON may escape a slash.
            has(word)
                || word.contains('/')
                    && text.trim_start().starts_with('{')
                    && has(&word.replace('/', "\\/"))
        })
    }
}
