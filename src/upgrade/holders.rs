//! The places that hold a stack's Kubernetes version.

use super::release::is_of_other_image;
use super::rewrite::origin;
use crate::catalog::Version;
use crate::eks::{CLUSTER, ImageSource, Model, Pool};
use crate::eval::{Resource, Text};
use crate::source::Span;
use crate::template::{Call, Function, Template};

/// What a cluster or a pool takes for its version in some scenario.
#[derive(Clone, Copy)]
pub(super) struct Holder<'t> {
    pub text: Text<'t>,
    pub resource: Resource<'t>,
    /// `None` for a cluster.
    pub pool: Option<Pool<'t>>,
    /// Whether it is found in the scenario nearest to the defaults.
    pub is_default: bool,
}

impl Holder<'_> {
    pub fn version(&self) -> Option<Version> {
        Version::leading(self.text.known()?)
    }

    pub fn scalar(&self) -> Option<Span> {
        origin(self.text).map(|(scalar, _)| scalar.span)
    }

    /// Whether it is deployed, as against one of the versions that a parameter or a mapping offers.
    pub fn is_in_use(&self, template: &Template) -> bool {
        !template.merely_offers(self.text.span())
            && (self.is_default || self.table(template).is_none())
    }

    /// The name of the mapping that holds it under a version as a key.
    pub fn table<'t>(&self, template: &Template<'t>) -> Option<&'t str> {
        let span = self.text.span();
        let mapping = template.scope_at(span).root().get("Mappings")?.as_map()?.written_at(span)?;
        let maps = mapping.value.path_to(span).into_iter().filter_map(|node| node.as_map());
        let mut keys = maps.filter_map(|map| map.written_at(span));
        keys.any(|entry| Version::parse(entry.name()).is_some()).then(|| mapping.name())
    }
}

/// What a look-up yields for a region or an account without a row, where nothing is deployed
/// unless a fourth argument gives a default.
fn is_unlisted(template: &Template, text: Text) -> bool {
    let call = || Call::of(template.scope_at(text.span()).root().path_to(text.span()).pop()?);
    text.as_hole().is_some()
        && call()
            .is_some_and(|call| call.function == Function::FindInMap && call.arguments().len() == 3)
}

pub(super) fn holders<'t>(model: &'t Model<'t>) -> Vec<Holder<'t>> {
    let mut holders = Vec::new();
    let mut follow = |resource: Resource<'t>, pool, find: &dyn Fn() -> Option<Text<'t>>| {
        let found = model.scenario.explore(|| resource.exists().then(find)?).outcomes;
        let mut texts: Vec<Text> = found.into_iter().map(|outcome| outcome.value).collect();
        texts.retain(|text| !model.template.merely_compares(text.span()));
        let default = texts.first().map(|text| text.span());
        if texts.iter().any(|text| text.known().is_some()) {
            texts.retain(|text| !is_unlisted(model.template, *text));
        }
        texts.sort_by_key(|text| text.span());
        texts.dedup_by_key(|text| text.span());
        let filled = texts.into_iter().filter(|text| !text.is_empty());
        holders.extend(filled.map(|text| Holder {
            text,
            resource,
            pool,
            is_default: default == Some(text.span()),
        }));
    };
    for cluster in model.scenario.declared(CLUSTER) {
        follow(cluster, None, &|| cluster.get("Version").text());
    }
    for pool in model.declared_pools() {
        if pool.is_managed() {
            follow(pool.resource, Some(pool), &|| pool.get("Version").text());
            follow(pool.resource, Some(pool), &|| {
                pool.looked_up_release()
                    .filter(|_| !is_of_other_image(pool))
                    .map(|(text, path)| text.part(path.version))
            });
        }
        follow(pool.resource, Some(pool), &|| match pool.image().source {
            ImageSource::Path(text, path) => Some(text.part(path.version)),
            _ => None,
        });
    }
    holders
}
