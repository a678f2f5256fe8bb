//! Running Guard's own unit-test files. As in Guard, their inputs are taken as they are written.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::compile::UNNAMED;
use super::error::Mistake;
use super::{PolicyError, files, guard};
use crate::syntax::{Document, Node};

const SUFFIXES: [&str; 3] = ["_tests", "_test", ""];
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

pub struct Suite {
    pub policy: PathBuf,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub file: PathBuf,
    pub name: String,
    /// Each expectation that is not met, in words.
    pub mismatches: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Ran { test_cases: Vec<Ran> },
    Refused { error: String },
}

#[derive(Deserialize)]
struct Ran {
    name: String,
    failed_rules: Vec<Unmet>,
}

#[derive(Deserialize)]
struct Unmet {
    name: String,
    expected: String,
    evaluated: Vec<String>,
}

/// Runs the tests of the policies in these files and folders.
pub fn run(paths: &[PathBuf]) -> Result<Vec<Suite>, PolicyError> {
    let suite = |policy: PathBuf| {
        if policy.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own == *it)) {
            return Err(PolicyError::unusable(&policy, "name the policy, and its tests are found"));
        }
        let names: Vec<_> = files::load_file(&policy)?.iter().map(|rule| rule.name).collect();
        let mut cases = Vec::new();
        for file in tests_of(&policy) {
            vet(&file, &names)?;
            cases.extend(run_file(&policy, &file)?);
        }
        Ok(Suite { policy, cases })
    };
    files::find(paths)?.into_iter().map(suite).collect()
}

fn tests_of(policy: &Path) -> Vec<PathBuf> {
    let stem = policy.file_stem().unwrap_or_default().to_string_lossy();
    let mut found = Vec::new();
    for suffix in SUFFIXES {
        for name in EXTENSIONS.map(|extension| format!("{stem}{suffix}.{extension}")) {
            found.push(policy.with_file_name("tests").join(&name));
            // Beside the policy, a file of the same name is more likely a template.
            found.extend((!suffix.is_empty()).then(|| policy.with_file_name(&name)));
        }
    }
    found.retain(|path| path.is_file());
    found
}

/// Guard has no limits on what it reads, and passes an expectation of a rule that is not there.
fn vet(path: &Path, rules: &[&str]) -> Result<(), PolicyError> {
    let file = files::read(path)?;
    let invalid = |at, message| Mistake { line: file.position(at).line, message }.in_file(path);
    let document =
        Document::parse(&file).map_err(|error| invalid(error.span.start(), error.message))?;
    let expected = document.root.one_or_many().iter().map(|case| {
        let lack = || invalid(case.span.start(), "a case needs `expectations` with `rules`".into());
        case.get("expectations").and_then(|it| it.get("rules")).ok_or_else(lack)
    });
    for entry in expected.collect::<Result<Vec<_>, _>>()?.into_iter().flat_map(Node::entries) {
        let name = entry.name();
        if !rules.contains(&name) && name.rsplit('/').next() != Some(UNNAMED) {
            return Err(invalid(
                entry.key.span.start(),
                format!("the policy has no rule `{name}`"),
            ));
        }
    }
    Ok(())
}

fn run_file(policy: &Path, file: &Path) -> Result<Vec<Case>, PolicyError> {
    let ran = match guard::test(policy, file) {
        Ok(Answer::Ran { test_cases }) => test_cases,
        Ok(Answer::Refused { error }) | Err(error) => {
            return Err(PolicyError::unusable(file, error));
        }
    };
    let describe = |Unmet { name, expected, evaluated }| {
        format!("`{name}` is {}, and should be {expected}", evaluated.join(", "))
    };
    let case = |(number, ran): (usize, Ran)| {
        let mut mismatches: Vec<_> = ran.failed_rules.into_iter().map(describe).collect();
        mismatches.sort();
        let name = if ran.name.is_empty() { format!("case {number}") } else { ran.name };
        Case { file: file.to_owned(), name, mismatches }
    };
    Ok((1..).zip(ran).map(case).collect())
}
