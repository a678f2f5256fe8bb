use super::removal::{leave_to_eks, remove_call, subsumes};
use super::{LAUNCH_TEMPLATES_URL, unset_variable};
use crate::catalog::Os;
use crate::edit::Fix;
use crate::eks::{Launch, Pool};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule};
use crate::source::Span;
use crate::template::Template;
use crate::userdata::{Boot, Bootstrap, Repeat};

pub static RULE: Rule = Rule {
    name: "duplicate-bootstrap",
    severity: Severity::Error,
    summary: "`bootstrap.sh` runs twice on a node",
    explanation: "\
A second run of `/etc/eks/bootstrap.sh` rewrites the kubelet's configuration but does not restart
it. The node runs with the first call's flags until it reboots, and with the second's afterwards.
Either the node's own scripts call it twice, or a managed node group's launch template has no
`ImageId`, so that EKS adds a call of its own.

Control flow is followed through MIME parts, cloud-config, cfn-init, functions and `bash -c`.
Exclusive branches, retries after a failure, and mere mentions are not second runs.

The fix removes the call that adds nothing; for a managed group it moves labels and taints to the
node group. It replaces nodes, so it is unsafe. It is not offered if an argument would be lost, or
if `$?` would then report on another command.",
    source: LAUNCH_TEMPLATES_URL,
    checks: &[Check::Pool(check)],
};

fn check(pool: Pool, findings: &mut Findings) {
    let Some(launch) = pool.launch() else { return };
    let boot = launch.boot();
    // Elsewhere the script is a stub or absent, which is another fault.
    if boot.bootstraps.is_empty() || !matches!(pool.image().os, None | Some(Os::Al2 | Os::Ubuntu)) {
        return;
    }
    if pool.is_bootstrapped_by_eks() == Some(true) {
        boot.bootstraps.iter().for_each(|call| report_merged(pool, launch, &boot, call, findings));
    } else if !boot.has_gaps {
        let mut repeats = boot.repeats.clone();
        repeats.sort_by_key(|repeat| (repeat.second, repeat.first));
        for group in repeats.chunk_by(|a, b| a.second == b.second) {
            report_repeat(&boot, group, pool.model.template, findings);
        }
    }
}

fn report_merged<'t>(
    pool: Pool<'t>,
    launch: Launch<'t>,
    boot: &Boot<'t>,
    call: &Bootstrap<'t>,
    findings: &mut Findings,
) {
    findings
        .report(call.call.place(), "`bootstrap.sh` runs twice: EKS adds a call of its own after this one")
        .label(launch.get("ImageId"), "no `ImageId`, so EKS bootstraps the node itself")
        .label(pool.launch_reference().site(), format!("`{}` is a managed node group", pool.resource.name()))
        .help("remove the call and set `Labels` and `Taints` on the node group, or keep it and give the launch template an `ImageId`")
        .fix(leave_to_eks(pool, boot, call));
}

/// `repeats` all end in the same call.
fn report_repeat<'t>(
    boot: &Boot<'t>,
    repeats: &[Repeat],
    template: &Template,
    findings: &mut Findings,
) {
    let second = &boot.bootstraps[repeats[0].second];
    let firsts: Vec<&Bootstrap> =
        repeats.iter().map(|repeat| &boot.bootstraps[repeat.first]).collect();
    let at = parting(second, firsts[0]);
    let draft = findings
        .report(at, "`bootstrap.sh` runs a second time here")
        .help("call it once, with all the arguments: a second run rewrites the kubelet's settings, which then take over at the next reboot");
    draft.covers(unset_variable::RULE.name, second.call.source);
    for first in &firsts {
        match parting(first, second) {
            place if place == at && std::ptr::eq(*first, second) => {
                draft.label(place, "once in each pass of the loop")
            }
            place => draft.label(place, "the first run"),
        };
    }
    if firsts.iter().any(|first| std::ptr::eq(*first, second)) {
        return;
    }
    let removal = |call: &Bootstrap<'t>, kept: &[&Bootstrap<'t>], title| {
        let adds_nothing =
            !call.is_essential && kept.iter().all(|kept| subsumes(kept, call, template));
        adds_nothing.then(|| remove_call(Fix::replacing_nodes(title), boot, call)).flatten()
    };
    draft.fix(removal(second, &firsts, "remove the second call").or_else(|| match firsts[..] {
        [first] if !first.is_built_on => removal(first, &[second], "remove the first call"),
        _ => None,
    }));
}

/// Where `call` is made; or, if `other` is the same command reached another way, where their ways part.
fn parting(call: &Bootstrap, other: &Bootstrap) -> Span {
    let mut others = other.callers.iter().map(|caller| caller.span());
    let own =
        call.callers.iter().map(|caller| caller.span()).find(|span| others.next() != Some(*span));
    own.filter(|_| call.call.place() == other.call.place()).unwrap_or(call.call.place())
}
