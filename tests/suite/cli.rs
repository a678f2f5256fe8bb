//! The binary, as a user runs it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    check_in, check_versions_in, cluster, commit, ekslint, folder_with, git, ran,
};

const RETIRED: &str = "\
Parameters:
  Release:
    Type: String
    Default: '1.21'
    AllowedValues: ['1.20', '1.21']
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Version: !Ref Release
";

#[test]
fn the_exit_status_follows_fail_on() {
    let folder = folder_with(&[("a.yaml", &cluster("'1.33'"))]);
    let status = |flags: &[&str]| ran(check_versions_in(folder.path()).args(flags)).status;
    assert_eq!(status(&[]), 1);
    assert_eq!(status(&["--fail-on", "error"]), 0);
    assert_eq!(status(&["--ignore", "versions"]), 0);
    assert_eq!(status(&["--select", "extended-suport"]), 2);
    assert_eq!(status(&["missing"]), 2);
    assert_eq!(status(&["--fix", "--target-version", "1.21"]), 2);
}

#[test]
fn other_files_are_skipped_and_a_broken_template_stops_nothing() {
    let folder = folder_with(&[
        ("pod.yaml", "kind: Pod\n---\nkind: Service\n"),
        ("chart.yaml", "{{- if .Values.on }}\nkind: Pod\n{{- end }}\n"),
        ("broken.yaml", "Resources:\n  A: [\n"),
        ("jinja.yaml", "Resources:\n{% for n in names %}\n  {{ n }}: {Type: X}\n{% endfor %}\n"),
        ("good.template", &cluster("'1.36'")),
        ("ignored/a.yaml", &cluster("'1.21'")),
        ("node_modules/a.yaml", &cluster("'1.21'")),
        (".gitignore", "ignored/\n"),
    ]);
    let report: Value =
        serde_json::from_str(&ran(check_versions_in(folder.path()).args(["--format", "json"])).out)
            .unwrap();
    let findings: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|f| json!([f["file"], f["rule"]]))
        .collect();
    assert_eq!(
        json!(findings),
        json!([["broken.yaml", "syntax-error"], ["jinja.yaml", "incomplete-check"]])
    );
    assert_eq!(report["summary"]["templates"], 3);
    let nothing = ran(check_versions_in(folder.path()).args(["pod.yaml", "chart.yaml"]));
    assert!(nothing.status == 2 && nothing.err.contains("no CloudFormation template"));
}

#[test]
fn the_nearest_gitignore_decides_within_its_repository() {
    let ignores = [
        (".git/info/exclude", "excluded.yaml\n"),
        (".gitignore", "old.yaml\n/eks/built/\n"),
        ("eks/a/.gitignore", "!old.yaml\nnew.yaml\n"),
        ("eks/own/.git/HEAD", ""),
    ];
    let names = ["old", "excluded", "built/new", "a/old", "a/new", "b/old", "b/new", "own/old"];
    let (paths, text) = (names.map(|name| format!("eks/{name}.yaml")), cluster("'1.21'"));
    let templates = paths.iter().map(|path| (&**path, &*text));
    let folder = folder_with(&templates.chain(ignores).collect::<Vec<_>>());
    for path in [".", "eks"] {
        let out = ran(check_versions_in(folder.path()).args([path, "--format=concise"]))
            .out
            .replace('\\', "/");
        let checked: Vec<_> =
            out.lines().filter_map(|line| Some(line.split_once(".yaml")?.0)).collect();
        assert_eq!(checked, ["eks/a/old", "eks/b/new", "eks/own/old"]);
    }
}

#[test]
fn the_json_report_has_its_documented_fields() {
    let folder =
        folder_with(&[("a.yaml", &RETIRED.replace("    AllowedValues: ['1.20', '1.21']\n", ""))]);
    let report: Value =
        serde_json::from_str(&ran(check_versions_in(folder.path()).args(["--format", "json"])).out)
            .unwrap();
    let expected = json!({
        "rule": "unsupported-version", "severity": "error", "file": "a.yaml",
        "line": 4, "column": 14, "end_line": 4, "end_column": 20,
        "resource": "Cluster", "when": {"Release": "1.21"}, "fix": "unsafe",
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&report["findings"][0][field], value, "{field}");
    }
    assert_eq!(report["findings"][0]["related"][0]["line"], 9);
    assert_eq!((&report["version"], &report["summary"]["errors"]), (&json!(1), &json!(1)));
}

#[test]
fn a_default_moves_only_on_request() {
    let after = |flags: &[&str]| {
        let folder = folder_with(&[("a.yaml", RETIRED)]);
        let status = ran(check_versions_in(folder.path()).args(flags)).status;
        let text = fs::read_to_string(folder.path().join("a.yaml")).unwrap();
        (status, text.lines().skip(3).take(2).map(str::trim).collect::<Vec<_>>().join(" "))
    };
    let supported = "'1.32', '1.33', '1.34', '1.35', '1.36', '1.37']";
    assert_eq!(
        after(&["--fix"]),
        (1, format!("Default: '1.21' AllowedValues: ['1.21', {supported}"))
    );
    assert_eq!(
        after(&["--fix", "--unsafe-fixes"]),
        (0, format!("Default: '1.37' AllowedValues: [{supported}"))
    );
    assert_eq!(
        after(&["--fix", "--target-version", "1.36"]),
        (0, format!("Default: '1.36' AllowedValues: [{supported}"))
    );
    assert_eq!(
        after(&["--diff", "--unsafe-fixes"]),
        (1, "Default: '1.21' AllowedValues: ['1.20', '1.21']".into())
    );
}

#[test]
fn a_diff_goes_to_standard_output_alone() {
    let folder = folder_with(&[("a.yaml", &cluster("1.36.2"))]);
    let run = ran(check_versions_in(folder.path()).arg("--diff"));
    assert!(
        run.out.starts_with("--- a/a.yaml\n+++ b/a.yaml\n")
            && run.out.ends_with("+      Version: \"1.36\"\n")
    );
    assert!(run.err.contains("Would apply 1 fix."));
}

#[test]
fn standard_input_is_fixed_to_standard_output() {
    let folder = folder_with(&[]);
    let run =
        ran(check_versions_in(folder.path()).args(["-", "--fix"]).write_stdin(cluster("1.36.2")));
    assert_eq!((run.status, run.out), (0, cluster("\"1.36\"")));
}

#[test]
fn a_fix_keeps_the_encoding_and_refuses_one_that_it_cannot_keep() {
    let utf16 = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let latin1 = [b"# caf\xe9\n", cluster("1.36.2").as_bytes()].concat();
    let folder = folder_with(&[]);
    fs::write(folder.path().join("utf16.yaml"), utf16(&cluster("1.36.2"))).unwrap();
    fs::write(folder.path().join("latin1.yaml"), &latin1).unwrap();
    let run = ran(check_versions_in(folder.path()).arg("--fix"));
    assert_eq!(fs::read(folder.path().join("utf16.yaml")).unwrap(), utf16(&cluster("\"1.36\"")));
    assert_eq!(fs::read(folder.path().join("latin1.yaml")).unwrap(), latin1);
    assert!(run.status == 1 && run.out.contains("not valid UTF-8"));
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_links_and_modes_and_stays_within_the_paths_given() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder =
        folder_with(&[("real/a.yaml", &cluster("1.36.2")), ("links/.keep", ""), (".git/HEAD", "")]);
    let (real, link) = (folder.path().join("real/a.yaml"), folder.path().join("links/a.yaml"));
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    assert_eq!(ran(check_versions_in(folder.path()).args(["--fix", "links"])).status, 1);
    assert_eq!(fs::read_to_string(&real).unwrap(), cluster("1.36.2"));
    assert_eq!(ran(check_versions_in(folder.path()).args(["--fix", "links/a.yaml"])).status, 0);
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_newer_calendar_can_be_given_and_an_old_one_is_announced() {
    let described = r#"{"clusterVersions": [{"clusterVersion": "1.38", "releaseDate": "2027-06-01T00:00:00Z",
        "endOfStandardSupportDate": "2028-08-01T00:00:00Z"}]}"#;
    let folder = folder_with(&[("a.yaml", &cluster("'1.38'")), ("versions.txt", described)]);
    let check = |flags: &[&str]| {
        ran(ekslint(folder.path())
            .args(["check", "--as-of", "2027-09-01", "--fail-on", "note", "--select", "versions"])
            .args(flags))
    };
    let (old, new) = (check(&[]), check(&["--calendar", "versions.txt"]));
    assert!(
        old.out.starts_with("note[unsupported-version]") && old.err.contains("over six months ago")
    );
    assert_eq!((new.status, new.err.as_str()), (0, ""));
}

#[test]
fn template_text_cannot_act_on_a_terminal() {
    let folder = folder_with(&[(
        "a.json",
        &format!(
            r#"{{"Description":"{}","Resources":{{"C":{{"Type":"AWS::EKS::Cluster","Properties":{{"Version":"x\u001b[2J"}}}}}}}}"#,
            "y".repeat(100_000)
        ),
    )]);
    for format in ["human", "concise"] {
        let out = ran(check_versions_in(folder.path()).args(["--format", format])).out;
        assert!(out.contains("x␛[2J") && !out.contains('\u{1b}') && out.len() < 2000, "{out}");
    }
    assert!(
        ran(check_versions_in(folder.path()).env("CLICOLOR_FORCE", "1")).out.starts_with("\u{1b}[")
    );
    assert!(
        !ran(check_versions_in(folder.path()).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"))
            .out
            .contains('\u{1b}')
    );
}

#[test]
fn a_closed_pipe_is_not_a_crash() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_ekslint"))
        .arg("rules")
        .stdout(writer)
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn rules_explain_themselves() {
    let folder = folder_with(&[]);
    assert!(ran(ekslint(folder.path()).arg("rules")).out.contains("duplicate-bootstrap"));
    assert!(
        ran(ekslint(folder.path()).args(["explain", "missing-version"]))
            .out
            .contains("AWS::NoValue")
    );
    assert!(
        ran(ekslint(folder.path()).args(["explain", "mising-version"]))
            .err
            .contains("did you mean `missing-version`")
    );
}

#[test]
fn a_run_without_templates_passes_only_on_request() {
    let folder = folder_with(&[("pod.yaml", "kind: Pod\n")]);
    assert_eq!(ran(check_versions_in(folder.path()).args(["--allow-empty", "pod.yaml"])).status, 0);
    assert_eq!(ran(check_versions_in(folder.path()).args(["--allow-empty", "absent"])).status, 2);
}

#[test]
fn every_shell_has_completions() {
    let folder = folder_with(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            ran(ekslint(folder.path()).args(["completions", shell])).out.contains("unsafe-fixes")
        );
    }
}

#[test]
fn a_cluster_that_declines_extended_support_is_not_charged_for_it() {
    let declining = cluster("'1.33'") + "      UpgradePolicy: {SupportType: STANDARD}\n";
    let folder = folder_with(&[("a.yaml", &cluster("'1.33'")), ("b.yaml", &declining)]);
    let out = ran(ekslint(folder.path()).args(["versions", "--as-of", "2027-01-02"])).out;
    assert!(out.ends_with("Extended support adds about USD 365 a month.\n"), "{out}");
}

#[test]
fn an_upgrade_without_a_version_to_start_from_names_the_flag() {
    let template = "Parameters: {V: {Type: String}}\n".to_owned() + &cluster("!Ref V");
    let folder = folder_with(&[("a.yaml", &template)]);
    let run = ran(ekslint(folder.path()).args(["upgrade", "--as-of", "2027-01-02"]));
    assert!(run.status == 0 && run.err.contains("pass `--to VERSION`"), "{}", run.err);
}

#[test]
fn a_report_does_not_take_the_place_of_a_template() {
    let folder = folder_with(&[("a.yaml", &cluster("'1.36'"))]);
    for output in ["--output=json=./a.yaml", "--output=json=-"] {
        assert_eq!(ran(check_in(folder.path()).arg(output)).status, 2);
    }
    assert_eq!(fs::read_to_string(folder.path().join("a.yaml")).unwrap(), cluster("'1.36'"));
}

#[test]
fn a_diff_applies_however_its_file_was_named() {
    let folder = folder_with(&[("my stacks/a.yaml", &cluster("1.36")), ("other/b.txt", "")]);
    let (root, file) = (folder.path(), folder.path().join("my stacks/a.yaml"));
    commit(root);
    for (start, path) in [("", file.to_str().unwrap()), ("other", "../my stacks")] {
        let flags = ["--diff", "--select=unquoted-version", "--notes", path];
        let diff = ran(check_in(&root.join(start)).args(flags)).out;
        assert!(diff.starts_with("--- a/my stacks/a.yaml\t\n"), "{diff}");
        fs::write(root.join("fix.patch"), diff).unwrap();
        git(root, &["apply", "--check", "fix.patch"]);
    }
}
