use bumpalo::Bump;

use crate::eval::Scenario;
use crate::syntax::Document;
use crate::template::Template;
use crate::userdata::{Boot, ScriptCache};

/// `BOOT` in the script stands for the path of `bootstrap.sh`.
fn with_boot<T>(script: &str, look: impl Fn(&Boot) -> T) -> T {
    let script = format!("#!/bin/bash\n{}\n", script.replace("BOOT", "/etc/eks/bootstrap.sh"));
    let source = format!("Fn::Base64: {}", serde_json::to_string(&script).unwrap());
    let document = Document::yaml(&source).unwrap();
    let template = Template::new(&document);
    let arena = Bump::new();
    let scenario = Scenario::new(&template, &arena);
    look(&Boot::of(&scenario, &ScriptCache::default(), scenario.value(&document.root)))
}

#[test]
fn second_runs_are_found() {
    for script in [
        "BOOT a; BOOT a",
        "set -e\nBOOT a\nsudo -E bash -x BOOT a",
        "BOOT a && BOOT a",
        "BOOT a || exit 1\nBOOT a",
        "join() { BOOT \"$@\"; }\njoin a\njoin a",
        "S=BOOT\n$S a\n\"${S}\" a",
        "cd /etc/eks && ./bootstrap.sh a\ntimeout 60 BOOT a",
        "if [ -e /dev/nvidia0 ]; then bash -c 'BOOT a'; fi\nBOOT a",
        "BOOT a\nif [ -e /dev/nvidia0 ]; then BOOT a; fi",
        "for c in a b; do BOOT $c; done",
        "cat > /tmp/j.sh <<'EOF'\nBOOT a\nEOF\nbash /tmp/j.sh\nBOOT a",
        "BOOT a 2>&1 | tee /var/log/join\nout=$(BOOT a)",
        "bash <<EOF\nBOOT a\nEOF\neval \"BOOT a\"",
        "until BOOT a; do sleep 1; done\nBOOT a",
        "(BOOT a; exit 0)\nBOOT a",
    ] {
        assert!(with_boot(script, |boot| !boot.repeats.is_empty() && !boot.has_gaps), "{script}");
    }
}

#[test]
fn branches_retries_and_mentions_are_no_second_runs() {
    for script in [
        "if x; then BOOT a; elif y; then BOOT b; else BOOT c; fi",
        "BOOT a || { sleep 5; BOOT a; }",
        "if ! BOOT a; then BOOT a; fi",
        "BOOT a\nif [ $? -ne 0 ]; then BOOT a; fi",
        "BOOT a\nrc=$?\necho done\n[[ $rc != 0 ]] && BOOT a",
        "BOOT a\nrc=$?\nif (( rc != 0 )); then BOOT a; fi",
        "BOOT a\ncase $? in 0) ;; *) BOOT a ;; esac",
        "for i in 1 2 3; do BOOT a && break; sleep 1; done",
        "n=0\nwhile [ $n -lt 3 ]; do if BOOT a; then break; fi; n=$((n+1)); done",
        "retry() { for i in 1 2; do \"$@\" && return 0; done; return 1; }\nretry BOOT a",
        "if gpu; then BOOT a; exit 0; fi\nBOOT b",
        "f() { if gpu; then BOOT a; return; fi; BOOT b; }\nf",
        "if gpu; then exec BOOT a; fi\nBOOT b",
        "k=$(curl x)\nif [ \"$k\" = a ]; then BOOT a; fi\nif [ \"${k}\" != a ]; then BOOT b; fi",
        "k=$(curl x)\n[ $k = a ] && BOOT a\n[ $k = b ] && BOOT b\n[ $k = c ] && BOOT c",
        "if gpu; then BOOT a; done=1; fi\nif [ -z \"$done\" ]; then BOOT b; fi",
        "BOOT a\nsystemctl is-active kubelet || BOOT a",
        "unused() { BOOT a; }\nBOOT a",
        "# BOOT\necho BOOT\nsed -i s/a/b/ BOOT\nBOOT --help\nbash -n BOOT\nBOOT a",
        "cat <<EOF > /root/again.sh\nBOOT a\nEOF\nBOOT a",
        "cat <<EOF | sudo tee /root/again.sh\nBOOT a\nEOF\nBOOT a",
        "f() { f; }\nf\nBOOT a",
    ] {
        let (calls, repeats) =
            with_boot(script, |boot| (boot.bootstraps.len(), boot.repeats.len()));
        assert!(calls > 0 && repeats == 0, "{calls} calls and {repeats} repeats in: {script}");
    }
}

#[test]
fn words_are_expanded_as_the_shell_does() {
    let script = "A='x y'\nA+=\" z\"\nBOOT $A \"$A\" a\\ b '$A' \"\" $NONE \\\n \"\\\"q\\\"\" ${NONE:-d} k=$(id -u)";
    let (arguments, unset) = with_boot(script, |boot| {
        let call = &boot.bootstraps[0].call;
        (call.arguments.iter().map(ToString::to_string).collect::<Vec<_>>(), call.unset.len())
    });
    assert_eq!(arguments, ["x", "y", "z", "x y z", "a b", "$A", "", "\"q\"", "d", "k=..."]);
    assert_eq!(unset, 1);
}

#[test]
fn what_another_separator_may_split_is_unknown() {
    let words = with_boot("A='x y'; B='p|q'; C=c\nIFS='|'\nBOOT $A $B $C \"$A\"", |boot| {
        boot.bootstraps[0].call.arguments.iter().map(ToString::to_string).collect::<Vec<_>>()
    });
    assert_eq!(words, ["...", "...", "c", "x y"]);
}

#[test]
fn code_that_cannot_be_seen_makes_the_boot_opaque() {
    for script in
        ["curl -s x | bash", "aws s3 cp x /tmp/a && /tmp/a", ". /opt/env.sh", "python3 x.py"]
    {
        assert!(with_boot(script, |boot| boot.is_opaque), "{script}");
    }
    assert!(!with_boot("yum install -y jq\n. /etc/os-release\n/usr/bin/id", |boot| boot.is_opaque));
}

#[test]
fn a_variable_outlives_a_branch_only_where_both_sides_agree() {
    for others in [0, 3, 40] {
        let noise: String = (0..others).map(|at| format!("v{at}=x\n")).collect();
        let repeats = |branch: &str| {
            let script = format!("S=BOOT\nif gpu; then\n{noise}{branch}\n{noise}fi\n$S a\nBOOT a");
            with_boot(&script, |boot| !boot.repeats.is_empty())
        };
        assert_eq!([":", "S=echo; S=BOOT", "S=echo"].map(repeats), [true, true, false], "{others}");
    }
}
