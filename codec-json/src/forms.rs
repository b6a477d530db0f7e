//! The choices of form that printing and reading must agree on.

use tuplewire_core::internal::{Body, Definition, Field, Schema, Shape};

use crate::builtins::{Builtin, recognize};

/// The one key of an object that tells `Some` of something like `null` from `None`.
pub(crate) const SOME: &str = "Some";

/// A key inside more newtypes than this makes its map a list of pairs. A schema may have a ring of them.
const MOST_NEWTYPES: usize = 16;

/// How the fields of a struct or a variant are written.
pub enum Layout<'s> {
    /// As the one field itself.
    Newtype(&'s Field),
    /// As a list.
    Array,
    /// By their names.
    Object,
}

/// The layout of these fields.
pub fn layout(fields: &[Field]) -> Layout<'_> {
    match fields {
        [only] if only.is_positional() => Layout::Newtype(only),
        [_, ..] if fields.iter().all(Field::is_positional) => Layout::Array,
        _ => Layout::Object,
    }
}

/// Whether the depth limit counts it, as the codecs do. They leave out the built-in types that cannot hold themselves.
pub fn is_a_level(definition: &Definition, builtin: Option<Builtin>) -> bool {
    definition.is_user_type
        || definition.opaque().is_some()
        || matches!(builtin, Some(Builtin::JsonValue | Builtin::Message))
}

/// Whether a map with such keys is an object, and what it took to find out.
pub(crate) fn is_object_key<'s>(schema: &'s Schema, mut shape: &'s Shape) -> (bool, usize) {
    let mut work = 0;
    for _ in 0..MOST_NEWTYPES {
        let definition = match shape {
            Shape::Bool | Shape::Int(_) | Shape::Fixed(_) | Shape::NonZero(_) | Shape::Char | Shape::Text => {
                return (true, work);
            }
            Shape::Named(name) => schema.definition(name),
            _ => break,
        };
        work += 1 + definition.name.len() / 8;
        match (recognize(schema, definition), definition.body()) {
            (Some(builtin), _) => return (matches!(builtin, Builtin::Text(_)), work),
            (None, Body::Enum(variants)) => {
                return (variants.iter().all(|variant| variant.fields.is_empty()), work + variants.len() / 16);
            }
            (None, Body::Struct(fields))
                if let [only] = &fields[..]
                    && only.is_positional() =>
            {
                shape = &only.shape;
            }
            (None, _) => break,
        }
    }
    (false, work)
}
