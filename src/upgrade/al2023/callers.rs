//! Keeping parent stacks and parameter files in step with a template whose parameters have changed.

use super::arguments::EXTRA_ARGS;
use super::cluster_fact::{Fact, Source};
use super::parameters::{Names, Parameters, Purpose, Required, Successor};
use crate::edit::Fragment;
use crate::eks::{Cluster, Model, Pool};
use crate::eval::Text;
use crate::syntax::{Entry, Node};
use crate::template::{Declaration, Scope, referent};
use crate::upgrade::context::{ResourceId, place_of};
use crate::upgrade::draft::View;
use crate::upgrade::rewrite::{Obstacle, Rewrite, push_new};
use crate::upgrade::{Context, Topic};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::upgrade) enum Amendment {
    Required(Required),
    Replaced(Successor),
}

impl Amendment {
    /// That of the parameter that it brings.
    pub fn name(&self) -> &str {
        match self {
            Self::Required(Required { name, .. }) | Self::Replaced(Successor { name, .. }) => name,
        }
    }
}

/// Mends one caller, which may amend that caller's own parameters. Run it until nothing changes.
pub(in crate::upgrade) fn follow_amendments(
    view: &View,
    context: &mut Context,
) -> Result<Rewrite, Obstacle> {
    let (template, mut rewrite) = (view.model.template, Rewrite::default());
    let amendments = |scope: Scope, context: &Context| -> Vec<Amendment> {
        let (file, _) = place_of(template, scope.root().span);
        context.amendments.iter().filter(|(of, _)| *of == file).map(|(_, it)| it.clone()).collect()
    };
    for scope in template.scopes() {
        let mut parent = Parent {
            model: view.model,
            scope,
            rewrite: &mut rewrite,
            own: Parameters::default(),
            names: Names::default(),
            outputs: Vec::new(),
        };
        for child in template.scopes() {
            if let Some(creator) = child.creator().filter(|creator| creator.stack == scope.index) {
                parent.serve(creator, child, &amendments(child, context))?;
            }
        }
        parent.finish(context)?;
        if !rewrite.changes.is_empty() {
            return Ok(rewrite);
        }
    }
    for amendment in amendments(template.scope(0), context) {
        serve_deployer(view, &amendment, context, &mut rewrite)?;
    }
    Ok(rewrite)
}

struct Parent<'t, 'r> {
    model: &'t Model<'t>,
    scope: Scope<'t, 't>,
    rewrite: &'r mut Rewrite,
    own: Parameters,
    names: Names,
    /// Those that nested stacks gain, by their indexes.
    outputs: Vec<(usize, (String, Fragment))>,
}

impl<'t> Parent<'t, '_> {
    fn serve(
        &mut self,
        creator: &'t Declaration<'t>,
        child: Scope,
        amendments: &[Amendment],
    ) -> Result<(), Obstacle> {
        let Some(properties) = creator.body().get("Properties") else { return Ok(()) };
        let passed = |name: &str| properties.get("Parameters")?.entry(name);
        let mut added = Vec::new();
        for amendment in amendments {
            match amendment {
                Amendment::Required(new) if passed(&new.name).is_none() => {
                    added.push((new.name.clone(), self.provide(new, creator, child)));
                    let text = format!("`{}` is passed `{}`", creator.name, new.name);
                    self.rewrite.remark(Topic::Changed, &creator.entry.key, text);
                }
                Amendment::Replaced(new) if let Some(entry) = passed(&new.old) => {
                    self.pass_anew(creator, entry, new)?
                }
                _ => {}
            }
        }
        self.rewrite.extend_section(properties, "Parameters", usize::MAX, added);
        Ok(())
    }

    /// From the cluster, if this template or one that it nests has it, and else from a new parameter.
    fn provide(
        &mut self,
        required: &Required,
        creator: &'t Declaration<'t>,
        child: Scope,
    ) -> Fragment {
        let (model, fact) = (self.model, required.fact);
        let is_beneath = |scope: Scope| {
            let mut lineage = std::iter::successors(Some(scope), |it| {
                Some(model.template.scope(it.creator()?.stack))
            });
            lineage.any(|it| it.index == child.index)
        };
        let pool = model.declared_pools().find(|it| {
            ResourceId::of(it.resource) == required.pool && is_beneath(it.resource.scope())
        });
        let cluster = pool.and_then(Pool::certain_cluster);
        if let Some(value) = cluster.and_then(|cluster| self.take_from(cluster, fact)) {
            return value;
        }
        let cluster_name = |pool: Pool| Some(pool.cluster_names().first()?.to_string());
        let cluster_name = model.scenario.first(|| pool.and_then(cluster_name)).unwrap_or_default();
        let name = self.names.of(model.scenario.resource(creator), fact, &cluster_name);
        self.own.require(Required { name: name.clone(), ..required.clone() });
        Fragment::call("Ref", Fragment::Text(name))
    }

    fn take_from(&mut self, cluster: Cluster<'t>, fact: Fact) -> Option<Fragment> {
        let (resource, home) = (cluster.resource, cluster.resource.scope());
        let value = self.model.scenario.first(|| match fact.source(cluster)? {
            Source::Attribute(name) => Some(Fragment::get_att(resource.name(), name)),
            Source::Property(value) => value.written().map(Fragment::copy),
        });
        let value = value.filter(|_| resource.declaration.condition.is_none())?;
        if home.index == self.scope.index {
            return Some(value);
        }
        let creator =
            home.creator().filter(|it| it.stack == self.scope.index && it.condition.is_none())?;
        let mut outputs = home.root().get("Outputs").into_iter().flat_map(|all| all.entries());
        let existing =
            outputs.find(|it| it.value.get("Value").is_some_and(|own| is_spelled(own, &value)));
        let name = existing.map_or(fact.name(), Entry::name);
        if existing.is_none() {
            home.output(name).is_none().then_some(())?;
            push_new(
                &mut self.outputs,
                (home.index, (name.to_owned(), Fragment::map([("Value", value)]))),
            );
        }
        Some(Fragment::get_att(creator.name, &format!("Outputs.{name}")))
    }

    fn pass_anew(
        &mut self,
        creator: &'t Declaration<'t>,
        entry: &'t Entry<'t>,
        new: &Successor,
    ) -> Result<(), Obstacle> {
        let own = referent(&entry.value).and_then(|name| self.scope.parameter(name));
        let value = match own.filter(|own| own.allowed_values.is_empty()) {
            Some(own) => {
                let default =
                    own.default.map(|it| carried_over(Text::written(it), new)).transpose()?;
                let user = self.model.scenario.resource(creator);
                let successor = Successor {
                    fixes_old_default: new.fixes_old_default,
                    adds_to_own_flags: new.adds_to_own_flags,
                    ..Successor::new(user, own, new.purpose, default)?
                };
                let reference = Fragment::call("Ref", Fragment::text(&successor.name));
                self.own.replace(successor, entry.value.span);
                reference
            }
            None if entry.value.as_scalar().is_some() => {
                Fragment::Text(carried_over(Text::written(&entry.value), new)?)
            }
            None => {
                return Err(Obstacle::at(
                    &entry.value,
                    format!("what is passed as `{}` is computed", new.old),
                ));
            }
        };
        self.rewrite.replace(&entry.key, Fragment::text(&new.name));
        self.rewrite.replace(&entry.value, value);
        self.rewrite.remark(
            Topic::Changed,
            &entry.key,
            format!("`{}` is passed in place of `{}`", new.name, new.old),
        );
        Ok(())
    }

    fn finish(self, context: &mut Context) -> Result<(), Obstacle> {
        self.own.still_used(self.scope, &[&self.own]).map_or(Ok(()), Err)?;
        self.own.declare(self.scope, context, self.rewrite);
        for scope in self.model.template.scopes() {
            let gained = self.outputs.iter().filter(|(stack, _)| *stack == scope.index);
            self.rewrite.extend_section(
                scope.root(),
                "Outputs",
                usize::MAX,
                gained.map(|(_, it)| it.clone()).collect(),
            );
        }
        Ok(())
    }
}

/// Whether the node is this value, in the short or the long form of `Fn::GetAtt`.
fn is_spelled(node: &Node, value: &Fragment) -> bool {
    let copy = Fragment::copy(node);
    match &copy {
        Fragment::Call(name, path)
            if let ("GetAtt", Fragment::Text(path)) = (name.as_str(), &**path) =>
        {
            path.split_once('.')
                .is_some_and(|(resource, name)| Fragment::get_att(resource, name) == *value)
        }
        _ => copy == *value,
    }
}

/// Rewrites a parameter file, or else says what whoever deploys has to pass.
fn serve_deployer(
    view: &View,
    amendment: &Amendment,
    context: &Context,
    rewrite: &mut Rewrite,
) -> Result<(), Obstacle> {
    let (name, advice) = match amendment {
        Amendment::Required(Required { name, fact, .. }) => {
            (name, format!("pass the new parameter `{name}`. {}", fact.description()))
        }
        Amendment::Replaced(new @ Successor { old, name, purpose, .. }) => {
            if let Some((key, value)) = view.supplied.iter().find(|(key, _)| key.as_str() == old) {
                let carried = carried_over(*value, new)?;
                rewrite.overwrite(view.model.template, *key, name)?;
                if carried != value.as_str() {
                    rewrite.overwrite(view.model.template, *value, &carried)?;
                }
                rewrite.remark(
                    Topic::Changed,
                    *key,
                    format!("`{name}` is passed in place of `{old}`"),
                );
            }
            let caveat = match (new.fixes_old_default, new.adds_to_own_flags) {
                (true, _) => ". The other options of the old default now always apply",
                (_, true) => ". They now add to the template's own",
                _ => "",
            };
            (name, format!("pass `{name}` in place of `{old}`. {}{caveat}", purpose.description()))
        }
    };
    match (view.supplied.first(), view.model.template.parameter(name)) {
        (Some((first, _)), _) if matches!(amendment, Amendment::Required(_)) => {
            rewrite.remark(Topic::ByHand, *first, advice)
        }
        (_, Some(parameter)) if context.has_unseen_callers => {
            rewrite.remark(Topic::ByHand, &parameter.entry.key, advice)
        }
        _ => {}
    }
    Ok(())
}

/// What a value of the old parameter is for the new one. Only the kubelet's flags can be carried over.
fn carried_over(old: Text, new: &Successor) -> Result<String, Obstacle> {
    let text = old.as_str().trim();
    let flags = || {
        let value = text.strip_prefix(EXTRA_ARGS)?.strip_prefix(' ')?.trim_start();
        let unquoted =
            ['\'', '"'].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
        unquoted
            .or(Some(value).filter(|it| !it.contains(' ')))
            .filter(|it| !it.contains(['\'', '"', '$', '`']))
    };
    let refusal =
        |harm| Err(Obstacle::at(old, format!("the value passed as `{}` {harm}", new.old)));
    match new.purpose {
        _ if new.fixes_old_default => refusal("leaves out options that its default has".into()),
        _ if new.adds_to_own_flags && flags().is_some() => {
            refusal(format!("overrides the template's own `{EXTRA_ARGS}`"))
        }
        Purpose::KubeletFlags if let Some(flags) = flags().or(text.is_empty().then_some("")) => {
            Ok(flags.to_owned())
        }
        _ => refusal(format!("has no counterpart for `{}`", new.name)),
    }
}
