//! The arguments of a call of `bootstrap.sh`, as text for a `Fn::Sub`.

use crate::edit::Fragment;
use crate::eval::{Cursor, HOLE, Hole, Text};
use crate::syntax::Node;
use crate::template::{Parameter, SubPart, Template, sub_parts};
use crate::upgrade::rewrite::Obstacle;
use crate::userdata::{Bootstrap, KubeletFlag};

pub(super) const EXTRA_ARGS: &str = "--kubelet-extra-args";

/// Spells values for the scalar that the NodeConfig goes into.
#[derive(Clone, Copy)]
pub(super) struct Speller<'t> {
    pub template: &'t Template<'t>,
    /// That scalar, if it is the string of a `Fn::Sub`, whose own variables can then be used.
    pub host: Option<&'t Node<'t>>,
}

impl<'t> Speller<'t> {
    /// `None` if the value is only known on the node, or has no name.
    pub fn spell(self, text: Text<'t>) -> Option<String> {
        self.as_written(text).or_else(|| match Fragment::yielding(text, self.template)? {
            Fragment::Text(text) => Some(text.replace("${", "${!")),
            Fragment::Call(function, argument) => match (function.as_str(), *argument) {
                ("Ref", Fragment::Text(name)) => Some(format!("${{{name}}}")),
                (_, Fragment::Text(text)) => Some(text),
                _ => None,
            },
            _ => None,
        })
    }

    /// The host's own spelling, unless the shell has a hand in it.
    fn as_written(self, text: Text<'t>) -> Option<String> {
        let host = self.host?;
        let in_host = |cursor: &Cursor| cursor.scalar == host;
        let (start, end) =
            (text.starts().filter(in_host).last()?, text.ends().filter(in_host).last()?);
        let written = host.as_str()?.get(start.offset..end.offset)?;
        let is_inert = sub_parts(written).into_iter().all(|part| match part {
            SubPart::Text(range) => !written[range].contains(['$', '`', '"', '\'', '\\', '\n']),
            SubPart::Variable(..) => true,
        });
        (is_inert && !written.is_empty()).then(|| written.to_owned())
    }
}

pub(super) struct Arguments<'t> {
    pub cluster_name: Text<'t>,
    /// Each option that takes effect, by its name. Exported variables count as their options.
    pub options: Vec<(String, Text<'t>)>,
    /// A parameter that stands for any further arguments, and the place of that use.
    pub free_form: Option<(&'t Parameter<'t>, Text<'t>)>,
}

impl<'t> Arguments<'t> {
    /// `call` is read with its parameters unknown, so that each stays one word.
    pub fn of(call: &Bootstrap<'t>) -> Result<Self, Obstacle> {
        let place = call.call.place();
        if let Some(variable) = call.call.unset.first() {
            return Err(Obstacle::at(*variable, format!("nothing sets `{variable}`")));
        }
        let parameter_in = |word: &Text<'t>| match word.as_hole() {
            Some(Hole::Parameter(parameter)) if parameter.allowed_values.is_empty() => {
                Some((parameter, *word))
            }
            _ => None,
        };
        let (cluster_name, free_form) = match &call.positionals[..] {
            [] => return Err(Obstacle::at(place, "`bootstrap.sh` is given no cluster name")),
            [name] => (*name, None),
            [name, rest] if parameter_in(rest).is_some() => (*name, parameter_in(rest)),
            [_, word, ..] => return Err(stray(*word)),
        };
        let mut arguments = Self { cluster_name, options: Vec::new(), free_form };
        for (variable, value) in &call.exported {
            let value = value.ok_or_else(|| only_on_node(place, variable))?;
            arguments.set(format!("--{}", variable.to_lowercase().replace('_', "-")), value);
        }
        for option in &call.options {
            let value = option.value.ok_or_else(|| stray(option.name))?;
            arguments.set(option.name.to_string(), value);
        }
        Ok(arguments)
    }

    pub fn set(&mut self, name: String, value: Text<'t>) {
        self.take(&name);
        self.options.extend((!value.is_empty()).then_some((name, value)));
    }

    pub fn take(&mut self, name: &str) -> Option<Text<'t>> {
        let at = self.options.iter().position(|(known, _)| known == name)?;
        Some(self.options.remove(at).1)
    }
}

pub(super) fn stray(word: Text) -> Obstacle {
    Obstacle::at(word, format!("`{word}` is no option of `bootstrap.sh` with its value"))
}

pub(super) fn only_on_node(place: impl crate::finding::Locate, name: &str) -> Obstacle {
    let reason = format!(
        "the value of `{name}` is worked out on the node, where a NodeConfig cannot follow"
    );
    Obstacle::at(place, reason)
}

/// Each flag as `--name=value`. A parameter may stand for any number of them.
pub(super) fn kubelet_flags<'t>(
    all: Text<'t>,
    speller: Speller<'t>,
) -> Result<Vec<String>, Obstacle> {
    let spell = |text| speller.spell(text).ok_or_else(|| only_on_node(all, EXTRA_ARGS));
    let flags =
        KubeletFlag::read(all.words()).into_iter().map(|KubeletFlag { name, value }| match value {
            _ if !name.as_str().starts_with('-') && name.as_hole().is_none() => {
                Err(Obstacle::at(name, format!("`{name}` is no flag of the kubelet")))
            }
            Some(value) => {
                // After a switch, a parameter that stands apart may hold further flags.
                let after = all.range_of(name.as_str()).and_then(|it| all.as_str().get(it.end..));
                let is_apart = after.is_some_and(|after| !after.starts_with('='));
                let gap = if is_apart && value.as_str().starts_with(HOLE) { ' ' } else { '=' };
                Ok(format!("{}{gap}{}", spell(name)?, spell(value)?))
            }
            None => spell(name),
        });
    flags.collect()
}
