//! Policies written in Guard. `.ci/checks` compares their verdicts with the cfn-guard binary's.

use std::fs;

use ekslint::policy::PACKS;
use serde_json::Value;

use crate::support::{Ran, check_in, cluster, ekslint, folder_with, json_of, project, ran};

const PINNED: &str =
    "rule pinned { AWS::EKS::Cluster { Properties.Version == '1.36' <<use 1.36>> } }";

fn findings(policy: &str, template: &str) -> Vec<Value> {
    let folder = folder_with(&[("a.yaml", template), ("p.guard", policy)]);
    let flags = ["--policy=p.guard", "--select=policy,incomplete-check"];
    json_of(check_in(folder.path()).args(flags), "json")["findings"].as_array().unwrap().clone()
}

/// Each finding as its severity and the text that it underlines.
fn underlined(policy: &str, template: &str) -> Vec<String> {
    let describe = |finding: &Value| {
        let at = |key: &str| finding[key].as_u64().unwrap() as usize - 1;
        let line = template.lines().nth(at("line")).unwrap();
        format!(
            "{} {}",
            finding["severity"].as_str().unwrap(),
            &line[at("column")..at("end_column")]
        )
    };
    findings(policy, template).iter().map(describe).collect()
}

fn fixture(name: &str) -> String {
    fs::read_to_string(project("fixtures/policies").join(name)).unwrap()
}

fn nodes(properties: &str) -> String {
    format!("Resources:\n  Nodes:\n    Type: AWS::EKS::Nodegroup\n    Properties: {properties}\n")
}

fn of_nodes(clauses: &str) -> String {
    format!("rule own {{ AWS::EKS::Nodegroup {{ Properties {{\n{clauses}\n}} }} }}")
}

#[test]
fn a_reference_is_followed_to_its_default() {
    let (policy, template) = (fixture("private.guard"), fixture("private.yaml"));
    assert!(findings(&policy, &template).is_empty());
    let public = template.replace("\"false\"", "\"true\"");
    assert_eq!(underlined(&policy, &public), ["warning \"true\""]);
    let finding = &findings(&policy, &public)[0];
    assert_eq!(finding["rule"], "private_endpoint");
    assert_eq!(finding["message"], "keep the endpoint private");
    assert_eq!(finding["resource"], "Cluster");
    assert_eq!(finding["related"][0]["line"], 9);
}

#[test]
fn each_branch_is_judged_and_its_choice_named() {
    let (policy, template) = (fixture("private.guard"), fixture("ssh.yaml"));
    assert_eq!(underlined(&policy, &template), ["warning Ec2SshKey"]);
    assert_eq!(findings(&policy, &template)[0]["when"]["Stage"], "dev");
    let never = template.replace("[prod, dev]", "[prod]");
    assert!(findings(&policy, &never).is_empty());
}

#[test]
fn failures_point_at_their_cause_and_unknowns_are_notes() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("ScalingConfig.MinSize >= 2", "{ScalingConfig: {MinSize: '2'}}", &[]),
        ("ScalingConfig.MinSize >= 2", "{ScalingConfig: {MinSize: '1'}}", &["warning '1'"]),
        ("ScalingConfig.MinSize >= 2", "{ScalingConfig: {}}", &["warning ScalingConfig"]),
        ("NodeRepairConfig.Enabled == true", "{NodeRepairConfig: {Enabled: 'True'}}", &[]),
        ("Version == '1.30'", "{Version: 1.30}", &[]),
        ("Labels.Enabled == 'true'", "{Labels: {Enabled: true}}", &[]),
        ("Labels.'a/b' == 'x'", "{Labels: {a: y, a/b: z}}", &["warning z"]),
        ("Subnets[1] exists", "{Subnets: !Split [',', 'a,b']}", &[]),
        ("Subnets[1] exists", "{Subnets: [a, !Ref AWS::NoValue]}", &["warning Subnets"]),
        ("some Subnets[*] == 'c'", "{Subnets: [a, b]}", &["warning Subnets"]),
        ("some Subnets[*] == 'c'", "{Subnets: [a, !ImportValue b]}", &["note !ImportValue b"]),
        ("Version == '1.36'", "{Version: !ImportValue v}", &["note !ImportValue v"]),
        ("Version in ['1.36']", "{Version: !ImportValue v}", &["note !ImportValue v"]),
        ("Version == '1.36'", "{Version: '{{resolve:ssm:v}}'}", &["note '{{resolve:ssm:v}}'"]),
        ("Version !exists", "{Version: !ImportValue v}", &["warning Version"]),
        ("Version.'Fn::ImportValue' == 'v'", "{Version: !ImportValue v}", &[]),
        ("Version.'Fn::ImportValue' == 'w'", "{Version: !ImportValue v}", &["warning v"]),
        ("A == 1 or B == 1", "{A: 2, B: !ImportValue b}", &["note !ImportValue b"]),
        ("A == 1\nB == 1", "{A: 2, B: !ImportValue b}", &["warning 2", "note !ImportValue b"]),
        ("A == B", "{A: x, B: !ImportValue b}", &["note !ImportValue b"]),
        ("A[ this == 'x' ] !empty", "{A: [y]}", &["warning Nodes"]),
        ("A[ this == 'x' ] !empty", "{A: [!ImportValue a]}", &["note !ImportValue a"]),
        ("A.'Fn::Sub' == 'a-${AWS::Region}'", "{A: !Join ['-', [a, !Ref AWS::Region]]}", &[]),
        ("A.'Fn::Base64' == /ab/", "{A: {'Fn::Base64': !Join ['', [a, b]]}}", &[]),
        ("A == /a/", r#"{A: "a\x7f\x85\0"}"#, &[]),
        ("let n = 1\n%n is_list", "{A: panics-in-guard}", &["warning Nodes"]),
        ("let n = parse_int(A)\n%n == 1", "{A: many}", &["warning Nodes"]),
    ];
    for (clauses, properties, expected) in cases {
        let found = underlined(&of_nodes(clauses), &nodes(properties));
        assert_eq!(found, *expected, "{clauses} on {properties}");
    }
}

#[test]
fn messages_tell_what_is_wrong() {
    let message =
        |clauses| findings(&of_nodes(clauses), &nodes("{DiskSize: 5}"))[0]["message"].clone();
    assert_eq!(message("DiskSize >= 20"), "`DiskSize` is `5`, and must be at least `20`");
    assert_eq!(message("AmiType exists"), "`Properties` has no `AmiType`");
    assert_eq!(message("A exists <<\n  set\n  A\n>>\nB exists <<set B>>"), "set A; set B");
}

#[test]
fn instance_types_are_told_apart() {
    let parameter = "Parameters: {T: {Type: String, AllowedValues: [m5.large, m5.xlarge]}}\n";
    let template = parameter.to_owned() + &nodes("{InstanceTypes: [!Ref T]}");
    let found = underlined(&of_nodes("InstanceTypes[*] != 'm5.xlarge'"), &template);
    assert_eq!(found, ["warning m5.xlarge"]);
}

#[test]
fn the_choices_of_unrelated_resources_and_properties_do_not_multiply() {
    let parameter = |n| format!("  P{n}: {{Type: String, Default: a, AllowedValues: [a, b]}}\n");
    let others: String = (0..20).map(|n| format!("K{n}: !Ref P{n}, ")).collect();
    let resource = |n| {
        format!("  N{n}: {{Type: AWS::EKS::Nodegroup, Properties: {{{others}A: !Ref P{n}}}}}\n")
    };
    let template = format!(
        "Parameters:\n{}Resources:\n{}",
        (0..20).map(parameter).collect::<String>(),
        (0..20).map(resource).collect::<String>()
    );
    assert_eq!(underlined(&of_nodes("A == 'a'"), &template), ["warning b"; 20]);
}

#[test]
fn a_rule_can_relate_resources() {
    let policy = "let versions = Resources.*[ Type == 'AWS::EKS::Cluster' ].Properties.Version
        rule in_step { AWS::EKS::Nodegroup { Properties.Version in %versions } }";
    let template = |version| {
        format!(
            "{}  Nodes: {{Type: AWS::EKS::Nodegroup, Properties: {{Version: {version}}}}}\n\
             Parameters: {{V: {{Type: String, Default: '1.36', AllowedValues: ['1.35', '1.36']}}}}",
            cluster("!Ref V")
        )
    };
    assert!(findings(policy, &template("!Ref V")).is_empty());
    assert_eq!(underlined(policy, &template("'1.36'")), ["warning '1.36'"]);
}

#[test]
fn each_nested_stack_is_judged_by_itself_with_what_it_is_passed() {
    let stack = |name, version| {
        format!(
            "  {name}:\n    Type: AWS::CloudFormation::Stack\n    \
             Properties: {{TemplateURL: child.yaml, Parameters: {{V: '{version}'}}}}\n"
        )
    };
    let parent = format!("Resources:\n{}{}", stack("Old", "1.35"), stack("New", "1.36"));
    let child = cluster("!Ref V") + "Parameters: {V: {Type: String}}\n";
    let by_name = "rule named when Resources.Cluster exists {
        Resources.Cluster.Properties.Version == '1.36' }";
    for policy in [PINNED, by_name] {
        let folder =
            folder_with(&[("parent.yaml", &parent), ("child.yaml", &child), ("p.guard", policy)]);
        let flags = ["--policy=p.guard", "--select=policy"];
        let report = json_of(check_in(folder.path()).args(flags), "json");
        let all = report["findings"].as_array().unwrap().iter();
        // By itself the child has no version, which is a note.
        let certain = all.filter(|f| f["severity"] != "note");
        let places: Vec<_> = certain.map(|f| format!("{}:{}", f["file"], f["line"])).collect();
        assert_eq!(places, ["\"parent.yaml\":4"], "{policy}");
    }
}

#[test]
fn a_secret_is_not_shown() {
    let template = "Parameters:\n  S:\n    Default: hunter2\n    Type: String\n    NoEcho: true\n";
    let template = template.to_owned() + &cluster("!Ref S");
    let policy = format!("{PINNED}\nrule defaults {{ Parameters.*.Default == 'x' }}");
    let folder = folder_with(&[("a.yaml", &template), ("p.guard", &policy)]);
    let run = ran(check_in(folder.path()).args(["--policy=p.guard", "--select=policy", "--notes"]));
    assert!(run.out.contains("[defaults]") && run.out.contains("note[pinned]"), "{}", run.out);
    assert!(!run.out.contains("hunter2"), "{}", run.out);
}

#[test]
fn policies_are_selected_weighted_and_suppressed_like_other_rules() {
    let watched = ["pinned", "aws-auth-only", "unsupported-version"];
    let found = |config: &str, flags: &str, comment: &str| {
        let template = cluster(&format!("'1.21' {comment}"));
        let folder =
            folder_with(&[(".ekslint.yaml", config), ("a.yaml", &template), ("p/p.guard", PINNED)]);
        let report = json_of(check_in(folder.path()).args(flags.split_whitespace()), "json");
        let all = report["findings"].as_array().unwrap().iter();
        let own = all.filter(|f| watched.iter().any(|rule| f["rule"] == *rule));
        let each: Vec<_> = own.map(|f| format!("{} {}", f["rule"], f["severity"])).collect();
        each.join(", ").replace('"', "").replace("unsupported-version error", "native")
    };
    for (config, flags, expected) in [
        ("", "", "native"),
        ("", "--policy p", "native, pinned warning"),
        ("policies: p", "--policy p/p.guard", "native, pinned warning"),
        ("policies: p", "--ignore policy", "native"),
        ("policies: p", "--select security", "aws-auth-only warning"),
        ("", "--policy p --select security", "aws-auth-only warning, pinned warning"),
        ("select: [default, security]", "", "aws-auth-only warning, native"),
        ("select: security\nignore: aws-auth-only", "", ""),
        ("select: aws-auth-only\nseverity: {security: error}", "", "aws-auth-only error"),
        ("severity: {pinned: note}\nselect: pinned\npolicies: p", "", "pinned note"),
        ("severity: {pinned: error}", "--policy p --select pinned", "pinned error"),
    ] {
        assert_eq!(found(config, flags, ""), expected, "{config} {flags}");
    }
    assert_eq!(found("policies: p", "", "# ekslint: ignore[pinned]"), "native");
}

#[test]
fn sarif_describes_the_policies_that_ran() {
    let policy = format!("# Clusters run 1.36.\n# severity: error\n{PINNED}");
    let folder = folder_with(&[("a.yaml", &cluster("'1.35'")), ("p.guard", &policy)]);
    let log = json_of(check_in(folder.path()).arg("--policy=p.guard"), "sarif");
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    let rule = rules.iter().find(|rule| rule["id"] == "pinned").unwrap();
    assert_eq!(rule["shortDescription"]["text"], "Clusters run 1.36");
    assert_eq!(rule["defaultConfiguration"]["level"], "error");
}

#[test]
fn clauses_outside_a_rule_take_the_name_of_their_file() {
    let policy = format!("AWS::EKS::Cluster {{ Properties.Name exists }}\n{PINNED}");
    let rules: Vec<_> =
        findings(&policy, &cluster("'1.35'")).iter().map(|f| f["rule"].clone()).collect();
    assert_eq!(rules, ["p", "pinned"]);
}

#[test]
fn a_broken_policy_stops_the_run_at_its_line() {
    let deep = format!("rule a {{\n{}", "A { ".repeat(10_000));
    let long = format!("\nrule a {{ {}A exists }}", "A.".repeat(10_000));
    let chain: String = (0..500).map(|n| format!("rule r{n} {{\n r{}\n}}\n", n + 1)).collect();
    for (policy, expected) in [
        ("rule a {\n  A exists\n  B == \n}", ":3: syntax error"),
        ("# nothing\n", ":1: there is no rule"),
        ("\nrule a {\n a\n}", ":2: `a` refers to itself"),
        (
            "rule a when b {\n A exists\n}\nrule b {\n a\n}",
            ":1: `a` refers to itself, in the cycle a -> b -> a",
        ),
        ("\nlet x = %y\nlet y = A[ B == %x ]\nrule a { %x exists }", ":2: `x` refers to itself"),
        ("rule a {\n let x = %x\n %x exists }", ":2: `x` refers to itself"),
        ("rule f(x) { f(%x) }\nrule a { f(A) }", ":1: `f` refers to itself"),
        (
            "let x = 1\nrule f(p) { %x exists }\nrule a { let x = A[ f(B) ]\n %x exists }",
            "refers to itself",
        ),
        ("rule f(p) {\n %typo exists }\nrule a { f(A) }", ":2: there is no variable `typo`"),
        ("rule a {\n %typo exists }", ":2: there is no variable `typo`"),
        ("rule a {\n typo\n}", ":2: there is no rule `typo`"),
        ("# severity: high\nrule a { A exists }", ":1: `high` is not"),
        (&deep, ":2: brackets are nested"),
        (&long, ":2: `a` has a query"),
        (&chain, "is in a chain"),
    ] {
        let folder = folder_with(&[("a.yaml", &cluster("'1.36'")), ("p.guard", policy)]);
        for arguments in [&["check", "--policy=p.guard"][..], &["policy", "test"]] {
            let Ran { status, err, .. } = ran(ekslint(folder.path()).args(arguments));
            assert!(
                status == 2 && err.contains("p.guard:") && err.contains(expected),
                "{expected}: {err}"
            );
        }
    }
    let folder = folder_with(&[("a.yaml", &cluster("'1.36'"))]);
    for path in [".", "absent.guard"] {
        assert_eq!(ran(check_in(folder.path()).args(["--policy", path])).status, 2);
    }
}

#[test]
fn unit_tests_fail_when_they_should() {
    let test = |expectation: &str| {
        let input = "{Resources: {C: {Type: 'AWS::EKS::Cluster'}}}";
        let cases = format!("- input: {input}\n  expectations: {{rules: {{{expectation}}}}}");
        let folder = folder_with(&[("p.guard", PINNED), ("p_tests.yaml", &cases)]);
        let run = ran(ekslint(folder.path()).args(["policy", "test", "p.guard"]));
        format!("{} {}{}", run.status, run.out, run.err)
    };
    assert_eq!(test("pinned: FAIL"), "0 1 passed, 0 failed\n");
    assert_eq!(
        test("pinned: PASS"),
        "1 p_tests.yaml: case 1: `pinned` is FAIL, and should be PASS\n0 passed, 1 failed\n"
    );
    assert_eq!(test("pined: PASS"), "2 error: p_tests.yaml:2: the policy has no rule `pined`\n");
    assert!(test("pinned: MAYBE").starts_with("2 error: "));
    let untested = folder_with(&[("p.guard", PINNED)]);
    assert_eq!(ran(ekslint(untested.path()).args(["policy", "test"])).status, 2);
}

#[test]
fn every_rule_of_a_pack_is_described_and_tested_both_ways() {
    let run = ran(ekslint(&project("")).args(["policy", "test", "rules"]));
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
    for pack in &PACKS {
        let cases = project(format!("rules/tests/{}_tests.yaml", pack.name));
        let cases = fs::read_to_string(cases).unwrap();
        for rule in pack.family().rules {
            assert!(rule.explanation != rule.summary && !rule.source.is_empty(), "{rule:?}");
            for verdict in ["PASS", "FAIL"] {
                let expectation = format!("{}: {verdict}", rule.name.replace('-', "_"));
                assert!(cases.contains(&expectation), "{expectation}");
            }
        }
    }
}

#[test]
fn the_guide_works_as_it_is_written() {
    let page = fs::read_to_string(project("docs/policies.md")).unwrap();
    let blocks =
        page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1);
    let (sessions, files): (Vec<_>, Vec<_>) = blocks.partition(|text| text.starts_with("$ "));
    let files: Vec<_> =
        files.iter().map(|text| (&text.lines().next().unwrap()[2..], *text)).collect();
    let folder = folder_with(&files);
    assert!(!sessions.is_empty());
    for (command, output) in sessions.iter().map(|session| session.split_once('\n').unwrap()) {
        let run = ran(ekslint(folder.path()).args(command.split(' ').skip(2)));
        assert_eq!(run.out, output, "{}", run.err);
    }
    let configured = ran(&mut check_in(folder.path())).out;
    assert!(configured.contains("[approved_version]") && configured.contains("[aws-auth-only]"));
}

#[test]
fn namesakes_in_two_policies_both_report() {
    let needing = |key| format!("rule same {{ Resources.*.{key} exists <<needs {key}>> }}");
    let (a, b, template) = (needing("A"), needing("B"), cluster("'1.36'"));
    let folder = folder_with(&[("t.yaml", &template), ("p/a.guard", &a), ("p/b.guard", &b)]);
    let report = json_of(check_in(folder.path()).args(["--policy=p", "--select=policy"]), "json");
    assert_eq!(report["summary"]["warnings"], 2);
}

#[test]
fn a_test_file_in_the_wrong_shape_or_place_is_named() {
    let folder =
        folder_with(&[("p.guard", PINNED), ("p_tests.yaml", "\n- input: {}\n  expect: {}")]);
    let test = |path| ran(ekslint(folder.path()).args(["policy", "test", path])).err;
    assert!(test("p.guard").contains("p_tests.yaml:2: a case needs `expectations`"));
    assert!(test("p_tests.yaml").contains("name the policy"));
}
