//! Which version a stack moves to. EKS takes one minor version at a time.

use std::fmt;

use super::Topic;
use super::draft::View;
use super::holders::Holder;
use crate::catalog::Version;
use crate::finding::Location;
use crate::rules::{listed, version_parameters};

#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// `None` asks for each stack's next step.
    pub target: Option<Version>,
    /// Nothing is running, so any jump will do and nothing is replaced.
    pub is_new_stack: bool,
}

/// A move that EKS would refuse for a running cluster.
#[derive(Debug)]
pub struct Refusal {
    pub location: Location,
    pub from: Version,
    pub to: Version,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { location, from, to } = self;
        write!(f, "{}:{}: ", location.path(), location.start.line)?;
        if to < from {
            return write!(f, "{from} to {to} is a downgrade");
        }
        let steps = std::iter::successors(Some(from.next()), |it| (it < to).then(|| it.next()));
        let steps = listed(steps.map(|step| format!("`--to {step}`")), "then");
        write!(f, "{from} to {to} takes {} steps; deploy after each: {steps}", to.ahead_of(*from))
    }
}

/// A version that is in use.
pub(super) struct Standing {
    version: Version,
    is_of_cluster: bool,
    is_retired: bool,
    /// The oldest supported version after it, or else itself.
    next: Version,
    location: Location,
}

/// Those of the clusters and the nodes, or else those that are passed on out of sight.
pub(super) fn standings(view: &View, holders: &[Holder]) -> Vec<Standing> {
    let (model, terms) = (view.model, view.model.terms);
    let standing = |version: Version, span, is_of_cluster| Standing {
        version,
        is_of_cluster,
        is_retired: terms.is_retired(version),
        next: terms.calendar.supported(terms.today).find(|it| *it > version).unwrap_or(version),
        location: view.entry(Topic::Untouched, span, String::new()).into_note().location,
    };
    let in_use = holders.iter().filter(|holder| holder.is_in_use(model.template));
    let held: Vec<Standing> = in_use
        .filter_map(|it| Some(standing(it.version()?, it.text.span(), it.pool.is_none())))
        .collect();
    if !held.is_empty() {
        return held;
    }
    let defaults = version_parameters(model).into_iter().filter_map(|found| {
        let default = found.parameter.default?;
        Some(standing(found.offer(default)?, default.span, false))
    });
    defaults.collect()
}

impl Request {
    /// The version to move to, if one is asked for or follows from those in use.
    pub(super) fn target_for(
        self,
        mut standings: Vec<Standing>,
    ) -> Result<Option<Version>, Vec<Refusal>> {
        // Nodes may lag behind their cluster, and catch up in one step.
        if standings.iter().any(|it| it.is_of_cluster) {
            standings.retain(|it| it.is_of_cluster);
        }
        let Some(to) = self.target else { return Ok(standings.iter().map(|it| it.next).min()) };
        // EKS has moved a cluster on from a retired version by itself, to one that is not known.
        standings.retain(|it| {
            !self.is_new_stack && !it.is_retired && !(0..=1).contains(&to.ahead_of(it.version))
        });
        let refusal = |Standing { location, version, .. }| Refusal { location, from: version, to };
        if standings.is_empty() {
            Ok(Some(to))
        } else {
            Err(standings.into_iter().map(refusal).collect())
        }
    }
}
