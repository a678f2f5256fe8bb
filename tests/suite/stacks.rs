//! Nested stacks, imports, real parameters and generated templates, on `fixtures/stacks/`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{check_in, check_versions_in, cluster, folder_with, json_of, project, ran};

/// A copy of a folder of `fixtures/stacks`, as a repository of its own.
fn copy_of(name: &str) -> tempfile::TempDir {
    let (source, copy) = (project("fixtures/stacks").join(name), folder_with(&[(".git/HEAD", "")]));
    for entry in ignore::WalkBuilder::new(&source)
        .hidden(false)
        .build()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
    {
        let target = copy.path().join(entry.path().strip_prefix(&source).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(entry.path(), target).unwrap();
    }
    copy
}

fn report(folder: &Path, flags: &[&str]) -> Vec<Value> {
    let run = ran(check_in(folder).args(["--format", "json"]).args(flags));
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    report["findings"].as_array().unwrap().clone()
}

/// The errors and warnings, as `file:line rule`.
fn told(folder: &Path, flags: &[&str]) -> Vec<String> {
    let all = report(folder, flags).into_iter().filter(|finding| finding["severity"] != "note");
    all.map(|f| {
        format!("{}:{} {}", f["file"].as_str().unwrap(), f["line"], f["rule"].as_str().unwrap())
    })
    .collect()
}

fn edit(folder: &Path, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(folder.join(file)).unwrap();
    assert!(text.contains(old), "{file} has no {old}");
    fs::write(folder.join(file), text.replace(old, new)).unwrap();
}

#[test]
fn values_flow_down_and_up_and_a_child_s_unused_default_is_only_a_note() {
    let stack = copy_of("nested");
    let folder = stack.path();
    assert_eq!(told(folder, &[]), [""; 0]);
    edit(folder, "root.yaml", "AL2023_x86_64_STANDARD", "AL2_x86_64");
    assert_eq!(told(folder, &[]), ["root.yaml:21 unpublished-image"]);
    let finding = report(folder, &["--select", "unpublished-image"]).remove(0);
    assert!(
        finding["related"]
            .as_array()
            .unwrap()
            .iter()
            .any(|label| label["file"] == "nested/nodes.yaml")
    );
}

#[test]
fn a_guessed_link_causes_no_error() {
    for (url, severity) in [("nested", "error"), ("releases", "warning")] {
        let stack = copy_of("nested");
        let folder = stack.path();
        edit(folder, "root.yaml", "releases/nodes.yaml", &format!("{url}/nodes.yaml"));
        edit(folder, "root.yaml", "AL2023_x86_64_STANDARD", "AL2_x86_64\n        Stranger: x");
        let found = report(folder, &["--select", "unpublished-image,unknown-stack-parameter"]);
        let severities: Vec<_> = found.iter().map(|finding| &finding["severity"]).collect();
        assert_eq!(severities, [severity; 2], "{url}");
    }
}

#[test]
fn wiring_is_checked() {
    for (old, new, expected) in [
        ("Version: !Ref Release", "Version: \"1.33\"", "root.yaml:13 disallowed-parameter-value"),
        ("Image: AL2023", "Imag: AL2023", "root.yaml:21 unknown-stack-parameter"),
        (
            "        ClusterName: !GetAtt Control.Outputs.Name\n",
            "",
            "root.yaml:19 missing-stack-parameter",
        ),
        ("Outputs.Name", "Outputs.Nam", "root.yaml:20 unknown-stack-output"),
        ("nested/cluster.yaml", "root.yaml", "root.yaml:11 unresolved-stack"),
    ] {
        let stack = copy_of("nested");
        edit(stack.path(), "root.yaml", old, new);
        assert_eq!(told(stack.path(), &["--select", "stacks"]), [expected]);
    }
}

#[test]
fn one_file_agrees_with_a_full_run() {
    let stack = copy_of("nested");
    edit(
        stack.path(),
        "nested/nodes.yaml",
        "      AmiType",
        "      Version: \"1.37\"\n      AmiType",
    );
    let expected = ["nested/nodes.yaml:13 node-version-skew"];
    for paths in [&[][..], &["nested/nodes.yaml"], &["root.yaml"]] {
        assert_eq!(told(stack.path(), paths), expected, "{paths:?}");
    }
    edit(
        stack.path(),
        "nested/nodes.yaml",
        "\"1.37\"",
        "\"1.37\"  # ekslint: ignore[node-version-skew]",
    );
    assert_eq!(
        report(stack.path(), &["--select", "node-version-skew,unused-suppression"]).len(),
        0
    );
}

#[test]
fn a_fix_keeps_parent_and_child_in_step_or_changes_neither() {
    let stack = copy_of("nested");
    let folder = stack.path();
    for file in ["root.yaml", "nested/cluster.yaml"] {
        edit(folder, file, "[\"1.36\"]", "[\"1.29\", \"1.36\"]");
    }
    let lists = || {
        ["root.yaml", "nested/cluster.yaml"].map(|file| {
            fs::read_to_string(folder.join(file)).unwrap().contains("[\"1.32\", \"1.33\"")
        })
    };
    assert!(
        ran(check_in(folder).args(["--fix", "root.yaml"])).out.contains("outside the paths given")
    );
    assert_eq!(lists(), [false, false]);
    assert_eq!(ran(check_in(folder).arg("--fix")).status, 0);
    assert_eq!(lists(), [true, true]);
}

#[test]
fn the_configuration_maps_what_a_url_does_not_tell() {
    let stack = copy_of("nested");
    let folder = stack.path();
    edit(folder, "root.yaml", "nodes.yaml", "nodes-${Branch}.yaml");
    let unresolved = || report(folder, &["--select", "unresolved-stack"]).len();
    assert_eq!(unresolved(), 1);
    fs::write(folder.join(".ekslint.yaml"), "stacks:\n  \"*-${Branch}.yaml\": nested/*.yaml\n")
        .unwrap();
    assert_eq!(unresolved(), 0);
}

#[cfg(unix)]
#[test]
fn no_path_or_link_leads_out_of_the_repository() {
    let child = "Resources: {C: {Type: AWS::EKS::Cluster, Properties: {Version: '1.21'}}}";
    let parent = |url| {
        format!(
            "Resources: {{S: {{Type: AWS::CloudFormation::Stack, Properties: {{TemplateURL: {url}}}}}}}"
        )
    };
    let machine = folder_with(&[
        ("secret.yaml", child),
        ("repo/.git/HEAD", ""),
        ("repo/a.yaml", &parent("../secret.yaml")),
        ("repo/b.yaml", &parent("link.yaml")),
    ]);
    std::os::unix::fs::symlink(
        machine.path().join("secret.yaml"),
        machine.path().join("repo/link.yaml"),
    )
    .unwrap();
    let findings = report(&machine.path().join("repo"), &[]);
    assert_eq!(findings.len(), 2);
    assert!(findings.iter().all(|finding| {
        finding["message"].as_str().unwrap().contains("leads out of the repository")
    }));
}

#[test]
fn stacks_that_multiply_are_cut_short() {
    let level = |n: usize| {
        let child = |name| {
            format!(
                "  {name}: {{Type: AWS::CloudFormation::Stack, Properties: {{TemplateURL: {}.yaml}}}}\n",
                n + 1
            )
        };
        (format!("{n}.yaml"), format!("Resources:\n{}{}", child("A"), child("B")))
    };
    let files: Vec<_> = (0..40).map(level).collect();
    let folder =
        folder_with(&files.iter().map(|(name, text)| (&name[..], &text[..])).collect::<Vec<_>>());
    assert!(
        report(folder.path(), &[])
            .iter()
            .any(|finding| finding["message"].as_str().unwrap().contains("limit of 500 stacks"))
    );
}

#[test]
fn an_import_meets_its_export() {
    let stack = copy_of("imports");
    for paths in [&[][..], &["nodes.yaml"]] {
        assert_eq!(told(stack.path(), paths), ["nodes.yaml:11 node-version-skew"]);
    }
}

#[test]
fn each_kind_of_parameter_file_is_a_scenario_and_keeps_its_secrets() {
    let stack = copy_of("parameters");
    for file in ["cli.json", "pairs.json", "pipeline.json", "git-sync.yaml"] {
        let flags = ["cluster.yaml", "--parameter-file", file];
        let found = told(stack.path(), &flags);
        assert!(
            matches!(&found[..], [only] if only.starts_with(file) && only.ends_with("unsupported-version")),
            "{found:?}"
        );
        for format in ["human", "json", "sarif", "markdown"] {
            let run = ran(check_in(stack.path()).args(flags).args(["--notes", "--format", format]));
            assert!(!(run.out + &run.err).contains("hunter2"));
        }
        assert_eq!(
            told(stack.path(), &[&flags[..], &["--parameter", "Release=1.36"]].concat()),
            [""; 0]
        );
    }
    let run = ran(check_in(stack.path()).args([
        "--parameter",
        "Token=hunter3",
        "--parameter",
        "Relase=1.36",
    ]));
    assert!(run.out.contains("disallowed-parameter-value") && !run.out.contains("hunter3"));
    assert!(run.err.contains("no template has the parameter `Relase`"));
}

#[test]
fn environments_and_regions_are_scenarios() {
    let stack = copy_of("parameters");
    let config = "environments:\n  test: {parameters: {Release: '1.37'}}\n  china: {region: cn-north-1, templates: cluster.yaml}\n";
    fs::write(stack.path().join(".ekslint.yaml"), config).unwrap();
    assert_eq!(told(stack.path(), &[]), ["cluster.yaml:20 wrong-region"]);
    assert_eq!(told(stack.path(), &["--environment", "test"]), [""; 0]);
    assert_eq!(ran(check_in(stack.path()).args(["--environment", "tst"])).status, 2);
    let app = project("fixtures/unreachable-serverless-app/quiet/public-app.yaml");
    let in_region = |region| {
        told(&project("fixtures/stacks/imports"), &[app.to_str().unwrap(), "--region", region])
            .len()
    };
    assert_eq!((in_region("eu-west-1"), in_region("eu-south-2")), (0, 1));
}

#[test]
fn loops_and_includes_are_expanded() {
    let stack = copy_of("macros");
    assert_eq!(
        told(stack.path(), &[]),
        [
            "settings.yaml:1 unsupported-version",
            "template.yaml:5 cpu-mismatch",
            "template.yaml:26 inconsistent-scaling"
        ]
    );
    ran(check_in(stack.path()).args(["--fix", "--select", "unsupported-version"]));
    assert_eq!(
        fs::read_to_string(stack.path().join("settings.yaml")).unwrap(),
        "Version: \"1.36\"\n"
    );
}

#[test]
fn cdk_output_is_read_and_never_edited() {
    let finding = report(copy_of("cdk").path(), &["--select", "unsupported-version"]).remove(0);
    assert_eq!(
        (&finding["construct"], &finding["fix"]),
        (&"Platform/Cluster/Resource".into(), &Value::Null)
    );
}

fn severities(parent: &str, child: &str, rule: &str) -> Vec<String> {
    let folder = folder_with(&[("root.yaml", parent), ("child.yaml", child)]);
    let findings = report(folder.path(), &["--select", rule]);
    findings.iter().map(|finding| finding["severity"].as_str().unwrap().to_owned()).collect()
}

/// A root with one child for each of the values, which it gets as `Given`.
fn passing(values: &[&str]) -> String {
    let child = |(at, value)| {
        format!(
            "  Child{at}: {{Type: AWS::CloudFormation::Stack, Properties: {{TemplateURL: child.yaml, Parameters: {{Given: {value}}}}}}}\n"
        )
    };
    let children: String = values.iter().enumerate().map(child).collect();
    format!("Parameters:\n  Blank: {{Type: String, Default: ''}}\nResources:\n{children}")
}

#[test]
fn an_unknown_value_from_the_parent_may_equal_anything() {
    let child = "
Parameters:
  Given: {Type: String, AllowedValues: [Enabled, Disabled], Default: Enabled}
Conditions:
  Private: !Equals [!Ref Given, Enabled]
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      ResourcesVpcConfig: {EndpointPublicAccess: false, EndpointPrivateAccess: !If [Private, true, false]}
";
    let given = |value| severities(&passing(&[value]), child, "no-api-endpoint");
    assert!(given("Disabled").contains(&"error".to_owned()));
    assert!(given("'~~/config/private~~'").iter().all(|severity| severity == "note"));
}

#[test]
fn namesakes_in_two_stacks_do_not_clash() {
    let child = |principal: &str| {
        format!(
            "
Parameters:
  Given: {{Type: String}}
Resources:
  Role: {{Type: AWS::IAM::Role}}
  Entry:
    Type: AWS::EKS::AccessEntry
    Properties: {{ClusterName: !Ref Given, PrincipalArn: {principal}}}
"
        )
    };
    let twice = |principal| {
        severities(&passing(&["one", "one"]), &child(principal), "duplicate-eks-resource")
    };
    assert_eq!(twice("!GetAtt Role.Arn"), [""; 0]);
    assert_eq!(twice("'arn:aws:iam::210987654321:role/admin'"), ["error"]);
}

#[test]
fn a_fault_that_rests_on_a_parent_s_blank_default_is_a_warning() {
    let child = "
Parameters:
  Given: {Type: String}
Conditions:
  Alone: !Equals [!Ref Given, '']
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      ResourcesVpcConfig: {SubnetIds: !If [Alone, [subnet-1], [subnet-1, !Ref Given]]}
";
    let given = |value| severities(&passing(&[value]), child, "single-zone-cluster");
    assert_eq!(given("!Ref Blank"), ["warning"]);
    assert_eq!(given("''"), ["error"]);
}

#[test]
fn each_version_of_a_serverless_app_is_left_to_be_verified() {
    let template = "
Transform: AWS::Serverless-2016-10-31
Parameters:
  App: {Type: String, Default: 'arn:aws:serverlessrepo:us-east-1:210987654321:applications/drain'}
  Release: {Type: String, Default: 1.0.0, AllowedValues: [1.0.0, 1.1.0]}
Resources:
  One:
    Type: AWS::Serverless::Application
    Properties: {Location: {ApplicationId: !Ref App, SemanticVersion: 3.0.0}}
  Offered:
    Type: AWS::Serverless::Application
    Properties:
      Location:
        ApplicationId: arn:aws:serverlessrepo:us-east-1:210987654321:applications/other
        SemanticVersion: !Ref Release

  Two:
    Type: AWS::Serverless::Application
    Properties: {Location: {ApplicationId: !Ref App, SemanticVersion: 2.0.0}}
";
    let file = ekslint::source::SourceFile::new(Path::new("apps.yaml"), template);
    let findings = ekslint::engine::check(&file, &crate::support::settings()).unwrap();
    let mut versions: Vec<String> =
        findings.into_iter().filter_map(|one| Some(one.unverified_app?.version)).collect();
    versions.sort();
    assert_eq!(versions, ["1.0.0", "1.1.0", "2.0.0", "3.0.0"]);
}

#[test]
fn a_child_is_one_file_however_its_path_is_spelt() {
    for url in ["./child.yaml", ".//child.yaml", "empty/../child.yaml"] {
        let parent = passing(&["a"]).replace("child.yaml", url);
        let child = cluster("'1.21'");
        let files = [("root.yaml", &*parent), ("child.yaml", &child), ("empty/.keep", "")];
        let report = json_of(&mut check_versions_in(folder_with(&files).path()), "json");
        assert_eq!(report["summary"]["templates"], 2, "{url}");
        assert_eq!(report["findings"][0]["file"], "child.yaml", "{url}");
    }
}

#[test]
fn a_fix_adds_no_error_of_a_rule_that_is_only_not_selected() {
    let child = "Parameters: {Given: {Type: String, AllowedValues: ['1.21', '1.36']}}\n".to_owned()
        + &cluster("!Ref Given");
    let is_fixed = |flags: &[&str]| {
        let folder = folder_with(&[("root.yaml", &passing(&["'1.21'"])), ("child.yaml", &child)]);
        report(folder.path(), &[&["--fix", "--select", "outdated-allowed-values"], flags].concat());
        fs::read_to_string(folder.path().join("child.yaml")).unwrap() != child
    };
    assert!(!is_fixed(&[]));
    assert!(is_fixed(&["--ignore", "disallowed-parameter-value"]));
}

#[test]
fn an_import_whose_name_is_all_a_default_meets_its_export() {
    let exporter =
        "Outputs: {Version: {Value: '1.21', Export: {Name: !Join ['', [my, Release]]}}}\n";
    let importer = "AWSTemplateFormatVersion: '2010-09-09'\n\
                    Parameters: {Name: {Type: String, Default: myRelease}}\n"
        .to_owned()
        + &cluster("{Fn::ImportValue: !Ref Name}");
    let exporter = format!("AWSTemplateFormatVersion: '2010-09-09'\n{exporter}");
    let folder = folder_with(&[("a.yaml", &exporter), ("b.yaml", &importer)]);
    assert_eq!(told(folder.path(), &["--select", "versions"]), ["a.yaml:2 unsupported-version"]);
}

#[test]
fn a_nested_stack_may_supply_what_its_parent_lacks() {
    let fixture = project("fixtures/nodes-without-route/quiet/passed-to-a-nested-stack.yaml");
    let parent = fs::read_to_string(fixture)
        .unwrap()
        .replace("https://b.s3.amazonaws.com/tgw-egress.yaml", "egress.yaml");
    let child = "Parameters: {RouteTableId: {Type: String}, VpcId: {Type: String}}
Resources:
  Route:
    Type: AWS::EC2::Route
    Properties: {RouteTableId: !Ref RouteTableId, DestinationCidrBlock: 0.0.0.0/0, GatewayId: vgw-1}
";
    let stack = folder_with(&[("root.yaml", &parent), ("egress.yaml", child)]);
    let flags = ["--select", "nodes-without-route"];
    assert_eq!(told(stack.path(), &flags), [""; 0]);
    edit(stack.path(), "egress.yaml", "!Ref RouteTableId", "rtb-1");
    assert_eq!(told(stack.path(), &flags), ["root.yaml:18 nodes-without-route"]);
}

#[test]
fn a_misspelt_parameter_of_an_environment_is_reported() {
    let template = "Parameters: {Version: {Type: String}}\n".to_owned() + &cluster("!Ref Version");
    let config = "environments: {prod: {templates: [a.yaml], parameters: {Verison: '1.21'}}}";
    let folder = folder_with(&[("a.yaml", &template), (".ekslint.yaml", config)]);
    let run = ran(check_in(folder.path()).arg("--select=unknown-stack-parameter"));
    assert!(run.out.contains("the environment `prod` sets `Verison`"), "{}", run.out);
    assert!(run.status == 1 && run.out.contains("`Version`?"), "{}", run.out);
}

#[test]
fn supplied_values_are_not_held_against_every_account() {
    let template = "Parameters: {Wanted: {Type: Number}}
Mappings: {Sizes: {'1': {Most: 2}, '2': {Most: 20}}}
Resources:
  Nodes:
    Type: AWS::EKS::Nodegroup
    Properties:
      ScalingConfig:
        MinSize: 1
        DesiredSize: !Ref Wanted
        MaxSize: !FindInMap [Sizes, !Ref 'AWS::AccountId', Most]
";
    let folder = folder_with(&[("a.yaml", template)]);
    let flags = ["--select=inconsistent-scaling", "--parameter=Wanted=10"];
    let summary = &json_of(check_in(folder.path()).args(flags), "json")["summary"];
    assert_eq!((&summary["errors"], &summary["notes"]), (&0.into(), &1.into()));
}
