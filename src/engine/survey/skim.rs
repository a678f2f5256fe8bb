//! A first look at the text of each file, which tells whether it is worth a node.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem;
use rayon::iter::Either;

use super::node::{Marks, Node};
use crate::config::Project;
use crate::engine::RunError;
use crate::engine::discover::{Found, Namer};
use crate::engine::group::Role;
use crate::engine::load::{Loaded, read};
use crate::parallel;
use crate::progress::Stage;
use crate::source;
use crate::template::{NESTING_TYPES, may_have_key, resembles_template};

/// How much text is kept between the survey and the check. The rest is read again.
const KEPT_BYTES: usize = 8 << 20;

pub(super) struct Skimmer<'p> {
    pub project: &'p Project,
    /// The names of the parameters that the command line supplies, in every deployment.
    supplied: Vec<&'p str>,
    kept_bytes: AtomicUsize,
}

pub(super) struct Skimmed {
    pub nodes: Vec<Node>,
    pub fragments: Vec<Found>,
    pub bystanders: Vec<PathBuf>,
    pub unused: Vec<String>,
}

/// What reading a file has told.
struct Glance {
    /// `None` if it cannot be read.
    bytes: Option<Vec<u8>>,
    /// `None` if it is no template.
    marks: Option<Marks>,
}

impl<'p> Skimmer<'p> {
    pub fn new(project: &'p Project) -> Self {
        let supplied = project.supplied_names().collect();
        Self { project, supplied, kept_bytes: AtomicUsize::new(0) }
    }

    pub fn skim_all(
        &self,
        files: Vec<Found>,
        neighbours: Vec<PathBuf>,
        namer: &Namer,
    ) -> Result<Skimmed, RunError> {
        self.project.progress.begin(Stage::Reading, files.len() + neighbours.len());
        let checked = parallel::map_light(files, |found| match self.glance_at(&found.real) {
            // Of a file that cannot be read, or is named, there may be something to say.
            Glance { bytes: Some(_), marks: None } if !found.is_named => Either::Right(found),
            glance => Either::Left(self.node(found, Role::Checked, glance).map(Box::new)),
        });
        let others = parallel::map_light(neighbours, |real| match self.glance_at(&real) {
            glance if glance.marks.as_ref().is_some_and(Marks::has_any) => {
                let found = namer.name(real, self.project);
                Either::Left(self.node(found, Role::Context, glance).map(Box::new))
            }
            _ => Either::Right(real),
        });

        let (mut nodes, mut fragments, mut bystanders) = (Vec::new(), Vec::new(), Vec::new());
        for file in checked {
            match file {
                Either::Left(node) => nodes.push(*node?),
                Either::Right(found) => fragments.push(found),
            }
        }
        nodes.sort_by(|a, b| a.found.cmp(&b.found));
        let is_used = |at: usize| nodes.iter().any(|node| node.marks.mentioned.contains(&at));
        let unused = self.supplied.iter().enumerate().filter(|(at, _)| !is_used(*at));
        let unused = unused.map(|(_, name)| (*name).to_owned()).collect();
        for file in others {
            match file {
                // A fault in a configuration that governs no checked file is not this run's business.
                Either::Left(node) => nodes.extend(node.map(|node| *node)),
                Either::Right(real) => bystanders.push(real),
            }
        }
        Ok(Skimmed { nodes, fragments, bystanders, unused })
    }

    pub fn node_of(&self, found: Found, role: Role) -> Result<Node, RunError> {
        let glance = self.glance_at(&found.real);
        self.node(found, role, glance)
    }

    fn glance_at(&self, real: &Path) -> Glance {
        let bytes = read(Some(real)).ok();
        self.project.progress.advance(1);
        let text = source::text_of(bytes.as_deref().unwrap_or_default());
        let has = |word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
        let marks = resembles_template(&text).then(|| Marks {
            nests: NESTING_TYPES.iter().any(|(name, _)| has(name)) || has("AWS::Include"),
            imports: has("ImportValue"),
            exports: may_have_key(&text, "Export"),
            mentioned: (0..self.supplied.len()).filter(|at| has(self.supplied[*at])).collect(),
        });
        Glance { bytes, marks }
    }

    fn node(&self, found: Found, role: Role, glance: Glance) -> Result<Node, RunError> {
        let settings = Arc::new(self.project.settings_for(&found.real)?);
        let marks = glance.marks.unwrap_or_default();
        let fits = |size| self.kept_bytes.fetch_add(size, Ordering::Relaxed) < KEPT_BYTES;
        // A pipe cannot be read twice. For other files that is cheaper than fresh memory.
        let kept =
            glance.bytes.filter(|all| !found.is_regular || marks.has_any() && fits(all.len()));
        let loaded = kept.map(|bytes| Loaded::of(Some(&found), &bytes));
        Ok(Node::new(found, settings, role, marks, loaded))
    }
}
