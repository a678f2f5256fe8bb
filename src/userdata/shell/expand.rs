//! Quote removal, variable expansion and field splitting, with each character's origin kept.

use super::{Machine, State, Status};
use crate::eval::{HOLE, Hole, Text, TextBuilder};

/// Variables that the shell or the boot environment sets.
const AMBIENT: [&str; 22] = [
    "HOME",
    "HOSTNAME",
    "PATH",
    "PWD",
    "OLDPWD",
    "USER",
    "LOGNAME",
    "UID",
    "EUID",
    "RANDOM",
    "SECONDS",
    "LINENO",
    "SHELL",
    "LANG",
    "TERM",
    "IFS",
    "PPID",
    "PIPESTATUS",
    "FUNCNAME",
    "OSTYPE",
    "HOSTTYPE",
    "INSTANCE_ID",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// A command's word, which may split into several.
    Fields,
    /// The value of an assignment, or an operand of a test.
    Single,
    /// A here-document, where quotes are ordinary characters.
    Document,
}

#[derive(Default)]
pub(super) struct Expansion<'t> {
    pub fields: Vec<Text<'t>>,
    /// Each `$NAME` that nothing sets.
    pub unset: Vec<Text<'t>>,
    /// The scripts inside `$(...)` and backquotes.
    pub substitutions: Vec<Text<'t>>,
    /// Each variable that a `${NAME:=value}` sets, with the value if it is known.
    pub assigned: Vec<(&'t str, Option<Text<'t>>)>,
    current: TextBuilder<'t>,
}

impl<'t> Machine<'_, 't> {
    /// The word as one field.
    pub(super) fn expand_one(
        &self,
        word: Text<'t>,
        context: Context,
        state: &State<'t>,
    ) -> Text<'t> {
        let mut expansion = Expansion::default();
        self.expand(word, context, state, &mut expansion);
        expansion.fields.pop().unwrap_or(word.slice(0..0))
    }

    pub(super) fn expand(
        &self,
        word: Text<'t>,
        context: Context,
        state: &State<'t>,
        into: &mut Expansion<'t>,
    ) {
        let source = word.as_str();
        let mut quoted = context == Context::Document;
        let mut at = 0;
        while at < source.len() {
            let rest = &source[at..];
            let is_special = |c: char| match c {
                '\\' | '$' | '`' => true,
                '"' => context != Context::Document,
                '\'' => !quoted,
                _ => false,
            };
            let plain = rest.find(is_special).unwrap_or(rest.len());
            let mut keep =
                |from: usize, to: usize| into.current.push(word.slice(at + from..at + to));
            at += match rest.as_bytes() {
                _ if plain > 0 => {
                    keep(0, plain);
                    plain
                }
                [b'"', ..] => {
                    // Even an empty pair of quotes makes a field.
                    if !quoted && !rest.starts_with("\"$@\"") {
                        keep(1, 1);
                    }
                    quoted = !quoted;
                    1
                }
                [b'\'', ..] => {
                    let end = rest[1..].find('\'').map_or(rest.len(), |length| length + 1);
                    keep(1, end);
                    end + 1
                }
                [b'\\', b'\n', ..] => 2,
                [b'\\', next, ..] => {
                    let end = rest.ceil_char_boundary(2);
                    let escapes = !quoted
                        || b"$`\\".contains(next)
                        || *next == b'"' && context != Context::Document;
                    keep(usize::from(escapes), end);
                    end
                }
                _ => {
                    let splits = context == Context::Fields && !quoted;
                    let dollar = word.slice(at..at + expansion_length(rest, quoted));
                    self.expand_dollar(dollar, splits, context, state, into);
                    dollar.as_str().len()
                }
            };
        }
        self.end_field(word, into);
    }

    fn end_field(&self, word: Text<'t>, into: &mut Expansion<'t>) {
        if !into.current.is_empty() {
            self.spend(1);
            into.fields.push(self.scenario.join(&mut into.current, || word.span()));
        }
    }

    fn expand_dollar(
        &self,
        dollar: Text<'t>,
        splits: bool,
        context: Context,
        state: &State<'t>,
        into: &mut Expansion<'t>,
    ) {
        let source = dollar.as_str();
        let value = if self.exhausted().is_some() {
            None
        } else if source.len() == 1 {
            Some(dollar)
        } else if let Some(script) = substituted_script(source) {
            into.substitutions.push(dollar.part(script));
            None
        } else if matches!(source, "$@" | "${@}" | "$*") && context == Context::Fields {
            for (index, argument) in self.frame.arguments.iter().enumerate() {
                if index > 0 {
                    self.end_field(dollar, into);
                }
                self.push_value(*argument, splits, into);
            }
            return;
        } else {
            self.parameter(dollar, state, into)
        };
        // Words are not split by a script's own `IFS`. One that is unknown has mostly been put back.
        let separators = splits.then(|| state.variable("IFS")?.value?.known()).flatten();
        let is_one_word = |value: &Text, separators: &str| {
            !value.as_str().contains(|c: char| c.is_whitespace() || separators.contains(c))
        };
        let value = value.filter(|value| separators.is_none_or(|it| is_one_word(value, it)));
        self.push_value(
            value.unwrap_or_else(|| self.scenario.hole(Hole::Other, dollar.span())),
            splits,
            into,
        );
    }

    fn push_value(&self, value: Text<'t>, splits: bool, into: &mut Expansion<'t>) {
        self.spend_on(value);
        if !splits {
            return into.current.push(value);
        }
        for (index, field) in value.as_str().split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.end_field(value, into);
            }
            if !field.is_empty() {
                into.current.push(value.part(field));
            }
        }
    }

    /// The value of `$NAME`, `${NAME}` or `${NAME:-default}`, if it is known.
    fn parameter(
        &self,
        dollar: Text<'t>,
        state: &State<'t>,
        into: &mut Expansion<'t>,
    ) -> Option<Text<'t>> {
        let body = &dollar.as_str()[1..];
        let body = body.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(body);
        // A pipeline that starts with a bootstrap is given the status of that.
        let body = if body == "PIPESTATUS[0]" && state.status_of.is_some() { "?" } else { body };
        let (name, operator) = body.split_at(if body == "?" { 1 } else { name_length(body) });
        let nothing = dollar.slice(0..0);
        let value = match (name, name.parse::<usize>()) {
            ("?", _) => {
                let code = match state.status {
                    Status::Success => "0",
                    Status::Failure => "1",
                    _ => return None,
                };
                Some(Text::derived(self.scenario.arena, code, dollar.span()))
            }
            ("" | "0", _) => return None,
            (_, Ok(position)) => {
                Some(self.frame.arguments.get(position.checked_sub(1)?).copied().unwrap_or(nothing))
            }
            _ => match state.variable(name) {
                Some(variable) => Some(variable.value?),
                None if self.may_be_set(name, state) => return None,
                None => None,
            },
        };
        let default = operator.strip_prefix(":-").or(operator.strip_prefix(":="));
        let result = match (value, default) {
            (Some(value), _) if operator.is_empty() => Some(value),
            (None, _) if operator.is_empty() => {
                into.unset.push(dollar);
                Some(nothing)
            }
            (Some(value), Some(_)) if !value.is_empty() => value.known().map(|_| value),
            (empty, Some(default)) if !default.contains("${") => {
                let default = self.expand_one(dollar.part(default), Context::Single, state);
                // The empty value stays, to show which parameter could take the default's place.
                Some(self.concatenated(empty.into_iter().chain([default])))
            }
            _ => None,
        };
        if operator.trim_start_matches(':').starts_with('=') && value.is_none_or(Text::is_empty) {
            into.assigned.push((name, result));
        }
        result
    }

    /// Whether something that is not followed, such as `read` or a sourced file, could set it.
    fn may_be_set(&self, name: &str, state: &State) -> bool {
        let script = self.frame.script.as_str();
        self.spend_on(self.frame.script);
        let is_bare_word = |at: usize| {
            let (before, after) = (&script[..at], &script[at + name.len()..]);
            let is_read =
                before.ends_with('$') || before.ends_with("${") && !after.starts_with(":=");
            !is_read
                && !before.ends_with(is_name_character)
                && !after.starts_with(is_name_character)
        };
        state.process.is_tainted
            || AMBIENT.contains(&name)
            || name.starts_with("BASH")
            || script.match_indices(name).any(|(at, _)| is_bare_word(at))
    }
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) fn name_length(text: &str) -> usize {
    text.find(|c| !is_name_character(c)).unwrap_or(text.len())
}

fn substituted_script(dollar: &str) -> Option<&str> {
    match dollar.strip_prefix('`') {
        Some(script) => script.strip_suffix('`'),
        None => {
            dollar.strip_prefix("$(")?.strip_suffix(')').filter(|script| !script.starts_with('('))
        }
    }
}

/// How much of `text`, which starts with `$`, `` ` `` or a last backslash, is one expansion.
fn expansion_length(text: &str, quoted: bool) -> usize {
    let through = |closer: char, from: usize| {
        text[from..].find(closer).map_or(text.len(), |at| from + at + 1)
    };
    match text.as_bytes() {
        [b'`', ..] => through('`', 1),
        [b'$', b'\'', ..] if !quoted => through('\'', 2),
        [b'$', b'(', ..] => balanced_length(text, '(', ')'),
        [b'$', b'{', ..] => balanced_length(text, '{', '}'),
        [b'$', b'?' | b'@' | b'*' | b'#' | b'$' | b'!' | b'-' | b'0'..=b'9', ..] => 2,
        [b'$', ..] => {
            // A hole may continue the name.
            let length = 1 + name_length(&text[1..]);
            length + if text[length..].starts_with(HOLE) { HOLE.len_utf8() } else { 0 }
        }
        _ => 1,
    }
}

fn balanced_length(text: &str, open: char, close: char) -> usize {
    let (mut depth, mut quote, mut escaped) = (0_usize, None, false);
    for (at, c) in text.char_indices() {
        match (c, quote) {
            _ if escaped => escaped = false,
            ('\\', None | Some('"')) => escaped = true,
            ('"' | '\'', None) => quote = Some(c),
            (_, Some(closer)) => quote = quote.filter(|_| c != closer),
            _ if c == open => depth += 1,
            _ if c == close && depth <= 1 => return at + 1,
            _ if c == close => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
