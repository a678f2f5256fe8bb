//! What can vary from one deployment of a template to the next.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Text;
use super::condition::fingerprint;
use crate::syntax::Node;
use crate::template::{Call, Function, Parameter, Scope, Template, for_each_reference, referent};

/// Something that a deployment settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// By its index in the template.
    Parameter(usize),
    Region,
    Partition,
    Account,
    /// A comparison of unknowns, by a hash of its operands. Option 1 means that it holds.
    Comparison(u64),
    /// Not of the deployment but of the check: which of so many items of a list it looks at.
    Item(usize),
}

impl Input {
    pub(super) fn pseudo(name: &str) -> Option<Self> {
        match name {
            "AWS::Region" => Some(Input::Region),
            "AWS::Partition" => Some(Input::Partition),
            "AWS::AccountId" => Some(Input::Account),
            _ => None,
        }
    }

    pub(super) fn named(scope: Scope, name: &str) -> Option<Self> {
        let source = || Some(scope.template().source_of(scope.parameter(name)?).index);
        Self::pseudo(name).or_else(|| source().map(Input::Parameter))
    }
}

/// Gives the same number for values that no rule tells apart, and `None` for the rest.
pub type Classifier = fn(&str) -> Option<u8>;

/// An input, and the index of the candidate that it takes. Index 0 is the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub input: Input,
    pub option: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Candidate<'t> {
    Value(Text<'t>),
    /// A value that is none of the other candidates.
    AnythingElse,
}

#[derive(Debug)]
pub(super) struct Domain<'t> {
    pub candidates: Vec<Candidate<'t>>,
    /// Whether leaving the input alone yields the first candidate.
    pub has_default: bool,
    /// Nothing branches on this input, so its second candidate, "anything else", can
    /// only hide faults. It is not explored, but is tried before a choice is called dead.
    pub is_pinned: bool,
}

impl<'t> Domain<'t> {
    pub fn supplied(value: Candidate<'t>) -> Self {
        Self { candidates: vec![value], has_default: true, is_pinned: false }
    }

    pub fn of_parameter(
        parameter: &Parameter<'t>,
        uses: &Uses<'t>,
        classifier: Classifier,
    ) -> Self {
        // A list's allowed values constrain each item, not the whole.
        if parameter.allowed_values.is_empty() || parameter.is_list() {
            return Self::open(
                parameter.default,
                uses.compared.get(&Input::Parameter(parameter.index)),
            );
        }
        let allowed = parameter.allowed_values.iter().filter(|node| node.as_scalar().is_some());
        let mut classes = FxHashSet::default();
        let can_stand_in = !uses.computed_on.contains(&Input::Parameter(parameter.index))
            && !parameter.is_ssm_lookup();
        let is_first_of_its_class = |node: &&Node| {
            let text = node.as_str().unwrap_or_default();
            classifier(text)
                .filter(|_| can_stand_in)
                .is_none_or(|class| classes.insert((class, uses.signature(text))))
        };
        let mut candidates =
            distinct(parameter.default.into_iter().chain(allowed).filter(is_first_of_its_class));
        if candidates.is_empty() {
            candidates.push(Candidate::AnythingElse);
        }
        Self { candidates, has_default: parameter.default.is_some(), is_pinned: false }
    }

    pub fn of_pseudo_parameter(input: Input, uses: &Uses<'t>) -> Self {
        Self::open(None, uses.compared.get(&input))
    }

    fn open(default: Option<&'t Node<'t>>, compared: Option<&Vec<&'t Node<'t>>>) -> Self {
        let mut candidates =
            distinct(default.into_iter().chain(compared.into_iter().flatten().copied()));
        candidates.insert(usize::from(default.is_some()), Candidate::AnythingElse);
        Self { candidates, has_default: true, is_pinned: default.is_some() && compared.is_none() }
    }

    pub fn has_value(&self, text: &str) -> bool {
        self.candidates.iter().any(|c| matches!(c, Candidate::Value(v) if v.as_str() == text))
    }
}

fn distinct<'t>(scalars: impl Iterator<Item = &'t Node<'t>>) -> Vec<Candidate<'t>> {
    let mut seen = FxHashSet::default();
    let fresh = scalars.filter(|node| seen.insert(node.as_str()));
    fresh.map(|node| Candidate::Value(Text::written(node))).collect()
}

/// How the template branches on its inputs.
pub(super) struct Uses<'t> {
    template: &'t Template<'t>,
    /// For each input, the literals and mapping keys that it is held against.
    compared: FxHashMap<Input, Vec<&'t Node<'t>>>,
    /// The inputs of which a part, or something made from them, is branched on.
    computed_on: FxHashSet<Input>,
    /// By the hash of the value.
    signatures: OnceCell<FxHashMap<u64, u64>>,
}

impl<'t> Uses<'t> {
    pub fn of(template: &'t Template<'t>) -> Self {
        let mut uses = Self {
            template,
            compared: FxHashMap::default(),
            computed_on: FxHashSet::default(),
            signatures: OnceCell::new(),
        };
        for condition in &template.conditions {
            condition.value.walk(&mut |node| uses.note_comparison(node));
        }
        for root in template.scopes().map(Scope::root).filter(|root| root.get("Mappings").is_some())
        {
            root.walk(&mut |node| uses.note_look_up(node));
        }
        uses
    }

    /// The same for values that conditions, assertions and mappings all treat alike.
    fn signature(&self, value: &str) -> u64 {
        let signatures = self.signatures.get_or_init(|| {
            let mut signatures = FxHashMap::<u64, u64>::default();
            let mut note = |text: &'t str, context: u64| {
                let signature = signatures.entry(FxBuildHasher.hash_one(text)).or_default();
                *signature = FxBuildHasher.hash_one((*signature, context));
            };
            let section =
                |name| self.template.scopes().filter_map(move |scope| scope.root().get(name));
            for tests in section("Conditions").chain(section("Rules")) {
                tests.walk(&mut |node| {
                    let literals =
                        node.as_list().unwrap_or_default().iter().filter_map(Node::as_str);
                    literals.for_each(|text| note(text, node.span.start() as u64));
                });
            }
            for mappings in section("Mappings") {
                mappings.walk(&mut |node| {
                    node.entries().for_each(|entry| note(entry.name(), fingerprint(&entry.value)))
                });
            }
            signatures
        });
        signatures.get(&FxBuildHasher.hash_one(value)).copied().unwrap_or(0)
    }

    fn note_comparison(&mut self, node: &'t Node<'t>) {
        let Some(call) = Call::of(node).filter(|c| c.function == Function::Equals) else { return };
        let [left, right] = call.arguments() else { return };
        for (side, other) in [(left, right), (right, left)] {
            // Of a computed side, only emptiness says something about the input itself.
            let literal = other.as_str().filter(|text| referent(side).is_some() || text.is_empty());
            for_each_reference(side, &mut |name| {
                let Some(input) = Input::named(self.template.scope_at(node.span), name) else {
                    return;
                };
                self.computed_on.extend(referent(side).is_none().then_some(input));
                self.compared.entry(input).or_default().extend(literal.map(|_| other));
            });
        }
    }

    fn note_look_up(&mut self, node: &'t Node<'t>) {
        let Some(call) = Call::of(node).filter(|c| c.function == Function::FindInMap) else {
            return;
        };
        let [name, first, second, ..] = call.arguments() else { return };
        let scope = self.template.scope_at(node.span);
        let input = |key| Input::named(scope, referent(key)?);
        let Some(mapping) = name.as_str().and_then(|name| Some(&scope.mapping(name)?.value)) else {
            return;
        };
        let is_computed = |key: &&'t Node<'t>| {
            Call::of(key).is_some_and(|call| call.function != Function::FindInMap)
                && referent(key).is_none()
        };
        for key in [first, second].into_iter().filter(is_computed) {
            for_each_reference(key, &mut |name| self.computed_on.extend(Input::named(scope, name)));
        }
        if let Some(input) = input(first) {
            self.compared.entry(input).or_default().extend(mapping.entries().map(|row| &row.key));
        }
        if let Some(input) = input(second) {
            let rows =
                mapping.entries().filter(|row| first.as_str().is_none_or(|k| k == row.name()));
            let keys = rows.flat_map(|row| row.value.entries()).map(|cell| &cell.key);
            self.compared.entry(input).or_default().extend(keys);
        }
    }
}
