//! What is kept while a node's scripts are followed, and the processes that they run in.

use std::mem;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::Node;
use super::budget::Spent;
use super::files::History;
use super::state::{Process, merge};
use super::{ScriptCache, Site, State, States};
use crate::eval::{Scenario, Text};
use crate::userdata::Boot;

pub struct Machine<'m, 't> {
    pub scenario: &'t Scenario<'t>,
    pub boot: &'m mut Boot<'t>,
    pub(super) scripts: &'m ScriptCache<'t>,
    pub(super) frame: Frame<'t>,
    pub(super) functions: FxHashMap<&'t str, (Text<'t>, Rc<Node>)>,
    pub(super) histories: FxHashMap<&'t str, History>,
    /// The programs that were put on the path.
    pub(super) installed: FxHashSet<&'t str>,
    /// Whether `bootstrap.sh` has been started with `&`.
    pub(super) has_bootstrap_job: bool,
    /// The commands by way of which the current code runs: functions, scripts and cfn-init.
    pub callers: Vec<Text<'t>>,
    /// What would have to go for the current command to go.
    pub site: Option<Site<'t>>,
    /// Above zero where an exit status is being tested, so that `set -e` does not apply.
    pub(super) testing: usize,
    /// What the previous stage of a pipeline printed, if that is known.
    pub(super) pipe: Pipe<'t>,
    pub(super) left: Left<'t>,
    pub(super) spent: Spent,
}

#[derive(Clone)]
pub(super) struct Frame<'t> {
    pub script: Text<'t>,
    pub arguments: Vec<Text<'t>>,
    /// The variables that get their old values back when a function returns, each with the
    /// command that says so.
    pub locals: Vec<(&'t str, Text<'t>)>,
}

impl<'t> Frame<'t> {
    pub fn new(script: Text<'t>, arguments: &[Text<'t>]) -> Self {
        Self { script, arguments: arguments.to_vec(), locals: Vec::new() }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Pipe<'t> {
    pub is_open: bool,
    pub input: Option<Text<'t>>,
    pub output: Option<Text<'t>>,
}

/// Paths that jumped out, until the construct that they leave picks them up.
#[derive(Default)]
pub(super) struct Left<'t> {
    pub by_break: States<'t>,
    pub by_continue: States<'t>,
    pub by_return: States<'t>,
    pub by_exit: States<'t>,
}

impl<'m, 't> Machine<'m, 't> {
    pub fn new(
        scenario: &'t Scenario<'t>,
        scripts: &'m ScriptCache<'t>,
        boot: &'m mut Boot<'t>,
    ) -> Self {
        Self {
            frame: Frame::new(boot.text, &[]),
            scenario,
            boot,
            scripts,
            functions: FxHashMap::default(),
            histories: FxHashMap::default(),
            installed: FxHashSet::default(),
            has_bootstrap_job: false,
            callers: Vec::new(),
            site: None,
            testing: 0,
            pipe: Pipe::default(),
            left: Left::default(),
            spent: Spent::default(),
        }
    }

    /// Runs a script in a process of its own, which `prepare` may set up further.
    pub fn spawn(
        &mut self,
        script: Text<'t>,
        arguments: &[Text<'t>],
        states: States<'t>,
        prepare: impl Fn(&mut State<'t>),
    ) -> States<'t> {
        let shebang =
            script.as_str().trim_start().strip_prefix("#!").and_then(|rest| rest.lines().next());
        let is_errexit =
            |word: &str| word.starts_with('-') && !word.starts_with("--") && word.contains('e');
        let stops_on_error = shebang.is_some_and(|line| line.split_whitespace().any(is_errexit));
        let outer = (mem::take(&mut self.functions), mem::take(&mut self.testing));
        let after = self.isolated(states, |machine, mut state| {
            state.process = Process { stops_on_error, ..state.process.child() };
            prepare(&mut state);
            machine.source(script, arguments, vec![state])
        });
        (self.functions, self.testing) = outer;
        after
    }

    /// Runs `code` in a copy of each path's process, which `exit` ends.
    pub(super) fn isolated(
        &mut self,
        states: States<'t>,
        mut code: impl FnMut(&mut Self, State<'t>) -> States<'t>,
    ) -> States<'t> {
        let outer = mem::take(&mut self.left);
        let mut after = Vec::new();
        for state in states {
            let process = state.process.clone();
            let ended = code(self, state);
            let Left { by_break, by_continue, by_return, by_exit } = mem::take(&mut self.left);
            let all = [ended, by_break, by_continue, by_return, by_exit].into_iter().flatten();
            after.extend(all.map(|state| State { process: process.clone(), ..state }));
        }
        self.left = outer;
        merge(after)
    }

    /// Runs a script in the current process.
    pub(super) fn source(
        &mut self,
        script: Text<'t>,
        arguments: &[Text<'t>],
        states: States<'t>,
    ) -> States<'t> {
        self.spend_on(script);
        if let Some(limit) = self.exhausted() {
            self.give_up(limit);
            return Vec::new();
        }
        let parsed = self.scripts.parse(script.as_str());
        if let Some(limit) = parsed.limit {
            self.give_up(limit);
        }
        self.boot.is_opaque |= parsed.has_gaps;
        self.boot.has_gaps |= parsed.has_gaps;
        let outer = mem::replace(&mut self.frame, Frame::new(script, arguments));
        let after = match &parsed.body[..] {
            // The command that runs a one-statement script stands and falls with that statement.
            [only] if self.site.as_ref().is_some_and(|site| site.encloses(script)) => {
                self.statement(only, states)
            }
            body => self.statements(body, false, states),
        };
        self.frame = outer;
        after
    }

    pub(super) fn text(&self, range: &Range<usize>) -> Text<'t> {
        self.frame.script.slice(range.clone())
    }

    pub(super) fn without_site<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        let site = self.site.take();
        let result = code(self);
        self.site = site;
        result
    }
}
