//! What `[`, `[[`, `test` and `case` decide.

use super::claim::{Claim, Property};
use super::expand::Context;
use super::{Machine, State, Status};
use crate::eval::Text;

/// Source text as a key that is the same for `$x`, `"$x"` and `"${x}"`.
fn normalized(word: Text) -> String {
    let mut text = word.to_string();
    text.retain(|c| !matches!(c, '"' | '\'' | '{' | '}'));
    text
}

impl Status {
    pub(super) fn of(holds: bool) -> Self {
        if holds { Status::Success } else { Status::Failure }
    }

    fn depending_on(subject: String, value: &str) -> Self {
        Self::if_it(subject, Property::Matches(value.into()))
    }

    fn if_it(subject: String, property: Property) -> Self {
        Status::Depends(Claim { subject: subject.into(), property, holds: true })
    }

    /// That of a command that cannot be foreseen, but is taken to give the same answer each time.
    pub(super) fn of_command(source: Text) -> Self {
        Self::depending_on(normalized(source), "")
    }

    pub(super) fn negated(&self) -> Self {
        match self {
            Status::Success => Status::Failure,
            Status::Failure => Status::Success,
            Status::Unknown => Status::Unknown,
            Status::Depends(claim) => Status::Depends(claim.negated()),
        }
    }
}

impl<'t> Machine<'_, 't> {
    pub(super) fn test(&self, words: &[Text<'t>], state: &State<'t>) -> Status {
        for (operators, decisive) in
            [(["||", "-o"], Status::Success), (["&&", "-a"], Status::Failure)]
        {
            let operands: Vec<_> = words.split(|word| operators.contains(&word.as_str())).collect();
            if operands.len() > 1 && !words.iter().any(|word| word.as_str().ends_with('(')) {
                let all: Vec<Status> =
                    operands.iter().map(|operand| self.test(operand, state)).collect();
                if all.contains(&decisive) {
                    return decisive;
                } else if all.iter().all(|status| *status == decisive.negated()) {
                    return decisive.negated();
                }
                break;
            }
        }
        let negations = words.iter().take_while(|word| word.as_str() == "!").count();
        let words = &words[negations..];
        let value = |word: Text<'t>| self.expand_one(word, Context::Single, state);
        let is_empty = |word: Text<'t>| match value(word).known() {
            Some(text) => Status::of(text.is_empty()),
            None => Status::depending_on(normalized(word), ""),
        };
        let status = match (words, words.get(words.len().wrapping_sub(2)).map(|op| op.as_str())) {
            (&[word], _) | (&[_, word], Some("-n")) => is_empty(word).negated(),
            (&[_, word], Some("-z")) => is_empty(word),
            (&[_, path], Some("-e" | "-f"))
                if let Some(status) = self.existence(value(path).as_str(), state) =>
            {
                status
            }
            (&[left, _, right], Some("=" | "==" | "-eq")) => self.matches(left, right, state),
            (&[left, _, right], Some("!=" | "-ne")) => self.matches(left, right, state).negated(),
            (&[left, _, right], Some(operator @ ("-gt" | "-lt" | "-ge" | "-le")))
                if let Ok(right) = value(right).as_str().parse::<i64>() =>
            {
                let bound = right.saturating_sub(matches!(operator, "-ge" | "-lt").into());
                let exceeds = match value(left).as_str().parse::<i64>() {
                    Ok(left) => Status::of(left > bound),
                    Err(_) => Status::if_it(normalized(left), Property::Exceeds(bound)),
                };
                if matches!(operator, "-gt" | "-ge") { exceeds } else { exceeds.negated() }
            }
            _ => {
                Status::depending_on(words.iter().map(|word| normalized(*word) + " ").collect(), "")
            }
        };
        if negations % 2 == 1 { status.negated() } else { status }
    }

    pub(super) fn matches(
        &self,
        subject: Text<'t>,
        pattern: Text<'t>,
        state: &State<'t>,
    ) -> Status {
        let known = |word| self.expand_one(word, Context::Single, state).known();
        match (known(subject), known(pattern)) {
            (_, Some("*")) => Status::Success,
            (_, Some(glob)) if glob.contains(['*', '?', '[']) => {
                Status::depending_on(normalized(subject), glob)
            }
            (Some(left), Some(right)) => Status::of(left == right),
            (None, Some(value)) => Status::depending_on(normalized(subject), value),
            (Some(value), None) => Status::depending_on(normalized(pattern), value),
            (None, None) => Status::depending_on(normalized(subject), &normalized(pattern)),
        }
    }
}
