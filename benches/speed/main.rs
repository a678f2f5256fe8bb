//! Holds the release binary to its speed targets, on the templates of a folder and on generated ones.
//!
//! `cargo bench --bench speed -- FOLDER [PART]...`. `docs/performance.md` has the method.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod commands;
mod corpus;
mod growth;
mod peers;
mod shapes;
mod timing;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use ekslint::source::SourceFile;
use ekslint::syntax::Document;

use corpus::Corpus;
use timing::Scorecard;

/// As in ekslint itself, so that parsing alone costs what it does there.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Arguments {
    /// Where the real templates are
    #[arg(default_value = "fixtures/cloudformation")]
    folder: PathBuf,
    /// [default: all]
    parts: Vec<Part>,
    /// Only read and parse these files: the yardstick for CPU time
    #[arg(long, hide = true, num_args = 1..)]
    parse: Vec<PathBuf>,
    /// Cargo passes it to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Beside cfn-guard, cfn-lint and a bare parse
    Peers,
    /// Each format and command beside `check`
    Commands,
    /// Ten times as much of each kind of input
    Growth,
}

fn run(arguments: &Arguments) -> Result<Scorecard> {
    let mut scorecard = Scorecard::default();
    if !arguments.parse.is_empty() {
        for path in &arguments.parse {
            let file = SourceFile::decode(path, &std::fs::read(path)?);
            _ = std::hint::black_box(Document::parse(&file));
        }
        return Ok(scorecard);
    }
    timing::install()?;
    let corpus = Corpus::read(&arguments.folder)?;
    let parts = if arguments.parts.is_empty() { Part::value_variants() } else { &arguments.parts };
    for part in parts {
        match part {
            Part::Peers => peers::compare(&corpus, &mut scorecard)?,
            Part::Commands => commands::compare(&corpus, &mut scorecard)?,
            Part::Growth => growth::compare(&corpus, &mut scorecard)?,
        }
    }
    Ok(scorecard)
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(Scorecard { missed: 0 }) => return ExitCode::SUCCESS,
        Ok(Scorecard { missed }) => eprintln!("\ntargets missed: {missed}"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}
