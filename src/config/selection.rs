use std::fmt;
use std::str::FromStr;

use crate::policy::{self, Origin, PACKS};
use crate::rules::template::SYNTAX_ERROR;
use crate::rules::{FAMILIES, Family, Rule, closest};

const DEFAULT: &str = "default";
const HOUSE: &str = "policy";

/// The name of a rule, or of a group of rules.
#[derive(Clone, Copy)]
pub enum Selector {
    Rule(&'static Rule),
    /// A family of native rules, or a pack.
    Family(&'static Family),
    /// Every rule of the user's own policies.
    House,
    /// What runs when nothing is selected: all but the packs.
    Default,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no rule or family `{name}`; {hint}")]
pub struct UnknownRule {
    name: String,
    hint: String,
}

impl FromStr for Selector {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        Self::among(name, &[])
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Selector {
    /// Looks among the built-in names and those of `house_rules`.
    pub fn among(name: &str, house_rules: &[&'static Rule]) -> Result<Self, UnknownRule> {
        if let Some(pack) = PACKS.iter().find(|pack| pack.name == name) {
            return Ok(Self::Family(pack.family()));
        }
        // The packs come last, so that no other name has them compiled.
        let all = || {
            (FAMILIES.iter().copied().map(Self::Family))
                .chain([Self::House, Self::Default])
                .chain(Rule::all().chain(house_rules.iter().copied()).map(Self::Rule))
                .chain(policy::packs().flat_map(|pack| pack.rules).copied().map(Self::Rule))
                .chain(policy::packs().map(Self::Family))
        };
        all().find(|known| known.name() == name).ok_or_else(|| UnknownRule {
            name: name.to_owned(),
            hint: match closest(name, all().map(Self::name)) {
                Some(known) => format!("did you mean `{known}`?"),
                None => "`ekslint rules` lists them".into(),
            },
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.name,
            Self::Family(family) => family.name,
            Self::House => HOUSE,
            Self::Default => DEFAULT,
        }
    }

    /// The rules that it stands for, whatever policies are loaded.
    pub fn rules(self) -> impl Iterator<Item = &'static Rule> {
        match self {
            Self::Rule(rule) => vec![rule],
            Self::Family(family) => family.rules.to_vec(),
            Self::House => Vec::new(),
            Self::Default => Rule::all().collect(),
        }
        .into_iter()
    }

    pub fn matches(self, rule: &Rule) -> bool {
        match self {
            Self::Rule(own) => own.name == rule.name,
            Self::Family(family) => family.rules.iter().any(|member| member.name == rule.name),
            Self::House => rule.origin() == Some(Origin::House),
            Self::Default => rule.origin() != Some(Origin::Pack),
        }
    }

    /// Higher for a selector that speaks of fewer rules.
    pub(super) fn precision(self) -> u8 {
        match self {
            Self::Default => 0,
            Self::Family(_) | Self::House => 1,
            Self::Rule(_) => 2,
        }
    }
}

/// Which rules run.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Empty means [`Selector::Default`].
    pub select: Vec<Selector>,
    pub ignore: Vec<Selector>,
    /// The rules of the user's own policies.
    pub house_rules: Vec<&'static Rule>,
}

impl Selection {
    /// Starts afresh, so that what an earlier layer of settings ignored can be had back.
    pub(super) fn restrict_to(&mut self, select: &[Selector]) {
        (self.select, self.ignore) = (select.to_vec(), Vec::new());
    }

    /// Adds rules that run beside whatever is selected, unless that picks among them.
    pub(super) fn insist_on(&mut self, house_rules: &[&'static Rule]) {
        let is_picked = |rule: &&Rule| self.select.iter().any(|selector| selector.matches(rule));
        if !self.select.is_empty() && !house_rules.iter().any(is_picked) {
            self.select.extend(house_rules.iter().copied().map(Selector::Rule));
        }
    }

    /// Whether all default rules run that are not ignored.
    pub fn has_defaults(&self) -> bool {
        self.select.is_empty() || self.select.iter().any(|one| matches!(one, Selector::Default))
    }

    pub fn includes(&self, rule: &Rule) -> bool {
        let any = |selectors: &[Selector]| selectors.iter().any(|selector| selector.matches(rule));
        let select = if self.select.is_empty() { &[Selector::Default] } else { &self.select[..] };
        // A file that cannot be read must not pass for clean because other rules were selected.
        (any(select) || rule.name == SYNTAX_ERROR.name) && !any(&self.ignore)
    }

    /// The rules that run and are written in Guard, each once.
    pub fn policy_rules(&self) -> Vec<&'static Rule> {
        let selected = self.select.iter().flat_map(|selector| selector.rules());
        let mut rules: Vec<_> =
            selected.filter(|rule| rule.origin() == Some(Origin::Pack)).collect();
        rules.sort_by_key(|rule| rule.name);
        rules.dedup_by_key(|rule| rule.name);
        rules.extend(&self.house_rules);
        rules.retain(|rule| self.includes(rule));
        rules
    }
}
