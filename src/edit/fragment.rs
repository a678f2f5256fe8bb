use crate::eval::{Piece, Text};
use crate::syntax::{Kind, Node};
use crate::template::{Call, Template};

/// New template content, before it is spelled as YAML or JSON.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fragment {
    /// A string, quoted wherever it could be read as anything else.
    Text(String),
    /// A number or a boolean.
    Literal(String),
    List(Vec<Fragment>),
    Map(Vec<(String, Fragment)>),
    /// An intrinsic function, by its short name.
    Call(String, Box<Fragment>),
}

impl Fragment {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn literal(value: impl ToString) -> Self {
        Self::Literal(value.to_string())
    }

    pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Fragment)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub fn call(name: &str, argument: Fragment) -> Self {
        Self::Call(name.to_owned(), Box::new(argument))
    }

    pub fn get_att(resource: &str, attribute: &str) -> Self {
        Self::call("GetAtt", Self::List(vec![Self::text(resource), Self::text(attribute)]))
    }

    /// `value`, nested under each key of `path`.
    pub fn under<'k>(path: impl DoubleEndedIterator<Item = &'k str>, value: Fragment) -> Self {
        path.rev().fold(value, |inner, key| Self::map([(key, inner)]))
    }

    /// A copy of what is written, functions and all.
    pub fn copy(node: &Node) -> Self {
        if let Some(call) = Call::of(node) {
            return Self::call(call.name, Self::copy(call.argument));
        }
        match &node.resolved().kind {
            Kind::Scalar(s) if s.is_number() || s.as_boolean().is_some() => Self::literal(s.text()),
            Kind::Scalar(scalar) => Self::text(scalar.text()),
            Kind::List(list) => Self::List(list.items.iter().map(Self::copy).collect()),
            _ => Self::map(node.entries().map(|entry| (entry.name(), Self::copy(&entry.value)))),
        }
    }

    /// An expression that yields `text` and still follows the parameters that it came from.
    /// `None` if a hole has no name, or the text holds part of a parameter or borders on an empty one.
    pub fn yielding(text: Text, template: &Template) -> Option<Self> {
        let (mut literal, mut substituted, mut has_variables) =
            (String::new(), String::new(), false);
        let is_empty_parameter = |piece| {
            matches!(piece, Piece::Written(node, _)
                if node.as_str() == Some("") && template.parameter_at(node.span).is_some())
        };
        // Another value might belong to the text, or end it.
        if text.pieces().any(|(_, piece)| is_empty_parameter(piece)) {
            return None;
        }
        for (part, piece) in text.pieces().filter(|(part, _)| !part.is_empty()) {
            let (span, is_whole) = match piece {
                Piece::Written(node, _) => (node.span, node.as_str() == Some(part)),
                Piece::Derived(span) | Piece::Hole(span, _) => (span, false),
            };
            let variable = match (piece, template.parameter_at(span)) {
                (Piece::Hole(_, hole), _) => hole.variable()?,
                (_, Some(parameter)) => is_whole.then(|| parameter.name.to_owned())?,
                (_, None) => {
                    literal.push_str(part);
                    substituted.push_str(&part.replace("${", "${!"));
                    continue;
                }
            };
            has_variables = true;
            substituted.push_str(&format!("${{{variable}}}"));
        }
        let lone_name = substituted
            .strip_prefix("${")
            .and_then(|rest| rest.strip_suffix('}'))
            .filter(|name| !name.contains(['}', '.']));
        Some(if let Some(name) = lone_name.filter(|_| has_variables && literal.is_empty()) {
            Self::call("Ref", Self::text(name))
        } else if has_variables {
            Self::call("Sub", Self::Text(substituted))
        } else {
            Self::Text(literal)
        })
    }
}
