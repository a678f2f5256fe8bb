//! Finding a word wherever an EKS stack may use it.

use memchr::memmem::Finder;

use crate::eks::Model;
use crate::eval::Text;
use crate::finding::{Draft, Findings};

/// Each use of `word` in resources, mappings and parameters' defaults, outside comments.
pub fn mentions<'t>(model: &'t Model<'t>, word: &str) -> Vec<Text<'t>> {
    let template = model.template;
    let (finder, mut found) = (Finder::new(word), Vec::new());
    if !template.mentions(word) || !model.is_eks_stack() {
        return found;
    }
    let defaults = template.parameters.iter().filter_map(|parameter| parameter.default);
    let sections = ["Mappings", "Resources"].into_iter().filter_map(|name| template.root.get(name));
    for node in defaults.chain(sections) {
        node.walk(&mut |node| {
            let Some(text) = node.as_str().filter(|text| text.len() >= word.len()) else { return };
            for at in finder.find_iter(text.as_bytes()) {
                let line = text[..at].rsplit('\n').next().unwrap_or_default();
                // Within a path, as in that of a mirror, it names something else.
                let is_in_path = line.ends_with('/') && !line.ends_with("//");
                // A `sed` that replaces the word is the cure, not the fault.
                if !is_in_path && !line.trim_start().starts_with('#') && !line.contains("sed ") {
                    found.push(Text::written(node).slice(at..at + word.len()));
                }
            }
        });
    }
    found
}

/// One finding for all the places, if there are any.
pub fn report_all<'f>(
    places: &[Text],
    message: &str,
    findings: &'f mut Findings,
) -> Option<&'f mut Draft> {
    let (first, others) = places.split_first()?;
    let draft = findings.report(*first, message);
    Some(others.iter().fold(draft, |draft, other| draft.label(*other, "also here")))
}
