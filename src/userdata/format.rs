//! What kind of document user data, or one of its parts, is.

use super::Mime;
use crate::eval::{HOLE, Text};

#[derive(Debug)]
pub enum Format<'t> {
    Mime(Mime<'t>),
    Plain(Content),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Empty,
    /// It starts with a hole, or is compressed.
    Unknown,
    /// It starts with `#!`.
    Script,
    Boothook,
    CloudConfig,
    /// `#include`, or another directive of cloud-init that is not followed.
    Directive,
    NodeConfig,
    Toml,
    /// `<powershell>` or `<script>`.
    Windows,
    /// Nothing that an operating system recognises, such as commands without a `#!`.
    Unmarked,
}

impl Content {
    /// Judged by the text alone, as cloud-init does by its first characters.
    pub fn of(text: &str) -> Self {
        let start = text.trim_start();
        let starts = |marker: &str| {
            start.get(..marker.len()).is_some_and(|s| s.eq_ignore_ascii_case(marker))
        };
        let mut lines =
            start.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let first = lines.next().unwrap_or_default();
        if start.is_empty() {
            Content::Empty
        } else if starts("#!") {
            Content::Script
        } else if starts("#cloud-boothook") {
            Content::Boothook
        } else if ["#include", "#cloud-config-", "#part-handler", "#upstart-job", "## template"]
            .into_iter()
            .any(starts)
        {
            Content::Directive
        } else if starts("#cloud-config") {
            Content::CloudConfig
        } else if ["<powershell>", "<script>"].iter().any(|tag| text.contains(tag))
            && first.starts_with(['<', HOLE])
            || starts("<powershell>")
            || (first.starts_with("version:") || first == "---" && text.contains("\nversion:"))
                && text.contains("tasks:")
        {
            Content::Windows
        } else if is_toml(first) {
            Content::Toml
        } else if is_node_config(first, text) {
            Content::NodeConfig
        } else if first.starts_with(HOLE) {
            Content::Unknown
        } else {
            Content::Unmarked
        }
    }
}

fn is_toml(first_line: &str) -> bool {
    let key = first_line.trim_start_matches('[');
    key.starts_with("settings") && key.contains([']', '='])
}

fn is_node_config(first_line: &str, text: &str) -> bool {
    let opens_yaml = ["---", "apiVersion", "kind", "spec", "metadata", "{"]
        .iter()
        .any(|s| first_line.starts_with(s));
    opens_yaml && (text.contains("node.eks.aws") || text.contains("NodeConfig"))
}

/// Whether the script is for a shell, as one without a `#!` is taken to be.
pub(super) fn is_shell(script: Text) -> bool {
    let interpreter = script.first_line().as_str().strip_prefix("#!");
    interpreter.is_none_or(|line| {
        line.split_whitespace().any(|word| word.ends_with("sh") && !word.ends_with("pwsh"))
    })
}
