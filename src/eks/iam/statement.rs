use crate::eval::Value;

/// A statement of a policy. Whatever in it is unknown may stand for anything.
#[derive(Clone, Copy)]
pub struct Statement<'t>(pub Value<'t>);

impl<'t> Statement<'t> {
    /// The statements of a policy document that are not denials.
    pub fn allowing(document: Value<'t>) -> impl Iterator<Item = Self> {
        let statements = document.get("Statement").items().into_iter();
        statements.filter(|statement| !statement.get("Effect").is("Deny")).map(Self)
    }

    pub fn actions(self) -> Value<'t> {
        self.0.get("Action")
    }

    pub fn services(self) -> Value<'t> {
        self.0.at("Principal.Service")
    }

    pub fn may_allow(self, action: &str) -> bool {
        let covers = |pattern: &Value| pattern.known().is_none_or(|known| matches(known, action));
        self.actions().is_absent() || self.actions().items().iter().any(covers)
    }

    /// Whether the principal is one service, and no one else.
    pub fn names_one_service(self) -> bool {
        self.0.get("Principal").entries().count() == 1
            && self.services().list().map_or(self.services().is_present(), |all| all.len() == 1)
    }

    /// Whether the principal may be a service such as `ec2`, under any partition's domain.
    pub fn may_name(self, service: &str) -> bool {
        const DOMAINS: [&str; 4] =
            ["amazonaws.com", "amazonaws.com.cn", "c2s.ic.gov", "sc2s.sgov.gov"];
        let is_service = |principal: &Value| {
            let Some(text) = principal.text() else { return true };
            match text.as_str().strip_prefix(service).and_then(|rest| rest.strip_prefix('.')) {
                Some(domain) => text.known().is_none() || DOMAINS.contains(&domain),
                None => text.split('.').next().is_some_and(|first| first.known().is_none()),
            }
        };
        self.0.at("Principal.AWS").items().iter().any(|anyone| anyone.is("*"))
            || self.services().items().iter().any(is_service)
    }
}

/// Compares as IAM does actions, taking all from the first wildcard on for a match.
fn matches(pattern: &str, action: &str) -> bool {
    match pattern.split_once(['*', '?']) {
        Some((stem, _)) => action.get(..stem.len()).is_some_and(|s| s.eq_ignore_ascii_case(stem)),
        None => pattern.eq_ignore_ascii_case(action),
    }
}
