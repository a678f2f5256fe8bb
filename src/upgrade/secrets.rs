//! Keeping the `NoEcho` values of a parameter file out of its diff.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::engine::{Change, Group};
use crate::source::SourceFile;
use crate::stack::Deployment;
use crate::template::Template;

const MASK: &str = "****";

/// For each parameter that a template declares, whether any has it as `NoEcho`.
#[derive(Debug, Default)]
pub(super) struct Secrets(FxHashMap<String, bool>);

impl Secrets {
    pub fn of(group: &Group) -> Self {
        let mut deployments = group.units.iter().flat_map(|unit| unit.settings.deployments.iter());
        let has_file = deployments.any(|deployment| deployment.file.is_some());
        let documents = if has_file { group.documents() } else { Vec::new() };
        let mut secrets = Self::default();
        for document in documents.iter().flatten() {
            for parameter in &Template::new(document).parameters {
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
        let Ok(deployment) = Deployment::read(file.clone()) else {
            return file.with_text(MASK.to_owned()).into();
        };
        let hidden = (deployment.values.iter())
            .filter(|it| it.value.is_some() && self.0.get(&it.name) != Some(&false));
        let mut spans: Vec<_> = hidden.filter_map(|it| Some(it.spans?.1)).collect();
        spans.sort_unstable();
        let (mut text, mut done) = (String::new(), 0);
        for span in spans {
            text.extend([file.text().get(done..span.start()).unwrap_or_default(), MASK]);
            done = done.max(span.end());
        }
        file.with_text(text + file.text().get(done..).unwrap_or_default()).into()
    }
}
