//! `.ekslint.yaml`: where it is found, what it sets, and how flags win.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ekslint::config::Config;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{check_in, check_versions_in, cluster, folder_with, json_of, project, ran};

/// `a.yaml` and `old/b.yaml` are retired, and `c.yaml` is in extended support.
fn repository(config: &str) -> TempDir {
    folder_with(&[
        (".git/HEAD", ""),
        (".ekslint.yaml", config),
        ("a.yaml", &cluster("'1.21'")),
        ("c.yaml", &cluster("'1.33'")),
        ("old/b.yaml", &cluster("'1.21'")),
    ])
}

/// The findings of the two rules that [`repository`] breaks.
fn found(folder: &Path, flags: &[&str]) -> String {
    let report = json_of(check_in(folder).arg("--allow-empty").args(flags), "json");
    let findings = report["findings"].as_array().unwrap().iter();
    let relevant =
        findings.filter(|f| f["rule"] == "unsupported-version" || f["rule"] == "extended-support");
    let each: Vec<String> = relevant.map(|f| format!("{} {}", f["file"], f["severity"])).collect();
    each.join(", ").replace('"', "")
}

#[test]
fn each_key_has_its_effect_and_flags_win() {
    let everything = "a.yaml error, c.yaml warning, old/b.yaml error";
    let cases: &[(&str, &[&str], &str)] = &[
        ("", &[], everything),
        ("# nothing yet\nignore:\n", &[], everything),
        ("version: 1\npaths: [old]", &[], "old/b.yaml error"),
        ("paths: [old]", &["c.yaml"], "c.yaml warning"),
        ("exclude: [./old/, c.*]", &[], "a.yaml error"),
        ("exclude: ['*.yaml', '!c.yaml']", &[], "c.yaml warning"),
        ("exclude: [old]", &["old/b.yaml"], ""),
        ("select: extended-support", &[], "c.yaml warning"),
        ("ignore: [versions]", &[], ""),
        ("ignore: [versions]", &["--select", "extended-support"], "c.yaml warning"),
        ("ignore: [extended-support]", &["--ignore", "unsupported-version"], ""),
        (
            "severity: {extended-support: error, versions: note}",
            &[],
            "a.yaml note, c.yaml error, old/b.yaml note",
        ),
        ("overrides: [{paths: [old], ignore: [versions]}]", &[], "a.yaml error, c.yaml warning"),
        (
            "ignore: versions\noverrides: [{paths: old, select: versions, severity: {versions: note}}]",
            &[],
            "old/b.yaml note",
        ),
    ];
    for (config, flags, expected) in cases {
        assert_eq!(found(repository(config).path(), flags), *expected, "{config}");
    }
}

#[test]
fn fail_on_and_the_target_version_yield_to_flags() {
    let folder = repository("fail-on: never\ntarget-version: 1.36");
    let check = |flags: &[&str]| ran(check_versions_in(folder.path()).args(flags));
    assert_eq!((check(&[]).status, check(&["--fail-on", "error"]).status), (0, 1));
    assert!(check(&["--diff"]).out.contains("+      Version: '1.36'"));
    assert!(check(&["--diff", "--target-version", "1.37"]).out.contains("'1.37'"));
}

#[test]
fn the_nearest_file_counts_up_to_the_repository_root() {
    let folder = repository("severity: {versions: note}");
    let old = folder.path().join("old");
    assert_eq!(found(&old, &[]), "b.yaml note");
    fs::write(old.join(".ekslint.yaml"), "severity: {versions: warning}").unwrap();
    assert_eq!(found(folder.path(), &["a.yaml", "old"]), "a.yaml note, old/b.yaml warning");
    assert_eq!(found(&old, &["--config", "../.ekslint.yaml"]), "b.yaml note");
    fs::remove_file(old.join(".ekslint.yaml")).unwrap();
    fs::create_dir(old.join(".git")).unwrap();
    assert_eq!(found(&old, &[]), "b.yaml error");
}

#[test]
fn an_excluded_folder_stays_so_whatever_it_holds() {
    let folder = repository("exclude: [old]");
    fs::write(folder.path().join("old/.ekslint.yaml"), "not: [valid").unwrap();
    let run = ran(check_in(folder.path()).arg("old/b.yaml"));
    assert!(run.status == 2 && run.err.contains("does not exclude"), "{}", run.err);
}

#[test]
fn a_calendar_is_found_from_the_configuration() {
    let folder = repository("calendar: versions.txt");
    let described = r#"{"clusterVersions": [{"clusterVersion": "1.21",
        "releaseDate": "2021-01-01T00:00:00Z", "endOfStandardSupportDate": "2030-01-01T00:00:00Z"}]}"#;
    fs::write(folder.path().join("versions.txt"), described).unwrap();
    assert_eq!(found(&folder.path().join("old"), &[]), "");
}

#[test]
fn an_uncertain_finding_is_not_promoted() {
    let folder = repository("severity: {versions: error}");
    fs::write(folder.path().join("a.yaml"), cluster("'1.99'")).unwrap();
    assert_eq!(found(folder.path(), &["a.yaml"]), "a.yaml note");
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    for (config, expected) in [
        ("paths: .\nexclud: [a]", ":2:1: unknown key `exclud`; did you mean `exclude`?"),
        (
            "ignore:\n  - mising-version",
            ":2:5: there is no rule or family `mising-version`; did you",
        ),
        ("severity:\n  versions: warnin", ":2:13: unknown value `warnin`; did you mean `warning`?"),
        ("overrides:\n  - ignore: versions", ":2:5: an override needs `paths`"),
        ("ignore: []\nignore: []", ":2:1: `ignore` is written twice"),
        ("novel: key\nversion: 2", ":2:10: this ekslint reads only `version: 1`"),
        ("exclude: ['{a']", ":1:10: "),
        ("calendar: absent.json", ":1:11: cannot use"),
        ("- a", ":1:1: expected keys with values"),
        ("target-version: 1.63", "the target version 1.63 is not supported"),
        ("target-version: 1.30", "the target version 1.30 is not supported"),
    ] {
        let run = ran(&mut check_in(repository(config).path()));
        assert!(run.status == 2 && run.err.contains(expected), "{config}: {}", run.err);
    }
}

#[test]
fn the_schema_has_the_keys_that_are_read() {
    let schema: Value =
        serde_json::from_slice(&fs::read(project("ekslint.schema.json")).unwrap()).unwrap();
    for (object, keys) in [
        (&schema, Config::KEYS),
        (&schema["definitions"]["override"], Config::OVERRIDE_KEYS),
        (&schema["definitions"]["environment"], ekslint::config::ENVIRONMENT_KEYS),
    ] {
        let described = object["properties"].as_object().unwrap().keys().map(String::as_str);
        assert_eq!(described.collect::<BTreeSet<_>>(), keys.iter().copied().collect());
    }
}

#[test]
#[cfg(unix)]
fn a_link_is_governed_by_the_configuration_of_what_it_leads_to() {
    let folder = repository("");
    let root = folder.path();
    fs::write(root.join("old/.ekslint.yaml"), "fail-on: never\n").unwrap();
    std::os::unix::fs::symlink("../a.yaml", root.join("old/link.yaml")).unwrap();
    check_in(root).arg("old/b.yaml").assert().code(0);
    check_in(root).args(["old/b.yaml", "old/link.yaml"]).assert().code(1);
}
