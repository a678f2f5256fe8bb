//! How time and memory grow with each kind of input.

use std::fs;
use std::path::Path;

use crate::corpus::{Corpus, write};
use crate::timing::{Job, Scorecard, Target, measure, measure_both};
use crate::{Result, shapes};

/// For ten times the input.
const LINEAR: Target = Target::AtMost(12.0);
const MANY_FILES: usize = 10_000;
const OTHER_FILES: usize = 20_000;

/// What grows, the command, the smaller count, and a template with that many.
type Shape = (&'static str, &'static str, usize, fn(usize) -> String);

const SHAPES: [Shape; 11] = [
    ("node groups of 7 resources", "check", 50, shapes::node_groups),
    ("self-managed groups of 4 resources", "check", 50, shapes::self_managed_groups),
    ("older groups of 7 resources", "check", 50, shapes::older_groups),
    ("conditions, side by side", "check", 200, shapes::separate_conditions),
    ("conditions, interlocking", "check", 20, shapes::interlocking_conditions),
    ("findings", "check", 500, shapes::findings),
    ("findings in one line of JSON", "check --format sarif", 500, shapes::findings_in_one_line),
    ("findings to fix", "check --diff --unsafe-fixes", 500, shapes::findings),
    ("self-managed groups to upgrade", UPGRADE, 10, shapes::self_managed_groups),
    ("launch configurations to upgrade", UPGRADE, 10, shapes::older_groups),
    ("lines of user data", "check", 1_000, shapes::user_data),
];
const UPGRADE: &str = "upgrade --to 1.36 --new-stack --diff";

pub fn compare(corpus: &Corpus, scorecard: &mut Scorecard) -> Result {
    println!("\nSo many, then ten times as many");
    for (name, command, count, template) in SHAPES {
        let (small, large) = (tempfile::tempdir()?, tempfile::tempdir()?);
        write(&small.path().join("stack.template"), &template(count))?;
        write(&large.path().join("stack.template"), &template(count * 10))?;
        let jobs = [&small, &large].map(|folder| Job::ekslint(command).within(folder.path()));
        let (small, large) = measure_both(jobs)?;
        scorecard.ratio(&format!("{count} {name}"), (small.wall, large.wall), LINEAR);
    }
    many_files(corpus, scorecard)?;

    let folder = tempfile::tempdir()?;
    write(&folder.path().join("stack.yaml"), &shapes::interlocking_conditions(200))?;
    if let [Some(cost)] = measure([Job::ekslint("check").within(folder.path())])? {
        scorecard.figure("200 interlocking conditions, ms", cost.wall, Target::AtMost(1_000.0));
    }
    other_files(scorecard)
}

fn many_files(corpus: &Corpus, scorecard: &mut Scorecard) -> Result {
    let (small, large) = (tempfile::tempdir()?, tempfile::tempdir()?);
    // Whole copies, so that both have the same mix.
    let each = corpus.files.len();
    let copies = (MANY_FILES / 10).div_ceil(each);
    for (folder, copies) in [(&small, copies), (&large, copies * 10)] {
        let place = |copy: usize| folder.path().join(copy.to_string());
        (0..copies).try_for_each(|copy| corpus.copy(each, &place(copy), ""))?;
    }
    let jobs = [&small, &large].map(|folder| Job::ekslint("check").within(folder.path()));
    let (small, large) = measure_both(jobs)?;
    scorecard.ratio(&format!("{} files", copies * each), (small.wall, large.wall), LINEAR);
    println!("\nLimits");
    let label = format!("{} files, MB", copies * each * 10);
    scorecard.figure(&label, large.megabytes, Target::AtMost(200.0));
    Ok(())
}

fn other_files(scorecard: &mut Scorecard) -> Result {
    let repository = tempfile::tempdir()?;
    let root = repository.path();
    fs::create_dir(root.join(".git"))?;
    write(&root.join("stack.yaml"), &shapes::node_groups(2))?;
    for index in 0..OTHER_FILES {
        let place = Path::new(&(index / 200).to_string()).join((index / 10).to_string());
        let (name, text) = shapes::other_file(index);
        write(&root.join("services").join(&place).join(&name), &text)?;
        write(&root.join("node_modules").join(&place).join(&name), &text)?;
    }
    println!("\n{OTHER_FILES} other files, and as many in node_modules: `find`, then");
    for words in ["check", "check stack.yaml"] {
        let jobs = [Job::new("find", &[0]), Job::ekslint(words)].map(|job| job.within(root));
        let (listing, own) = measure_both(jobs)?;
        scorecard.ratio(words, (listing.wall, own.wall), Target::AtMost(2.0));
    }
    Ok(())
}
