//! Mappings that are keyed by a parameter, and the rows that a new version needs in them.

use crate::catalog::{ImagePath, Version};
use crate::edit::Fragment;
use crate::syntax::Node;
use crate::template::{Call, Function, Parameter, Template, referent};

/// A `Fn::FindInMap` that has a parameter as a key.
pub(super) struct LookUp<'t> {
    pub mapping: &'t str,
    pub key: &'t Parameter<'t>,
    /// The maps that the key is looked up in.
    pub tables: Vec<&'t Node<'t>>,
}

impl LookUp<'_> {
    pub fn is_by_version(&self) -> bool {
        self.tables
            .iter()
            .flat_map(|table| table.entries())
            .any(|row| Version::parse(row.name()).is_some())
    }
}

pub(super) fn look_ups<'t>(template: &'t Template<'t>) -> Vec<LookUp<'t>> {
    let mut found = Vec::new();
    let parameter_of = |key: &'t Node<'t>| template.scope_at(key.span).parameter(referent(key)?);
    let mut note = |node: &'t Node<'t>| {
        let call = Call::of(node).filter(|call| call.function == Function::FindInMap);
        let Some([name, first, second]) = call.map(|call| call.arguments()) else { return };
        let Some((mapping, rows)) = name
            .as_str()
            .and_then(|it| Some((it, &template.scope_at(node.span).mapping(it)?.value)))
        else {
            return;
        };
        found.extend(parameter_of(first).map(|key| LookUp { mapping, key, tables: vec![rows] }));
        let chosen =
            rows.entries().filter(|row| first.as_str().is_none_or(|name| name == row.name()));
        let tables = chosen.map(|row| &row.value).collect();
        found.extend(parameter_of(second).map(|key| LookUp { mapping, key, tables }));
    };
    template.scopes().for_each(|scope| scope.root().walk(&mut note));
    found
}

/// The same row for the version `new`, if it holds nothing but `old` and image paths.
pub(super) fn row_for(node: &Node, old: &str, new: &str) -> Option<Fragment> {
    match node.as_str() {
        Some(text)
            if text == old || ImagePath::parse(text).is_some_and(|path| path.version == old) =>
        {
            Some(Fragment::Text(text.replacen(old, new, 1)))
        }
        Some(_) => None,
        None => {
            node.as_map()?;
            let cells =
                node.entries().map(|cell| Some((cell.name(), row_for(&cell.value, old, new)?)));
            Some(Fragment::map(cells.collect::<Option<Vec<_>>>()?))
        }
    }
}
