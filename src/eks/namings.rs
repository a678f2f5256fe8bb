//! Where launch configurations are named, which a fix that renames one has to follow.

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::{LAUNCH_CONFIGURATION, Launch};
use crate::eval::Text;
use crate::syntax::Node;
use crate::template::{Call, Function, Scope};

/// What comes before a logical ID in `Fn::Sub`, in cfn-hup's hooks and in cfn-init's options.
const LEADS: [&str; 4] = ["${", "Resources.", "--resource", " -r"];
/// What may stand between the two.
const PADDING: [char; 4] = [' ', '=', '"', '\''];

/// By the places of the launch configurations in the template.
pub(super) type Namings<'t> = FxHashMap<usize, Vec<Text<'t>>>;

impl<'t> Launch<'t> {
    /// Each place that names this launch configuration. A tag that has the same word does not.
    pub fn namings(self) -> Vec<Text<'t>> {
        let all = self.model.namings.get_or_init(|| {
            let template = self.model.template;
            let mut stacks: Vec<usize> =
                template.resources_of(LAUNCH_CONFIGURATION).map(|one| one.stack).collect();
            stacks.dedup();
            let mut all = Namings::default();
            stacks.into_iter().for_each(|stack| gather(template.scope(stack), &mut all));
            all
        });
        all.get(&self.resource.declaration.index).cloned().unwrap_or_default()
    }
}

fn gather<'t>(scope: Scope<'_, 't>, all: &mut Namings<'t>) {
    let mut note = |name: Text<'t>| {
        let named = scope.resource(name.as_str());
        if let Some(resource) = named.filter(|one| one.type_name == LAUNCH_CONFIGURATION) {
            all.entry(resource.index).or_default().push(name);
        }
    };
    let leads = LEADS.map(Finder::new);
    let names = scope.template().resources_of(LAUNCH_CONFIGURATION).map(|one| one.name.len());
    let shortest_name = names.min().unwrap_or(0);
    scope.root().walk(&mut |node| {
        let Some(text) = node.as_str() else {
            return whole_names(node).map(Text::written).for_each(&mut note);
        };
        // Most strings are short, or single words without any of the leads.
        if text.len() > shortest_name && text.bytes().any(|byte| b"$ =.".contains(&byte)) {
            for lead in &leads {
                for at in lead.find_iter(text.as_bytes()) {
                    let rest = text[at + lead.needle().len()..].trim_start_matches(PADDING);
                    let name = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(rest);
                    note(Text::written(node).part(name));
                }
            }
        }
    });
}

/// The strings directly beneath a map, a list or a function that may be logical IDs as a whole.
fn whole_names<'t>(node: &'t Node<'t>) -> impl Iterator<Item = &'t Node<'t>> {
    let leads_up =
        |before: &str| LEADS.iter().any(|lead| before.trim_end_matches(PADDING).ends_with(lead));
    let referent = Call::of(node).filter(|call| call.function == Function::Ref);
    let awaited = node.get("DependsOn").map_or(&[][..], Node::one_or_many);
    let pairs = node.as_list().unwrap_or_default().windows(2);
    let joined = pairs.filter(move |pair| pair[0].as_str().is_some_and(leads_up));
    (referent.map(|call| call.argument).into_iter().chain(awaited))
        .chain(joined.map(|pair| &pair[1]))
        .filter(|name| name.as_scalar().is_some())
}
