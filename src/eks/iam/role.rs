use super::{Arn, Permission, Statement};
use crate::eks::Model;
use crate::eval::{Hole, Resource, Text, Value};
use crate::template::refers_to;

pub const ROLE: &str = "AWS::IAM::Role";
const MANAGED_POLICY: &str = "AWS::IAM::ManagedPolicy";

/// The types that attach a policy to roles, each with the property that names them.
const ATTACHMENTS: [(&str, &str); 3] = [
    ("AWS::IAM::Policy", "Roles"),
    (MANAGED_POLICY, "Roles"),
    ("AWS::IAM::RolePolicy", "RoleName"),
];

#[derive(Clone, Copy)]
pub struct Role<'t> {
    pub model: &'t Model<'t>,
    pub resource: Resource<'t>,
}

impl<'t> Model<'t> {
    /// The role that an ARN stands for, if the template has it.
    pub fn role_at(&'t self, arn: Value<'t>) -> Option<Role<'t>> {
        let resource = arn.resource().or_else(|| {
            let name = Arn::parse(arn.text()?)?.name_of("role")?;
            if let Some(Hole::Ref(declaration)) = name.as_hole() {
                return Some(self.scenario.resource(declaration));
            }
            let is_named = |own: Text| own.is_same(name);
            let mut roles = self.scenario.declared(ROLE);
            roles.find(|role| role.get("RoleName").text().is_some_and(is_named) && role.exists())
        })?;
        resource.is(ROLE).then_some(Role { model: self, resource })
    }
}

impl<'t> Role<'t> {
    pub fn trust_policy(self) -> Value<'t> {
        self.resource.get("AssumeRolePolicyDocument")
    }

    /// The statements of the trust policy that may be about a service such as `ec2`.
    pub fn trust_in(self, service: &str) -> Vec<Statement<'t>> {
        Statement::allowing(self.trust_policy()).filter(|one| one.may_name(service)).collect()
    }

    /// Whether it is certain that no policy in the template grants the permission.
    pub fn lacks(self, permission: Permission) -> bool {
        let allows = |holder: Value| {
            let mut statements = Statement::allowing(holder.get("PolicyDocument"));
            statements.any(|one| permission.actions.iter().any(|action| one.may_allow(action)))
        };
        let is_granting = |arn: Value| match arn.resource() {
            Some(policy) => !policy.is(MANAGED_POLICY) || allows(policy.properties()),
            None => aws_policy_name(arn).is_none_or(|name| permission.may_come_with(name)),
        };
        let is_attached = |(type_name, key)| {
            self.resource.possible_referrers(type_name, key).any(|policy| {
                policy.get(key).items().into_iter().any(|name| self.is_named(name))
                    && allows(policy.properties())
                    && policy.exists()
            })
        };
        !(self.resource.get("ManagedPolicyArns").items().into_iter().any(is_granting)
            || self.resource.get("Policies").items().into_iter().any(allows)
            || ATTACHMENTS.into_iter().any(is_attached)
            || self.resource.is_passed_out_of_sight())
    }

    fn is_named(self, name: Value<'t>) -> bool {
        let is_cut_from_arn = || {
            matches!(name.hole(), Some(Hole::Other))
                && name.reached().is_some_and(|node| refers_to(node, self.resource.name()))
        };
        name.resource() == Some(self.resource)
            || name.is_same(self.resource.get("RoleName"))
            || is_cut_from_arn()
    }
}

fn aws_policy_name(arn: Value<'_>) -> Option<&str> {
    let arn = Arn::parse(arn.text()?).filter(|arn| arn.account.as_str() == "aws")?;
    arn.name_of("policy")?.known()
}
