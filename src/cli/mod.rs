//! Arguments, printing and exit status. This is the binary's part; the library prints nothing.

mod arguments;
mod basis;
mod check;
mod deploying;
mod online;
mod output;
mod policy;
mod progress;
mod report_file;
mod upgrade;
mod versions;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use ekslint::report::{printable, reference};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use arguments::{Arguments, Command};
use output::Stream;

/// Something at or above `--fail-on` is left.
const FOUND: u8 = 1;
/// The run could not be done. clap uses the same status for bad flags.
const FAILED: u8 = 2;

type Failure = Box<dyn std::error::Error>;

pub fn main() -> ExitCode {
    run(Arguments::parse().command).unwrap_or_else(|failure| {
        _ = Stream::Err.write(format!("error: {}\n", printable(&failure.to_string())));
        ExitCode::from(FAILED)
    })
}

fn run(command: Command) -> Result<ExitCode, Failure> {
    let text = match command {
        Command::Check(arguments) => return check::run(&arguments),
        Command::Upgrade(arguments) => return upgrade::run(&arguments),
        Command::Completions { shell } => {
            // Into memory first, since the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "ekslint", &mut script);
            String::from_utf8(script)?
        }
        Command::Policy(command) => return policy::run(&command),
        Command::Versions(arguments) => return versions::run(&arguments),
        Command::Rules => reference::list(Stream::Out.presentation(false)),
        Command::Explain { rule } => {
            let explain = |rule| reference::explain(rule, Stream::Out.presentation(false));
            rule.rules().map(explain).collect::<Vec<_>>().join("\n")
        }
    };
    Stream::Out.write(text)?;
    Ok(ExitCode::SUCCESS)
}

fn today() -> Date {
    TimeZone::UTC.to_datetime(Timestamp::now()).date()
}

fn no_template(paths: &[PathBuf]) -> String {
    let paths: Vec<String> = paths.iter().map(|path| format!("`{}`", path.display())).collect();
    format!("found no CloudFormation template in {}", paths.join(", "))
}
