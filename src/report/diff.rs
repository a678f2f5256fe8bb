use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anstyle::{AnsiColor, Style};
use similar::TextDiff;

use super::{Presentation, printable};
use crate::config::repository_of;
use crate::engine::Change;
use crate::parallel;

/// Unified diffs that `git apply` takes. For a terminal they are made printable instead of exact.
pub fn diffs(changes: &[Change], terminal: Option<Presentation>) -> Vec<String> {
    parallel::map(changes.iter().zip(paths_of(changes)), |(change, path)| {
        diff(change, &path, terminal)
    })
}

/// `git apply` takes no link and no `..`. The paths start at the working folder if all lie
/// within it, and else at the root of their repository.
fn paths_of(changes: &[Change]) -> Vec<PathBuf> {
    let shown = || changes.iter().map(|change| change.before.path().to_path_buf());
    let real: Option<Vec<PathBuf>> = shown().map(|path| path.canonicalize().ok()).collect();
    let real = real.unwrap_or_default();
    let within = |folder: &Path| -> Option<Vec<PathBuf>> {
        real.iter().map(|path| Some(path.strip_prefix(folder).ok()?.to_owned())).collect()
    };
    let relative = real.first().and_then(|first| {
        within(&Path::new(".").canonicalize().ok()?).or_else(|| within(repository_of(first)?))
    });
    relative.unwrap_or_else(|| shown().collect())
}

fn diff(change: &Change, path: &Path, terminal: Option<Presentation>) -> String {
    let path = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    // Without the tab, `patch` ends a name at its first space.
    let end = if path.contains(' ') { "\t" } else { "" };
    let path = format!("{}{end}", printable(path.trim_start_matches('/')));
    let (before, after) = (change.before.text_with_mark(), change.after.text_with_mark());
    let text = TextDiff::from_lines(&before, &after)
        .unified_diff()
        .header(&format!("a/{path}"), &format!("b/{path}"))
        .to_string();
    let Some(presentation) = terminal else { return text };
    let paint = |line: &str| {
        let style = match line.bytes().next() {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        presentation.paint(style, printable(line)) + "\n"
    };
    text.lines().map(paint).collect()
}
