//! How `/etc/eks/bootstrap.sh` reads its arguments.

use super::{Invocation, KubeletFlag, Site};
use crate::eval::{HOLE, Text};

pub const BOOTSTRAP_SCRIPT: &str = "/etc/eks/bootstrap.sh";

/// Those of the script's final revision on Amazon Linux 2. Each takes one value, as its own word.
pub const BOOTSTRAP_OPTIONS: [&str; 19] = [
    "--apiserver-endpoint",
    "--b64-cluster-ca",
    "--aws-api-retry-attempts",
    "--cluster-id",
    "--container-runtime",
    "--containerd-config-file",
    "--dns-cluster-ip",
    "--docker-config-json",
    "--enable-docker-bridge",
    "--enable-local-outpost",
    "--ip-family",
    "--kubelet-extra-args",
    "--local-disks",
    "--mount-bpf-fs",
    "--pause-container-account",
    "--pause-container-version",
    "--service-ipv4-cidr",
    "--service-ipv6-cidr",
    "--use-max-pods",
];

/// Environment variables that stand in for the option of the same name.
const SETTINGS: [&str; 17] = [
    "KUBELET_EXTRA_ARGS",
    "USE_MAX_PODS",
    "B64_CLUSTER_CA",
    "APISERVER_ENDPOINT",
    "DNS_CLUSTER_IP",
    "SERVICE_IPV4_CIDR",
    "CONTAINER_RUNTIME",
    "CONTAINERD_CONFIG_FILE",
    "DOCKER_CONFIG_JSON",
    "ENABLE_DOCKER_BRIDGE",
    "ENABLE_LOCAL_OUTPOST",
    "IP_FAMILY",
    "SERVICE_IPV6_CIDR",
    "LOCAL_DISKS",
    "MOUNT_BPF_FS",
    "PAUSE_CONTAINER_ACCOUNT",
    "PAUSE_CONTAINER_VERSION",
];

/// One call of the script.
#[derive(Debug)]
pub struct Bootstrap<'t> {
    pub call: Invocation<'t>,
    /// The commands that lead to it, outermost first.
    pub callers: Vec<Text<'t>>,
    pub site: Option<Site<'t>>,
    /// The command with the blanks after it, where a variable that is empty may stand.
    pub line: Text<'t>,
    /// The words that are no option. The first is taken for the cluster's name, the rest are dropped.
    pub positionals: Vec<Text<'t>>,
    pub options: Vec<BootstrapOption<'t>>,
    /// The variables among [`SETTINGS`] that reach the script, with their values if known.
    pub exported: Vec<(&'static str, Option<Text<'t>>)>,
    /// Those that are set, but do not reach it.
    pub unexported: Vec<(&'static str, Option<Text<'t>>)>,
    /// Whether some path bootstraps by this call alone.
    pub is_essential: bool,
    /// Whether the kubelet or its files are worked on after it, before any other call.
    pub is_built_on: bool,
    /// Whether `$?` is looked at after it.
    pub is_status_read: bool,
    /// Whether, on every path, the command before it is a bootstrap too.
    pub follows_bootstrap: bool,
    /// Whether another script has been put in the place of the image's.
    pub is_replaced: bool,
    /// Whether it may be given something that is known on each path, but differs between them.
    pub(super) is_blurred: bool,
    /// The next command, if that starts as an option does.
    pub stranded: Option<Text<'t>>,
}

#[derive(Clone, Copy, Debug)]
pub struct BootstrapOption<'t> {
    pub name: Text<'t>,
    pub value: Option<Text<'t>>,
}

impl<'t> Bootstrap<'t> {
    /// `variable` gives a shell variable's value, and whether it is exported.
    pub(super) fn new(
        call: Invocation<'t>,
        callers: Vec<Text<'t>>,
        site: Option<Site<'t>>,
        line: Text<'t>,
        variable: impl Fn(&str) -> Option<(Option<Text<'t>>, bool)>,
    ) -> Self {
        let (mut positionals, mut options) = (Vec::new(), Vec::new());
        let mut words = call.arguments.iter().copied();
        while let Some(word) = words.next() {
            if BOOTSTRAP_OPTIONS.contains(&word.as_str()) {
                options.push(BootstrapOption { name: word, value: words.next() });
            } else {
                positionals.push(word);
            }
        }
        let settings = |exported: bool| {
            let set = SETTINGS.into_iter().filter_map(|name| Some((name, variable(name)?)));
            set.filter(|(_, found)| found.1 == exported)
                .map(|(name, found)| (name, found.0))
                .collect()
        };
        Self {
            positionals,
            options,
            exported: settings(true),
            unexported: settings(false),
            call,
            callers,
            site,
            line,
            is_essential: false,
            is_built_on: false,
            is_status_read: false,
            follows_bootstrap: true,
            is_replaced: false,
            is_blurred: false,
            stranded: None,
        }
    }

    /// The command in the user data that leads to the call.
    pub fn outermost(&self) -> Text<'t> {
        self.callers.first().copied().unwrap_or(self.call.source)
    }

    /// The value that takes effect, which is the last.
    pub fn option(&self, name: &str) -> Option<Text<'t>> {
        self.options.iter().rev().find(|option| option.name.as_str() == name)?.value
    }

    /// Whether a hole after the cluster's name could stand for further arguments.
    pub fn is_open(&self) -> bool {
        self.positionals.iter().skip(1).any(|word| word.as_str().starts_with(HOLE))
    }

    /// The known value of `KUBELET_EXTRA_ARGS`, if that reaches the script.
    pub fn exported_flags(&self) -> Option<Text<'t>> {
        self.exported.iter().find(|(name, _)| *name == "KUBELET_EXTRA_ARGS")?.1
    }

    /// The kubelet's extra flags, from the option or else the environment.
    pub fn kubelet_flags(&self) -> Vec<KubeletFlag<'t>> {
        let exported = || self.exported_flags();
        KubeletFlag::read(
            self.option("--kubelet-extra-args").or_else(exported).into_iter().flat_map(Text::words),
        )
    }
}
