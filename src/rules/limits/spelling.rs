//! Words that are right but for their spelling.

use crate::edit::Fix;
use crate::eval::Text;
use crate::source::Span;
use crate::template::{Call, Function, Template, for_each_reference, refers_to};

const CHANGES_OTHERS: &str = "whatever else uses this value changes too";

/// The choice that `word` differs from only in case and punctuation.
pub fn meant<'c>(word: &str, choices: &[&'c str]) -> Option<&'c str> {
    fn letters(word: &str) -> impl Iterator<Item = char> {
        word.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
    }
    choices.iter().copied().find(|choice| letters(choice).eq(letters(word)))
}

/// Rewrites a property that could never have deployed. Parameters and mappings may have other uses.
pub fn respell(template: &Template, text: Text, right: &str) -> Fix {
    let title = format!("write `{right}`");
    let fix = match template.resource_at(text.span()) {
        Some(_) => Fix::safe(title),
        None => Fix::risky(title, CHANGES_OTHERS),
    };
    fix.in_any_scenario().replace_text(text, right)
}

/// An empty fix for the word at `at`. It is unsafe in a parameter of several uses
/// that some text is built from, such as a URL, where the old word may be the right one.
pub fn correction(template: &Template, at: Span, title: String) -> Fix {
    let is_shared = template.parameter_at(at).is_some_and(|parameter| {
        let (root, mut uses, mut is_built_on) = (template.scope(parameter.stack).root(), 0, false);
        for_each_reference(root, &mut |name| uses += usize::from(name == parameter.name));
        root.walk(&mut |node| {
            let builds = Call::of(node)
                .is_some_and(|it| matches!(it.function, Function::Sub | Function::Join));
            is_built_on |= builds && refers_to(node, parameter.name);
        });
        uses > 1 && is_built_on
    });
    if is_shared { Fix::risky(title, CHANGES_OTHERS) } else { Fix::safe(title) }.in_any_scenario()
}
