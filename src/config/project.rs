//! Which configuration governs a file, and how the flags win over it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Config, ConfigError, FILE_NAME, FailOn, Places, Region, Selector, Settings};
use crate::catalog::{Calendar, Support, Version};
use crate::progress::Progress;
use crate::stack::{Deployment, Supplied};
use crate::{parallel, policy};

/// What the command line sets. Each wins over every configuration.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// Names, since which rules there are depends on each file's policies.
    pub select: Vec<String>,
    pub ignore: Vec<String>,
    /// Guard files, and folders of them.
    pub policies: Vec<PathBuf>,
    pub target: Option<Version>,
    pub calendar: Option<Calendar>,
    /// These take the place of the environments.
    pub parameter_files: Vec<Deployment>,
    /// These win over every file's and environment's.
    pub parameters: Vec<Supplied>,
    pub region: Option<Region>,
    /// The environments to check; none means all.
    pub environments: Vec<String>,
    /// Where the paths in a configuration of another name start, if not in the present folder.
    pub working_directory: PathBuf,
}

/// What holds for a run as a whole.
#[derive(Debug)]
pub struct Scope {
    pub paths: Vec<PathBuf>,
    pub fail_on: Option<FailOn>,
}

/// The settings of every file. All paths that it is asked about are real: absolute, without links.
#[derive(Clone, Debug)]
pub struct Project {
    pub defaults: Settings,
    pub progress: Arc<Progress>,
    pub places: Arc<Places>,
    flags: Flags,
    configs: Configs,
}

/// The configurations above a place, outermost first.
type Chain = Vec<Arc<Config>>;

#[derive(Clone, Debug)]
enum Configs {
    Fixed(Chain),
    /// Looked for as they are needed, once for each folder.
    Nearest(Arc<Mutex<FxHashMap<OsString, Chain>>>),
}

/// The same settings for every file, whatever configuration lies about.
impl From<&Settings> for Project {
    fn from(settings: &Settings) -> Self {
        Self::with(settings.clone(), Flags::default(), Configs::Fixed(Chain::new()))
    }
}

impl Project {
    /// Without a `config`, each file has the nearest one up to its repository's root.
    pub fn new(
        mut defaults: Settings,
        flags: Flags,
        config: Option<&Path>,
    ) -> Result<Self, ConfigError> {
        defaults.rules.house_rules.extend(policy::load(&flags.policies)?);
        let configs = match config {
            Some(path) => {
                // A file that would be found by itself means the same when it is named.
                let root = path.parent().filter(|_| path.ends_with(FILE_NAME));
                let root = real(&Path::new(".").join(root.unwrap_or(&flags.working_directory)))?;
                Configs::Fixed(vec![Arc::new(Config::load(path, &root, &flags.policies)?)])
            }
            None => Configs::Nearest(Arc::default()),
        };
        Ok(Self::with(defaults, flags, configs))
    }

    fn with(defaults: Settings, flags: Flags, configs: Configs) -> Self {
        Self { defaults, progress: Arc::default(), flags, configs, places: Arc::default() }
    }

    /// The names of the parameters that the flags give values to, each once.
    pub fn supplied_names(&self) -> impl Iterator<Item = &str> {
        let in_files = self.flags.parameter_files.iter().flat_map(|file| &file.values);
        let names = in_files.chain(&self.flags.parameters).map(|supplied| supplied.name.as_str());
        BTreeSet::from_iter(names).into_iter()
    }

    /// By the configuration nearest to the folder that holds all the `given` paths.
    pub fn scope(&self, given: &[PathBuf]) -> Result<Scope, ConfigError> {
        let here = real(Path::new("."))?;
        let places =
            parallel::map_light(given, |path| self.places.real(path)).into_iter().flatten();
        let shared = places.reduce(|shared, place| {
            shared.ancestors().find(|folder| place.starts_with(folder)).unwrap_or(&shared).into()
        });

        let config = self.chain(shared.as_ref().unwrap_or(&here))?.pop().unwrap_or_default();
        let shown = |path: &PathBuf| {
            path.strip_prefix(&here).map_or_else(|_| path.clone(), |rest| Path::new(".").join(rest))
        };
        let paths = match (given, &config.paths[..]) {
            ([], []) => vec![".".into()],
            ([], configured) => configured.iter().map(shown).collect(),
            _ => given.to_vec(),
        };
        Ok(Scope { paths, fail_on: config.fail_on })
    }

    /// Every configuration above a path can exclude it, so vendored code cannot opt back in.
    pub fn excludes(&self, path: &Path, is_folder: bool) -> Result<bool, ConfigError> {
        Ok(excludes(&self.chain(path.parent().unwrap_or(path))?, path, is_folder))
    }

    pub fn settings_for(&self, file: &Path) -> Result<Settings, ConfigError> {
        let mut settings = self.defaults.clone();
        if let Some(nearest) = self.chain(file.parent().unwrap_or(file))?.last() {
            nearest.adjust(&mut settings, file);
        }
        self.flags.apply(&mut settings)?;
        self.flags.deploy(&mut settings)?;
        settings.rules.insist_on(&self.defaults.rules.house_rules);
        let today = settings.today;
        let is_refused = |target: &Version| match settings.calendar.support(*target, today) {
            Support::Retired(_) | Support::NeverOffered => true,
            Support::Unknown => !settings.calendar.may_have_reached(*target, today),
            Support::Standard(_) | Support::Extended(_) => false,
        };
        match settings.target.filter(is_refused) {
            Some(target) => Err(ConfigError::UnsupportedTarget { target, today }),
            None => Ok(settings),
        }
    }

    fn chain(&self, folder: &Path) -> Result<Chain, ConfigError> {
        match &self.configs {
            Configs::Fixed(chain) => Ok(chain.clone()),
            Configs::Nearest(known) => {
                let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
                self.search(folder, &mut known)
            }
        }
    }

    fn search(
        &self,
        folder: &Path,
        known: &mut FxHashMap<OsString, Chain>,
    ) -> Result<Chain, ConfigError> {
        if let Some(chain) = known.get(folder.as_os_str()) {
            return Ok(chain.clone());
        }
        let mut chain = match folder.parent().filter(|_| !self.places.is_repository(folder)) {
            Some(parent) => self.search(parent, known)?,
            None => Chain::new(),
        };
        let path = folder.join(FILE_NAME);
        if path.is_file() && !excludes(&chain, folder, true) {
            chain.push(Arc::new(Config::load(&path, folder, &self.flags.policies)?));
        }
        known.insert(folder.into(), chain.clone());
        Ok(chain)
    }
}

impl Flags {
    fn deploy(&self, settings: &mut Settings) -> Result<(), ConfigError> {
        let is_named =
            |deployment: &Deployment, name: &String| deployment.name.as_ref() == Some(name);
        if let Some(name) = self
            .environments
            .iter()
            .find(|name| !settings.deployments.iter().any(|one| is_named(one, name)))
        {
            return Err(ConfigError::UnknownEnvironment(name.clone()));
        }
        settings.region = self.region.clone().or(settings.region.take());
        let is_wanted = |one: &&Deployment| match &self.environments[..] {
            [] => self.parameter_files.is_empty(),
            names => names.iter().any(|name| is_named(one, name)),
        };
        let mut all: Vec<Deployment> = settings
            .deployments
            .iter()
            .filter(is_wanted)
            .chain(&self.parameter_files)
            .cloned()
            .collect();
        // Flags hold for every template, even where each of the others is for particular ones.
        let is_for_any = |one: &Deployment| one.templates.is_empty();
        if !all.iter().any(is_for_any) && (settings.region.is_some() || !self.parameters.is_empty())
        {
            all.push(Deployment::default());
        }
        for one in &mut all {
            one.values.extend(self.parameters.iter().cloned());
            let region =
                self.region.as_ref().or(settings.region.as_ref().filter(|_| one.region.is_none()));
            one.region = region.map(|region| region.as_str().to_owned()).or(one.region.take());
        }
        settings.deployments = all.into();
        Ok(())
    }

    fn apply(&self, settings: &mut Settings) -> Result<(), ConfigError> {
        let selectors = |names: &[String]| -> Result<Vec<_>, _> {
            names.iter().map(|name| Selector::among(name, &settings.rules.house_rules)).collect()
        };
        let (select, ignore) = (selectors(&self.select)?, selectors(&self.ignore)?);
        if !select.is_empty() {
            settings.rules.restrict_to(&select);
        }
        settings.rules.ignore.extend(ignore);
        settings.target = self.target.or(settings.target);
        if let Some(calendar) = &self.calendar {
            settings.calendar = Cow::Owned(calendar.clone());
        }
        Ok(())
    }
}

fn excludes(chain: &Chain, path: &Path, is_folder: bool) -> bool {
    chain.iter().any(|config| config.exclude.cover(path, is_folder))
}

fn real(path: &Path) -> Result<PathBuf, ConfigError> {
    path.canonicalize().map_err(|source| ConfigError::Unreadable { path: path.to_owned(), source })
}
