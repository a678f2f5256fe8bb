//! Pools that cannot move, since something that stays would move with them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::parameters::Parameters;
use super::{Candidate, image};
use crate::eks::{INSTANCE, Image, LAUNCH_CONFIGURATION, LAUNCH_TEMPLATE, Launch, Model};
use crate::eval::Resource;
use crate::source::Span;
use crate::upgrade::context::{Place, place_of};
use crate::upgrade::rewrite::{Obstacle, origin};

/// What is launched, but is no pool to convert: a bastion, say.
pub(super) struct Bystander<'t> {
    name: &'t str,
    /// The places of its image, and of the launch template that it builds on.
    shared: Vec<Place>,
}

pub(super) fn bystanders<'t>(model: &'t Model<'t>, candidates: &[Candidate]) -> Vec<Bystander<'t>> {
    let place = |span| place_of(model.template, span);
    let taken: FxHashSet<&Place> = candidates.iter().flat_map(|it| &it.shared).collect();
    let launched = [INSTANCE, LAUNCH_TEMPLATE, LAUNCH_CONFIGURATION]
        .into_iter()
        .flat_map(|type_name| model.scenario.declared(type_name));
    let bystander = |resource: Resource<'t>| {
        let outcomes = model.scenario.explore(|| {
            let image = resource.exists().then(|| Launch { model, resource }.get("ImageId"))?;
            let word = image::os_word(Image::of_id(image)).and_then(origin);
            Some([word.map(|(scalar, _)| scalar.span), base_template(resource)])
        });
        let spans = outcomes.outcomes.into_iter().flat_map(|outcome| outcome.value).flatten();
        Bystander { name: resource.name(), shared: spans.map(place).collect() }
    };
    launched.filter(|it| !taken.contains(&place(it.span()))).map(bystander).collect()
}

/// The launch template that an instance takes all from that it does not set itself.
pub(super) fn base_template(resource: Resource) -> Option<Span> {
    let reference = resource.is(INSTANCE).then(|| resource.get("LaunchTemplate"))?;
    let mut names = ["LaunchTemplateId", "LaunchTemplateName"].into_iter();
    names.find_map(|key| reference.get(key).resource()).map(Resource::span)
}

/// A pool that could move, but shares something with what stays.
pub(super) fn entangled(
    candidates: &[Candidate],
    bystanders: &[Bystander],
) -> Option<(usize, Obstacle)> {
    let failed = candidates.iter().filter(|it| it.conversion.is_err());
    let staying = (failed.map(|it| (it.pool.resource.name(), &it.shared)))
        .chain(bystanders.iter().map(|it| (it.name, &it.shared)));
    let mut users = FxHashMap::default();
    for (name, places) in staying {
        places.iter().for_each(|place| _ = users.entry(place).or_insert(name));
    }
    candidates.iter().enumerate().find_map(|(at, candidate)| {
        let (conversion, resource) = (candidate.conversion.as_ref().ok()?, candidate.pool.resource);
        if let Some(name) = candidate.shared.iter().find_map(|place| users.get(place)) {
            let reason =
                format!("it shares its image or launch template with `{name}`, which stays");
            return Some((at, Obstacle::at(resource, reason)));
        }
        let beside = candidates
            .iter()
            .filter(|it| it.pool.resource.declaration.stack == resource.declaration.stack);
        let all: Vec<&Parameters> =
            beside.filter_map(|it| Some(&it.conversion.as_ref().ok()?.parameters)).collect();
        Some((at, conversion.parameters.still_used(resource.scope(), &all)?))
    })
}
