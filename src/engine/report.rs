//! What a run comes to.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use super::{AppliedFix, Group, Unit};
use crate::finding::{Finding, Severity};
use crate::rules::Rule;
use crate::source::SourceFile;

/// A file's text before and after its fixes.
#[derive(Clone, Debug)]
pub struct Change {
    pub before: Arc<SourceFile>,
    pub after: Arc<SourceFile>,
}

impl Group {
    pub fn changes(&self, changed: &Group) -> Vec<Change> {
        let change = |(old, new): (&Unit, &Unit)| Change {
            before: old.source.clone(),
            after: new.source.clone(),
        };
        self.differences(changed).map(change).collect()
    }
}

/// The revision that a change was reviewed against.
#[derive(Debug)]
pub struct Baseline {
    pub commit: String,
    /// Those of today's findings that it had already. They are in no other list or count.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Default)]
pub struct Report {
    /// By file, then by place.
    pub findings: Vec<Finding>,
    pub baseline: Option<Baseline>,
    pub templates: usize,
    /// Each template's path as it is shown, with its path from the root of its repository.
    pub checked: BTreeMap<Arc<Path>, PathBuf>,
    /// Whether a configuration kept any file or folder out.
    pub has_excluded: bool,
    /// The fixes made, or for a preview those that would be.
    pub fixed: Vec<AppliedFix>,
    /// Only for a preview.
    pub changes: Vec<Change>,
    /// What standard input comes to once fixed, which is for the caller to print.
    pub fixed_input: Option<Vec<u8>>,
    /// The rules written in Guard that ran on any file, by name.
    pub policy_rules: BTreeMap<&'static str, &'static Rule>,
    /// About the run as a whole.
    pub notices: Vec<String>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// The findings that the base revision had already.
    pub fn existing(&self) -> &[Finding] {
        self.baseline.as_ref().map_or(&[], |baseline| &baseline.findings)
    }

    /// The path by which a code host knows `file`, wherever the run was started.
    pub fn repository_path(&self, file: &Path) -> String {
        let path = self.checked.get(file).map_or(file, PathBuf::as_path);
        path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }

    pub(super) fn append(mut self, other: Report) -> Self {
        self.findings.extend(other.findings);
        self.templates += other.templates;
        self.checked.extend(other.checked);
        self.fixed.extend(other.fixed);
        self.changes.extend(other.changes);
        self.fixed_input = self.fixed_input.or(other.fixed_input);
        self
    }
}
