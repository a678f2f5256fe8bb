//! Which resources may name a given one, found without evaluating all of a type each time.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Resource, Scenario};
use crate::syntax::Node;
use crate::template::{Call, Declaration, Function, NESTING_TYPES, Template, for_each_reference};

#[derive(Default)]
pub(super) struct Referrers<'t> {
    /// By the type and property of the referrers, and the type that they refer to.
    indexes: RefCell<FxHashMap<(&'static str, &'static str, &'t str), Index>>,
    /// The stacks and names of what unseen nested stacks are given.
    out_of_sight: OnceCell<FxHashSet<(usize, &'t str)>>,
}

/// Resources by their places in the template.
#[derive(Default)]
struct Index {
    by_target: FxHashMap<usize, Vec<usize>>,
    /// Those whose property has to be evaluated.
    unclear: Vec<usize>,
}

impl<'t> Resource<'t> {
    /// Whether a nested stack that cannot be seen is given it, and so may attach things to it.
    pub fn is_passed_out_of_sight(self) -> bool {
        let Scenario { template, referrers, .. } = self.scenario;
        let passed = referrers.out_of_sight.get_or_init(|| {
            let mut passed = FxHashSet::default();
            let stacks = NESTING_TYPES.iter().flat_map(|(name, _)| template.resources_of(name));
            for unseen in stacks.filter(|stack| stack.child.is_none()) {
                for_each_reference(unseen.body(), &mut |name| {
                    _ = passed.insert((unseen.stack, name))
                });
            }
            passed
        });
        passed.contains(&(self.declaration.stack, self.name()))
    }

    /// The resources of a type, in order and whether or not they exist, except
    /// those whose `property` plainly names other resources of this one's type.
    pub fn possible_referrers(
        self,
        type_name: &'static str,
        property: &'static str,
    ) -> impl Iterator<Item = Self> {
        let Scenario { template, referrers, .. } = self.scenario;
        let (own_type, mut indexes) = (self.declaration.type_name, referrers.indexes.borrow_mut());
        let Index { by_target, unclear } = indexes
            .entry((type_name, property, own_type))
            .or_insert_with(|| Index::of(template, type_name, property, own_type));
        let plain = by_target.get(&self.declaration.index).map_or(&[][..], Vec::as_slice);
        let mut all = [plain, unclear].concat();
        all.sort_unstable();
        all.dedup();
        all.into_iter().map(move |index| self.scenario.resource(&template.resources[index]))
    }
}

impl Index {
    fn of(template: &Template, type_name: &str, property: &str, target_type: &str) -> Self {
        let mut index = Self::default();
        for resource in template.resources_of(type_name) {
            let target = |node| named_by(template, node).filter(|it| it.type_name == target_type);
            let value = resource.body().get("Properties").and_then(|all| all.get(property));
            let targets: Option<Vec<_>> =
                value.and_then(|value| value.one_or_many().iter().map(target).collect());
            match targets {
                Some(targets) => targets.into_iter().for_each(|target| {
                    index.by_target.entry(target.index).or_default().push(resource.index);
                }),
                None => index.unclear.push(resource.index),
            }
        }
        index
    }
}

/// The resource of a `Ref` or `Fn::GetAtt`, unless a loop may give the name another meaning.
fn named_by<'s, 't>(template: &'s Template<'t>, node: &Node) -> Option<&'s Declaration<'t>> {
    let call =
        Call::of(node).filter(|it| matches!(it.function, Function::Ref | Function::GetAtt))?;
    let name = call.arguments().first()?.as_str()?.split('.').next()?;
    template
        .scope_at(node.span)
        .resource(name)
        .filter(|_| template.binding(name, node.span).is_none())
}
