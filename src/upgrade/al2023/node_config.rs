//! The NodeConfig that says what a call of `bootstrap.sh` said.

use super::Conversion;
use super::arguments::{Arguments, EXTRA_ARGS, Speller, kubelet_flags, only_on_node};
use super::cluster_fact::{Fact, Source};
use super::parameters::{Names, Required};
use crate::eks::{Cluster, Pool};
use crate::eval::Text;
use crate::upgrade::Topic;
use crate::upgrade::context::ResourceId;
use crate::upgrade::rewrite::Obstacle;

/// What the kubelet allows where `bootstrap.sh` is told not to set a limit.
const KUBELET_MAX_PODS: &str = "110";

/// The lines under each key of `spec`, as text for a `Fn::Sub`.
#[derive(Default)]
pub(super) struct NodeConfig {
    cluster: Vec<String>,
    instance: Vec<String>,
    kubelet_config: Vec<String>,
    pub flags: Vec<String>,
}

/// What writing a NodeConfig for one pool needs, and where its new parameters go.
pub(super) struct Writer<'t, 'c> {
    pub pool: Pool<'t>,
    pub cluster: Option<Cluster<'t>>,
    pub id: &'c ResourceId,
    pub names: &'c mut Names,
    pub conversion: &'c mut Conversion,
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

impl NodeConfig {
    pub fn of<'t>(
        writer: &mut Writer<'t, '_>,
        mut arguments: Arguments<'t>,
        speller: Speller<'t>,
    ) -> Result<Self, Obstacle> {
        let mut config = Self::default();
        config.describe_cluster(writer, &mut arguments, speller)?;
        if let Some(flags) = arguments.take(EXTRA_ARGS) {
            config.flags = kubelet_flags(flags, speller)?;
        }
        for (name, value) in arguments.options {
            let spelled = speller.spell(value).ok_or_else(|| only_on_node(value, &name))?;
            if !config.add_option(&name, &spelled, value)? {
                let text = format!(
                    "`{name} {spelled}` is left out, as Amazon Linux 2023 needs no such setting"
                );
                writer.conversion.rewrite.remark(Topic::Changed, writer.pool.resource, text);
            }
        }
        Ok(config)
    }

    fn describe_cluster<'t>(
        &mut self,
        Writer { pool, cluster, id, names, conversion }: &mut Writer<'t, '_>,
        arguments: &mut Arguments<'t>,
        speller: Speller<'t>,
    ) -> Result<(), Obstacle> {
        // nodeadm tells the IP family from the range.
        let [endpoint, certificate, ipv4, ipv6, _] = [
            "--apiserver-endpoint",
            "--b64-cluster-ca",
            "--service-ipv4-cidr",
            "--service-ipv6-cidr",
            "--ip-family",
        ]
        .map(|option| arguments.take(option));
        if pool.is_bootstrapped_by_eks() == Some(true) {
            return Ok(());
        }
        let name = (speller.spell(arguments.cluster_name))
            .ok_or_else(|| only_on_node(arguments.cluster_name, "the cluster's name"))?;
        self.cluster.push(format!("name: {}", quoted(&name)));
        let of_cluster = |fact: Fact| {
            let cluster = (*cluster)?;
            match fact.source(cluster)? {
                Source::Attribute(name) => Some(format!("${{{}.{name}}}", cluster.resource.name())),
                Source::Property(value) => speller.spell(value.text()?),
            }
        };
        for (fact, given) in [
            (Fact::Endpoint, endpoint),
            (Fact::Certificate, certificate),
            (Fact::ServiceRange, ipv6.or(ipv4)),
        ] {
            let known = given.and_then(|text| speller.spell(text)).or_else(|| of_cluster(fact));
            let value = known.unwrap_or_else(|| {
                let name =
                    names.of(pool.launch().map_or(pool.resource, |it| it.resource), fact, &name);
                let variable = format!("${{{name}}}");
                conversion.parameters.require(Required { name, fact, pool: (*id).clone() });
                variable
            });
            self.cluster.push(format!("{}: {}", fact.key(), quoted(&value)));
        }
        Ok(())
    }

    /// Gives whether the option has a counterpart, as against needing none.
    fn add_option(&mut self, name: &str, value: &str, written: Text) -> Result<bool, Obstacle> {
        let has_pod_limit = self.flags.iter().any(|flag| flag.starts_with("--max-pods"));
        match (name, value) {
            ("--dns-cluster-ip", _) => {
                let addresses: Vec<String> = value.split(',').map(quoted).collect();
                self.kubelet_config.push(format!("clusterDNS: [{}]", addresses.join(", ")));
            }
            ("--use-max-pods", "false") if !has_pod_limit => {
                self.kubelet_config.push(format!("maxPods: {KUBELET_MAX_PODS}"));
            }
            ("--local-disks", "mount" | "raid0" | "raid10") => {
                let strategy = if value == "mount" { "Mount".into() } else { value.to_uppercase() };
                self.instance.extend(["localStorage:".into(), format!("  strategy: {strategy}")]);
            }
            ("--cluster-id", _) => self.cluster.push(format!("id: {}", quoted(value))),
            ("--enable-local-outpost", "true") => self.cluster.push("enableOutpost: true".into()),
            ("--use-max-pods", _) if has_pod_limit => return Ok(false),
            ("--use-max-pods" | "--mount-bpf-fs", "true")
            | ("--enable-docker-bridge" | "--enable-local-outpost", "false")
            | ("--container-runtime", "containerd")
            | ("--aws-api-retry-attempts", _) => return Ok(false),
            _ => {
                return Err(Obstacle::at(
                    written,
                    format!("a NodeConfig cannot say `{name} {value}`"),
                ));
            }
        }
        Ok(true)
    }

    /// `None` if there is nothing to say.
    pub fn document(self) -> Option<String> {
        let under = |key: &str, lines: Vec<String>| -> Vec<String> {
            let heading = (!lines.is_empty()).then(|| format!("{key}:"));
            heading.into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
        };
        let flags = self.flags.iter().map(|flag| format!("- {}", quoted(flag))).collect();
        let kubelet = [under("config", self.kubelet_config), under("flags", flags)].concat();
        let parts = [("cluster", self.cluster), ("instance", self.instance), ("kubelet", kubelet)];
        let spec = under("spec", parts.map(|(key, lines)| under(key, lines)).concat()).join("\n");
        (!spec.is_empty())
            .then(|| format!("apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n{spec}\n"))
    }
}
