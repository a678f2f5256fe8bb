//! Where paths lead, and where Git repositories start.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// The root of the nearest repository that holds `path`.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_repository(folder))
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Asks the disk about each path once.
#[derive(Debug, Default)]
pub struct Places {
    repositories: Answers<bool>,
    real_paths: Answers<Option<PathBuf>>,
}

type Answers<T> = Mutex<FxHashMap<OsString, T>>;

impl Places {
    /// As [`repository_of`].
    pub fn repository_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|folder| self.is_repository(folder))
    }

    pub fn is_repository(&self, folder: &Path) -> bool {
        recall(&self.repositories, folder, is_repository)
    }

    /// Absolute and without links. `None` if it does not exist, or is a pipe from the shell.
    pub fn real(&self, path: &Path) -> Option<PathBuf> {
        recall(&self.real_paths, path, |path| {
            self.within_folder(path).or_else(|| path.canonicalize().ok())
        })
    }

    /// Resolving a path asks the disk about each folder in it, and most files share theirs.
    /// Other systems also put right the case of a name.
    fn within_folder(&self, path: &Path) -> Option<PathBuf> {
        let is_plain = cfg!(target_os = "linux") && path.symlink_metadata().ok()?.is_file();
        Some(self.real(path.parent().filter(|_| is_plain)?)?.join(path.file_name()?))
    }
}

fn recall<T: Clone>(answers: &Answers<T>, path: &Path, ask: impl FnOnce(&Path) -> T) -> T {
    let lock = || answers.lock().unwrap_or_else(PoisonError::into_inner);
    let known = lock().get(path.as_os_str()).cloned();
    known.unwrap_or_else(|| {
        let answer = ask(path);
        lock().insert(path.into(), answer.clone());
        answer
    })
}
