//! What holds of a type because it holds of a part, worked out in linear time even where types hold one another.

use std::collections::{HashMap, HashSet};

use tuplewire_core::internal::{Body, Definition, Schema, Shape};
use tuplewire_json::internal::{Builtin, recognize};

/// Says whether a shape has the property. `None` means that it does if any of its parts does.
type OfShape = fn(&Shape) -> Option<bool>;

/// A property of the shapes of one schema.
pub struct Property {
    of_shape: OfShape,
    names: HashSet<String>,
}

impl Property {
    /// `of_definition` is to a named type and its fields what `of_shape` is to a shape and its parts.
    pub(crate) fn new(schema: &Schema, of_shape: OfShape, of_definition: impl Fn(&Definition) -> Option<bool>) -> Self {
        let mut holders = HashMap::<_, Vec<_>>::new();
        let mut open = Vec::new();
        for definition in schema.definitions() {
            let mut parts = Vec::new();
            let by_fields = || definition.body().fields().any(|(_, field)| decide(of_shape, &field.shape, &mut parts));
            if of_definition(definition).unwrap_or_else(by_fields) {
                open.push(definition.name.as_str());
            }
            for part in parts {
                holders.entry(part).or_default().push(definition.name.as_str());
            }
        }
        let mut names = HashSet::new();
        while let Some(name) = open.pop() {
            names.insert(name.to_owned());
            open.extend(holders.remove(name).into_iter().flatten());
        }
        Self { of_shape, names }
    }

    /// Whether a shape of the schema has it.
    pub fn holds(&self, shape: &Shape) -> bool {
        let mut parts = Vec::new();
        decide(self.of_shape, shape, &mut parts) || parts.iter().any(|name| self.names.contains(*name))
    }

    /// A value takes at least one byte.
    pub fn takes_bytes(schema: &Schema) -> Self {
        let of_shape = |shape: &Shape| match shape {
            Shape::Array(_, 0) => Some(false),
            Shape::Array(..) | Shape::Tuple(_) | Shape::Named(_) => None,
            _ => Some(true),
        };
        Self::new(schema, of_shape, |definition| (!matches!(definition.body(), Body::Struct(_))).then_some(true))
    }

    /// Values that Rust calls equal can differ in more than their order, as `0.0` and `-0.0` or `1.5` and `1.50` do.
    pub fn has_spellings(schema: &Schema) -> Self {
        let of_shape = |shape: &Shape| matches!(shape, Shape::F32 | Shape::F64).then_some(true);
        Self::new(schema, of_shape, |definition| match recognize(schema, definition) {
            Some(Builtin::Text(form)) => Some(form.has_spellings()),
            _ => definition.opaque().map(|_| false),
        })
    }
}

/// Whether the shape has the property by itself. If not, it has it if one of the named `parts` does.
fn decide<'s>(of_shape: OfShape, shape: &'s Shape, parts: &mut Vec<&'s str>) -> bool {
    of_shape(shape).unwrap_or_else(|| {
        if let Shape::Named(name) = shape {
            parts.push(name);
        }
        shape.children().into_iter().any(|child| decide(of_shape, child, parts))
    })
}
