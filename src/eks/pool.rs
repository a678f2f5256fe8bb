//! Groups of nodes, however they are launched.

use std::rc::Rc;

use super::{LAUNCH_CONFIGURATION, LAUNCH_TEMPLATE, Launch, Model};
use crate::catalog::Version;
use crate::eval::{Hole, Resource, Text, Value};
use crate::syntax::Node;

use crate::userdata::Boot;

pub const NODEGROUP: &str = "AWS::EKS::Nodegroup";
pub const AUTO_SCALING_GROUP: &str = "AWS::AutoScaling::AutoScalingGroup";
pub const INSTANCE: &str = "AWS::EC2::Instance";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolKind {
    /// An `AWS::EKS::Nodegroup`.
    Managed,
    /// An Auto Scaling group or a lone instance.
    SelfManaged,
    /// A launch template that nothing in the template uses, and that may serve either kind.
    Detached,
}

#[derive(Clone, Copy)]
pub struct Pool<'t> {
    pub model: &'t Model<'t>,
    pub resource: Resource<'t>,
    pub kind: PoolKind,
    /// Whether it is a pool of EKS nodes in every scenario in which it exists.
    pub(super) is_always_eks: bool,
}

impl<'t> Pool<'t> {
    pub fn exists(self) -> bool {
        self.resource.exists() && (self.is_always_eks || self.holds_eks_nodes())
    }

    pub fn is_managed(self) -> bool {
        self.kind == PoolKind::Managed
    }

    /// A property of the group itself, by its dotted path.
    pub fn get(self, path: &str) -> Value<'t> {
        self.resource.get(path)
    }

    /// The map by which the group names its launch template and that template's version.
    pub fn launch_reference(self) -> Value<'t> {
        let direct = self.get("LaunchTemplate");
        let mixed = self.get("MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification");
        if direct.is_absent() && !mixed.is_absent() { mixed } else { direct }
    }

    /// Whether the group gets each edit of its launch template, if it has one.
    pub fn follows_launch_template(self) -> bool {
        let reference = self.launch_reference();
        let version = reference.get("Version").hole();
        reference.is_absent() || matches!(version, Some(Hole::Attribute(_, "LatestVersionNumber")))
    }

    /// `None` if there is none, or it is not in the template.
    pub fn launch(self) -> Option<Launch<'t>> {
        let resource =
            self.model
                .launches
                .get(self.model.scenario, self.resource.span(), || self.find_launch())?;
        Some(Launch { model: self.model, resource })
    }

    fn find_launch(self) -> Option<Resource<'t>> {
        let (model, reference) = (self.model, self.launch_reference());
        let resource = if self.kind == PoolKind::Detached
            || self.resource.is(INSTANCE) && self.get("UserData").is_present()
        {
            self.resource
        } else if reference.is_map() {
            let keys = ["Id", "Name", "LaunchTemplateId", "LaunchTemplateName"];
            let name =
                keys.into_iter().map(|key| reference.get(key)).find(|name| name.is_present())?;
            model.named_by(name, LAUNCH_TEMPLATE, "LaunchTemplateName")?
        } else if self.resource.is(INSTANCE) {
            self.resource
        } else {
            model.named_by(
                self.get("LaunchConfigurationName"),
                LAUNCH_CONFIGURATION,
                "LaunchConfigurationName",
            )?
        };
        Some(resource)
    }

    pub fn boot(self) -> Option<Rc<Boot<'t>>> {
        self.launch().map(Launch::boot)
    }

    /// Whether EKS merges its own bootstrap into the user data, as it
    /// does exactly when a managed group's launch template has no `ImageId`.
    pub fn is_bootstrapped_by_eks(self) -> Option<bool> {
        let Some(id) = self.launch().map(|launch| launch.get("ImageId")) else {
            return if self.is_managed() {
                self.launch_reference().is_absent().then_some(true)
            } else {
                Some(false)
            };
        };
        match self.kind {
            PoolKind::SelfManaged => Some(false),
            _ if id.is_present() => Some(false),
            PoolKind::Managed if id.is_absent() => Some(true),
            _ => None,
        }
    }

    /// The node role, if the template has it.
    pub fn role(self) -> Option<Resource<'t>> {
        match self.kind {
            PoolKind::Managed => {
                self.get("NodeRole").resource().filter(|role| role.is("AWS::IAM::Role"))
            }
            _ => self.launch()?.role(),
        }
    }

    /// The keys and values of an Auto Scaling group's tags, and of those that its launch template gives instances.
    pub fn instance_tags(self) -> Vec<(Value<'t>, Value<'t>)> {
        let specifications =
            self.launch().map(|launch| launch.get("TagSpecifications").items()).unwrap_or_default();
        let from_launch = specifications
            .into_iter()
            .filter(|s| s.get("ResourceType").known().is_none_or(|t| t == "instance"));
        let lists = from_launch
            .map(|specification| specification.get("Tags"))
            .chain((!self.is_managed()).then(|| self.get("Tags")));
        lists.flat_map(Value::items).map(|tag| (tag.get("Key"), tag.get("Value"))).collect()
    }

    /// A node group's `Version`, or else its cluster's, with the value that gives it.
    pub fn declared_version(self) -> Option<(Version, Value<'t>)> {
        let own = Some(self.get("Version")).filter(|own| self.is_managed() && !own.is_absent());
        let value = own.or_else(|| Some(self.cluster()?.get("Version")))?;
        Some((Version::parse(value.known()?)?, value))
    }

    /// The kubelet's version, with the text that gives it.
    pub fn version(self) -> Option<(Version, Text<'t>)> {
        if self.is_managed() && self.is_bootstrapped_by_eks() == Some(true) {
            let (version, value) = self.declared_version()?;
            return Some((version, value.text()?));
        }
        self.image().version()
    }

    /// How many types a node group has, as far as that is written out.
    pub fn count_instance_types(self) -> Option<usize> {
        let types = self.get("InstanceTypes");
        match types.reached().and_then(Node::as_list) {
            Some(items) => Some(items.len()),
            None if types.is_absent() => Some(1),
            None => types.list().map(|items| items.len()),
        }
    }

    /// The instance types, wherever they are given, as [`Value::some_items`] hands them out.
    pub fn instance_types(self) -> Vec<Value<'t>> {
        let own = self.get("InstanceTypes");
        let mut types = own.some_items();
        let overrides = self.get("MixedInstancesPolicy.LaunchTemplate.Overrides");
        // An override with a launch template of its own has an image of its own.
        let sharing = overrides
            .some_items()
            .into_iter()
            .filter(|item| item.get("LaunchTemplateSpecification").is_absent());
        types.extend(sharing.map(|item| item.get("InstanceType")).filter(|name| !name.is_absent()));
        if own.is_absent() && overrides.is_absent() {
            types.extend(
                self.launch()
                    .map(|launch| launch.get("InstanceType"))
                    .filter(|name| !name.is_absent()),
            );
        }
        types
    }
}
