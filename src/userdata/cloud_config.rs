//! The files and commands of a `#cloud-config` document.

use super::shell::{Machine, States};
use super::{EmbeddedYaml, Invocation};
use crate::eval::Text;
use crate::syntax::Node;

impl<'t> Machine<'_, 't> {
    pub(super) fn write_files(&mut self, config: &EmbeddedYaml<'t>) {
        self.boot.is_opaque |= config.root.is_err() || config.is_open();
        for file in config.get("write_files").and_then(Node::as_list).unwrap_or_default() {
            let string = |key| config.string(self.scenario, file.get(key)?);
            if let Some(path) = string("path") {
                self.boot.write(path, string("content").filter(|_| file.get("encoding").is_none()));
            }
        }
    }

    /// Runs `bootcmd` or `runcmd`, whose items make up one script.
    pub(super) fn run_commands(
        &mut self,
        config: &EmbeddedYaml<'t>,
        key: &str,
        states: States<'t>,
    ) -> States<'t> {
        let items = config.get(key).and_then(Node::as_list).unwrap_or_default();
        let scenario = self.scenario;
        let string = |node| config.string(scenario, node);
        let (mut states, mut follows_lines) = (states, false);
        for run in items.chunk_by(|a, b| a.as_list().is_none() && b.as_list().is_none()) {
            states = match run[0].as_list() {
                Some(words) => {
                    let words: Vec<Text> = words.iter().filter_map(string).collect();
                    self.execute(Invocation::of(&words, config.source(&run[0])), states)
                }
                None => {
                    let lines: Vec<Text> = run.iter().filter_map(string).collect();
                    // What the lines before a list of words have set is not carried over it.
                    let is_tainted = std::mem::replace(&mut follows_lines, true);
                    self.spawn(self.joined(&lines, "\n"), &[], states, |state| {
                        state.process.is_tainted |= is_tainted
                    })
                }
            };
        }
        states
    }
}
