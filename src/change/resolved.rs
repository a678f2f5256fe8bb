//! A value that outlives its template, so that it can be held against another revision's.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::outline::path_of;
use crate::catalog::Version;
use crate::eks::{CLUSTER, LAUNCH_CONFIGURATION, LAUNCH_TEMPLATE};
use crate::eval::{HOLE, Hole, Resource, Text, Value};
use crate::finding::Locate;
use crate::source::Span;

/// What lies deeper is unknown. It also ends circles of references.
const MAX_DEPTH: usize = 12;

/// The types of which no two resources share an ID or an ARN, unlike custom resources, each with
/// the properties that cannot change without it becoming another one.
const IDENTITIES: [(&str, &[&str]); 8] = [
    (CLUSTER, &[]),
    (LAUNCH_CONFIGURATION, &[]),
    (LAUNCH_TEMPLATE, &["LaunchTemplateName"]),
    ("AWS::EC2::SecurityGroup", &[]),
    ("AWS::EC2::Subnet", &["CidrBlock", "AvailabilityZone"]),
    ("AWS::IAM::InstanceProfile", &[]),
    ("AWS::IAM::Role", &["RoleName", "Path"]),
    ("AWS::KMS::Key", &[]),
];

#[derive(Clone, Debug, Default)]
pub struct Resolved {
    shape: Shape,
    span: Span,
    used_at: Option<Span>,
}

#[derive(Clone, Debug, Default)]
enum Shape {
    /// An empty list or map too.
    #[default]
    Absent,
    /// Not even known to be there.
    Unknown,
    Text(Pattern),
    /// What `Fn::Base64` is applied to.
    Encoded(Pattern),
    Reference(Box<Reference>),
    List(Vec<Resolved>),
    Map(BTreeMap<String, Resolved>),
}

/// A `Ref` to a resource, or one of its attributes.
#[derive(Clone, Debug)]
struct Reference {
    resource: String,
    attribute: Option<String>,
    identity: Resolved,
}

/// A string with holes, each with the name by which another revision would know it.
#[derive(Clone, Debug, PartialEq)]
struct Pattern {
    text: String,
    holes: Vec<Option<String>>,
}

static ABSENT: LazyLock<Resolved> = LazyLock::new(Resolved::default);
static UNKNOWN: LazyLock<Resolved> =
    LazyLock::new(|| Resolved { shape: Shape::Unknown, ..Resolved::default() });

impl Resolved {
    pub(super) fn of(value: Value) -> Self {
        Self::at_depth(value, 0)
    }

    /// Only these keys of a map, since reading the others would add scenarios.
    pub(super) fn of_keys(map: Value, keys: &[&str]) -> Self {
        Self::keys_at_depth(map, keys, 0)
    }

    /// As a `Ref` to `resource` would resolve.
    pub(super) fn of_resource(resource: Resource) -> Self {
        let shape = Shape::reference(resource, None, 0).unwrap_or(Shape::Unknown);
        Self { shape, span: resource.span(), used_at: None }
    }

    fn keys_at_depth(map: Value, keys: &[&str], depth: usize) -> Self {
        let entry = |key: &&str| ((*key).to_owned(), Self::at_depth(map.at(key), depth + 1));
        Self {
            shape: Shape::Map(keys.iter().map(entry).collect()),
            span: map.site(),
            used_at: None,
        }
    }

    fn at_depth(value: Value, depth: usize) -> Self {
        Self { shape: Shape::of(value, depth), span: value.span(), used_at: value.used_at() }
    }

    pub fn get(&self, key: &str) -> &Self {
        match &self.shape {
            Shape::Map(entries) => entries.get(key).unwrap_or(&ABSENT),
            Shape::Absent => &ABSENT,
            _ => &UNKNOWN,
        }
    }

    /// A map's keys.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let entries = if let Shape::Map(entries) = &self.shape { Some(entries) } else { None };
        entries.into_iter().flatten().map(|(key, _)| key.as_str())
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.shape, Shape::Absent)
    }

    pub fn is_present(&self) -> bool {
        !matches!(self.shape, Shape::Absent | Shape::Unknown)
    }

    /// The string, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        let Shape::Text(pattern) = &self.shape else { return None };
        pattern.holes.is_empty().then_some(&pattern.text)
    }

    pub fn version(&self) -> Option<Version> {
        Version::parse(self.known()?)
    }

    /// The resource that this refers to, by its path of logical IDs.
    pub fn resource(&self) -> Option<&str> {
        self.reference().map(|reference| reference.resource.as_str())
    }

    /// The attribute that this reads.
    pub fn attribute(&self) -> Option<&str> {
        self.reference()?.attribute.as_deref()
    }

    fn reference(&self) -> Option<&Reference> {
        if let Shape::Reference(reference) = &self.shape { Some(reference) } else { None }
    }

    /// Whether both are certain to be the same string.
    pub fn is_same(&self, other: &Self) -> bool {
        matches!((&self.shape, &other.shape), (Shape::Text(a), Shape::Text(b)) if a == b && a.is_named())
    }

    /// Whether both are certain to differ. The order of a list does not count.
    pub fn differs(&self, other: &Self) -> bool {
        let has_stranger = |some: &[Self], others: &[Self]| {
            some.iter().any(|one| others.iter().all(|other| one.differs(other)))
        };
        match (&self.shape, &other.shape) {
            (Shape::Absent, _) => other.is_present(),
            (_, Shape::Absent) => self.is_present(),
            (Shape::Text(a), Shape::Text(b)) | (Shape::Encoded(a), Shape::Encoded(b)) => {
                a.differs(b)
            }
            (Shape::Reference(a), Shape::Reference(b)) => {
                a.resource != b.resource || a.identity.differs(&b.identity)
            }
            (Shape::List(a), Shape::List(b)) => {
                let is_counted = a.iter().chain(b).all(Self::is_present);
                is_counted && a.len() != b.len() || has_stranger(a, b) || has_stranger(b, a)
            }
            (Shape::Reference(role), Shape::Text(arn))
            | (Shape::Text(arn), Shape::Reference(role)) => {
                let written =
                    arn.text.rsplit_once('/').map(|(_, name)| name).filter(|it| !it.contains(HOLE));
                written.zip(role.identity.get("RoleName").known()).is_some_and(|(a, b)| a != b)
            }
            (Shape::Map(_), Shape::Map(_)) => {
                self.keys().chain(other.keys()).any(|key| self.get(key).differs(other.get(key)))
            }
            _ => false,
        }
    }

    /// The value in a few words, if that can be done.
    pub fn shown(&self) -> Option<String> {
        const MAX_BYTES: usize = 100;
        let text = match &self.shape {
            Shape::Text(pattern) => pattern.shown()?,
            Shape::Reference(reference) => reference.resource.clone(),
            Shape::List(items) => {
                let items: Option<Vec<String>> = items.iter().map(Self::shown).collect();
                format!("[{}]", items?.join(", "))
            }
            _ => return None,
        };
        (!text.is_empty() && text.len() <= MAX_BYTES).then_some(text)
    }
}

impl Locate for &Resolved {
    fn span(&self) -> Span {
        self.span
    }

    fn used_at(&self) -> Option<Span> {
        self.used_at
    }
}

impl Shape {
    fn of(value: Value, depth: usize) -> Self {
        let inner = |value| Resolved::at_depth(value, depth + 1);
        if value.is_absent() {
            Shape::Absent
        } else if !value.is_present() || depth > MAX_DEPTH {
            Shape::Unknown
        } else if let Some(reference) =
            value.resource().and_then(|one| Self::reference(one, value.hole(), depth))
        {
            reference
        } else if let Some(text) = value.encoded() {
            Shape::Encoded(Pattern::of(text))
        } else if let Some(text) = value.text() {
            // A macro or a look-up that cannot be followed may yield nothing at all.
            let is_opaque = matches!(text.as_hole(), Some(Hole::Other | Hole::MissingKey));
            if is_opaque { Shape::Unknown } else { Shape::Text(Pattern::of(text)) }
        } else if let Some(items) = value.list() {
            let items: Vec<_> = items.into_iter().map(inner).collect();
            if items.is_empty() { Shape::Absent } else { Shape::List(items) }
        } else if value.is_map() && value.get("").is_absent() {
            let entries = value.entries().map(|(key, value)| (key.as_str().into(), inner(value)));
            let entries: BTreeMap<String, Resolved> = entries.collect();
            let is_empty = entries.values().all(Resolved::is_absent);
            if is_empty { Shape::Absent } else { Shape::Map(entries) }
        } else {
            Shape::Unknown
        }
    }

    /// `None` unless the resource can be told from others.
    fn reference(resource: Resource, hole: Option<Hole>, depth: usize) -> Option<Self> {
        let type_name = resource.declaration.type_name;
        let (_, keys) = IDENTITIES.iter().find(|(known, _)| *known == type_name)?;
        let mut identity = Resolved::keys_at_depth(resource.properties(), keys, depth);
        if let Shape::Map(entries) = &mut identity.shape {
            // That is a role's default.
            entries.retain(|key, value| key != "Path" || value.known() != Some("/"));
        }
        Some(Shape::Reference(Box::new(Reference {
            resource: path_of(resource)?,
            attribute: if let Some(Hole::Attribute(_, name)) = hole {
                Some(name.into())
            } else {
                None
            },
            identity,
        })))
    }
}

impl Pattern {
    /// Opens the name of a hole whose value AWS publishes, and which no other path shares.
    const PUBLIC_PARAMETER: &str = "ssm:/aws/service/";

    fn of(text: Text) -> Self {
        let name = |hole: Hole| match hole {
            Hole::Import(name) => Some(format!("import:{}", Self::of(*name).shown()?)),
            Hole::Ssm(path) => Some(format!("ssm:{}", path.known()?)),
            Hole::Zone(index) => Some(format!("zone:{}", index?)),
            // What a parent passes in some way that cannot be followed may itself have changed.
            Hole::Parameter(parameter) if parameter.stack > 0 => None,
            _ => hole.variable(),
        };
        let is_boolean = ["true", "false"].iter().any(|b| text.as_str().eq_ignore_ascii_case(b));
        Self {
            text: if is_boolean { text.as_str().to_lowercase() } else { text.as_str().into() },
            holes: text.holes().map(name).collect(),
        }
    }

    fn is_named(&self) -> bool {
        self.holes.iter().all(Option::is_some)
    }

    fn is_public_parameter(&self) -> bool {
        matches!(&self.holes[..], [Some(name)] if name.starts_with(Self::PUBLIC_PARAMETER))
    }

    fn differs(&self, other: &Self) -> bool {
        if self.holes == other.holes && self.is_named() {
            return self.text != other.text;
        }
        let (own, theirs) = self.without_what_is_shared(other);
        self.is_public_parameter() && other.is_public_parameter()
            || !own.may_be(&theirs) && !theirs.may_be(&own)
            || !own.shares_ends_with(&theirs)
    }

    /// Each character, and for a hole its name.
    fn units(&self) -> Vec<(char, Option<&String>)> {
        let mut names = self.holes.iter();
        let name_of = |c| if c == HOLE { names.next()?.as_ref() } else { None };
        self.text.chars().zip(self.text.chars().map(name_of)).collect()
    }

    /// Both without the start and the end that they are certain to have in common.
    fn without_what_is_shared(&self, other: &Self) -> (Self, Self) {
        type Unit<'p> = (char, Option<&'p String>);
        let (a, b) = (self.units(), other.units());
        let is_same = |(a, b): &(&Unit, &Unit)| a == b && (a.0 != HOLE || a.1.is_some());
        let start = a.iter().zip(&b).take_while(is_same).count();
        let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(is_same).count();
        let middle = |all: &[Unit]| {
            let rest = all[start..all.len() - end].iter();
            let holes = rest.clone().filter(|(c, _)| *c == HOLE).map(|(_, name)| name.cloned());
            Self { text: rest.map(|(c, _)| c).collect(), holes: holes.collect() }
        };
        (middle(&a), middle(&b))
    }

    /// False only if `other` is known, and no filling of the holes gives it.
    fn may_be(&self, other: &Self) -> bool {
        let mut rest = other.text.as_str();
        let mut passes =
            |stretch| rest.split_once(stretch).map(|(_, after)| rest = after).is_some();
        !self.holes.is_empty()
            && (!other.holes.is_empty() || self.text.split(HOLE).all(&mut passes))
    }

    /// Whether the known text before the first hole, and after the last, fits both.
    fn shares_ends_with(&self, other: &Self) -> bool {
        let agree = |pair: (char, char)| pair.0 == pair.1;
        let is_known = |pair: &(char, char)| pair.0 != HOLE && pair.1 != HOLE;
        let (a, b) = (self.text.chars(), other.text.chars());
        a.clone().zip(b.clone()).take_while(is_known).all(agree)
            && a.rev().zip(b.rev()).take_while(is_known).all(agree)
    }

    fn shown(&self) -> Option<String> {
        let mut stretches = self.text.split(HOLE);
        let mut out = stretches.next()?.to_owned();
        for (name, stretch) in self.holes.iter().zip(stretches) {
            out.extend(["${", name.as_deref()?, "}", stretch]);
        }
        Some(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each capital letter is a hole of that name.
    fn pattern(text: &str) -> Pattern {
        Pattern {
            text: text.replace(char::is_uppercase, &HOLE.to_string()),
            holes: text.matches(char::is_uppercase).map(|name| Some(name.into())).collect(),
        }
    }

    #[test]
    fn strings_with_holes_differ_only_where_no_filling_makes_them_equal() {
        let different = [
            ("a", "b"),
            ("A-x", "A-y"),
            ("A-x", "B-y"),
            ("x-A", "y"),
            ("A-B", "xy"),
            ("A-B", "A-x C-B"),
        ];
        let undecided =
            [("a", "a"), ("A", "B"), ("A", "x"), ("A-x", "p-x"), ("A-x", "pB"), ("A-B", "A-CB")];
        for (pairs, expected) in [(different, true), (undecided, false)] {
            for (a, b) in pairs {
                assert_eq!(pattern(a).differs(&pattern(b)), expected, "{a} {b}");
                assert_eq!(pattern(b).differs(&pattern(a)), expected, "{b} {a}");
            }
        }
    }
}
