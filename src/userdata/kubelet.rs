//! What user data tells the kubelet, in whichever way its operating system takes.

use super::{Boot, EmbeddedYaml};
use crate::eval::{Scenario, Text};
use crate::syntax::Node;

/// `--name=value`, `--name value` or `--name`. A stray word is a name without a value.
#[derive(Clone, Copy, Debug)]
pub struct KubeletFlag<'t> {
    pub name: Text<'t>,
    pub value: Option<Text<'t>>,
}

#[derive(Clone, Copy, Debug)]
pub struct NodeLabel<'t> {
    pub key: Text<'t>,
    /// `None` if there is no `=`.
    pub value: Option<Text<'t>>,
}

#[derive(Clone, Copy, Debug)]
pub struct NodeTaint<'t> {
    pub key: Text<'t>,
    pub value: Option<Text<'t>>,
    /// In the kubelet's spelling, such as `NoSchedule`. `None` if there is no `:`.
    pub effect: Option<Text<'t>>,
}

#[derive(Debug, Default)]
pub(super) struct Kubelet<'t> {
    flags: Vec<KubeletFlag<'t>>,
    labels: Vec<NodeLabel<'t>>,
    taints: Vec<NodeTaint<'t>>,
}

impl<'t> KubeletFlag<'t> {
    pub fn read(words: impl Iterator<Item = Text<'t>>) -> Vec<Self> {
        // systemd strips quotes and joins continued lines on the way to the kubelet.
        let unquoted = |text: Text<'t>| text.part(text.as_str().trim_matches(['"', '\'', '\\']));
        let mut words = words.map(unquoted).filter(|word| !word.is_empty()).peekable();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            flags.push(match word.split_once('=') {
                _ if !word.as_str().starts_with('-') => Self { name: word, value: None },
                Some((name, value)) => Self { name, value: Some(unquoted(value)) },
                None => Self {
                    name: word,
                    value: words.next_if(|next| !next.as_str().starts_with('-')),
                },
            });
        }
        flags
    }

    fn items_of(self, name: &str) -> impl Iterator<Item = Text<'t>> + use<'t> {
        let value = self.value.filter(|_| self.name.as_str() == name);
        value.into_iter().flat_map(|value| value.split(',')).filter(|item| !item.is_empty())
    }

    /// None unless this is `--node-labels`.
    pub fn labels(self) -> impl Iterator<Item = NodeLabel<'t>> {
        self.items_of("--node-labels").map(|item| {
            let (key, value) = split_off(item, '=');
            NodeLabel { key, value }
        })
    }

    /// None unless this is `--register-with-taints`.
    pub fn taints(self) -> impl Iterator<Item = NodeTaint<'t>> {
        self.items_of("--register-with-taints").map(|item| {
            let (pair, effect) = split_off(item, ':');
            let (key, value) = split_off(pair, '=');
            NodeTaint { key, value, effect }
        })
    }
}

fn split_off(text: Text, separator: char) -> (Text, Option<Text>) {
    text.split_once(separator).map_or((text, None), |(head, tail)| (head, Some(tail)))
}

/// What is glued together on one path may come from two branches that no node takes both of.
fn is_of_one_piece<const N: usize>(parts: [Option<Text>; N]) -> bool {
    parts.into_iter().flatten().all(Text::is_of_one_piece)
}

impl<'t> Kubelet<'t> {
    pub(super) fn of(scenario: &'t Scenario<'t>, boot: &Boot<'t>) -> Self {
        let mut kubelet = Self::default();
        kubelet.flags.extend(boot.bootstraps.iter().flat_map(|call| call.kubelet_flags()));
        let on_windows =
            boot.windows_bootstraps.iter().filter_map(|call| call.parameter("-KubeletExtraArgs"));
        // PowerShell's own variables and escapes are not followed.
        let words =
            on_windows.flat_map(Text::words).filter(|word| !word.as_str().contains(['$', '`']));
        kubelet.flags.extend(KubeletFlag::read(words));
        for config in boot.node_configs.iter().chain(&boot.written_node_configs) {
            kubelet.read_node_config(scenario, config);
        }
        kubelet.labels.extend(kubelet.flags.iter().flat_map(|flag| flag.labels()));
        kubelet.taints.extend(kubelet.flags.iter().flat_map(|flag| flag.taints()));
        for flag in boot.bootstraps_by_path.iter().flat_map(|call| call.kubelet_flags()) {
            let labels = flag.labels().filter(|it| is_of_one_piece([Some(it.key), it.value]));
            kubelet.labels.extend(labels);
            let taints = flag.taints().filter(|it| it.effect.is_some());
            let taints = taints.filter(|it| is_of_one_piece([Some(it.key), it.value, it.effect]));
            kubelet.taints.extend(taints);
        }
        if let Some(toml) = &boot.toml {
            let labels = toml.under("settings.kubernetes.node-labels");
            kubelet.labels.extend(labels.filter_map(|(key, values)| {
                Some(NodeLabel { key, value: Some(*values.first()?) })
            }));
            for (key, values) in toml.under("settings.kubernetes.node-taints") {
                kubelet.taints.extend(values.iter().map(|item| match split_off(*item, ':') {
                    (value, Some(effect)) => {
                        NodeTaint { key, value: Some(value), effect: Some(effect) }
                    }
                    (effect, None) => NodeTaint { key, value: None, effect: Some(effect) },
                }));
            }
        }
        kubelet
    }

    fn read_node_config(&mut self, scenario: &'t Scenario<'t>, config: &EmbeddedYaml<'t>) {
        let list = |path| config.get(path).and_then(Node::as_list).unwrap_or_default();
        let flags =
            list("spec.kubelet.flags").iter().filter_map(|flag| config.string(scenario, flag));
        self.flags.extend(KubeletFlag::read(flags.flat_map(Text::words)));
        self.taints.extend(list("spec.kubelet.config.registerWithTaints").iter().filter_map(
            |taint| {
                let field = |key| config.string(scenario, taint.get(key)?);
                Some(NodeTaint {
                    key: field("key")?,
                    value: field("value"),
                    effect: field("effect"),
                })
            },
        ));
    }
}

impl<'t> Boot<'t> {
    /// From `bootstrap.sh`, NodeConfig and the Windows bootstrap.
    pub fn kubelet_flags(&self) -> &[KubeletFlag<'t>] {
        &self.kubelet.flags
    }

    /// From the kubelet's flags and Bottlerocket's settings.
    pub fn node_labels(&self) -> &[NodeLabel<'t>] {
        &self.kubelet.labels
    }

    /// From the kubelet's flags, its configuration and Bottlerocket's settings.
    pub fn node_taints(&self) -> &[NodeTaint<'t>] {
        &self.kubelet.taints
    }
}
