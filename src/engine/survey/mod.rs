//! Finding out which files are linked, and sorting them into groups.

mod components;
mod exports;
mod node;
mod relevance;
mod skim;

use std::ffi::OsString;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::RunError;
use super::discover::{Discovery, Found, Namer};
use super::group::Role;
use crate::config::Project;
use crate::parallel;
use crate::stack::FilesByName;
pub(super) use components::Component;
use node::Node;
use skim::{Skimmed, Skimmer};

pub(super) struct Survey {
    pub nodes: Vec<Node>,
    pub components: Vec<Component>,
    /// Supplied parameters that no template mentions.
    pub unused: Vec<String>,
}

/// Most files need no node, until a link leads to them.
struct Surveyor<'s> {
    skimmer: Skimmer<'s>,
    namer: &'s Namer,
    bounds: &'s FxHashSet<OsString>,
    nodes: Vec<Node>,
    /// The checked files that are no templates, though one may include them.
    fragments: Vec<Found>,
    /// The neighbours that lead nowhere and export nothing.
    bystanders: Vec<PathBuf>,
}

impl Survey {
    pub fn of(discovery: Discovery, project: &Project) -> Result<Self, RunError> {
        let Discovery { files, neighbours, bounds, namer, .. } = discovery;
        let skimmer = Skimmer::new(project);
        let Skimmed { nodes, fragments, bystanders, unused } =
            skimmer.skim_all(files, neighbours, &namer)?;
        let mut surveyor =
            Surveyor { skimmer, namer: &namer, bounds: &bounds, nodes, fragments, bystanders };
        surveyor.follow_links()?;
        let mut nodes = surveyor.nodes;
        let components = components::of(&mut nodes, project);
        Ok(Self { nodes, components, unused })
    }
}

impl Surveyor<'_> {
    /// Each round's links may show that further files have a bearing.
    fn follow_links(&mut self) -> Result<(), RunError> {
        let has_importers =
            self.nodes.iter().any(|node| node.role == Role::Context && node.marks.imports);
        loop {
            let due = relevance::due(&self.nodes, &self.fragments);
            if !due.contains(&true) {
                return Ok(());
            }
            let mut unsketched = Vec::new();
            for (node, _) in self.nodes.iter_mut().zip(&due).filter(|(_, is_due)| **is_due) {
                node.is_linked = true;
                // Among checked files, exporters are picked out by what is imported.
                if node.marks.nests || node.marks.imports || node.marks.exports && has_importers {
                    unsketched.push(node);
                }
            }
            parallel::map(unsketched, Node::sketch);
            self.link(&due)?;
            exports::meet(&mut self.nodes);
        }
    }

    fn link(&mut self, due: &[bool]) -> Result<(), RunError> {
        let parents: Vec<usize> =
            (0..due.len()).filter(|at| due[*at] && self.nodes[*at].names_files()).collect();
        if parents.is_empty() {
            return Ok(());
        }
        let paths = || self.nodes.iter().map(|node| &node.found.real);
        let mut files = FilesByName::default();
        let fragments = self.fragments.iter().map(|found| &found.real);
        for path in paths().chain(fragments).chain(&self.bystanders) {
            files.entry(path.file_name().unwrap_or_default()).or_default().push(path);
        }
        let locate = |at: &usize| self.nodes[*at].locate(self.bounds, &files);
        let located = parallel::map_light(&parents, locate);

        let mut places: FxHashMap<OsString, usize> = paths().map(OsString::from).zip(0..).collect();
        let (mut newcomers, end) = (Vec::new(), self.nodes.len());
        for (at, located) in parents.into_iter().zip(located) {
            self.nodes[at].link(located, |path| {
                *places.entry(path.into()).or_insert_with_key(|path| {
                    newcomers.push(path.into());
                    end + newcomers.len() - 1
                })
            });
        }
        self.admit(newcomers)
    }

    /// Gives a node to each of the files that links have led to.
    fn admit(&mut self, newcomers: Vec<PathBuf>) -> Result<(), RunError> {
        let wanted: FxHashSet<&PathBuf> = newcomers.iter().collect();
        let checked = self.fragments.extract_if(.., |found| wanted.contains(&found.real));
        let mut checked: FxHashMap<PathBuf, Found> =
            checked.map(|found| (found.real.clone(), found)).collect();
        self.bystanders.retain(|path| !wanted.contains(path));
        for path in newcomers {
            let (found, role) = match checked.remove(&path) {
                Some(found) => (found, Role::Checked),
                None => (self.namer.name(path, self.skimmer.project), Role::Context),
            };
            self.nodes.push(self.skimmer.node_of(found, role)?);
        }
        Ok(())
    }
}

/// The files that `start` leads to, itself included.
fn reach<I: Iterator<Item = usize>>(
    start: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    let mut all: Vec<usize> = start.into_iter().filter(|at| seen.insert(*at)).collect();
    let mut done = 0;
    while let Some(&at) = all.get(done) {
        all.extend(next(at).filter(|target| seen.insert(*target)));
        done += 1;
    }
    all
}
