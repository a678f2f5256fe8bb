//! Each folder of `fixtures/unfixable/RULE/` has a fault whose obvious fix would break something else.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{check_in, project, ran};

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn the_fault_is_reported_and_nothing_is_changed() {
    let mut cases = 0;
    for home in folders_in(&project("fixtures/unfixable")) {
        let rule = home.file_name().unwrap().to_str().unwrap();
        for case in folders_in(&home) {
            let flags = ["--diff", "--unsafe-fixes", "--target-version", "1.35", "--select", rule];
            let run = ran(check_in(&case).args(flags));
            assert_eq!((run.status, &*run.out), (1, ""), "{}: {}", case.display(), run.err);
            cases += 1;
        }
    }
    assert!(cases > 20);
}
