//! What a branch implies about a value that is not known.

use std::rc::Rc;

/// That some expression of the script has, or has not, some property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub subject: Rc<str>,
    pub property: Property,
    pub holds: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Property {
    /// A value, a pattern or another expression.
    Matches(Rc<str>),
    Exceeds(i64),
}

impl Claim {
    pub fn negated(&self) -> Self {
        Self { holds: !self.holds, ..self.clone() }
    }

    pub fn mentions(&self, variable: &str) -> bool {
        self.subject.contains(variable)
            || matches!(&self.property, Property::Matches(other) if other.contains(variable))
    }

    /// Whether `claim` is true, if that follows from this one.
    pub fn decides(&self, claim: &Self) -> Option<bool> {
        let has_property = match (&self.property, &claim.property) {
            _ if self.subject != claim.subject => None,
            (known, asked) if known == asked => Some(self.holds),
            (Property::Matches(known), Property::Matches(asked)) => {
                (self.holds && exclude_each_other(known, asked)).then_some(false)
            }
            (Property::Exceeds(known), Property::Exceeds(asked)) => {
                (self.holds == (asked < known)).then_some(self.holds)
            }
            _ => None,
        };
        Some(has_property? == claim.holds)
    }
}

/// Whether two patterns differ before the first wildcard, or after the last.
fn exclude_each_other(a: &str, b: &str) -> bool {
    fn part(mut a: impl Iterator<Item = char>, mut b: impl Iterator<Item = char>) -> bool {
        loop {
            match [a.next(), b.next()] {
                pair if pair.iter().flatten().any(|c| "*?[]".contains(*c)) => return false,
                [None, None] => return false,
                [a, b] if a != b => return true,
                _ => {}
            }
        }
    }
    !a.contains('$')
        && !b.contains('$')
        && (part(a.chars(), b.chars()) || part(a.chars().rev(), b.chars().rev()))
}
