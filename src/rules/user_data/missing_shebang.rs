use super::CLOUD_INIT_URL;
use crate::catalog::Os;
use crate::edit::Fix;
use crate::eks::Pool;
use crate::eval::{HOLE, Text};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::userdata::{Content, Encoding, Part};

pub static RULE: Rule = Rule {
    name: "missing-shebang",
    severity: Severity::Error,
    summary: "A script in user data does not start with `#!`",
    explanation: "\
cloud-init skips user data that starts with nothing it knows, so commands without `#!` never run.
A MIME part of type `text/x-shellscript` runs without one on Amazon Linux 2. On Amazon Linux 2023 it
fails with `Exec format error`, as it does when a blank line or spaces come before the `#!`.

The unsafe fix adds `#!/bin/bash`, or puts the script's own `#!` line first.",
    source: CLOUD_INIT_URL,
    checks: &[Check::Pool(check)],
};

/// The `#!` or `#cloud-config` line, with its line break, if only comments stand above it.
fn marker_among_comments(script: Text) -> Option<Text> {
    let lines = script.as_str().split_inclusive('\n');
    let mut comments =
        lines.take_while(|line| line.trim().is_empty() || line.trim().starts_with('#'));
    let is_marker = |line: &&str| line.trim().starts_with("#!/") || line.trim() == "#cloud-config";
    comments.find(is_marker).filter(|line| !line.contains(HOLE)).map(|line| script.part(line))
}

fn check(pool: Pool, findings: &mut Findings) {
    let Some(boot) = pool.boot().filter(|boot| boot.encoding != Encoding::Missing) else { return };
    let scripts: Vec<Text> = match (boot.mime(), boot.content()) {
        (Some(mime), _) => {
            let is_script = |part: &&Part| part.content() == Some(Content::Script);
            mime.parts
                .iter()
                .filter(is_script)
                .map(|part| part.body)
                // cloud-init goes by such a part's first line, and a NodeConfig is another finding.
                .filter(|body| {
                    !matches!(
                        Content::of(body.as_str()),
                        Content::NodeConfig
                            | Content::CloudConfig
                            | Content::Boothook
                            | Content::Directive
                    )
                })
                .collect()
        }
        (None, Some(Content::Script | Content::Unmarked)) => vec![boot.text],
        (None, _) => return,
    };
    let is_flawed = |script: &Text| {
        !script.as_str().starts_with("#!")
            && !script.as_str().trim_start().starts_with(HOLE)
            && !script.trim().is_empty()
    };
    for script in scripts.into_iter().filter(is_flawed) {
        let os = pool.image().os;
        let is_lone = boot.mime().is_none();
        let first = script.first_line();
        let (message, fix) = match marker_among_comments(script) {
            _ if first.as_str().starts_with("#!") => {
                let before =
                    script.slice(0..script.as_str().len() - script.as_str().trim_start().len());
                (
                    "white space comes before this `#!`",
                    Fix::replacing_nodes("start with the `#!` line").overwrite_text(before, ""),
                )
            }
            Some(line) => (
                "this comment comes before the line that says how to run the script",
                Fix::replacing_nodes(format!("start with `{}`", line.trim()))
                    .prepend_text(script, line.as_str().trim_start())
                    .overwrite_text(line, ""),
            ),
            None => (
                "this script has no `#!` line",
                Fix::replacing_nodes("add `#!/bin/bash`").prepend_text(script, "#!/bin/bash\n"),
            ),
        };
        let effect = match os {
            // The format as a whole is wrong in these cases, which is another finding.
            _ if is_lone && pool.is_bootstrapped_by_eks() != Some(false) => continue,
            Some(Os::Bottlerocket | Os::Windows) => continue,
            _ if is_lone
                && boot.content() == Some(Content::Unmarked)
                && (os.is_some() || !boot.bootstraps.is_empty()) =>
            {
                "cloud-init skips it with `Unhandled non-multipart`"
            }
            Some(Os::Al2023) => {
                "on Amazon Linux 2023 it fails with `Exec format error. Missing #! in script?`"
            }
            _ => continue,
        };
        findings
            .report(first, format!("{message}, so it never runs"))
            .help(format!("{effect}; its very first characters have to be `#!`"))
            .fix(fix.in_any_scenario());
    }
}
