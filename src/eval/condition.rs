//! The functions that yield true or false.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::functions::{Evaluated, Mode};
use super::{Branch, HOLE, Hole, Input, Limit, Scenario, Text};
use crate::syntax::Node;
use crate::template::{Call, Function, Provider};

impl<'t> Scenario<'t> {
    /// Whether the condition that `name` names holds.
    pub(super) fn holds(&'t self, name: &'t Node<'t>) -> bool {
        let text = name.as_str().or_else(|| self.evaluate_text(name, Mode::Branch).known());
        let Some(condition) =
            text.and_then(|text| self.template.scope_at(name.span).condition_index(text))
        else {
            return self.guess(name);
        };
        if self.open_conditions.borrow().contains(&condition) {
            self.exceed(Limit::Cycle, name.span);
            return self.guess(name);
        }
        let tell = || {
            self.open_conditions.borrow_mut().push(condition);
            let holds = self.truth(&self.template.conditions[condition].value, Mode::Branch);
            self.open_conditions.borrow_mut().pop();
            holds == Some(true)
        };
        // If it only serves another it has no memo, which for a chain would grow with its square.
        let is_outermost = self.open_conditions.borrow().is_empty();
        let told = self.run.borrow().told(condition);
        let holds = told.unwrap_or_else(|| {
            let holds =
                if is_outermost { self.conditions.get(self, condition, tell) } else { tell() };
            self.run.borrow_mut().tell(condition, holds);
            holds
        });
        if is_outermost {
            self.note(Branch { condition, holds, site: name.span });
        }
        holds
    }

    /// `None` only when peeking: otherwise what cannot be told becomes a choice.
    pub(super) fn truth(&'t self, node: &'t Node<'t>, mode: Mode) -> Option<bool> {
        let told = self.nested(node.span, || self.tell(node, mode)).flatten();
        match mode {
            Mode::Peek(_) => told,
            _ => told.or_else(|| Some(self.guess(node))),
        }
    }

    fn tell(&'t self, node: &'t Node<'t>, mode: Mode) -> Option<bool> {
        let text = |node| self.evaluate_text(node, mode);
        let call = Call::of(node);
        match call.map(|call| (call.function, call.arguments())) {
            Some((Function::Condition, [name])) if !matches!(mode, Mode::Peek(_)) => {
                Some(self.holds(name))
            }
            Some((Function::Not, [operand])) => self.truth(operand, mode).map(|holds| !holds),
            Some((Function::And, all)) => settle(false, all.iter().map(|n| self.truth(n, mode))),
            Some((Function::Or, all)) => settle(true, all.iter().map(|n| self.truth(n, mode))),
            Some((Function::Equals, [left, right])) => self.equal(text(left), text(right)),
            // Lists of instance types run to hundreds of literals.
            Some((Function::Contains, [list, item]))
                if let (Some(items), Some(wanted)) = (list.as_list(), text(item).known())
                    && items
                        .iter()
                        .all(|item| item.as_scalar().is_some_and(|s| s.as_boolean().is_none())) =>
            {
                Some(items.iter().any(|item| item.as_str() == Some(wanted)))
            }
            Some((Function::Contains, [list, item])) => {
                self.contains(&self.members(list, mode)?, text(item))
            }
            Some((Function::EachMemberEquals, [list, item])) => {
                settle(false, self.members(list, mode)?.iter().map(|m| self.equal(*m, text(item))))
            }
            Some((Function::EachMemberIn, [list, allowed])) => {
                let allowed = self.members(allowed, mode)?;
                settle(false, self.members(list, mode)?.iter().map(|m| self.contains(&allowed, *m)))
            }
            _ => text(node).known()?.parse().ok(),
        }
    }

    fn members(&'t self, list: &'t Node<'t>, mode: Mode) -> Option<Vec<Text<'t>>> {
        match self.evaluate(list, mode).1 {
            Evaluated::List(items) => {
                Some(items.iter().map(|i| self.evaluate_text(i, mode)).collect())
            }
            Evaluated::Strings { items, is_whole: true } => Some(items.to_vec()),
            _ => None,
        }
    }

    fn contains(&self, list: &[Text<'t>], item: Text<'t>) -> Option<bool> {
        settle(true, list.iter().map(|member| self.equal(*member, item)))
    }

    fn equal(&self, left: Text<'t>, right: Text<'t>) -> Option<bool> {
        let (partial, known) = match (left.known(), right.known()) {
            (Some(left), Some(right)) => return Some(left == right),
            (None, None) => return left.is_same(right).then_some(true),
            (None, Some(known)) => (left, known),
            (Some(known), None) => (right, known),
        };
        if known.is_empty()
            && partial.holes().any(Hole::is_one_value)
            && !matches!(partial.as_hole(), Some(Hole::Parameter(_)))
        {
            return Some(false);
        }
        let input = match partial.as_hole() {
            Some(Hole::Parameter(parameter))
                if matches!(parameter.provider, Provider::Deployer) =>
            {
                Input::Parameter(parameter.index)
            }
            Some(Hole::Pseudo(name)) if let Some(input) = Input::pseudo(name) => input,
            _ => {
                let mut stretches = partial.as_str().split(HOLE);
                let fits =
                    known.starts_with(stretches.next()?) && known.ends_with(stretches.next_back()?);
                return (!fits).then_some(false);
            }
        };
        // The input is "anything else" here, which rules out its other candidates.
        self.domain(input)?.has_value(known).then_some(false)
    }

    fn guess(&self, test: &Node) -> bool {
        // The same words mean something else in another stack, or another pass of a loop.
        let region = self.template.region_at(test.span).map_or(0, |region| region.start);
        self.choose(Input::Comparison(fingerprint(test) ^ region as u64)).option == 1
    }
}

/// Three-valued `or` (when `decisive` is true) or `and`, which stops at the first decisive operand.
fn settle(decisive: bool, operands: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(!decisive);
    for operand in operands {
        match operand {
            Some(value) if value == decisive => return operand,
            Some(_) => {}
            None => result = None,
        }
    }
    result
}

/// The same for the same expression, whichever form and operand order it is written in.
pub(super) fn fingerprint(node: &Node) -> u64 {
    let mut hasher = FxHasher::default();
    match Call::of(node) {
        Some(call) => {
            let mut operands: Vec<u64> = call.arguments().iter().map(fingerprint).collect();
            if call.function == Function::Equals {
                operands.sort_unstable();
            }
            (call.name, operands).hash(&mut hasher);
        }
        None => {
            node.as_str().hash(&mut hasher);
            let items = node.as_list().unwrap_or_default().iter();
            let children = items.chain(node.entries().map(|entry| &entry.value));
            children.for_each(|child| fingerprint(child).hash(&mut hasher));
        }
    }
    hasher.finish()
}
