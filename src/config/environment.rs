//! The deployments that flags and a configuration name.

use std::path::{Path, PathBuf};

use super::ConfigError;
use super::file::read;
use super::reader::Reader;
use crate::stack::{Deployment, Supplied, UrlMapping};
use crate::syntax::{Entry, Node};

pub const ENVIRONMENT_KEYS: &[&str] = &["templates", "region", "parameter-file", "parameters"];

/// The name of an AWS region, such as `eu-west-1`.
#[derive(Clone, Debug)]
pub struct Region(String);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a region such as eu-west-1")]
pub struct NotARegion(String);

impl std::str::FromStr for Region {
    type Err = NotARegion;

    fn from_str(text: &str) -> Result<Self, NotARegion> {
        let words: Vec<&str> = text.split('-').collect();
        let is_word =
            |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
        match words.split_last() {
            Some((number, words))
                if words.len() > 1 && words.iter().all(is_word) && number.parse::<u8>().is_ok() =>
            {
                Ok(Self(text.to_owned()))
            }
            _ => Err(NotARegion(text.to_owned())),
        }
    }
}

impl Region {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

pub fn read_parameter_file(path: &Path) -> Result<Deployment, ConfigError> {
    let unreadable =
        |path: &Path, source| ConfigError::Unreadable { path: path.to_owned(), source };
    let mut deployment = Deployment::read(read(path).map_err(|error| unreadable(path, error))?)?;
    if let Some(written) = &deployment.template_path {
        // It starts at the root of the repository, which is somewhere above the file.
        let real = path.canonicalize().map_err(|error| unreadable(path, error))?;
        let found = real
            .ancestors()
            .skip(1)
            .map(|folder| folder.join(written))
            .find(|template| template.is_file());
        let template = found.unwrap_or_else(|| written.into());
        deployment
            .templates
            .push(template.canonicalize().map_err(|error| unreadable(&template, error))?);
    }
    Ok(deployment)
}

pub(super) fn read_environment(
    reader: Reader,
    entry: &Entry,
    root: &Path,
) -> Result<Deployment, ConfigError> {
    let fields = reader.fields(&entry.value, ENVIRONMENT_KEYS)?;
    let field = |name| fields.iter().find(|field| field.name() == name).map(|field| &field.value);
    // A configuration in a pull request must not get another file of the machine read.
    let within = |node: &Node| -> Result<PathBuf, ConfigError> {
        let top = super::repository_of(root).unwrap_or(root);
        let real =
            root.join(reader.text(node)?).canonicalize().ok().filter(|real| real.starts_with(top));
        real.ok_or_else(|| reader.error(node.span, "there is no such file in the repository"))
    };
    let shown = |real: PathBuf| {
        std::env::current_dir()
            .ok()
            .and_then(|here| Some(real.strip_prefix(here.canonicalize().ok()?).ok()?.to_owned()))
            .unwrap_or(real)
    };
    let mut deployment = field("parameter-file")
        .map(|node| read_parameter_file(&shown(within(node)?)))
        .transpose()?
        .unwrap_or_default();
    deployment.name = Some(entry.name().to_owned());
    deployment.region = field("region")
        .map(|node| reader.parse::<Region>(node))
        .transpose()?
        .map(|region| region.0);
    if let Some(templates) = field("templates") {
        deployment.templates =
            templates.one_or_many().iter().map(within).collect::<Result<_, _>>()?;
    }
    for parameter in
        field("parameters").map(|node| reader.entries(node)).transpose()?.unwrap_or_default()
    {
        let value = Some(reader.text(&parameter.value)?.to_owned());
        deployment.configured.push(parameter.name().to_owned());
        deployment.values.push(Supplied { name: parameter.name().to_owned(), value, spans: None });
    }
    Ok(deployment)
}

pub(super) fn read_mapping(
    reader: Reader,
    entry: &Entry,
    root: &Path,
) -> Result<UrlMapping, ConfigError> {
    Ok(UrlMapping {
        ending: entry.name().to_owned(),
        path: reader.text(&entry.value)?.to_owned(),
        root: root.to_owned(),
    })
}
