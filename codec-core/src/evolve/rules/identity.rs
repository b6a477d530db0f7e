//! Which definitions are versions of one type.

use crate::names::{arguments, head, words};
use crate::schema::Definition;

/// Whether two definitions are versions of one type: by name, or by either one's alias.
pub fn is_same_type(a: &Definition, b: &Definition) -> bool {
    let name = |definition: &'_ Definition| {
        head(definition.opaque().map_or(&definition.name, |opaque| &opaque.subject)).to_owned()
    };
    (name(a) == name(b) || a.aliases.contains(&name(b)) || b.aliases.contains(&name(a))) && has_same_markers(a, b)
}

/// A type argument that fields hold is judged there. Any other only tells types apart, as in `Id<User>` or `Money<2>`.
fn has_same_markers(a: &Definition, b: &Definition) -> bool {
    let holds = |definition: &Definition, argument: &str| {
        let shapes: Vec<_> = definition.body().fields().map(|(_, field)| field.shape.to_string()).collect();
        shapes.iter().any(|shape| words(argument).all(|wanted| words(shape).any(|word| word == wanted)))
    };
    let mut pairs = arguments(&a.name).zip(arguments(&b.name));
    a.opaque().or(b.opaque()).is_some()
        || pairs.all(|(ours, theirs)| ours == theirs || (holds(a, ours) && holds(b, theirs)))
}
