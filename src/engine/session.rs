//! Running the rules over one template, or one stack of them, in one deployment.

use rustc_hash::FxHashSet;

use super::verdict::{Verdict, weigh};
use crate::config::Settings;
use crate::eks::{CLUSTER, Cluster, Model};
use crate::eval::{Input, Limit, MAX_SCENARIOS, Resource, Scenario};
use crate::finding::{Draft, Findings};
use crate::rules::template::INCOMPLETE_CHECK;
use crate::rules::{Check, Rule};
use crate::source::Span;
use crate::template::Provider;

pub(super) struct Raised<'t> {
    pub rule: &'static Rule,
    /// The resource that the rule was looking at.
    pub subject: Option<Resource<'t>>,
    pub verdict: Verdict,
}

impl Raised<'_> {
    /// A finding that holds in every scenario.
    pub fn plain(rule: &'static Rule, draft: Draft) -> Self {
        Self {
            rule,
            subject: None,
            verdict: Verdict { draft, when: Vec::new(), depends_on_inputs: false },
        }
    }
}

pub(super) struct Session<'t> {
    model: &'t Model<'t>,
    /// A policy can tell apart the instance types that native rules treat alike.
    for_policies: &'t Scenario<'t>,
    raised: Vec<Raised<'t>>,
    /// The first subject that had too many scenarios.
    cut_short: Option<Span>,
}

impl<'t> Session<'t> {
    /// What the rules find, without what another rule's finding covers.
    pub fn run(
        model: &'t Model<'t>,
        for_policies: &'t Scenario<'t>,
        settings: &Settings,
    ) -> Vec<Raised<'t>> {
        let mut session = Self { model, for_policies, raised: Vec::new(), cut_short: None };
        for rule in Rule::all()
            .filter(|rule| settings.rules.includes(rule))
            .chain(settings.rules.policy_rules())
        {
            rule.checks.iter().for_each(|check| session.check(rule, check));
        }
        session.note_limits();
        uncovered(session.raised)
    }

    fn check(&mut self, rule: &'static Rule, check: &Check) {
        let model = self.model;
        let of_types =
            |types: &'static [&str]| types.iter().flat_map(|name| model.scenario.declared(name));
        match *check {
            Check::Template(check) => self.judge(rule, None, || true, |found| check(model, found)),
            Check::Resource(types, check) => of_types(types).for_each(|one| {
                self.judge(rule, Some(one), || one.exists(), |found| check(model, one, found));
            }),
            Check::Declared(types, check) => of_types(types).for_each(|one| {
                self.judge(rule, Some(one), || true, |found| check(model, one, found));
            }),
            Check::Parameter(check) => {
                for parameter in
                    model.template.parameters.iter().filter(|p| !p.allowed_values.is_empty())
                {
                    let is_supplied =
                        model.scenario.supplied(Input::Parameter(parameter.index)).is_some();
                    if is_supplied || matches!(parameter.provider, Provider::Parent(_)) {
                        let creator = model
                            .template
                            .scope(parameter.stack)
                            .creator()
                            .map(|c| model.scenario.resource(c));
                        self.judge(
                            rule,
                            creator,
                            || creator.is_none_or(Resource::exists),
                            |found| check(model, parameter, found),
                        );
                    }
                }
            }
            Check::Cluster(check) => of_types(&[CLUSTER]).for_each(|resource| {
                let cluster = Cluster { model, resource };
                self.judge(
                    rule,
                    Some(resource),
                    || resource.exists(),
                    |found| check(cluster, found),
                );
            }),
            Check::Pool(check) => model.declared_pools().for_each(|pool| {
                self.judge(rule, Some(pool.resource), || pool.exists(), |found| check(pool, found));
            }),
            Check::Change(..) => {}
            Check::Policy(program) => program.subjects(self.for_policies).for_each(|one| {
                self.judge(
                    rule,
                    one.resource(),
                    || one.exists(),
                    |found| program.check(&one, found),
                );
            }),
        }
    }

    fn judge(
        &mut self,
        rule: &'static Rule,
        subject: Option<Resource<'t>>,
        exists: impl Fn() -> bool,
        check: impl Fn(&mut Findings),
    ) {
        let scenario =
            if rule.origin().is_some() { self.for_policies } else { self.model.scenario };
        let run = || {
            let mut findings = Findings::default();
            exists().then(|| check(&mut findings))?;
            Some(findings.0)
        };
        let exploration = scenario.explore_if_any(|drafts| !drafts.is_empty(), run);
        if !exploration.is_complete {
            self.cut_short.get_or_insert(subject.map_or_else(Span::default, Resource::span));
        }
        if exploration.outcomes.iter().any(|outcome| !outcome.value.is_empty()) {
            let raise = |verdict| Raised { rule, subject, verdict };
            self.raised.extend(weigh(scenario, subject, exploration, run).into_iter().map(raise));
        }
    }

    fn note_limits(&mut self) {
        let mut limits = Findings::default();
        if let Some(span) = self.cut_short {
            let message = format!(
                "this passes the limit of {MAX_SCENARIOS} combinations of parameter values, and only those nearest to the defaults were checked"
            );
            limits.report(span, message);
        }
        if let Some((limit, span)) = self.model.scenario.exceeded().or(self.for_policies.exceeded())
        {
            let part = if matches!(limit, Limit::Boot(..)) { "the rest " } else { "" };
            limits.report(span, format!("this {limit}, and {part}was taken as unknown"));
        }
        self.raised
            .extend(limits.0.into_iter().map(|draft| Raised::plain(&INCOMPLETE_CHECK, draft)));
    }
}

pub(super) fn uncovered(mut raised: Vec<Raised>) -> Vec<Raised> {
    let span = |one: &Raised| one.verdict.draft.span;
    raised.sort_by_key(span);
    let mut covered = FxHashSet::default();
    for (rule, cover) in raised.iter().flat_map(|one| &one.verdict.draft.covered) {
        let first = raised.partition_point(|one| span(one).start() < cover.start());
        let near =
            raised[first..].iter().map(span).take_while(|inner| inner.start() <= cover.end());
        covered.extend(near.filter(|inner| cover.contains(*inner)).map(|inner| (*rule, inner)));
    }
    raised.retain(|one| !covered.contains(&(one.rule.name, span(one))));
    raised
}
