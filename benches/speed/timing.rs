//! Running programs in turns, and holding their figures against targets.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use wait4::Wait4;

use crate::Result;

/// Each job runs until it has had this many turns or this many milliseconds, whichever comes first.
const ENOUGH: (usize, f64) = (41, 4_000.0);

/// Copies the build, or the one that `EKSLINT` names, as an installation does. A file that the
/// linker has just written is cached in small pages, and starts more slowly than any peer's would.
pub fn install() -> Result {
    let build = env::var_os("EKSLINT").unwrap_or(env!("CARGO_BIN_EXE_ekslint").into());
    _ = fs::remove_file(installed());
    Ok(fs::copy(build, installed()).map(drop)?)
}

fn installed() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("ekslint")
        .with_extension(env::consts::EXE_EXTENSION)
}

pub struct Job<'a> {
    program: OsString,
    arguments: Vec<OsString>,
    /// The exit statuses of a run that did its work.
    statuses: &'static [i32],
    folder: PathBuf,
    prepare: Box<dyn Fn() -> Result + 'a>,
}

/// Times are in milliseconds.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub megabytes: f64,
}

impl<'a> Job<'a> {
    pub fn new(program: impl Into<OsString>, statuses: &'static [i32]) -> Self {
        let (arguments, folder) = (Vec::new(), ".".into());
        Self { program: program.into(), arguments, statuses, folder, prepare: Box::new(|| Ok(())) }
    }

    /// The [installed](install) build. The words are split at spaces.
    pub fn ekslint(words: &str) -> Self {
        Self::new(installed(), &[0, 1]).with(words.split(' '))
    }

    pub fn with(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|one| one.as_ref().to_owned()));
        self
    }

    pub fn within(self, folder: &Path) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// `prepare` comes before each run, and is not timed.
    pub fn after(self, prepare: impl Fn() -> Result + 'a) -> Self {
        Self { prepare: Box::new(prepare), ..self }
    }

    /// `None` if the program is not installed.
    pub fn run(&self) -> Result<Option<Cost>> {
        (self.prepare)()?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let end = match command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            child => child?.wait4()?,
        };
        if end.status.code().is_none_or(|code| !self.statuses.contains(&code)) {
            let first = &self.arguments[..self.arguments.len().min(6)];
            return Err(format!("{:?} {first:?} failed: {}", self.program, end.status).into());
        }
        Ok(Some(Cost {
            wall: start.elapsed().as_secs_f64() * 1e3,
            cpu: (end.rusage.utime + end.rusage.stime).as_secs_f64() * 1e3,
            megabytes: end.rusage.maxrss as f64 / 1e6,
        }))
    }
}

/// The medians. The jobs take turns, so that a busy moment slows them all.
pub fn measure<const N: usize>(jobs: [Job; N]) -> Result<[Option<Cost>; N]> {
    let mut runs = [const { Vec::<Cost>::new() }; N];
    for _ in 0..ENOUGH.0 {
        for (job, runs) in jobs.iter().zip(&mut runs) {
            if runs.iter().map(|cost| cost.wall).sum::<f64>() < ENOUGH.1 {
                runs.extend(job.run()?);
            }
        }
    }
    Ok(runs.map(|runs| {
        let median = |figure: fn(&Cost) -> f64| {
            let mut all: Vec<f64> = runs.iter().map(figure).collect();
            all.sort_by(f64::total_cmp);
            all.get(all.len() / 2).copied()
        };
        Some(Cost {
            wall: median(|cost| cost.wall)?,
            cpu: median(|cost| cost.cpu)?,
            megabytes: median(|cost| cost.megabytes)?,
        })
    }))
}

/// As [`measure`], for two programs that have to be there.
pub fn measure_both(jobs: [Job; 2]) -> Result<(Cost, Cost)> {
    let [first, second] = measure(jobs)?;
    Ok(first.zip(second).ok_or("a program is not installed")?)
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

#[derive(Default)]
pub struct Scorecard {
    pub missed: usize,
}

impl Scorecard {
    /// The second time as a multiple of the first.
    pub fn ratio(&mut self, label: &str, (first, second): (f64, f64), target: Target) {
        let verdict = self.judge(second / first, target);
        println!("  {label:44} {first:9.1} ms {second:9.1} ms {:7.2}x  {verdict}", second / first);
    }

    pub fn figure(&mut self, label: &str, figure: f64, target: Target) {
        println!("  {label:44} {figure:34.1}   {}", self.judge(figure, target));
    }

    fn judge(&mut self, figure: f64, target: Target) -> String {
        let (is_met, wanted) = match target {
            Target::AtLeast(least) => (figure >= least, format!("at least {least}")),
            Target::AtMost(most) => (figure <= most, format!("at most {most}")),
            Target::None => return String::new(),
        };
        self.missed += usize::from(!is_met);
        if is_met { wanted } else { wanted + ": MISSED" }
    }
}
