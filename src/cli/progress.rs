//! A line on the terminal that tells how far a long run has come.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use ekslint::engine::is_piped;
use ekslint::progress::{Progress, Stage, Standing};

use super::output::Stream;

const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

/// Does `work` on `paths`, which must print nothing. The line is gone when it returns.
pub fn showing<T>(progress: &Progress, paths: &[PathBuf], work: impl FnOnce() -> T) -> T {
    // Whatever feeds standard input may be using the terminal.
    let has_pipe = paths.iter().any(|path| is_piped(path));
    if has_pipe || !Stream::Err.is_terminal() || std::env::var_os("TERM") == Some("dumb".into()) {
        return work();
    }
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel();
        _ = thread::Builder::new().spawn_scoped(scope, move || show(progress, &ended));
        work()
    })
}

fn show(progress: &Progress, ended: &Receiver<()>) {
    let start = Instant::now();
    let goes_on_for = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    let mut goes_on = goes_on_for(PATIENCE);
    while goes_on {
        let Standing { stage, done, total } = progress.standing();
        let count = match stage {
            Stage::Listing => format!("Listing files: {done}"),
            Stage::Reading => format!("Reading files: {done} of {total}"),
            Stage::Checking => format!("Checking templates: {done} of {total}"),
        };
        _ = Stream::Err.write(format!("{ERASE_LINE}{count} ({} s)", start.elapsed().as_secs()));
        goes_on = goes_on_for(REFRESH);
        if !goes_on {
            _ = Stream::Err.write(ERASE_LINE);
        }
    }
}
