//! `ekslint upgrade`. Each file or folder in `fixtures/upgrade/before/` is one stack, and what it
//! becomes is recorded in `after/`, with its plan in `plans/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use ekslint::source::SourceFile;
use tempfile::TempDir;

use crate::promises::assert_undamaged;
use crate::support::{Ran, TODAY, cluster, ekslint, files_in, folder_with, project, ran, snapshot};

type Files = BTreeMap<String, String>;

fn upgrade(folder: &Path, arguments: &[&str]) -> Ran {
    ran(ekslint(folder).args(["upgrade", "--as-of", &TODAY.to_string()]).args(arguments))
}

fn read(path: &Path) -> Files {
    let paths = if path.is_dir() { files_in(path) } else { vec![path.to_owned()] };
    let named = |path: &Path| {
        (path.file_name().unwrap().display().to_string(), fs::read_to_string(path).unwrap())
    };
    paths.iter().map(|path| named(path)).collect()
}

fn example(name: &str) -> Files {
    read(&project("fixtures/upgrade/before").join(name))
}

fn copy(files: &Files) -> TempDir {
    folder_with(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())
}

/// Upgrades an example to 1.33, after replacing some of its text. Gives the run and the files before and after.
fn varied(name: &str, replacements: &[(&str, &str)]) -> (Ran, Files, Files) {
    let mut files = example(name);
    for (old, new) in replacements {
        assert!(files.values().any(|text| text.contains(old)), "{name} lacks {old}");
        files.values_mut().for_each(|text| *text = text.replace(old, new));
    }
    let folder = copy(&files);
    (upgrade(folder.path(), &["--to", "1.33"]), files, read(folder.path()))
}

#[test]
fn each_example_becomes_what_is_recorded() {
    for entry in fs::read_dir(project("fixtures/upgrade/before")).unwrap() {
        let path = entry.unwrap().path();
        let (stem, before) = (path.file_stem().unwrap().display().to_string(), read(&path));
        let folder = copy(&before);
        let run = upgrade(folder.path(), &["--to", "1.33"]);
        let status = i32::from(run.out.contains("Left untouched"));
        assert_eq!((run.status, &*run.err), (status, ""), "{}", run.out);
        snapshot(&project(format!("fixtures/upgrade/plans/{stem}.txt")), Some(&run.out)).unwrap();
        let after = read(folder.path());
        for (name, text) in after.iter().filter(|(name, _)| !name.starts_with('.')) {
            let place =
                project("fixtures/upgrade/after").join(if path.is_dir() { &stem } else { "" });
            snapshot(&place.join(name), Some(text.as_str()).filter(|_| *text != before[name]))
                .unwrap();
            assert_undamaged(&SourceFile::new(name, &before[name]), &SourceFile::new(name, text));
        }
        upgrade(folder.path(), &["--to", "1.33"]);
        assert_eq!(read(folder.path()), after, "a second run changes {stem}");

        let on_windows = |files: &Files| -> Files {
            files
                .iter()
                .map(|(name, text)| {
                    (name.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n")))
                })
                .collect()
        };
        let folder = copy(&on_windows(&before));
        upgrade(folder.path(), &["--to", "1.33"]);
        assert_eq!(read(folder.path()), on_windows(&after), "CRLF changes {stem}");
    }
}

#[test]
fn a_running_cluster_moves_one_step_forwards() {
    let folder = folder_with(&[("a.yaml", &cluster("'1.33'")), ("b.yaml", &cluster("'1.35'"))]);
    let before = read(folder.path());
    for (target, message) in [
        (
            "1.36",
            "a.yaml:5: 1.33 to 1.36 takes 3 steps; deploy after each: `--to 1.34`, `--to 1.35` then `--to 1.36`",
        ),
        ("1.34", "b.yaml:5: 1.35 to 1.34 is a downgrade"),
        ("1.31", "EKS does not support Kubernetes 1.31"),
    ] {
        let run = upgrade(folder.path(), &["--to", target]);
        assert!(run.status == 2 && run.err.contains(message), "{}", run.err);
        assert_eq!(read(folder.path()), before);
    }
    assert_eq!(upgrade(folder.path(), &[]).status, 0);
    assert_eq!(
        Vec::from_iter(read(folder.path()).into_values()),
        [cluster("'1.34'"), cluster("'1.36'")]
    );
    upgrade(folder.path(), &["--to", "1.32", "--new-stack"]);
    assert!(read(folder.path()).into_values().all(|text| text == cluster("'1.32'")));
}

#[test]
fn a_preview_writes_nothing() {
    let before = example("managed.yaml");
    let folder = copy(&before);
    let run = upgrade(folder.path(), &["--diff"]);
    assert!(run.out.contains("+      AmiType: AL2023_x86_64_NVIDIA"), "{}", run.out);
    assert!(run.err.ends_with("Would rewrite 1 file.\n"), "{}", run.err);
    assert_eq!(read(folder.path()), before);
}

#[test]
fn a_pool_that_cannot_move_whole_is_left_with_a_reason() {
    const CALL: &str = "/etc/eks/bootstrap.sh ${ClusterName} ${BootstrapArguments}";
    for (old, new, reason) in [
        (CALL, &*format!("{CALL} --docker-config-json '{{}}'"), "a NodeConfig cannot say"),
        (CALL, &format!("if [ -f /ready ]; then {CALL}; fi"), "only on some paths"),
        (CALL, &format!("{CALL}\n          {CALL} --use-max-pods true"), "several calls"),
        ("sysctl -w", "sed -i s/a/b/ /etc/eks/bootstrap.sh;", "edits or reads"),
        ("sysctl -w", "echo ${BootstrapArguments}", "is used elsewhere too"),
        ("InstanceType:", "InstanceId:", "nothing like `InstanceId`"),
        ("2-arm64", "2-gpu", "NVIDIA or the Neuron"),
        ("!Ref Image", "ami-0123456789abcdef0", "is not known"),
    ] {
        let (run, before, after) = varied("self-managed.yaml", &[(old, new)]);
        assert!(run.status == 1 && run.out.contains(reason), "{reason}: {}", run.out);
        assert_eq!(after, before);
    }
}

#[test]
fn a_pool_that_stays_holds_its_cluster_back() {
    let (run, before, after) =
        varied("managed.yaml", &[("[g5.xlarge]", "[g5.xlarge, inf2.xlarge]")]);
    assert!(run.out.contains("the version stays, since"), "{}", run.out);
    assert_eq!(after, before);
}

#[test]
fn a_stack_is_written_whole_or_not_at_all() {
    let before = example("nested");
    let folder = copy(&before);
    let run = upgrade(folder.path(), &["root.yaml", "--to", "1.33"]);
    assert!(run.status == 1 && run.out.contains("lies outside the paths given"), "{}", run.out);
    assert_eq!(read(folder.path()), before);
}

#[test]
fn removed_kubelet_flags_are_dropped_from_the_version_that_lacks_them() {
    let (_, _, after) = varied("merged.yaml", &[]);
    let folder = copy(&after);
    assert!(after["merged.yaml"].contains("--cloud-config"));
    let running = upgrade(folder.path(), &["--to", "1.34"]);
    assert!(running.out.contains("in the same update as `LaunchTemplate`"), "{}", running.out);
    upgrade(folder.path(), &["--to", "1.34", "--new-stack"]);
    let text = &read(folder.path())["merged.yaml"];
    assert!(!text.contains("--cloud-config") && text.contains("- '--max-pods=30'"), "{text}");
}

#[test]
fn parameter_files_are_shared_by_stacks_and_rename_a_group_once() {
    let nodes = example("managed.yaml")["managed.yaml"]
        .replace("AL2_x86_64_GPU", "!Ref Ami")
        .replace("Resources:\n", "  Ami: {Type: String, Default: AL2_x86_64_GPU}\nResources:\n");
    let other = format!("Parameters:\n  Other: {{Type: String}}\n{}", cluster("!Ref Other"));
    let values = r#"["Ami=AL2_x86_64", "Kubernetes=1.32", "Other=1.32"]"#;
    let folder =
        folder_with(&[("nodes.yaml", &nodes), ("other.yaml", &other), ("values.json", values)]);
    let run = upgrade(folder.path(), &["--parameter-file", "values.json"]);
    let after = read(folder.path());
    let expected = r#"["Ami=AL2023_x86_64_STANDARD", "Kubernetes=1.33", "Other=1.33"]"#;
    assert_eq!(after["values.json"], expected, "{}{}", run.out, run.err);
    assert!(after["nodes.yaml"].contains("NodegroupName: training-al2023\n"));
    assert!(after["nodes.yaml"].contains("Default: AL2023_x86_64_NVIDIA"));
}

#[test]
fn a_mapping_by_version_gains_a_row_only_if_that_can_be_derived() {
    let table = |cell: &str| {
        format!(
            "Parameters:\n  V: {{Type: String, Default: '1.35'}}\nMappings:\n  Table:\n    '1.35': {{Version: '1.35'{cell}}}\n{}",
            cluster("!FindInMap [Table, !Ref V, Version]")
        )
    };
    let folder = folder_with(&[("a.yaml", &table("")), ("b.yaml", &table(", Dns: v1.11.4"))]);
    let run = upgrade(folder.path(), &["--to", "1.36"]);
    let after = read(folder.path());
    assert!(after["a.yaml"].contains("Default: '1.36'") && after["a.yaml"].contains("'1.36':"));
    assert_eq!(after["b.yaml"], table(", Dns: v1.11.4"));
    assert!(run.out.contains("b.yaml:5: the version stays, since the mapping"), "{}", run.out);

    let run = upgrade(folder.path(), &["b.yaml", "--to", "1.37"]);
    assert!(run.err.contains("1.35 to 1.37 takes 2 steps"), "{}", run.err);
}

#[test]
fn generated_templates_get_no_edits() {
    let metadata = "  Metadata:\n    Type: AWS::CDK::Metadata\n  Training:";
    let (run, before, after) = varied("managed.yaml", &[("  Training:", metadata)]);
    assert!(run.out.contains("generated by the CDK"), "{}", run.out);
    assert_eq!(after, before);
}

#[test]
fn the_guide_shows_real_output() {
    let guide = fs::read_to_string(project("docs/upgrading.md")).unwrap();
    let blocks = guide.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let mut languages = Vec::new();
    for (language, text) in blocks {
        match language {
            "sh" => text.lines().for_each(|line| {
                let folder = copy(&example("managed.yaml"));
                let words: Vec<&str> =
                    line.split('#').next().unwrap().split_whitespace().skip(2).collect();
                assert_eq!(upgrade(folder.path(), &words).status, 0, "{line}");
            }),
            _ => assert_eq!(varied("managed.yaml", &[]).0.out, text),
        }
        languages.push(language);
    }
    assert_eq!(languages, ["sh", "text"]);
}

#[test]
fn a_group_that_is_ahead_keeps_its_release() {
    let group = "  Nodes:\n    Type: AWS::EKS::Nodegroup\n    Properties:\n      ClusterName: other\n      \
                 Version: '1.35'\n      ReleaseVersion: 1.35.0-20260201\n";
    let folder = folder_with(&[("a.yaml", &(cluster("'1.32'") + group))]);
    upgrade(folder.path(), &[]);
    assert_eq!(read(folder.path())["a.yaml"], cluster("'1.33'") + group);
}

fn versioned_by_parameter() -> String {
    "Parameters:\n  Token: {Type: String, NoEcho: true}\n  V: {Type: String}\n".to_owned()
        + &cluster("!Ref V")
}

#[test]
fn a_preview_masks_secrets_and_the_file_keeps_them() {
    for values in [
        "Parameters:\n  Token: hunter2\n  V: '1.32'\n  OfAnotherStack: hunter2\n",
        "Parameters:\n  V: '1.32'\n  Token: |\n    hunter2\n    hunter2\n",
        "Shared: &it hunter2\nParameters: {Token: hunter2, V: '1.32', Token: *it}\n",
        r#"["Token=hunter2", "V=1.32"]"#,
        r#"[{"ParameterKey": "Token", "ParameterValue": "hunter2"}, {"ParameterKey": "V", "ParameterValue": "1.32"}]"#,
    ] {
        let folder = folder_with(&[("a.yaml", &versioned_by_parameter()), ("p.yaml", values)]);
        let Ran { out, err, .. } = upgrade(folder.path(), &["--parameter-file=p.yaml", "--diff"]);
        assert!(out.contains("****") && out.contains("1.33"), "{out}{err}");
        assert!(!(out + &err).contains("hunter2"));
        upgrade(folder.path(), &["--parameter-file=p.yaml"]);
        assert_eq!(read(folder.path())["p.yaml"], values.replace("1.32", "1.33"));
    }
}

#[test]
fn a_version_in_the_configuration_is_left_with_a_reason() {
    let config = "environments: {prod: {parameters: {V: '1.32'}}, dev: {parameters: {V: '1.33'}}}";
    let folder = folder_with(&[("a.yaml", &versioned_by_parameter()), (".ekslint.yaml", config)]);
    let Ran { status, out, .. } = upgrade(folder.path(), &[]);
    assert!(out.contains("a.yaml:3: the environment `prod` sets `V` to 1.32"), "{out}");
    assert!(status == 1 && !out.contains("`dev`"), "{out}");
}

#[test]
fn a_stale_calendar_is_told() {
    let folder = copy(&example("managed.yaml"));
    let run = ran(ekslint(folder.path()).args(["upgrade", "--diff", "--as-of=2028-01-01"]));
    assert!(run.err.contains("over six months ago"), "{}", run.err);
}

#[test]
fn a_release_is_let_go_of_only_where_it_is_stale() {
    let look_up = |version, image| {
        format!(
            "'{{{{resolve:ssm:/aws/service/eks/optimized-ami/{version}/{image}/recommended/release_version}}}}'"
        )
    };
    let template = |version, pin, release: Option<&str>| {
        let release = release.map(|it| format!("      ReleaseVersion: {it}\n")).unwrap_or_default();
        format!(
            "Parameters:\n  Pin: {{Type: String, Default: '{pin}'}}\n\
             Conditions:\n  Free: !Equals [!Ref Pin, '']\n  Home: !Equals [!Ref AWS::Region, eu-west-1]\n\
             Resources:\n  Nodes:\n    Type: AWS::EKS::Nodegroup\n    Properties:\n      \
             AmiType: AL2023_x86_64_STANDARD\n      Version: '{version}'\n{release}"
        )
    };
    let (old, standard) = ("1.32.3-20250501", "amazon-linux-2023/x86_64/standard");
    let optional = "!If [Free, !Ref AWS::NoValue, !Ref Pin]";
    for (pin, before, after) in [
        (old, optional, Some(optional)),
        ("", "!If [Free, 1.32.3-20250501, !Ref Pin]", Some(optional)),
        ("", "!If [Home, 1.32.3-20250501, 1.32.1-20250203]", None),
        ("", &look_up("1.32", standard), Some(&look_up("1.33", standard))),
        ("", &look_up("1.32", "amazon-linux-2"), None),
    ] {
        let folder = folder_with(&[("a.yaml", &template("1.32", pin, Some(before)))]);
        let run = upgrade(folder.path(), &[]);
        let result = read(folder.path())["a.yaml"].replace("'AWS::NoValue'", "AWS::NoValue");
        assert_eq!(result, template("1.33", "", after), "{}", run.out);
    }
}

#[test]
fn each_account_of_a_mapping_takes_one_step_at_most() {
    let template = |first: &str| {
        format!("Mappings: {{M: {{'1': {{V: '{first}'}}, '2': {{V: '1.34'}}}}}}\n")
            + &cluster("!FindInMap [M, !Ref 'AWS::AccountId', V]")
    };
    let folder = folder_with(&[("a.yaml", &template("1.32"))]);
    assert_eq!(upgrade(folder.path(), &["--to=1.35"]).status, 2);
    let run = upgrade(folder.path(), &[]);
    assert!(!run.out.contains("To do by hand"), "{}", run.out);
    assert_eq!(read(folder.path())["a.yaml"], template("1.33"));
}

#[test]
fn a_look_up_is_kept_where_the_image_is_unknown() {
    let template = "Parameters: {Ami: {Type: String}}
Resources:
  Nodes:
    Type: AWS::EKS::Nodegroup
    Properties:
      AmiType: !Ref Ami
      Version: '1.34'
      ReleaseVersion: '{{resolve:ssm:/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard/recommended/release_version}}'
";
    let folder = folder_with(&[("a.yaml", template)]);
    upgrade(folder.path(), &[]);
    assert_eq!(read(folder.path())["a.yaml"], template.replace("1.34", "1.35"));
}
