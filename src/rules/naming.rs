//! Names for what a fix adds to a template.

use crate::eval::Resource;
use crate::template::{Call, Function, Scope};

/// `wanted`, with a number after it if a parameter or a resource has that name.
pub fn unused_name(scope: Scope, wanted: &str) -> String {
    first_free(scope, wanted, &[])
}

/// As [`unused_name`], and not hidden by a variable of one of the `Fn::Sub`s in `user`.
pub fn unused_variable(user: Resource, wanted: &str) -> String {
    let mut locals = Vec::new();
    user.declaration.body().walk(&mut |node| {
        let sub = Call::of(node).filter(|call| call.function == Function::Sub);
        let variables = sub.and_then(|call| call.arguments().get(1));
        locals.extend(variables.into_iter().flat_map(|all| all.entries()).map(|it| it.name()));
    });
    first_free(user.scope(), wanted, &locals)
}

fn first_free(scope: Scope, wanted: &str, taken: &[&str]) -> String {
    let is_free = |name: &String| {
        scope.parameter(name).is_none()
            && scope.resource(name).is_none()
            && !taken.contains(&&**name)
    };
    let numbered = (2..).map(|number| format!("{wanted}{number}"));
    std::iter::once(wanted.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}
