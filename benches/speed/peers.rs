//! ekslint beside `cfn-guard`, `cfn-lint` and a bare parse. A peer that is not installed is left out.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::corpus::Corpus;
use crate::timing::{Job, Scorecard, Target, measure, measure_both};

pub const TEN_RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ten-rules.guard");
const SECURITY_PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/security.guard");
/// The size of the templates that stand for a single file.
const TYPICAL_BYTES: usize = 15_000;
/// cfn-guard's time varies fivefold among templates of one size, so one would not tell.
const SINGLE_FILES: usize = 8;

pub fn compare(corpus: &Corpus, scorecard: &mut Scorecard) -> Result {
    let mut files: Vec<_> = corpus.of_eks().collect();
    let all: Vec<&Path> = files.iter().map(|file| &*file.path).collect();
    let bytes: usize = files.iter().map(|file| file.text.len()).sum();
    let check = || Job::ekslint("check");
    let lint = Job::new("cfn-lint", &[0, 2, 4, 6, 8, 10, 12, 14]).with(["--"]);
    let pack = Job::ekslint("check --select security");
    let ten_rules = Job::ekslint("check --select policy --policy").with([TEN_RULES]);

    println!("\n{} templates, {:.1} MB: ekslint, then the peer", all.len(), bytes as f64 / 1e6);
    for (label, own, peer, least) in [
        ("cfn-guard", check(), guard(TEN_RULES), 10.0),
        ("cfn-lint", check(), lint, 500.0),
        ("cfn-guard, both with the security pack", pack, guard(SECURITY_PACK), 10.0),
        ("cfn-guard, both with ten-rules.guard", ten_rules, guard(TEN_RULES), 10.0),
    ] {
        race(label, [own.with(&all), peer.with(&all)], least, scorecard)?;
    }

    println!("\nCPU time: only parsing them, then ekslint");
    let apart = tempfile::tempdir()?;
    let copies = corpus.copy_of_eks(apart.path())?;
    let copies = copies.iter().map(PathBuf::as_path).collect();
    for (label, files) in [("among the files that they link to", &all), ("by themselves", &copies)]
    {
        let parse = Job::new(std::env::current_exe()?, &[0]).with(["--parse"]);
        let (parse, own) = measure_both([parse.with(files), check().with(files)])?;
        scorecard.ratio(label, (parse.cpu, own.cpu), Target::AtMost(2.0));
    }

    println!("\nOne template of about {} KB: ekslint, then cfn-guard", TYPICAL_BYTES / 1000);
    files.sort_by_key(|file| file.text.len().abs_diff(TYPICAL_BYTES));
    files.iter().take(SINGLE_FILES).try_for_each(|file| {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let jobs = [check(), guard(TEN_RULES)].map(|job| job.with([&file.path]));
        race(&format!("{name:.44}"), jobs, 4.0, scorecard)
    })
}

fn guard(rules: &str) -> Job<'static> {
    Job::new("cfn-guard", &[0, 19]).with(["validate", "--rules", rules, "--data"])
}

fn race(label: &str, jobs: [Job; 2], least: f64, scorecard: &mut Scorecard) -> Result {
    match measure(jobs)? {
        [Some(own), Some(peer)] => {
            scorecard.ratio(label, (own.wall, peer.wall), Target::AtLeast(least))
        }
        _ => println!("  {label:44} not installed"),
    }
    Ok(())
}
