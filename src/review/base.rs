//! Finding the revision that a change is reviewed against.

use std::path::{Path, PathBuf};
use std::thread::{Builder, JoinHandle};

use super::ReviewError;
use super::git::Repository;
use super::snapshot::Snapshot;
use crate::config::repository_of;
use crate::engine::{RunError, is_piped};

#[derive(Debug)]
pub struct Base {
    pub(super) repository: Repository,
    pub(super) commit: String,
    /// The paths given, from the root of the repository.
    pub(super) paths: Vec<PathBuf>,
    pub(super) notice: Option<String>,
    ahead: Option<JoinHandle<Result<Snapshot, ReviewError>>>,
}

impl Base {
    /// The last commit that `revision` shares with the working copy that holds `paths`.
    pub fn find(revision: &str, paths: &[PathBuf]) -> Result<Self, ReviewError> {
        let (root, paths) = locate(paths)?;
        let repository = Repository { root };
        if let Some(commit) = repository.merge_base(revision)? {
            return Ok(Self { repository, commit, paths, notice: None, ahead: None });
        }
        let is_shallow = repository.is_shallow()?;
        let missing = if is_shallow { ReviewError::Shallow } else { ReviewError::NoRevision };
        let commit = repository.commit(revision)?.ok_or_else(|| missing(revision.to_owned()))?;
        let notice = is_shallow.then(|| {
            "this shallow clone does not show where the change left its base, so later work on the \
             base counts as undone by it; `git fetch --unshallow` gets the history"
                .to_owned()
        });
        Ok(Self { repository, commit, paths, notice, ahead: None })
    }

    /// Starts asking Git what has changed. From now on the working copy has to stay as it is.
    pub fn read_ahead(&mut self) {
        let (repository, commit) = (self.repository.clone(), self.commit.clone());
        self.ahead = Builder::new().spawn(move || Snapshot::take(&repository, &commit)).ok();
    }

    pub(super) fn snapshot(&mut self) -> Result<Snapshot, ReviewError> {
        let ahead = self.ahead.take().and_then(|thread| thread.join().ok());
        ahead.unwrap_or_else(|| Snapshot::take(&self.repository, &self.commit))
    }
}

/// The root of the one repository that holds the paths, and the way from there to each.
fn locate(paths: &[PathBuf]) -> Result<(PathBuf, Vec<PathBuf>), ReviewError> {
    let (mut root, mut inner) = (None, Vec::new());
    for path in paths {
        let real = path.canonicalize().map_err(|source| match is_piped(path) {
            true => ReviewError::NoRepository(path.clone()),
            false => RunError::Path { path: path.clone(), source }.into(),
        })?;
        let top = repository_of(&real);
        let top = top.ok_or_else(|| ReviewError::NoRepository(path.clone()))?;
        if root.get_or_insert_with(|| top.to_owned()) != top {
            return Err(ReviewError::OtherRepository(path.clone()));
        }
        inner.extend(real.strip_prefix(top).map(Path::to_owned));
    }
    Ok((root.ok_or(ReviewError::NoRepository(PathBuf::new()))?, inner))
}
