//! Bottlerocket's user data.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::eval::{HOLE, Hole, Text};

/// A TOML document as the list of its values.
#[derive(Debug)]
pub struct TomlSettings<'t> {
    pub settings: Vec<Setting<'t>>,
    /// Why it does not parse, and where.
    pub error: Option<(String, Text<'t>)>,
    /// Whether a hole outside the strings may stand for further settings.
    pub is_open: bool,
}

#[derive(Debug)]
pub struct Setting<'t> {
    /// The keys that lead to it, without their quotes.
    pub path: Vec<Text<'t>>,
    /// One value, or an array's. Strings are without their quotes.
    pub values: Vec<Text<'t>>,
}

impl<'t> TomlSettings<'t> {
    pub(super) fn parse(text: Text<'t>) -> Self {
        let (table, errors) = DeTable::parse_recoverable(text.as_str());
        let mut toml = Self { settings: Vec::new(), error: None, is_open: false };
        for error in errors {
            let range = error.span().unwrap_or_default();
            let (before, after) = text.as_str().split_at_checked(range.start).unwrap_or_default();
            let mut line = before.rsplit('\n').take(1).chain(after.split('\n').take(1));
            let word = text.part(after.split('\n').next().unwrap_or_default()).trim();
            if before.trim_end_matches(' ').ends_with('=')
                && word.as_hole().is_some_and(is_bare_string)
            {
                toml.error.get_or_insert(("a string has to stand in quotes".into(), word));
            } else if line.any(|part| part.contains(HOLE)) {
                toml.is_open = true;
            } else {
                toml.error.get_or_insert((error.message().to_owned(), text.slice(range)));
            }
        }
        toml.collect(text, table.get_ref(), &mut Vec::new());
        toml
    }

    fn collect(&mut self, text: Text<'t>, table: &DeTable, path: &mut Vec<Text<'t>>) {
        let unquoted = |range| {
            let source = text.slice(range);
            source.part(source.as_str().trim_matches(['"', '\'']))
        };
        for (key, value) in table {
            path.push(unquoted(key.span()));
            let values = match value.get_ref() {
                DeValue::Table(inner) => {
                    self.collect(text, inner, path);
                    Vec::new()
                }
                DeValue::Array(items) => items.iter().map(Spanned::span).map(unquoted).collect(),
                _ => vec![unquoted(value.span())],
            };
            self.settings.push(Setting { path: path.clone(), values });
            path.pop();
        }
    }

    /// The settings directly in the table at a dotted path, each with its key.
    pub fn under(&self, table: &str) -> impl Iterator<Item = (Text<'t>, &[Text<'t>])> {
        self.settings.iter().filter_map(move |setting| {
            let (key, parents) = setting.path.split_last()?;
            parents
                .iter()
                .map(|parent| parent.as_str())
                .eq(table.split('.'))
                .then_some((*key, &setting.values[..]))
        })
    }
}

/// What a cluster yields is never a number, and brings no quotes of its own.
fn is_bare_string(hole: Hole) -> bool {
    matches!(hole, Hole::Ref(of) | Hole::Attribute(of, _) if of.type_name == "AWS::EKS::Cluster")
}
