//! Keeping the `NoEcho` values of a parameter file out of its diff.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::engine::{Change, Group};
use crate::source::{SourceFile, Span};
use crate::stack::Deployment;
use crate::syntax::{Document, Kind, Node};
use crate::template::Template;

const MASK: &str = "****";
/// What a parameter file may have beside its parameters.
const OTHER_KEYS: [&str; 4] = ["template-file-path", "tags", "Tags", "StackPolicy"];

/// For each parameter that a template declares, whether any has it as `NoEcho`.
#[derive(Debug, Default)]
pub(super) struct Secrets(FxHashMap<String, bool>);

impl Secrets {
    /// Of both states, since an upgrade may rename a parameter.
    pub fn of(before: &Group, after: &Group) -> Self {
        let mut secrets = Self::default();
        let mut deployments = before.units.iter().flat_map(|unit| unit.settings.deployments.iter());
        if deployments.all(|deployment| deployment.file.is_none()) {
            return secrets;
        }
        let units = before.units.iter().chain(before.differences(after).map(|(_, new)| new));
        for document in units.filter_map(|unit| unit.document().ok()) {
            for parameter in &Template::new(&document).parameters {
                secrets.note(parameter.name.to_owned(), parameter.is_secret);
            }
        }
        secrets
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, is_secret)| self.note(name, is_secret));
    }

    fn note(&mut self, name: String, is_secret: bool) {
        *self.0.entry(name).or_default() |= is_secret;
    }

    pub fn mask(&self, Change { before, after }: &Change) -> Change {
        Change { before: self.masked(before), after: self.masked(after) }
    }

    /// A name that no template has may be a secret of one that was not read.
    fn masked(&self, file: &SourceFile) -> Arc<SourceFile> {
        let (Ok(deployment), Ok(document)) =
            (Deployment::read(file.clone()), Document::parse(file))
        else {
            return file.with_text(MASK.to_owned()).into();
        };
        let (mut spans, mut read) = (Vec::new(), BTreeSet::new());
        for supplied in &deployment.values {
            let Some((name, value)) = supplied.spans else { continue };
            read.extend([name.start(), value.start()]);
            if supplied.value.is_some() && self.0.get(&supplied.name) != Some(&false) {
                spans.push(value);
            }
        }
        // An anchor, or a key that is written twice, may hold a secret too.
        let is_unread = |span: &Span| read.range(span.start()..=span.end()).next().is_none();
        spans.extend(strings_in(&document.root).into_iter().filter(is_unread));
        spans.sort_unstable();
        let (mut text, mut done) = (String::new(), 0);
        for span in spans {
            text.extend([file.text().get(done..span.start()).unwrap_or_default(), MASK]);
            done = done.max(span.end());
        }
        file.with_text(text + file.text().get(done..).unwrap_or_default()).into()
    }
}

/// Where each value is written, whether or not it takes effect.
fn strings_in(node: &Node) -> Vec<Span> {
    match &node.kind {
        Kind::Scalar(scalar) if !node.is_null() && scalar.as_boolean().is_none() => vec![node.span],
        Kind::List(list) => list.items.iter().flat_map(strings_in).collect(),
        Kind::Map(map) => {
            let entries = map.written().iter().filter(|entry| !OTHER_KEYS.contains(&entry.name()));
            entries.flat_map(|entry| strings_in(&entry.value)).collect()
        }
        Kind::Tagged(tagged) => strings_in(&tagged.value),
        Kind::Scalar(_) | Kind::Alias(_) => Vec::new(),
    }
}
