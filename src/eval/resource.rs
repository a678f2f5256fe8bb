use super::{Scenario, Value};
use crate::source::Span;
use crate::template::{CDK_CLUSTER, Declaration, Scope};

/// A resource in the current scenario.
#[derive(Clone, Copy)]
pub struct Resource<'t> {
    pub scenario: &'t Scenario<'t>,
    pub declaration: &'t Declaration<'t>,
}

impl PartialEq for Resource<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.declaration == other.declaration
    }
}

impl<'t> Scenario<'t> {
    pub fn resource(&'t self, declaration: &'t Declaration<'t>) -> Resource<'t> {
        Resource { scenario: self, declaration }
    }

    /// The resources of a type, whether or not they exist in this scenario.
    pub fn declared(&'t self, type_name: &str) -> impl Iterator<Item = Resource<'t>> + use<'t> {
        self.template.resources_of(type_name).map(|declaration| self.resource(declaration))
    }
}

impl<'t> Resource<'t> {
    /// The logical ID.
    pub fn name(self) -> &'t str {
        self.declaration.name
    }

    pub fn is(self, type_name: &str) -> bool {
        self.declaration.type_names().any(|name| name == type_name)
    }

    pub fn exists(self) -> bool {
        let creator = self.scope().creator();
        creator.is_none_or(|creator| self.scenario.resource(creator).exists())
            && self.declaration.condition.is_none_or(|condition| self.scenario.holds(condition))
    }

    /// The names that its own stack has.
    pub fn scope(self) -> Scope<'t, 't> {
        self.scenario.template.scope(self.declaration.stack)
    }

    /// A key beside `Type`, such as `Metadata` or `DependsOn`.
    pub fn attribute(self, name: &str) -> Value<'t> {
        self.body().get(name)
    }

    pub fn body(self) -> Value<'t> {
        self.scenario.value_of(self.declaration.entry)
    }

    pub fn properties(self) -> Value<'t> {
        let properties = match self.declaration.plain_properties {
            Some(entry) => self.scenario.map_of(entry),
            None => self.attribute("Properties"),
        };
        if self.declaration.type_name == CDK_CLUSTER {
            properties.get("Config").as_api_request()
        } else {
            properties
        }
    }

    /// A property, by its dotted path.
    pub fn get(self, path: &str) -> Value<'t> {
        self.properties().at(path)
    }

    /// The span of the logical ID.
    pub fn span(self) -> Span {
        self.declaration.entry.key.span
    }
}
