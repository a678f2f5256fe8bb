//! Moving node pools from Amazon Linux 2 to 2023, each whole or not at all.

mod arguments;
mod callers;
mod cluster_fact;
mod image;
mod leftovers;
mod node_config;
mod parameters;
mod sharing;
mod user_data;

use std::collections::BTreeMap;

use super::context::{Place, ResourceId, place_of};
use super::draft::View;
use super::rewrite::{Obstacle, Rewrite, origin, push_new};
use super::{Context, Topic};
use crate::catalog::Os;
use crate::eks::{ImageSource, LAUNCH_CONFIGURATION, Model, Pool, classify_instance_type};
use crate::eval::{Hole, Scenario};
use crate::rules::to_launch_template;
use crate::source::Span;
use crate::template::{Parameter, Scope};
pub(super) use callers::{Amendment, follow_amendments};
use parameters::{Names, Parameters};

/// All that moving one pool takes.
#[derive(Default)]
struct Conversion {
    rewrite: Rewrite,
    /// Of the pool's own template.
    parameters: Parameters,
}

struct Candidate<'t> {
    pool: Pool<'t>,
    /// The places of the pool, its launch templates and its images. Pools that share one move together.
    shared: Vec<Place>,
    conversion: Result<Conversion, Obstacle>,
}

/// What a pool's image is in one scenario.
#[derive(Clone, Copy)]
enum Kind<'t> {
    Al2,
    /// Whatever the caller passes for this parameter, bootstrapped as Amazon Linux 2 is.
    Supplied(&'t Parameter<'t>),
    /// An AMI ID, or something else out of sight, bootstrapped in the same way.
    Opaque,
    Other,
}

fn kind_of(pool: Pool<'_>) -> Kind<'_> {
    let (image, template) = (pool.image(), pool.model.template);
    let calls_bootstrap = || pool.boot().is_some_and(|boot| !boot.bootstraps.is_empty());
    let is_in_use = || pool.version().is_none_or(|(_, text)| !template.merely_offers(text.span()));
    match (image.os, image.source) {
        (Some(Os::Al2), ImageSource::Default(_)) if !is_in_use() => Kind::Other,
        (Some(Os::Al2), _) => Kind::Al2,
        (None, ImageSource::Unknown(id))
            if pool.is_bootstrapped_by_eks() == Some(false) && calls_bootstrap() =>
        {
            // A look-up would read its keys, and every region would be a scenario.
            match id.mapping().is_none().then(|| id.hole()).flatten() {
                Some(Hole::Parameter(parameter)) => Kind::Supplied(parameter),
                _ => Kind::Opaque,
            }
        }
        _ => Kind::Other,
    }
}

pub(super) fn convert(view: &View, context: &mut Context) -> Rewrite {
    let template = view.model.template;
    let mut candidates: Vec<Candidate> =
        template.scopes().flat_map(|scope| candidates_in(scope, view, context)).collect();
    let bystanders = if candidates.is_empty() {
        Vec::new()
    } else {
        sharing::bystanders(view.model, &candidates)
    };
    while let Some((at, obstacle)) = sharing::entangled(&candidates, &bystanders) {
        candidates[at].conversion = Err(obstacle);
    }
    let (mut rewrite, mut parameters) = (Rewrite::default(), BTreeMap::<usize, Parameters>::new());
    for Candidate { pool, conversion, .. } in candidates {
        match conversion {
            Ok(conversion) => {
                let text = format!("`{}` moves to Amazon Linux 2023", pool.resource.name());
                rewrite.remark(Topic::Changed, pool.resource, text);
                if conversion.rewrite.remarks.iter().any(|it| it.topic == Topic::Disrupted) {
                    context.replaced.insert(ResourceId::of(pool.resource));
                }
                context.roll(pool, &mut rewrite);
                context.converted.insert(ResourceId::of(pool.resource));
                rewrite.absorb(conversion.rewrite);
                parameters
                    .entry(pool.resource.declaration.stack)
                    .or_default()
                    .absorb(conversion.parameters);
            }
            Err(Obstacle { span, reason }) => {
                context.leave(pool.resource, span, &reason, &mut rewrite)
            }
        }
    }
    for (stack, parameters) in parameters {
        parameters.declare(template.scope(stack), context, &mut rewrite);
    }
    rewrite
}

fn candidates_in<'t>(scope: Scope, view: &View<'t>, context: &Context) -> Vec<Candidate<'t>> {
    let is_own = |pool: &Pool| pool.resource.declaration.stack == scope.index;
    let pools: Vec<Pool> = view.model.declared_pools().filter(is_own).collect();
    if pools.is_empty() {
        return Vec::new();
    }
    // User data has to suit whoever deploys the template, so that is read by itself.
    let (template, arena) = (scope.alone(), view.model.scenario.arena);
    let scenario = Scenario::new(&template, arena).classifying(classify_instance_type);
    let model = Model::new(&scenario, view.model.terms);
    let alone: BTreeMap<Span, Pool> =
        model.declared_pools().map(|pool| (pool.resource.span(), pool)).collect();
    let mut names = Names::default();
    let candidate = |pool: Pool<'t>| {
        candidate(pool, alone.get(&pool.resource.span()).copied(), view, context, &mut names)
    };
    pools.into_iter().filter_map(candidate).collect()
}

/// `alone` is the same pool, in its own template by itself.
fn candidate<'t>(
    pool: Pool<'t>,
    alone: Option<Pool>,
    view: &View,
    context: &Context,
    names: &mut Names,
) -> Option<Candidate<'t>> {
    let survey = pool.model.scenario.explore(|| {
        let kind = pool.exists().then(|| kind_of(pool))?;
        let launch = pool.launch().map(|launch| launch.resource.span());
        let word = image::os_word(pool.image()).and_then(origin).map(|(scalar, _)| scalar.span);
        Some((
            kind,
            [Some(pool.resource.span()), launch, word, sharing::base_template(pool.resource)],
        ))
    });
    let kinds = || survey.outcomes.iter().map(|outcome| outcome.value.0);
    kinds().find(|kind| !matches!(kind, Kind::Other))?;
    let mut shared = Vec::new();
    for span in survey.outcomes.iter().flat_map(|outcome| outcome.value.1).flatten() {
        push_new(&mut shared, place_of(pool.model.template, span));
    }
    let mut conversion = Conversion::default();
    let mut attempt = || {
        let obstacle = |reason| Err(Obstacle::at(pool.resource, reason));
        if context.is_untouched(pool.resource) || !survey.is_complete {
            return obstacle("too many parameter values bear on it");
        }
        convert_image(
            pool,
            kinds().any(|kind| matches!(kind, Kind::Al2)),
            context,
            &mut conversion,
        )?;
        let Some(alone) = alone else {
            return obstacle("its user data comes from another template");
        };
        user_data::convert(alone, &ResourceId::of(pool.resource), names, &mut conversion)?;
        let mut trial = conversion.rewrite.clone();
        conversion.parameters.declare(pool.resource.scope(), &mut Context::default(), &mut trial);
        match view.can_apply(&trial.changes) {
            true => Ok(()),
            false => obstacle(
                "its NodeConfig would differ between parameter values, or an edit would lose a \
                 comment or reach through an anchor",
            ),
        }
    };
    Some(Candidate { pool, shared, conversion: attempt().map(|()| conversion) })
}

/// Follows the image across the stack's files. `has_al2` if it is Amazon Linux 2 in any scenario.
fn convert_image(
    pool: Pool,
    has_al2: bool,
    context: &Context,
    conversion: &mut Conversion,
) -> Result<(), Obstacle> {
    let mut convert = || {
        match kind_of(pool) {
            Kind::Other => return Ok(()),
            Kind::Al2 => image::convert(pool, context, &mut conversion.rewrite)?,
            Kind::Supplied(parameter) if has_al2 => {
                let text = format!(
                    "an AMI passed as `{}` has to be Amazon Linux 2023 now",
                    parameter.name
                );
                conversion.rewrite.remark(Topic::ByHand, &parameter.entry.key, text);
            }
            Kind::Supplied(_) => image::ask_anew(pool, conversion)?,
            Kind::Opaque => return Err(image::unknown(pool)),
        }
        match pool.launch().filter(|launch| launch.resource.is(LAUNCH_CONFIGURATION)) {
            Some(launch) => to_launch_template(launch)
                .map(drop)
                .map_err(|why| Obstacle::at(launch.resource, why)),
            None => Ok(()),
        }
    };
    let failure = pool.model.scenario.first(|| pool.exists().then(&mut convert)?.err());
    failure.map_or(Ok(()), Err)
}
