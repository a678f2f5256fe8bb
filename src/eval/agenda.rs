//! The scenarios that an exploration has yet to try, those nearest to the defaults first.

use std::ops::Range;

use super::{Choice, Input};

/// The most scenarios that one exploration tries.
pub const MAX_SCENARIOS: usize = 1024;
/// An exploration that cannot be completed proves no choice dead. Once it has tried each
/// single departure from the defaults, it ends when its scenarios add up to this many choices.
const MAX_FUTILE_CHOICES: usize = 8192;
/// Any exploration ends at this many. CloudFormation's 200 parameters do not lead there.
const MAX_CHOICES: usize = MAX_SCENARIOS * 256;

/// A scenario that is like an earlier one up to some choice, and there takes another option.
struct Departure {
    /// Among the agenda's earlier choices.
    alike: Range<usize>,
    choice: Choice,
}

#[derive(Default)]
pub(super) struct Agenda {
    departures: Vec<Departure>,
    /// Those of each scenario that others depart from, one after another.
    earlier_choices: Vec<Choice>,
    handed_out: usize,
    /// How many choices the scenario under way began with.
    given: usize,
    single_departures: usize,
    choices_made: usize,
    pub has_overflowed: bool,
}

impl Agenda {
    /// Adds each other option of the choices that the last scenario made by itself.
    pub fn extend(&mut self, choices: &[Choice], options: impl Fn(Input) -> usize) {
        let (start, before) = (self.earlier_choices.len(), self.departures.len());
        for (at, &Choice { input, .. }) in choices.iter().enumerate().skip(self.given) {
            for option in 1..options(input) {
                if self.departures.len() + 1 == MAX_SCENARIOS {
                    self.has_overflowed = true;
                    break;
                }
                let choice = Choice { input, option };
                self.departures.push(Departure { alike: start..start + at, choice });
            }
        }
        if self.departures.len() > before {
            self.earlier_choices.extend(choices);
        }
        if self.handed_out == 0 {
            self.single_departures = self.departures.len();
        }
        self.choices_made += choices.len();
    }

    /// Whether the scenario of the defaults is over.
    pub fn is_under_way(&self) -> bool {
        self.handed_out > 0
    }

    /// The choices that the next scenario begins with.
    pub fn next(&mut self) -> Option<impl Iterator<Item = Choice>> {
        if self.choices_made > MAX_CHOICES && self.handed_out < self.departures.len() {
            self.has_overflowed = true;
            return None;
        }
        let is_futile = self.has_overflowed
            && self.handed_out >= self.single_departures
            && self.choices_made > MAX_FUTILE_CHOICES;
        let Departure { alike, choice } =
            self.departures.get(self.handed_out).filter(|_| !is_futile)?;
        self.handed_out += 1;
        self.given = alike.len() + 1;
        Some(self.earlier_choices[alike.clone()].iter().chain([choice]).copied())
    }
}
