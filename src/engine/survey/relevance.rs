//! Which of a repository's other files are worth parsing, when only some files are checked.

use memchr::memmem;

use super::node::Node;
use super::reach;
use crate::engine::discover::Found;
use crate::engine::group::Role;
use crate::parallel;

/// The files that are not linked yet and may have a bearing on a checked one, given the links so far.
pub(super) fn due(nodes: &[Node], fragments: &[Found]) -> Vec<bool> {
    let mut sources = vec![Vec::new(); nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        node.targets().for_each(|target| sources[target].push(at));
    }
    let checked = (0..nodes.len()).filter(|at| nodes[*at].role == Role::Checked);
    let above = reach(checked, |at| sources[at].iter().copied());
    let mut is_reached = vec![false; nodes.len()];
    for at in reach(above.iter().copied(), |at| nodes[at].targets()) {
        is_reached[at] = true;
    }
    let above = || above.iter().map(|at| &nodes[*at]);
    let files = above().map(|node| &*node.found).chain(fragments);
    let names: Vec<&str> = files.filter_map(|found| found.real.file_name()?.to_str()).collect();
    let exports = above().flat_map(|node| &node.outline).flat_map(|outline| &outline.exports);
    let exports: Vec<&str> = exports.filter_map(|(name, _)| name.last_word()).collect();
    let may_lead_there = |node: &Node| {
        node.marks.nests && (!node.settings.stacks.is_empty() || node.may_have(&names, names_file))
            || node.marks.imports && node.may_have(&exports, |text, word| text.contains(word))
    };
    let is_due =
        |(node, is_reached): (&Node, bool)| !node.is_linked && (is_reached || may_lead_there(node));
    parallel::map_light(nodes.iter().zip(is_reached), is_due)
}

/// Whether the text has the file's name, or the part before a dot as a word that a URL is built from.
fn names_file(text: &str, name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let is_of_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    memmem::find_iter(text.as_bytes(), stem).any(|at| {
        let Some((before, rest)) = text.split_at_checked(at) else { return false };
        let word = rest.split(|c| !is_of_name(c)).next().unwrap_or(rest);
        // The rest of a name can only come from another string, or from a variable.
        let ends_string = || {
            let next = rest[word.len()..].trim_start_matches([' ', '\t']).chars().next();
            next.is_none_or(|next| "\n\r\"'$,]}#".contains(next))
        };
        !before.ends_with(is_of_name)
            && (rest.starts_with(name) || name.starts_with(word) && ends_string())
    })
}

#[cfg(test)]
mod tests {
    use super::names_file;

    #[test]
    fn a_file_is_named_whole_or_by_a_word_that_starts_its_name() {
        for text in [
            "${Prefix}eks.template.yaml",
            "Default: eks\n",
            "a/eks.template${Ending}",
            "[eks , yaml]",
        ] {
            assert!(names_file(text, "eks.template.yaml"), "{text}");
        }
        for text in [
            "eks.amazonaws.com",
            "eks-nodes.yaml",
            "two weeks",
            "my-eks.template.yaml",
            "aws eks wait",
            "eks:List*",
            "/etc/eks/a",
        ] {
            assert!(!names_file(text, "eks.template.yaml"), "{text}");
        }
    }
}
