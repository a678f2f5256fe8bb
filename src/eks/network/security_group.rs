use crate::eks::CLUSTER;
use crate::eval::{Resource, Value};

pub const SECURITY_GROUP: &str = "AWS::EC2::SecurityGroup";

/// A security group whose rules can all be seen.
#[derive(Clone, Copy, PartialEq)]
pub enum Group<'t> {
    /// The one that EKS makes for this cluster.
    OfCluster(Resource<'t>),
    Declared(Resource<'t>),
}

impl<'t> Group<'t> {
    pub fn of(id: Value<'t>) -> Option<Self> {
        match id.resource()? {
            cluster if cluster.is(CLUSTER) => Some(Self::OfCluster(cluster)),
            group => group.is(SECURITY_GROUP).then_some(Self::Declared(group)),
        }
    }

    /// Whether some rule may let TCP from a member of `sources` in on this port.
    pub fn may_admit(self, sources: &[Self], port: i64) -> bool {
        let admits = |rule: Value<'t>| {
            let source = Self::of(rule.get("SourceSecurityGroupId"));
            source.is_none_or(|source| sources.contains(&source)) && may_cover(rule, port)
        };
        let (Self::Declared(own) | Self::OfCluster(own)) = self;
        let is_inline = match self {
            Self::Declared(group) => {
                group.get("SecurityGroupIngress").items().into_iter().any(admits)
            }
            Self::OfCluster(_) => false,
        };
        is_inline
            || own.possible_referrers("AWS::EC2::SecurityGroupIngress", "GroupId").any(|rule| {
                Self::of(rule.get("GroupId")).is_none_or(|group| group == self)
                    && admits(rule.properties())
                    && rule.exists()
            })
            || matches!(self, Self::Declared(_)) && own.is_passed_out_of_sight()
            // A rule elsewhere for the cluster's own group has to name its source.
            || own.is_passed_out_of_sight()
                && sources.iter().any(|it| matches!(it, Self::Declared(it) if it.is_passed_out_of_sight()))
    }
}

fn may_cover(rule: Value, port: i64) -> bool {
    match rule.get("IpProtocol").known().map(str::to_ascii_lowercase).as_deref() {
        None | Some("-1" | "all") => true,
        Some("tcp" | "6") => {
            rule.get("FromPort").integer().is_none_or(|from| from <= port)
                && rule.get("ToPort").integer().is_none_or(|to| port <= to || to < 0)
        }
        Some(_) => false,
    }
}
