//! Which export each `Fn::ImportValue` meets.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::node::Node;
use crate::parallel;
use crate::stack::ExportName;

#[derive(PartialEq, Eq, Hash)]
enum Key<'n> {
    Name(&'n str),
    NameIn(Folder<'n>, &'n str),
    EndingIn(Folder<'n>, &'n str),
}

type Folder<'n> = Option<&'n OsStr>;

/// An import meets the one export of its name. Where the name starts with another stack's, which
/// only a deployment tells, it meets the one export in its own folder that ends as it does.
pub(super) fn meet(nodes: &mut [Node]) {
    let wanted = nodes.iter().flat_map(imports).filter_map(|(_, name)| name.last_word());
    let mut words: Vec<String> = wanted.map(str::to_owned).collect();
    if words.is_empty() {
        return;
    }
    words.sort_unstable();
    words.dedup();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let exporters = nodes.iter_mut().filter(|node| node.marks.exports && node.outline.is_none());
    let may_export = parallel::map_light(exporters, |node| {
        node.may_have(&words, |text, word| text.contains(word)).then_some(node)
    });
    parallel::map(may_export.into_iter().flatten(), Node::sketch);

    let exports = index(nodes);
    let meet = |importer: usize, name: &ExportName| {
        // Two are as good as many.
        let others = |key| -> Vec<_> {
            let all = exports.get(&key).into_iter().flatten();
            all.filter(|(file, _)| *file != importer).take(2).collect()
        };
        let (folder, whole) = (folder_of(&nodes[importer]), name.whole.as_deref());
        let mut found = whole.map(|whole| others(Key::Name(whole))).unwrap_or_default();
        if let Some(whole) = whole.filter(|_| found.len() > 1) {
            found = others(Key::NameIn(folder, whole));
        } else if found.is_empty() && name.is_prefixed && !name.ending.is_empty() {
            found = others(Key::EndingIn(folder, &name.ending));
        }
        found.pop().filter(|_| found.is_empty()).copied()
    };
    let links_of = |(at, node)| -> Vec<_> {
        let link = |(call, name): &(String, ExportName)| {
            meet(at, name).map(|(file, output)| (call.clone(), file, output.to_owned()))
        };
        imports(node).filter_map(link).collect()
    };
    let met: Vec<_> = nodes.iter().enumerate().map(links_of).collect();
    nodes.iter_mut().zip(met).for_each(|(node, imports)| node.links.imports = imports);
}

fn imports(node: &Node) -> impl Iterator<Item = &(String, ExportName)> {
    node.outline.iter().filter(|_| node.is_linked).flat_map(|outline| &outline.imports)
}

fn folder_of(node: &Node) -> Folder<'_> {
    node.found.real.parent().map(Path::as_os_str)
}

/// The files, and the names of their outputs.
fn index(nodes: &[Node]) -> FxHashMap<Key<'_>, Vec<(usize, &str)>> {
    let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (file, node) in nodes.iter().enumerate() {
        let folder = folder_of(node);
        for (name, output) in node.outline.iter().flat_map(|outline| &outline.exports) {
            let mut add = |key| index.entry(key).or_default().push((file, output.as_str()));
            if let Some(whole) = &name.whole {
                add(Key::Name(whole));
                add(Key::NameIn(folder, whole));
            } else if name.is_prefixed {
                add(Key::EndingIn(folder, &name.ending));
            }
        }
    }
    index
}
