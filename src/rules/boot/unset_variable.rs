use super::{AMI_REPOSITORY_URL, NEVER_JOIN, missing_sub};
use crate::eks::Pool;
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};

pub static RULE: Rule = Rule {
    name: "unset-variable",
    severity: Severity::Warning,
    summary: "User data relies on a variable that is never set, exported or substituted",
    explanation: "\
A variable that nothing sets expands to nothing, so its argument is lost. That is an error when the
argument is the cluster's name. The usual causes are `$Name` where `Fn::Sub` needs `${Name}`, a
`${Name}` outside any `Fn::Sub`, and a variable that another MIME part or a parent shell sets.

The script also reads `KUBELET_EXTRA_ARGS` and a few more from its environment, but only if they are
exported and no option overrides them. The rule is silent once a file has been sourced, since that may
set anything.

Outside `Fn::Sub`, names such as `${AWS::Region}` and `${Cluster.Endpoint}` are reported anywhere in
the user data, and so is any name of the template in a NodeConfig or in Bottlerocket's settings.",
    source: AMI_REPOSITORY_URL,
    checks: &[Check::Pool(check)],
};

const FLAGS_VARIABLE: &str = "KUBELET_EXTRA_ARGS";

fn check(pool: Pool, findings: &mut Findings) {
    let Some(boot) = pool.boot() else { return };
    missing_sub::check(pool.model.template, &boot, findings);
    if boot.has_gaps {
        return;
    }
    for call in &boot.bootstraps {
        if let Some((variable, others)) = call.call.unset.split_first() {
            let name = variable.as_str().trim_matches(['$', '{', '}']);
            let advice = match pool.model.template.parameter(name).is_some()
                || pool.model.template.resource(name).is_some()
            {
                true => {
                    format!("for the template's `{name}`, write `${{{name}}}` inside a `Fn::Sub`")
                }
                false => "set it in this script, or export it from the one that calls this".into(),
            };
            let lacks_name = call.positionals.first().is_none_or(|name| name.is_empty());
            let effect = if lacks_name {
                format!("there is no cluster name, and {NEVER_JOIN}")
            } else {
                "its argument is lost".into()
            };
            let draft = findings
                .report(*variable, format!("`{variable}` is never set in this shell, so {effect}"))
                .help(advice)
                .severity(if lacks_name { Severity::Error } else { Severity::Warning });
            others.iter().for_each(|other| _ = draft.label(*other, "nor is this"));
        }
        let is_read = |name| {
            ["$", "${"].iter().any(|sigil| {
                boot.text.as_str().contains(&format!("{sigil}{name}"))
                    || call.line.as_str().contains(name)
            })
        };
        if let Some(option) = call.option("--kubelet-extra-args")
            && let Some(value) = call.exported_flags().filter(|it| !it.is_empty())
            && !is_read(&FLAGS_VARIABLE)
            && !value.words().all(|flag| option.as_str().contains(flag.as_str()))
            && boot.bootstraps.len() == 1
        {
            findings
                .report(
                    value,
                    format!(
                        "`{FLAGS_VARIABLE}` is lost, as `--kubelet-extra-args` takes its place"
                    ),
                )
                .label(option, "the kubelet gets only this")
                .help("the two are not merged; put all the flags in one of them");
        }
        for (name, value) in call.unexported.iter().filter(|(name, _)| !is_read(name)) {
            findings
                .report(value.map_or(call.call.place(), |value| value.span()), format!("`{name}` is set, but never reaches `bootstrap.sh`"))
                .label(call.call.place(), "called here")
                .help(format!("write `export {name}=...`, and keep it across `sudo` with `-E`; or pass the option of the same name"));
        }
    }
}
