//! Results that are shared by all the scenarios that agree on what they depend on.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Branch, Choice, Scenario, Trail};

/// For each key, a decision tree over the inputs that computing its value read.
pub struct Memo<K, V> {
    tree: RefCell<Tree<K, V>>,
}

struct Tree<K, V> {
    /// Only those that do not lead to the very next step.
    edges: FxHashMap<Edge<K>, usize>,
    steps: Vec<Step<V>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edge<K> {
    Root(K),
    Answer { step: usize, option: usize },
}

enum Step<V> {
    /// With the option that leads to the next step.
    Ask(Choice),
    Done(V, Vec<Branch>),
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { tree: RefCell::new(Tree { edges: FxHashMap::default(), steps: Vec::new() }) }
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Memo<K, V> {
    /// Either way, the scenario ends up having read what `compute` reads.
    pub fn get(&self, scenario: &Scenario, key: K, compute: impl FnOnce() -> V) -> V {
        let reads = scenario.run.borrow().reads();
        if let Some(value) = self.replay(scenario, key) {
            return value;
        }
        let mark = scenario.run.borrow_mut().mark(reads);
        let value = compute();
        let Trail { choices, branches } = scenario.run.borrow_mut().read_since(&mark);
        self.store(key, &choices, Step::Done(value.clone(), branches));
        value
    }

    fn replay(&self, scenario: &Scenario, key: K) -> Option<V> {
        let tree = self.tree.borrow();
        let mut step = *tree.edges.get(&Edge::Root(key))?;
        loop {
            match &tree.steps[step] {
                Step::Ask(asked) => {
                    step = tree.after(step, scenario.choose(asked.input).option)?;
                }
                Step::Done(value, branches) => {
                    branches.iter().for_each(|branch| scenario.note(*branch));
                    return Some(value.clone());
                }
            }
        }
    }

    fn store(&self, key: K, mut choices: &[Choice], done: Step<V>) {
        let tree = &mut *self.tree.borrow_mut();
        let mut edge = Edge::Root(key);
        let mut known = tree.edges.get(&edge).copied();
        while let Some(step) = known {
            let Some((choice, rest)) = choices.split_first() else { return };
            (edge, choices) = (Edge::Answer { step, option: choice.option }, rest);
            known = tree.after(step, choice.option);
        }
        tree.edges.insert(edge, tree.steps.len());
        tree.steps.extend(choices.iter().copied().map(Step::Ask).chain([done]));
    }
}

impl<K: Eq + Hash, V> Tree<K, V> {
    fn after(&self, step: usize, option: usize) -> Option<usize> {
        match self.steps[step] {
            Step::Ask(asked) if asked.option == option => Some(step + 1),
            _ => self.edges.get(&Edge::Answer { step, option }).copied(),
        }
    }
}
