//! Values that come from elsewhere: parameters, other stacks' outputs, and exports.

use super::functions::{Evaluated, Mode};
use super::{Candidate, Choice, Hole, Input, Limit, Scenario, Text};
use crate::source::Span;
use crate::syntax::Node;
use crate::template::{Parameter, Provider};

impl<'t> Scenario<'t> {
    pub(super) fn reference(&'t self, name: &'t str, at: Span, mode: Mode) -> Evaluated<'t> {
        if let Some(binding) = self.template.binding(name, at) {
            return Evaluated::Text(Text::derived(self.arena, &binding.value, binding.origin));
        }
        let scope = self.template.scope_at(at);
        if let Some(parameter) = scope.parameter(name) {
            return self.parameter(parameter, at, mode);
        }
        if let Some(resource) = scope.resource(name) {
            return self.unknown(Hole::Ref(resource), at);
        }
        if let Some((resource, attribute)) = name.split_once('.') {
            return self.attribute(resource, attribute, at, mode);
        }
        let input = match name {
            "AWS::NoValue" => return Evaluated::Absent,
            "AWS::StackName" | "AWS::StackId" if scope.index > 0 => {
                return self.unknown(Hole::OfStack(scope.index, name), at);
            }
            _ if let Some(input) = Input::pseudo(name) => input,
            _ if name.starts_with("AWS::") => return self.unknown(Hole::Pseudo(name), at),
            _ => return self.unknown(Hole::Other, at),
        };
        match mode {
            Mode::Property if self.supplied(input).is_none() => {
                self.unknown(Hole::Pseudo(name), at)
            }
            // A supplied region is written nowhere, so it is found where it is used.
            _ => Evaluated::Text(match self.read(input, Hole::Pseudo(name), at, mode) {
                text if self.supplied(input).is_some() => {
                    Text::derived(self.arena, text.as_str(), at)
                }
                text => text,
            }),
        }
    }

    pub(super) fn attribute(
        &'t self,
        resource: &str,
        attribute: &'t str,
        at: Span,
        mode: Mode,
    ) -> Evaluated<'t> {
        let Some(resource) = self.template.scope_at(at).resource(resource) else {
            return self.unknown(Hole::Other, at);
        };
        let output = resource
            .child
            .zip(attribute.strip_prefix("Outputs."))
            .and_then(|(child, name)| self.template.scope(child).output(name));
        output
            .and_then(|output| self.output(output, mode))
            .unwrap_or_else(|| self.unknown(Hole::Attribute(resource, attribute), at))
    }

    /// `None` unless it yields a string that says more than its name does.
    pub(super) fn output(&'t self, output: &'t Node<'t>, mode: Mode) -> Option<Evaluated<'t>> {
        match self.across(output.get("Value")?, mode)? {
            Evaluated::Text(text) if !matches!(text.as_hole(), Some(Hole::Other)) => {
                Some(Evaluated::Text(text))
            }
            _ => None,
        }
    }

    /// Evaluates a node of another stack. Stacks can feed each other in a circle, or many times over.
    fn across(&'t self, node: &'t Node<'t>, mode: Mode) -> Option<Evaluated<'t>> {
        if matches!(mode, Mode::Peek(_)) {
            return None;
        }
        if self.open_links.borrow().contains(&node.span) {
            self.exceed(Limit::Cycle, node.span);
            return None;
        }
        Some(self.links.get(self, (node.span, matches!(mode, Mode::Branch)), || {
            self.open_links.borrow_mut().push(node.span);
            let value = match self.evaluate(node, mode).1 {
                Evaluated::Text(text) => Evaluated::Text(self.mask_placeholders(text)),
                other => other,
            };
            self.open_links.borrow_mut().pop();
            value
        }))
    }

    /// The input's value, or `otherwise` if it is "anything else".
    fn read(&self, input: Input, otherwise: Hole<'t>, at: Span, mode: Mode) -> Text<'t> {
        let choice = match mode {
            Mode::Peek(trail) => trail.option_of(input).map(|option| Choice { input, option }),
            _ => Some(self.choose(input)),
        };
        match choice.map(|choice| self.candidate(choice)) {
            Some(Candidate::Value(text)) => self.as_read(text),
            Some(Candidate::AnythingElse) => self.hole(otherwise, at),
            None => self.hole(Hole::Other, at),
        }
    }

    fn parameter(&'t self, parameter: &'t Parameter<'t>, at: Span, mode: Mode) -> Evaluated<'t> {
        let (input, unknown) = (Input::Parameter(parameter.index), Hole::Parameter(parameter));
        if parameter.is_secret && matches!(mode, Mode::Property) {
            return self.unknown(unknown, at);
        }
        let default = || parameter.default.map(|default| self.as_read(Text::written(default)));
        let given = match parameter.provider {
            _ if self.supplied(input).is_some() => Some(self.read(input, unknown, at, mode)),
            Provider::Deployer => Some(self.read(input, unknown, at, mode)),
            Provider::Parent(value) => match self.across(value, mode) {
                Some(Evaluated::Text(text)) if !matches!(text.as_hole(), Some(Hole::Other)) => {
                    Some(text)
                }
                Some(Evaluated::Absent) => default(),
                _ => None,
            },
            Provider::Default => default(),
            Provider::Unknown => None,
        };
        let text = given.unwrap_or_else(|| self.hole(unknown, at));
        if parameter.is_ssm_lookup() {
            return self.unknown(Hole::Ssm(self.arena.alloc(text)), at);
        }
        let items = (parameter.is_list() && text.as_hole().is_none_or(Hole::is_one_value))
            .then(|| self.split(text, ",", true));
        items.flatten().unwrap_or(Evaluated::Text(text))
    }

    /// The value that a parameter gets, before a list is split or an SSM path looked up.
    pub fn given(&'t self, parameter: &'t Parameter<'t>) -> Option<Text<'t>> {
        let input = Input::Parameter(parameter.index);
        match parameter.provider {
            Provider::Parent(value) => match self.across(value, Mode::Branch)? {
                Evaluated::Text(text) => Some(text),
                _ => None,
            },
            _ => self
                .supplied(input)
                .map(|_| self.read(input, Hole::Other, parameter.entry.key.span, Mode::Branch)),
        }
    }
}
