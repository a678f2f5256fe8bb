//! `ekslint upgrade`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use ekslint::catalog::Version;
use ekslint::config::{Flags, read_parameter_file};
use ekslint::engine::is_piped;
use ekslint::report;
use ekslint::upgrade::{self, Request, Topic, UpgradeError};

use super::basis::Basis;
use super::output::Stream;
use super::progress::showing;
use super::{FOUND, Failure, no_template};

#[derive(Args)]
pub struct Upgrade {
    /// Folders or files [default: the configured paths, or .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The Kubernetes version to move to [default: each stack's next]
    #[arg(long, value_name = "VERSION")]
    to: Option<Version>,
    /// Nothing is running: allow any jump, and keep the names of node groups
    #[arg(long)]
    new_stack: bool,
    /// Print the change as a diff, and write nothing
    #[arg(long)]
    diff: bool,
    /// A file of parameter values, which is rewritten too; may be repeated
    #[arg(long, value_name = "FILE")]
    parameter_file: Vec<PathBuf>,
    #[command(flatten)]
    basis: Basis,
}

pub fn run(arguments: &Upgrade) -> Result<ExitCode, Failure> {
    let files = arguments.parameter_file.iter().map(|path| read_parameter_file(path));
    let parameter_files = files.collect::<Result<_, _>>()?;
    let project = arguments.basis.project(Flags { parameter_files, ..Flags::default() })?;
    let paths = [project.scope(&arguments.paths)?.paths, arguments.parameter_file.clone()].concat();
    if paths.iter().any(|path| is_piped(path)) {
        return Err("`upgrade` rewrites files, and cannot read standard input".into());
    }
    let request = Request { target: arguments.to, is_new_stack: arguments.new_stack };
    let plan = showing(&project.progress, &paths, || upgrade::plan(&paths, &project, request));
    let plan = plan.inspect_err(|error| {
        if let UpgradeError::Refused(refusals) = error {
            let lines =
                refusals.iter().map(|it| format!("{}\n", report::printable(&it.to_string())));
            _ = Stream::Err.write(lines.collect::<String>());
        }
    })?;
    if plan.templates == 0 {
        return Err(no_template(&paths).into());
    }
    Stream::Err.write_notices(&plan.notices)?;
    if arguments.diff {
        Stream::Out.write_diffs(&plan.previews)?;
    } else {
        plan.write()?;
    }
    let stream = if arguments.diff { Stream::Err } else { Stream::Out };
    stream.write(report::plan(&plan, !arguments.diff, stream.presentation(false)))?;
    if arguments.to.is_none() && plan.changes.is_empty() && plan.notes.is_empty() {
        Stream::Err
            .write("note: for a stack that does not tell its version, pass `--to VERSION`\n")?;
    }
    let is_whole = plan.about(Topic::Untouched).next().is_none();
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::from(FOUND) })
}
