//! Editing the files that hold a deployment's values. One may serve stacks that are not linked.

use std::path::PathBuf;
use std::sync::Arc;

use super::rewrite::{Rewrite, origin};
use crate::edit::{Change, Editor, Fragment};
use crate::engine::Unit;
use crate::eval::Text;
use crate::source::{SourceFile, Span};
use crate::stack::Deployment;
use crate::syntax::{Document, Node};

/// The files and folders that may be written to, without links.
pub(super) struct Bounds(pub Vec<PathBuf>);

impl Bounds {
    /// Fails with the reason why the file cannot be written.
    pub fn admit(&self, file: &SourceFile) -> Result<(), String> {
        let is_within = |real: &PathBuf| self.0.iter().any(|bound| real.starts_with(bound));
        let real = file.path().canonicalize().ok().filter(is_within);
        real.map(drop)
            .ok_or_else(|| format!("`{}` lies outside the paths given", file.path().display()))
    }
}

/// The name and the value at these spans, which may be the two halves of one `Key=Value`.
pub(super) fn texts<'t>(
    root: &'t Node<'t>,
    (name, value): (Span, Span),
) -> Option<(Text<'t>, Text<'t>)> {
    let scalar = |span| root.path_to(span).pop().filter(|node| node.as_scalar().is_some());
    let (name, value) = (scalar(name)?, scalar(value)?);
    if name == value {
        Text::written(name).split_once('=')
    } else {
        Some((Text::written(name), Text::written(value)))
    }
}

/// Gives the unit's deployments the values that `file` now has.
pub(super) fn reload(unit: &mut Unit, file: &Arc<SourceFile>) {
    let Ok(read) = Deployment::read(SourceFile::clone(file)) else { return };
    let refreshed = |old: &Deployment| {
        let mut new = old.clone();
        if old.file.as_ref().is_some_and(|own| own.path() == file.path()) {
            let from_file = new.values.iter_mut().filter(|value| value.spans.is_some());
            from_file.zip(&read.values).for_each(|(value, read)| *value = read.clone());
            new.file = Some(file.clone());
        }
        new
    };
    let settings = Arc::make_mut(&mut unit.settings);
    settings.deployments = settings.deployments.iter().map(refreshed).collect();
}

/// `original` with each name and value that any of `edited` has changed. `None` if two disagree.
pub(super) fn merge(original: &SourceFile, edited: &[&SourceFile]) -> Option<SourceFile> {
    let values = |file: &SourceFile| Some(Deployment::read(file.clone()).ok()?.values);
    let (document, old) = (Document::parse(original).ok()?, values(original)?);
    let mut rewrite = Rewrite::default();
    for file in edited {
        for (old, new) in old.iter().zip(values(file)?).filter(|(old, _)| old.value.is_some()) {
            let (name, value) = texts(&document.root, old.spans?)?;
            for (text, with) in [(name, new.name), (value, new.value?)] {
                if text.as_str() != with {
                    let (scalar, range) = origin(text)?;
                    rewrite.change(match text.as_whole_scalar() {
                        Some(_) => {
                            Change::Replace { node: scalar.span, with: Fragment::Text(with) }
                        }
                        None => Change::Splice { scalar: scalar.span, range, with },
                    });
                }
            }
        }
    }
    Some(original.with_text(
        Editor::new(&document).patch(&Vec::from_iter(rewrite.changes))?.apply(original.text()),
    ))
}
