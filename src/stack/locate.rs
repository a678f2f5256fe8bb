//! From a `TemplateURL` to a local file. Nothing is fetched, and no path leads out of bounds.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Reference;
use crate::eval::HOLE;

/// A configured way from URLs to files. One `*` in the ending stands for the same text in the path.
#[derive(Clone, Debug)]
pub struct UrlMapping {
    pub ending: String,
    pub path: String,
    /// Where `path` is looked for if it is not beside the parent.
    pub root: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Miss {
    #[error("no local file fits its URL")]
    NotFound,
    #[error("several local files fit its URL")]
    Ambiguous,
    #[error("its path leads out of the repository")]
    OutOfBounds,
}

pub type FilesByName<'a> = FxHashMap<&'a OsStr, Vec<&'a Path>>;

/// All its paths are absolute and without links.
pub struct Locator<'a> {
    /// The folders that may be read.
    pub bounds: &'a FxHashSet<OsString>,
    /// The files that a URL may be matched with.
    pub files: &'a FilesByName<'a>,
    pub mappings: &'a [UrlMapping],
}

impl UrlMapping {
    fn apply(&self, url: &str) -> Option<String> {
        let Some((before, after)) = self.ending.split_once('*') else {
            let rest = url.strip_suffix(&self.ending)?;
            return (rest.is_empty() || rest.ends_with(['/', '}']) || self.ending.starts_with('/'))
                .then(|| self.path.clone());
        };
        let rest = url.strip_suffix(after)?;
        let start = if before.is_empty() {
            rest.rfind('/').map_or(0, |at| at + 1)
        } else {
            rest.rfind(before)? + before.len()
        };
        Some(self.path.replace('*', &rest[start..]))
    }
}

impl Locator<'_> {
    /// A path relative to the template `from`.
    pub fn relative(&self, from: &Path, path: &str) -> Result<PathBuf, Miss> {
        self.open(&from.parent().unwrap_or(from).join(path))
    }

    fn is_within(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.bounds.contains(folder.as_os_str()))
    }

    fn open(&self, path: &Path) -> Result<PathBuf, Miss> {
        // Before the disk is asked, so that the answer does not tell what lies outside.
        let plain = path.components().fold(PathBuf::new(), |mut plain, component| {
            if component == Component::ParentDir {
                _ = plain.pop()
            } else {
                plain.push(component)
            }
            plain
        });
        if !self.is_within(&plain) {
            return Err(Miss::OutOfBounds);
        }
        if !path.is_file() {
            return Err(Miss::NotFound);
        }
        if let Some(known) = self.namesakes(path).find(|known| *known == path) {
            return Ok(known.into());
        }
        let real = path.canonicalize().map_err(|_| Miss::NotFound)?;
        Some(real).filter(|real| self.is_within(real)).ok_or(Miss::OutOfBounds)
    }

    fn namesakes(&self, path: &Path) -> impl Iterator<Item = &Path> {
        path.file_name().and_then(|name| self.files.get(name)).into_iter().flatten().copied()
    }

    /// The file, and whether it is a guess: whether part of the URL's own path had to be passed over.
    pub fn child(&self, parent: &Path, reference: &Reference) -> Result<(PathBuf, bool), Miss> {
        for mapping in self.mappings {
            if let Some(path) =
                mapping.apply(&reference.written).or_else(|| mapping.apply(&reference.url))
            {
                return self
                    .relative(parent, &path)
                    .or_else(|_| self.open(&mapping.root.join(path)))
                    .map(|file| (file, false));
            }
        }
        let url = reference.url.split('?').next().unwrap_or_default();
        if !url.contains("://") && !url.contains(HOLE) {
            return self.relative(parent, url).map(|file| (file, false));
        }
        let known = url.rsplit(HOLE).next().unwrap_or_default();
        let path = known
            .split_once("://")
            .map_or(known, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
        let segments: Vec<&str> = path
            .split('/')
            .filter(|segment| !segment.is_empty() && !segment.ends_with(".amazonaws.com"))
            .collect();
        let fixed = &reference.url[reference.url.len() - reference.fixed..];
        let written = fixed.split('/').filter(|segment| segments.contains(segment)).count().max(1);
        // A submodule's template often shares its name with one of the project's own.
        let shortest = segments
            .iter()
            .rposition(|segment| *segment == "submodules")
            .map_or(1, |at| segments.len() - at);
        let endings: Vec<(usize, PathBuf)> = (shortest..=segments.len())
            .rev()
            .map(|length| (length, segments[segments.len() - length..].iter().collect()))
            .collect();
        // The nearest folder that has the URL's own folders is what was uploaded.
        for folder in parent.ancestors().skip(1).take_while(|folder| self.is_within(folder)) {
            for (length, ending) in endings.iter().filter(|(length, _)| *length > 1) {
                if ending.iter().next().is_some_and(|first| folder.join(first).is_dir())
                    && *length >= written
                {
                    return self.open(&folder.join(ending)).map(|file| (file, false));
                }
            }
        }
        let folder = parent.parent().unwrap_or(parent);
        let beside = endings.iter().find_map(|(length, ending)| {
            Some((self.open(&folder.join(ending)).ok().filter(|file| file != parent)?, *length))
        });
        for (length, ending) in &endings {
            if let Some((file, _)) = beside.as_ref().filter(|(_, own)| own == length) {
                return Ok((file.clone(), *length < written));
            }
            let fits: Vec<&Path> = self
                .namesakes(ending)
                .filter(|file| file.ends_with(ending) && *file != parent)
                .collect();
            return match (&beside, &fits[..]) {
                (Some((file, _)), _) if fits.contains(&&**file) => {
                    Ok((file.clone(), *length < written))
                }
                (_, []) => continue,
                (_, [only]) => {
                    Ok((only.to_path_buf(), *length < written || !only.starts_with(folder)))
                }
                _ => Err(Miss::Ambiguous),
            };
        }
        Err(Miss::NotFound)
    }
}
