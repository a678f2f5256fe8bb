//! Input that is built to exhaust time or memory. The binary gets 1 GB, and a template beside the
//! hostile one has to be reported all the same.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::json;

use crate::support::{check_after, cluster, folder_with, ran};

const MANY: usize = 100_000;
const HEAD: &str = "AWSTemplateFormatVersion: '2010-09-09'\n";

/// What is said about the files in `folder`, once a faulty template is put among them.
fn told_beside_a_template(folder: &Path) -> String {
    fs::write(folder.join("good.yaml"), cluster("'1.21'")).unwrap();
    // Not every system has this limit.
    let mut check = check_after("ulimit -v 1048576 2>/dev/null", folder);
    let run = ran(check.args(["--notes", "--format=concise"]).env("RAYON_NUM_THREADS", "64"));
    assert_eq!((run.status, &*run.err), (1, ""));
    assert!(run.out.contains("good.yaml:5:16: error[unsupported-version]"), "{}", run.out);
    run.out.lines().filter(|line| line.starts_with("bad")).collect::<Vec<_>>().join("\n")
}

fn told(bytes: impl AsRef<[u8]>) -> String {
    let folder = folder_with(&[]);
    fs::write(folder.path().join("bad.template"), bytes).unwrap();
    told_beside_a_template(folder.path())
}

/// Each text has a finding with these words in it.
fn assert_each_is_told<const N: usize>(cases: [(String, &str); N]) {
    cases.par_iter().for_each(|(text, words)| {
        let told = told(text);
        assert!(told.contains(words), "`{words}` is not in: {told:.1000}");
    });
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn with_metadata(value: &str) -> String {
    format!("{HEAD}Metadata: {value}\n")
}

/// Nine aliases of nine aliases, and so on, of `leaf`. The last anchor is `a{levels}`.
fn alias_bomb(levels: usize, leaf: &str) -> String {
    let level = |at| format!(", &a{} [{}]", at + 1, format!("*a{at},").repeat(9));
    with_metadata(&format!("[&a0 {leaf}{}]", numbered(levels, level)))
}

fn doubled(times: usize) -> String {
    (0..times).fold("x".repeat(64), |inner, _| format!("!Sub ['${{a}}${{a}}', {{a: {inner}}}]"))
}

fn node(script: &str) -> String {
    let script = json!(format!("#!/bin/bash\n/etc/eks/bootstrap.sh a\n{script}\n"));
    format!(
        "Resources:\n  Node:\n    Type: AWS::EC2::Instance\n    Properties: {{UserData: !Base64 {script}}}\n"
    )
}

/// `body` within so many loops over `values`, which are `v0` and so on.
fn loops(levels: usize, values: &str, body: &str) -> String {
    let wrap = |body, at| format!("{{'Fn::ForEach::L{at}': [v{at}, [{values}], {body}]}}");
    format!("Resources: {}\n", (0..levels).fold(body.to_owned(), wrap))
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, close: &str| open.repeat(MANY) + "1" + &close.repeat(MANY);
    let texts = [
        with_metadata(&"[".repeat(MANY)),
        with_metadata(&nested("[", "]")),
        with_metadata(&nested("{a: ", "}")),
        with_metadata(&format!("\n  {}", nested("- ", ""))),
        with_metadata(&format!("\n  {}", nested("? ", ""))),
        with_metadata(&numbered(1000, |at| format!("\n {:at$}a:", ""))),
        format!("{{\"Resources\": {}}}", nested("[", "]")),
        format!("{{\"Resources\": {}}}", nested("{\"a\": ", "}")),
    ];
    assert_each_is_told(texts.map(|text| (text, "limit of 128 levels")));
}

#[test]
fn a_file_that_is_or_expands_too_large_is_refused() {
    let long = format!("\"\\n{}\"", "x".repeat(1 << 20));
    let anchors = numbered(100, |at| format!("&a{at} [")) + &long + &"]".repeat(100);
    assert_each_is_told([
        (cluster("x") + &"#".repeat(16 << 20), "limit of 16 MiB"),
        (
            with_metadata(&format!("{{{}}}", "a,".repeat(1 << 19))),
            "limit of 1000000 keys and values",
        ),
        (
            format!("{{\"Resources\": [{}1]}}", "1,".repeat(8_000_000)),
            "limit of 1000000 keys and values",
        ),
        (cluster("x") + &"\n".repeat(1 << 20), "limit of 1000000 lines"),
        (alias_bomb(12, "x"), "aliases expand past the limit of 500000 keys and values"),
        (alias_bomb(3, &long), "aliases expand past the limit of 16 MiB of text"),
        (with_metadata(&anchors), "aliases expand past the limit of 16 MiB of text"),
    ]);
}

#[test]
fn a_flood_of_warnings_hides_no_error() {
    let told = told(cluster("'1.21'") + &with_metadata(&format!("{{{}}}", "a,".repeat(60_000))));
    assert!(
        told.contains("findings past the limit of 50000")
            && told.contains("error[unsupported-version]")
    );
}

#[test]
fn evaluation_that_runs_away_names_its_limit() {
    let choosing = cluster("!If [C0, '1.36', '1.35']") + "Conditions:\n";
    let link = |at: usize, next: usize| format!("  C{at}: !Not [!Condition C{next}]\n");
    let large = |at| {
        format!("  C{at}: {{Type: AWS::EKS::Cluster, Properties: {{Version: {}}}}}\n", doubled(14))
    };
    let reading = |count| {
        let parameter = |at| format!("  P{at}: {{Type: String, AllowedValues: [a, b]}}\n");
        let variables = numbered(count, |at| format!("${{P{at}}}"));
        cluster(&format!("!Sub '{variables}'")) + "Parameters:\n" + &numbered(count, parameter)
    };
    assert_each_is_told([
        (cluster(&doubled(35)), "limit of 2 MiB of text"),
        (format!("Resources:\n{}", numbered(100, large)), "limit of 128 MiB of evaluated text"),
        (choosing.clone() + &numbered(2, |at| link(at, 1 - at)), "refers to itself"),
        (
            choosing + &numbered(5000, |at| link(at, at + 1)),
            "limit of 600 functions and conditions",
        ),
        (reading(20), "limit of 1024 combinations"),
        (reading(20_000), "limit of 1024 combinations"),
    ]);
}

#[test]
fn loops_that_multiply_name_their_limit() {
    let values = |count| numbered(count, |at| format!("n{at},"));
    let queue =
        |metadata: &str| format!("{{'Q${{v0}}': {{Type: AWS::SQS::Queue, Metadata: {metadata}}}}}");
    let growing_key = format!("{{? '{}' : {{Type: X}}}}", "${v0}".repeat(MANY));
    assert_each_is_told([
        (loops(2, &values(100), &queue("a")), "limit of 5000 passes"),
        (loops(9, "a", &queue("a")), "limit of 8 loops"),
        (loops(1, &values(100), &queue(&"x".repeat(1 << 20))), "limit of 16 MiB of text in"),
        (loops(1, &"x".repeat(MANY), &growing_key), "limit of 16 MiB of text in"),
        (
            alias_bomb(5, "x") + &loops(1, &values(4000), &queue("*a5")),
            "limit of 1000000 keys and values in",
        ),
    ]);
}

#[test]
fn a_script_that_runs_away_names_its_limit() {
    let calling = |count, calls: &str| {
        let function =
            |at: usize| format!("f{at}() {{ {} }}\n", calls.replace('#', &(at + 1).to_string()));
        node(&(numbered(count, function) + "f0 a b"))
    };
    let sets = "    Metadata:\n      AWS::CloudFormation::Init:\n        configSets:\n";
    let set = |at: usize| {
        format!("          s{at}: [{{ConfigSet: s{0}}}, {{ConfigSet: s{0}}}]\n", (at + 1) % 60)
    };
    assert_each_is_told([
        (calling(22, "f#; f#; f#;"), "limit of 500000 steps"),
        (calling(22, r#"f# "$@" "$@" "$@" "$@";"#), "limit of 500000 steps"),
        (calling(30, "f#;"), "limit of 24 calls"),
        (node(&"a=x$a$a\n".repeat(200)), "limit of 2 MiB of text"),
        (node(&("if a; then ".repeat(1000) + "b" + &"; fi".repeat(1000))), "limit of 64 levels"),
        (node(&"sudo ".repeat(1000)), "limit of 160 running commands"),
        (node(&"/etc/eks/bootstrap.sh a\n".repeat(200)), "limit of 64 paths"),
        (node(&"echo a\n".repeat(MANY)), "limit of 512 KiB in one script"),
        (
            node(&format!(
                "echo a > /x\nsed -i{}{}",
                " -e s/q/z/".repeat(2000),
                " /x".repeat(2000)
            )),
            "steps",
        ),
        (node("cfn-init -r Node -c s0") + sets + &numbered(60, set), "limit of 256 configs"),
        (node("f() { f; f; }; f\n:(){ :|:& };:\n/etc/eks/bootstrap.sh a"), "duplicate-bootstrap"),
    ]);
}

#[test]
fn a_finding_at_the_end_of_a_long_line_has_its_column() {
    let queue = |at| format!(r#""Q{at}":{{"Type":"AWS::SQS::Queue","Metadata":"é"}},"#);
    let before = format!(
        r#"{{"Resources":{{{}"C":{{"Type":"AWS::EKS::Cluster","Properties":{{"Version":"#,
        numbered(21_000, queue)
    );
    let place = format!(":1:{}: error[unsupported-version]", before.chars().count() + 1);
    assert!(before.len() > 1_000_000);
    assert_each_is_told([(before + r#""1.21"}}}}"#, &place)]);
}

#[test]
fn what_is_no_template_is_passed_over_unless_it_opens_as_one() {
    let binary: Vec<u8> = (0..=u8::MAX).cycle().take(MANY).collect();
    let indented_keys = "#\n".repeat(MANY) + "a:\n" + &" Resources: 1\n".repeat(MANY);
    for bytes in [&[][..], &binary, indented_keys.as_bytes()] {
        assert_eq!(told(bytes), "");
    }
    assert!(told([HEAD.as_bytes(), &binary].concat()).contains("syntax-error"));
    assert!(told(with_metadata(&format!("]{}", "{{".repeat(MANY)))).contains("syntax-error"));
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_a_finding() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder_with(&[("bad.yaml", HEAD), ("bad/a.yaml", HEAD)]);
    let permit = |mode| {
        for name in ["bad.yaml", "bad"] {
            fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(mode)).unwrap();
        }
    };
    permit(0);
    let is_root = fs::read(folder.path().join("bad.yaml")).is_ok();
    let told = told_beside_a_template(folder.path());
    permit(0o755);
    assert_eq!(told.matches("cannot read the").count(), if is_root { 0 } else { 2 }, "{told}");
}

#[cfg(unix)]
#[test]
fn pipes_and_circles_of_links_are_not_followed() {
    use std::os::unix::fs::symlink;
    let nesting =
        "Resources: {S: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: pipe.yaml}}}";
    let folder = folder_with(&[("bad.yaml", nesting), ("inner/.keep", "")]);
    for (link, target) in
        [("a.yaml", "b.yaml"), ("b.yaml", "a.yaml"), ("inner/up", ".."), ("zero.yaml", "/dev/zero")]
    {
        symlink(target, folder.path().join(link)).unwrap();
    }
    let pipes = ["pipe.yaml", "inner/.gitignore", "inner/.ekslint.yaml"];
    assert_cmd::Command::new("mkfifo").current_dir(folder.path()).args(pipes).assert().success();
    assert!(told_beside_a_template(folder.path()).contains("`S` is not checked"));
}

#[test]
fn multiparts_within_each_other_are_cut_short() {
    let wrap = |inner: String, at| {
        format!("Content-Type: multipart/mixed; boundary=b{at}\n\n--b{at}\n{inner}\n--b{at}--\n")
    };
    let user_data = |levels| {
        let script = "Content-Type: text/x-shellscript\n\n#!/bin/bash\n/etc/eks/bootstrap.sh a";
        let mime = json!((0..levels).fold(script.to_owned(), wrap));
        told(format!(
            "Resources: {{A: {{Type: AWS::EC2::Instance, Properties: {{UserData: !Base64 {mime}}}}}}}"
        ))
    };
    assert!(user_data(6).contains("limit of 4 multiparts"));
    assert!(!user_data(5).contains("limit of"));
}

#[test]
fn only_the_first_undefined_names_are_looked_into() {
    let script = numbered(MANY / 10, |at| format!("echo ${{NAME_{at}}}\n"));
    let template = node(&script).replace("!Base64 ", "{Fn::Base64: !Sub ").replace("}\n", "}}\n");
    assert_eq!(told(template).matches("[undefined-sub-variable]").count(), 64);
}
