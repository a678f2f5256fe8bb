//! The real templates that the benchmark is given.

use std::fs;
use std::path::{Path, PathBuf};

use ekslint::engine::may_be_template;

use crate::Result;

const EKS_MARKS: [&str; 2] = ["AWS::EKS::", "/etc/eks/bootstrap"];

pub struct Corpus {
    folder: PathBuf,
    /// Its YAML and JSON.
    pub files: Vec<File>,
}

pub struct File {
    pub path: PathBuf,
    pub text: String,
}

impl Corpus {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut files = Vec::new();
        let mut walk = ignore::WalkBuilder::new(folder);
        for entry in walk.standard_filters(false).sort_by_file_path(Path::cmp).build() {
            let path = entry?.into_path();
            if may_be_template(&path) && path.is_file() {
                files.push(File { text: String::from_utf8_lossy(&fs::read(&path)?).into(), path });
            }
        }
        let corpus = Self { folder: folder.into(), files };
        corpus.of_eks().next().ok_or("no EKS template found")?;
        Ok(corpus)
    }

    pub fn of_eks(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| EKS_MARKS.iter().any(|mark| file.text.contains(mark)))
    }

    /// Writes only the EKS templates into `folder`, and gives their paths.
    pub fn copy_of_eks(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let copy = |file: &File| {
            let path = folder.join(file.path.strip_prefix(&self.folder)?);
            write(&path, &file.text).map(|()| path)
        };
        self.of_eks().map(copy).collect()
    }

    /// Writes the first `count` files into `folder`, each with `ending` added.
    pub fn copy(&self, count: usize, folder: &Path, ending: &str) -> Result {
        self.files.iter().take(count).try_for_each(|file| {
            write(
                &folder.join(file.path.strip_prefix(&self.folder)?),
                &(file.text.clone() + ending),
            )
        })
    }
}

pub fn write(path: &Path, text: &str) -> Result {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(fs::write(path, text)?)
}
