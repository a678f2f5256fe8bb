use super::{AMI_REPOSITORY_URL, NEVER_JOIN};
use crate::catalog::{Os, Version};
use crate::edit::Fix;
use crate::eks::Pool;
use crate::eval::{HOLE, Text};
use crate::finding::{Findings, Severity};
use crate::rules::{Check, Rule, closest};
use crate::userdata::{BOOTSTRAP_OPTIONS, Bootstrap, BootstrapOption};

pub static RULE: Rule = Rule {
    name: "bootstrap-arguments",
    severity: Severity::Error,
    summary: "`bootstrap.sh` drops or misreads an argument",
    explanation: "\
Each option of the script takes one value, as a separate word. Of the words that it does not know,
the first becomes the cluster's name and the rest are dropped in silence. That is the fate of
`--option=value`, of a misspelt option, of a kubelet flag that is passed directly, and of all but
the first word of an unquoted `--kubelet-extra-args`.

The rule also reports a missing cluster name, a missing or refused value, an option that is given
twice or cut off by a broken line continuation, and a custom service range that the script is kept
from discovering. Ubuntu's script has options of its own, which are left alone.

The unsafe fixes split `--option=value`, correct a spelling, and add the missing quotes.",
    source: AMI_REPOSITORY_URL,
    checks: &[Check::Pool(check)],
};

const EXTRA_ARGS: &str = "--kubelet-extra-args";
/// The kubelet's flags that people pass most, and that are no misspelling of an option.
const KUBELET_FLAGS: [&str; 9] = [
    "--node-labels",
    "--register-with-taints",
    "--max-pods",
    "--kube-reserved",
    "--system-reserved",
    "--eviction-hard",
    "--cluster-dns",
    "--cpu-manager-policy",
    "--feature-gates",
];

fn mend(title: impl Into<String>) -> Fix {
    Fix::replacing_nodes(title).in_any_scenario()
}

fn check(pool: Pool, findings: &mut Findings) {
    let Some(boot) = pool.boot().filter(|boot| !boot.has_gaps) else { return };
    let mut found = Findings::default();
    for call in &boot.bootstraps {
        check_continuation(call, &mut found);
        check_words(pool, call, &mut found);
        call.options.iter().for_each(|option| check_option(pool, call, *option, &mut found));
        check_service_range(pool, call, &mut found);
    }
    let mut on_one_path = Findings::default();
    for call in boot.bootstraps_by_path.iter().filter(|call| !call.positionals.is_empty()) {
        check_words(pool, call, &mut on_one_path);
    }
    // What mends one path may break another.
    on_one_path.0.iter_mut().for_each(|draft| draft.fix = None);
    found.0.append(&mut on_one_path.0);
    // Elsewhere the script is a stub or absent, which is another finding.
    if !found.0.is_empty() && matches!(pool.image().os, None | Some(Os::Al2 | Os::Ubuntu)) {
        findings.0.append(&mut found.0);
    }
}

fn check_continuation(call: &Bootstrap, findings: &mut Findings) {
    let is_option = |word: &Text| {
        let name = word.as_str().split('=').next().unwrap_or_default();
        BOOTSTRAP_OPTIONS.contains(&name) || KUBELET_FLAGS.contains(&name)
    };
    let Some(option) = call.stranded.filter(is_option) else { return };
    findings
        .report(
            option,
            format!("`{option}` runs as a command of its own, and never reaches `bootstrap.sh`"),
        )
        .label(call.call.place(), "this call has ended before it")
        .help("end the line above with a backslash, and put nothing after that, not even a space");
}

fn is_same_word(a: Text, b: Text) -> bool {
    std::ptr::eq(a.as_str(), b.as_str())
}

fn check_words<'t>(pool: Pool<'t>, call: &Bootstrap<'t>, findings: &mut Findings) {
    let Some(name) = call.positionals.first().filter(|name| !name.is_empty()) else {
        // A variable that is never set is reported as such, and a hole may hold the name.
        if call.call.unset.is_empty()
            && !call
                .call
                .arguments
                .last()
                .is_some_and(|last| last.as_hole().is_some() && call.options.is_empty())
        {
            findings
                .report(call.call.place(), "`bootstrap.sh` is given no cluster name")
                .help(format!("it stops with `cluster name is not defined!`, and {NEVER_JOIN}; pass the name as the first argument"));
        }
        return;
    };
    let is_stray =
        |word: &Text| call.positionals.iter().any(|positional| is_same_word(*positional, *word));
    let arguments = &call.call.arguments;
    let mut at = 0;
    while let Some(word) = arguments.get(at).copied() {
        let strays = arguments[at..]
            .iter()
            .take_while(|word| {
                is_stray(word) && !word.is_empty() && !word.as_str().starts_with(HOLE)
            })
            .count();
        let is_name = is_same_word(word, *name);
        // After a hole there is no telling which option a word belongs to.
        if word.as_str().starts_with(HOLE) && is_stray(&word) && !is_name {
            return;
        }
        let follows_extra_args = at >= 2
            && arguments[at - 2].as_str() == EXTRA_ARGS
            && arguments[at - 1].as_str().starts_with('-');
        // The value of an option that was swallowed has that one cause.
        let is_orphan = at >= 1 && BOOTSTRAP_OPTIONS.contains(&arguments[at - 1].as_str());
        if strays == 0
            || is_orphan
            || is_name
                && !word.as_str().starts_with('-')
                && !(follows_extra_args && word.as_str().contains('='))
        {
            at += 1;
        } else if follows_extra_args && !is_own_option(word) {
            let lost =
                arguments[at..at + strays].iter().take_while(|it| !is_own_option(**it)).count();
            report_unquoted(arguments[at - 1], &arguments[at..at + lost], is_name, findings);
            at += lost;
        } else {
            report_stray(pool, call, word, is_name, findings);
            // Its value goes with it.
            let takes_value = word.as_str().starts_with('-') && !word.as_str().contains('=');
            let takes_flags = closest(word.as_str(), BOOTSTRAP_OPTIONS) == Some(EXTRA_ARGS);
            let has_value =
                strays > 1 && (takes_flags || !arguments[at + 1].as_str().starts_with("--"));
            at += 1 + usize::from(takes_value && has_value);
        }
    }
}

/// Whether it is `--option=value`, for an option of the script.
fn is_own_option(word: Text) -> bool {
    word.as_str().split_once('=').is_some_and(|(name, _)| BOOTSTRAP_OPTIONS.contains(&name))
}

/// The option that lacks only its first word, or else the one with a slip in it.
fn meant_option(name: &str) -> Option<&'static str> {
    let tail = name.strip_prefix('-').filter(|tail| tail.matches('-').count() > 1);
    let longer = |tail| BOOTSTRAP_OPTIONS.into_iter().find(|option| option.ends_with(tail));
    // `--cluster-cidr` is close to `--cluster-id`, but is no misspelling of it.
    let keeps_words = |option: &&str| {
        let is_alike = |(own, its): (&str, &str)| strsim::osa_distance(own, its) < its.len().max(2);
        name.matches('-').count() != option.matches('-').count()
            || name.to_lowercase().split('-').zip(option.split('-')).all(is_alike)
    };
    tail.and_then(longer).or_else(|| closest(name, BOOTSTRAP_OPTIONS).filter(keeps_words))
}

fn fate(is_name: bool) -> &'static str {
    if is_name { "is taken for the cluster's name" } else { "is dropped" }
}

fn report_unquoted(value: Text, lost: &[Text], is_name: bool, findings: &mut Findings) {
    let (first, last) = (lost[0], lost[lost.len() - 1]);
    let is_bare =
        |word: &Text| word.known().is_some_and(|text| !text.contains([' ', '\'', '"', '$']));
    let scalars = value
        .starts()
        .next()
        .zip(last.ends().next())
        .filter(|(start, end)| start.scalar == end.scalar && start.offset < end.offset);
    let is_written_bare = scalars.is_some_and(|(start, end)| {
        let written = start.scalar.as_str().unwrap_or_default();
        !written[start.offset.saturating_sub(1)..end.offset].contains(['"', '\'', '\\', '\n', '$'])
            && written[..start.offset].trim_end().ends_with(EXTRA_ARGS)
    });
    let fix = (is_written_bare && lost.iter().all(is_bare) && !is_name).then(|| {
        mend("quote the kubelet's arguments")
            .replace_text(value, format!("'{}", value.as_str()))
            .replace_text(last, format!("{}'", last.as_str()))
    });
    findings
        .report(
            first,
            format!("`{first}` {}, since the value of `{EXTRA_ARGS}` is not quoted", fate(is_name)),
        )
        .label(value, "the kubelet gets only this word")
        .help("put all of the kubelet's arguments in one pair of quotes")
        .fix(fix);
}

fn report_stray(pool: Pool, call: &Bootstrap, word: Text, is_name: bool, findings: &mut Findings) {
    let flag = word.split_once('=').map_or(word, |(flag, _)| flag);
    let (name, fate) = (flag.as_str(), fate(is_name));
    // Once mended, it would override the one that works, or be overridden by it.
    let is_new = |option: &&str| call.option(option).is_none();
    if BOOTSTRAP_OPTIONS.contains(&name) {
        findings
            .report(flag, format!("`bootstrap.sh` does not understand `{name}=...`, so it {fate}"))
            .help(format!("write `{name} VALUE`, with a space"))
            .fix(is_new(&name).then(|| {
                mend("replace the `=` by a space")
                    .replace_text(word.slice(name.len()..name.len() + 1), " ")
            }));
    } else if KUBELET_FLAGS.contains(&name) {
        findings
            .report(
                flag,
                format!("`{name}` is a flag of the kubelet, not of `bootstrap.sh`, so it {fate}"),
            )
            .help(format!("pass it inside `{EXTRA_ARGS} '...'`"));
    } else if !name.starts_with('-') {
        findings
            .report(word, format!("`{word}` belongs to no option of `bootstrap.sh`, and is dropped"))
            .help("the script takes the cluster's name, and one word after each option; quote a value that has spaces")
            .severity(Severity::Warning);
    } else if pool.image().os != Some(Os::Ubuntu) {
        let meant = meant_option(name).filter(|_| flag.as_str() == word.as_str());
        // An image of one's own may have a script of its own.
        let is_certain = meant.is_some() || pool.image().os.is_some();
        findings
            .report(flag, format!("`bootstrap.sh` has no option `{flag}`, so it {fate}"))
            .help(
                meant.map_or(
                    format!("the kubelet's flags go inside `{EXTRA_ARGS} '...'`"),
                    |meant| format!("did you mean `{meant}`?"),
                ),
            )
            .severity(if is_certain { Severity::Error } else { Severity::Warning })
            .fix(
                meant
                    .filter(is_new)
                    .map(|meant| mend(format!("write `{meant}`")).replace_text(flag, meant)),
            );
    }
}

fn check_option<'t>(
    pool: Pool<'t>,
    call: &Bootstrap<'t>,
    BootstrapOption { name, value }: BootstrapOption<'t>,
    findings: &mut Findings,
) {
    let Some(value) = value.filter(|value| !BOOTSTRAP_OPTIONS.contains(&value.as_str())) else {
        if call.call.unset.is_empty() {
            let effect =
                value.map_or("stops the script".into(), |next| format!("swallows `{next}`"));
            findings
                .report(name, format!("`{name}` has no value, and {effect}"))
                .help("give it a value, or leave it out; quote a value that may be empty");
        }
        return;
    };
    if let Some(winner) = call
        .option(name.as_str())
        .filter(|last| !is_same_word(*last, value) && !last.is_same(value))
    {
        findings
            .report(name, format!("`{name}` is given again, and only the last value counts"))
            .label(winner, "this one counts")
            .help("give it once, with everything in one value")
            .severity(Severity::Warning);
    }
    let Some(text) = value.known() else { return };
    let has_no_docker = || pool.version().is_some_and(|(version, _)| version >= Version::one(24));
    let (severity, problem, help) = match name.as_str() {
        "--container-runtime" if text != "containerd" && has_no_docker() => (
            Severity::Error,
            "stops the script: from Kubernetes 1.24 only `containerd` is left",
            "leave the option out",
        ),
        "--ip-family" if !["ipv4", "ipv6", ""].contains(&text.to_lowercase().as_str()) => (
            Severity::Error,
            "stops the script, which takes `ipv4` or `ipv6`",
            "write one of the two",
        ),
        "--ip-family"
            if text.eq_ignore_ascii_case("ipv4")
                && call.option("--service-ipv6-cidr").is_some_and(|range| !range.is_empty()) =>
        {
            (
                Severity::Error,
                "stops the script, since `--service-ipv6-cidr` is given too",
                "write `ipv6`, or leave `--service-ipv6-cidr` out",
            )
        }
        "--use-max-pods"
            if !["true", "false", ""].contains(&text) && !text.eq_ignore_ascii_case("false") =>
        {
            (
                Severity::Warning,
                "acts as `false`, as anything but `true` does",
                "write `true` or `false`",
            )
        }
        EXTRA_ARGS if text.trim().replace("\\\n", "").contains('\n') => (
            Severity::Warning,
            "has a line break, which cuts it short in the kubelet's systemd unit",
            "put the value on one line",
        ),
        _ => return,
    };
    findings
        .report(value.first_line(), format!("this value of `{name}` {problem}"))
        .help(help)
        .severity(severity);
}

/// Given both the endpoint and the certificate, the script does not ask EKS, and guesses the range.
fn check_service_range<'t>(pool: Pool<'t>, call: &Bootstrap<'t>, findings: &mut Findings) {
    let has = |name| call.option(name).is_some();
    let is_told = has("--dns-cluster-ip")
        || has("--service-ipv4-cidr")
        || call.is_open()
        || !call.exported.is_empty();
    if !has("--apiserver-endpoint") || !has("--b64-cluster-ca") || is_told {
        return;
    }
    let Some(range) =
        pool.cluster().map(|cluster| cluster.get("KubernetesNetworkConfig.ServiceIpv4Cidr"))
    else {
        return;
    };
    if range
        .known()
        .is_some_and(|range| !range.starts_with("10.100.0.0/") && !range.starts_with("172.20.0.0/"))
    {
        findings
            .report(call.call.place(), format!("`bootstrap.sh` is not told of the service range {range}, so pods get the wrong DNS address"))
            .label(range, "the cluster's service range")
            .help(format!("with an endpoint and a certificate the script does not look the cluster up; add `--service-ipv4-cidr {range}`"));
    }
}
