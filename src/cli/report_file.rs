use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;
use ekslint::engine::Report;
use ekslint::report::{self, Format, Presentation};

use super::output::DEFAULT_WIDTH;

/// A further report to write, given as `FORMAT=FILE`.
#[derive(Clone)]
pub struct ReportFile {
    format: Format,
    path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (format, path) = (text.split_once('=').filter(|(_, path)| !path.is_empty()))
            .ok_or("expected a format and a file, as in `sarif=ekslint.sarif`")?;
        let format = Format::from_str(format, false)
            .map_err(|_| format!("`{format}` is none of the values that `--format` takes"))?;
        if path == "-" {
            return Err("`--format` chooses what goes to standard output".into());
        }
        Ok(Self { format, path: path.into() })
    }
}

impl ReportFile {
    pub fn write(&self, report: &Report, shows_notes: bool) -> Result<(), String> {
        let presentation =
            Presentation { color: false, width: DEFAULT_WIDTH, is_terminal: false, shows_notes };
        let write = || {
            if let Ok(real) = self.path.canonicalize()
                && report.checked.keys().any(|file| file.canonicalize().is_ok_and(|it| it == real))
            {
                return Err(io::Error::other("it is one of the templates"));
            }
            self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut out = BufWriter::new(File::create(&self.path)?);
            report::write(&mut out, report, self.format, presentation)?;
            out.flush()
        };
        write().map_err(|error| format!("cannot write `{}`: {error}", self.path.display()))
    }
}
