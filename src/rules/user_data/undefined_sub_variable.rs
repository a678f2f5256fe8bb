use crate::edit::Fix;
use crate::eks::Pool;
use crate::eval::{Text, Value};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule, closest};
use crate::source::Span;
use crate::template::{Call, Function, Scope, SubPart, sub_parts};

pub static RULE: Rule = Rule {
    name: "undefined-sub-variable",
    severity: Severity::Error,
    summary: "`Fn::Sub` takes a shell's `${VAR}` for a name of the template",
    explanation: "\
Inside `Fn::Sub`, every `${...}` is a parameter, a resource or a variable of the call. One that the
template does not have fails the stack before anything is created. The shell's own variables are
written `${!VAR}` or `$VAR`.

The safe fix adds the `!` where the script sets the variable, or uses the shell's syntax on it. The
rule is silent about names that a macro or a module may add.",
    source: "https://docs.aws.amazon.com/AWSCloudFormation/latest/TemplateReference/intrinsic-function-reference-sub.html",
    checks: &[Check::Pool(check)],
};

/// Each is held against every name of the template, and against the whole script.
const MAX_UNKNOWN_NAMES: usize = 64;

fn check(pool: Pool, findings: &mut Findings) {
    let Some(launch) = pool.launch() else { return };
    let mut unknown = 0;
    for resource in [launch.resource, pool.resource] {
        let scope = resource.scope();
        if scope.is_open("Parameters") {
            continue;
        }
        resource.declaration.body().walk(&mut |node| {
            let Some(call) = Call::of(node).filter(|call| call.function == Function::Sub) else {
                return;
            };
            let Some(text) = call.arguments().first().map(Text::written) else { return };
            let locals = call.arguments().get(1);
            for part in sub_parts(text.as_str()) {
                if let SubPart::Variable(name, range) = part
                    && locals.is_none_or(|locals| {
                        locals.get(name).is_none() && Call::of(locals).is_none()
                    })
                    && !is_defined(scope, name, node.span)
                    && unknown < MAX_UNKNOWN_NAMES
                {
                    unknown += 1;
                    if scope.may_gain_resource(name) {
                        continue;
                    }
                    let is_in =
                        |it: Value| it.written().is_some_and(|it| it.span.contains(node.span));
                    let is_script =
                        is_in(launch.get("UserData")) || is_in(resource.attribute("Metadata"));
                    report(scope, text, text.slice(range), name, is_script, findings);
                }
            }
        });
    }
}

fn is_defined(scope: Scope, name: &str, at: Span) -> bool {
    scope.declares(name) || scope.template().binding(name, at).is_some()
}

/// Whether a word of the script gives the variable a value, other than its own.
fn sets(script: &str, name: &str) -> bool {
    script.match_indices(name).any(|(at, _)| {
        let (before, rest) = (&script[..at], &script[at + name.len()..]);
        let value = rest.strip_prefix('=').map(|value| value.trim_start_matches('"'));
        let is_copy = value.is_some_and(|value| value.starts_with(&format!("${{{name}}}")));
        let starts_word = before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '(']);
        starts_word && !is_copy && ["=", "+=", " in "].iter().any(|after| rest.starts_with(after))
    })
}

fn report(
    scope: Scope,
    script: Text,
    variable: Text,
    name: &str,
    is_script: bool,
    findings: &mut Findings,
) {
    let is_set = sets(script.as_str(), name);
    let has_shell_syntax = name.contains(['#', '%', '[', '/', '@', '*', '?'])
        || name.contains(":-")
        || name.parse::<u8>().is_ok();
    let names = scope.parameters().map(|p| p.name).chain(
        scope.template().resources.iter().filter(|r| r.stack == scope.index).map(|r| r.name),
    );
    let meant = closest(name, names).filter(|_| !is_set && !has_shell_syntax);
    let is_shells =
        is_script && (is_set || has_shell_syntax || meant.is_none() && name.contains('_'));
    let advice = match meant {
        Some(meant) => format!("did you mean `${{{meant}}}`?"),
        None if !is_script => "declare it as a parameter, or write its value".into(),
        None => format!("for the shell's variable, write `${{!{name}}}`"),
    };
    findings
        .report(
            variable,
            format!("`Fn::Sub` looks for `{name}` in the template, which does not have it"),
        )
        .help(format!(
            "CloudFormation answers `Unresolved resource dependencies [{name}]`; {advice}"
        ))
        .fix(is_shells.then(|| {
            Fix::safe("leave the variable to the shell")
                .in_any_scenario()
                .replace_text(variable.slice(0..2), "${!")
        }));
}
