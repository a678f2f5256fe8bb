//! A property's value in the current scenario, evaluated only as far as it is looked at.

use super::functions::{Evaluated, Mode};
use super::{Hole, Input, Resource, Scenario, Text};
use crate::source::Span;
use crate::syntax::{Entry, Node};
use crate::template::{Call, Function};

/// Absent, known or unknown. An unknown value is neither absent nor present, and equals nothing.
#[derive(Clone, Copy)]
pub struct Value<'t> {
    scenario: &'t Scenario<'t>,
    state: State<'t>,
    /// The value's own key or list item; for a missing key, that of the nearest parent.
    site: &'t Node<'t>,
    /// The value as written, and the node that evaluation arrived at. `None` for a missing key.
    nodes: Option<(&'t Node<'t>, &'t Node<'t>)>,
    /// Whether this is one item of a computed list, whose site and nodes it shares.
    is_part: bool,
    /// Whether keys below start in lower case, as those of the EKS API do.
    is_api_request: bool,
}

#[derive(Clone, Copy)]
enum State<'t> {
    Ready(Evaluated<'t>),
    /// A function that is certain to yield something. Whoever only
    /// asks whether the value is there reads none of its inputs.
    Pending(&'t Node<'t>),
}

impl<'t> Scenario<'t> {
    pub fn value(&'t self, node: &'t Node<'t>) -> Value<'t> {
        self.value_at(node, node)
    }

    pub fn value_of(&'t self, entry: &'t Entry<'t>) -> Value<'t> {
        self.value_at(&entry.key, &entry.value)
    }

    /// For an entry whose value is known to be a map, and no function.
    pub(super) fn map_of(&'t self, entry: &'t Entry<'t>) -> Value<'t> {
        self.found(&entry.key, (&entry.value, entry.value.resolved()), State::Ready(Evaluated::Map))
    }

    fn value_at(&'t self, site: &'t Node<'t>, written: &'t Node<'t>) -> Value<'t> {
        let (reached, state) = match self.pending(written) {
            Ok(call) => (call, State::Pending(call)),
            Err(node) => {
                let (reached, evaluated) = self.evaluate_property(node);
                (reached, State::Ready(evaluated))
            }
        };
        self.found(site, (written, reached), state)
    }

    fn found(
        &'t self,
        site: &'t Node<'t>,
        nodes: (&'t Node<'t>, &'t Node<'t>),
        state: State<'t>,
    ) -> Value<'t> {
        Value {
            scenario: self,
            state,
            site,
            nodes: Some(nodes),
            is_part: false,
            is_api_request: false,
        }
    }

    /// Follows `Fn::If` to a function that can wait, or else to a node that cannot.
    fn pending(&'t self, node: &'t Node<'t>) -> Result<&'t Node<'t>, &'t Node<'t>> {
        let node = node.resolved();
        let call = Call::of(node).ok_or(node)?;
        match (call.function, call.arguments()) {
            (Function::If, [condition, yes, no]) => {
                self.pending(if self.holds(condition) { yes } else { no })
            }
            (Function::Ref, [name]) if name.as_str().is_some_and(|name| name != "AWS::NoValue") => {
                Ok(node)
            }
            (Function::FindInMap, [_, _, _])
            | (Function::Sub | Function::Join | Function::Base64 | Function::Split, _) => Ok(node),
            _ => Err(node),
        }
    }

    fn force(&'t self, call: &'t Node<'t>) -> (&'t Node<'t>, Evaluated<'t>) {
        self.calls.get(self, call.span, || self.evaluate_property(call))
    }

    fn evaluate_property(&'t self, node: &'t Node<'t>) -> (&'t Node<'t>, Evaluated<'t>) {
        match self.evaluate(node, Mode::Property) {
            (reached, Evaluated::Text(text)) => {
                (reached, Evaluated::Text(self.mask_placeholders(text)))
            }
            other => other,
        }
    }
}

impl<'t> Value<'t> {
    fn evaluated(self) -> Evaluated<'t> {
        match self.state {
            State::Ready(evaluated) => evaluated,
            State::Pending(node) => self.scenario.force(node).1,
        }
    }

    /// A map's value for `key`. Below an absent value all is absent, below an unknown one unknown.
    pub fn get(self, key: &str) -> Self {
        let evaluated = match (self.state, self.nodes) {
            (State::Ready(Evaluated::Absent), _) => Evaluated::Absent,
            (State::Ready(Evaluated::Map), Some((_, map))) => match self.entry(map, key) {
                Some(entry) => {
                    return Self {
                        is_api_request: self.is_api_request,
                        ..self.scenario.value_of(entry)
                    };
                }
                None if self.is_open_map() => self.something(),
                None => Evaluated::Absent,
            },
            _ => self.something(),
        };
        Self { state: State::Ready(evaluated), nodes: None, ..self }
    }

    fn entry(self, map: &'t Node<'t>, key: &str) -> Option<&'t Entry<'t>> {
        match self.is_api_request {
            true => map.entries().find(|entry| entry.name().eq_ignore_ascii_case(key)),
            false => map.entry(key),
        }
    }

    pub(super) fn as_api_request(self) -> Self {
        Self { is_api_request: true, ..self }
    }

    /// [`Self::get`] along a dotted path.
    pub fn at(self, path: &str) -> Self {
        let (mut value, mut rest) = (self, path);
        // Below a missing key, each further one gives the same.
        while value.nodes.is_some()
            && let Some(dot) = rest.bytes().position(|byte| byte == b'.')
        {
            (value, rest) = (value.get(&rest[..dot]), &rest[dot + 1..]);
        }
        value.get(rest)
    }

    fn something(self) -> Evaluated<'t> {
        Evaluated::Text(self.scenario.hole(Hole::Other, self.site.span))
    }

    /// Whether a macro adds keys that cannot be seen.
    fn is_open_map(self) -> bool {
        self.reached().is_some_and(|map| map.entries().any(|e| e.name().starts_with("Fn::")))
    }

    /// Certainly not there: missing, null or `AWS::NoValue`.
    pub fn is_absent(self) -> bool {
        matches!(self.state, State::Ready(Evaluated::Absent))
    }

    /// Certainly there, though perhaps with an unknown value.
    pub fn is_present(self) -> bool {
        !self.is_absent() && self.nodes.is_some()
    }

    pub fn is_map(self) -> bool {
        matches!(self.state, State::Ready(Evaluated::Map))
    }

    pub fn text(self) -> Option<Text<'t>> {
        match self.evaluated() {
            Evaluated::Text(text) => Some(text),
            _ => None,
        }
    }

    /// What `Fn::Base64` is applied to, if that is the value.
    pub fn encoded(self) -> Option<Text<'t>> {
        match self.evaluated() {
            Evaluated::Encoded(text) => Some(text),
            _ => None,
        }
    }

    /// The string, if all of it is known.
    pub fn known(self) -> Option<&'t str> {
        self.text()?.known()
    }

    /// The string if it is known, and `default` if the value is absent.
    pub fn known_or(self, default: &'t str) -> Option<&'t str> {
        if self.is_absent() { Some(default) } else { self.known() }
    }

    pub fn is(self, text: &str) -> bool {
        self.known() == Some(text)
    }

    pub fn boolean(self) -> Option<bool> {
        let text = self.known()?;
        [true, false]
            .into_iter()
            .find(|&b| text.eq_ignore_ascii_case(if b { "true" } else { "false" }))
    }

    /// The boolean if it is known, and `default` if the value is absent.
    pub fn boolean_or(self, default: bool) -> Option<bool> {
        if self.is_absent() { Some(default) } else { self.boolean() }
    }

    pub fn integer(self) -> Option<i64> {
        self.known()?.trim().parse().ok()
    }

    pub fn hole(self) -> Option<Hole<'t>> {
        self.text()?.as_hole()
    }

    /// The resource that this is a `Ref` to, or an attribute of.
    pub fn resource(self) -> Option<Resource<'t>> {
        match self.hole()? {
            Hole::Ref(declaration) | Hole::Attribute(declaration, _) => {
                Some(self.scenario.resource(declaration))
            }
            _ => None,
        }
    }

    /// Whether both are certain to be the same string.
    pub fn is_same(self, other: Self) -> bool {
        self.text().zip(other.text()).is_some_and(|(a, b)| a.is_same(b))
    }

    /// The items that can be seen. Any other value that is not absent counts as one item.
    pub fn items(self) -> Vec<Self> {
        match self.evaluated() {
            Evaluated::Absent => Vec::new(),
            Evaluated::List(items) => {
                let values = items.iter().map(|item| Self {
                    is_api_request: self.is_api_request,
                    ..self.scenario.value(item)
                });
                values.filter(|value| !value.is_absent()).collect()
            }
            Evaluated::Strings { items, .. } => {
                let masked = items.iter().map(|item| self.scenario.mask_placeholders(*item));
                masked
                    .map(|item| Self {
                        state: State::Ready(Evaluated::Text(item)),
                        is_part: true,
                        ..self
                    })
                    .collect()
            }
            _ => vec![self],
        }
    }

    /// For a check that judges each item by itself: the literal items, or else one of
    /// the computed ones. The engine runs it again for each of the others, so that
    /// their scenarios add up instead of multiplying. A check can ask this of one list.
    pub fn some_items(self) -> Vec<Self> {
        let Evaluated::List(items) = self.evaluated() else { return self.items() };
        let is_computed = |item: &&'t Node<'t>| {
            Call::of(item).is_some() || item.entries().any(|entry| Call::of(&entry.value).is_some())
        };
        let (computed, mut chosen): (Vec<_>, Vec<_>) = items.iter().partition(is_computed);
        let turn = if computed.len() > 1 {
            self.scenario.choose(Input::Item(computed.len())).option
        } else {
            0
        };
        chosen.retain(|_| turn == 0);
        chosen.extend(computed.get(turn));
        chosen
            .into_iter()
            .map(|item| self.scenario.value(item))
            .filter(|value| !value.is_absent())
            .collect()
    }

    /// The items, if it is certain how many there are. An absent list has none.
    pub fn list(self) -> Option<Vec<Self>> {
        match self.evaluated() {
            Evaluated::Absent | Evaluated::List(_) | Evaluated::Strings { is_whole: true, .. } => {
                Some(self.items())
            }
            _ => None,
        }
    }

    /// A map's keys and values, without those that are absent.
    pub fn entries(self) -> impl Iterator<Item = (Text<'t>, Self)> {
        (self.is_map().then(|| self.reached()).flatten().into_iter().flat_map(Node::entries))
            .filter(|entry| entry.key.as_scalar().is_some() && !entry.name().starts_with("Fn::"))
            .map(move |entry| (Text::written(&entry.key), self.scenario.value_of(entry)))
            .filter(|(_, value)| !value.is_absent())
    }

    /// The value as the template spells it, functions and all. A part of a split string has none.
    pub fn written(self) -> Option<&'t Node<'t>> {
        self.nodes.filter(|_| !self.is_part).map(|(written, _)| written)
    }

    /// The node that yields the value, past any `Fn::If`, `Fn::Select` or `Fn::FindInMap`.
    pub fn reached(self) -> Option<&'t Node<'t>> {
        match self.state {
            State::Pending(node) if self.mapping().is_some() => Some(self.scenario.force(node).0),
            _ => self.nodes.filter(|_| !self.is_part).map(|(_, reached)| reached),
        }
    }

    /// The mapping that the value is looked up in. Asking reads none of the keys.
    pub fn mapping(self) -> Option<&'t Entry<'t>> {
        let State::Pending(node) = self.state else { return None };
        let call = Call::of(node).filter(|call| call.function == Function::FindInMap)?;
        self.scenario.template.scope_at(node.span).mapping(call.arguments().first()?.as_str()?)
    }

    /// The value's key or list item; for a missing key, that of the nearest parent.
    pub fn site(self) -> Span {
        self.site.span
    }

    /// Where the value comes from: for a string its origin, otherwise its site.
    pub fn span(self) -> Span {
        match (self.evaluated(), self.nodes) {
            (Evaluated::Text(text) | Evaluated::Encoded(text), _) => text.first_line().span(),
            (Evaluated::Absent, Some((_, no_value))) if !no_value.span.is_empty() => no_value.span,
            _ => self.site(),
        }
    }
}

/// The text of a string, and nothing for any other value.
impl std::fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text().map_or(Ok(()), |text| text.fmt(f))
    }
}
