//! The choices of form that the generated classes and the Python package must agree on.

use tuplewire_core::internal::{Body, Definition, Schema, Shape};
use tuplewire_json::internal::{Builtin, Layout, layout, recognize};

use crate::Property;

/// What structs and enums become.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Dicts, tuples and strings.
    Plain,
    /// Generated classes.
    Classes,
}

/// The forms of one schema's shapes.
pub struct Forms {
    is_unhashable: Property,
    can_be_none: Property,
}

impl Forms {
    /// Works them out.
    pub fn new(schema: &Schema, style: Style) -> Self {
        let is_list = |shape: &Shape| match shape {
            Shape::Seq(item) | Shape::Array(item, _) => Some(**item != Shape::BYTE),
            Shape::Set(_) | Shape::Map(..) => Some(true),
            _ => None,
        };
        let is_unhashable =
            Property::new(schema, is_list, |definition| match (recognize(schema, definition), definition.body()) {
                // Python takes `1`, `1.0` and `True` for one key.
                (Some(Builtin::JsonValue | Builtin::JsonNumber), _) => Some(true),
                _ if is_native(schema, definition) => Some(false),
                (_, Body::Opaque(_)) => Some(style == Style::Plain),
                _ if style == Style::Classes => None,
                (_, Body::Struct(fields)) => matches!(layout(fields), Layout::Object).then_some(true),
                (_, Body::Enum(variants)) => Some(variants.iter().any(|variant| !variant.fields.is_empty())),
            });
        let is_option =
            |shape: &Shape| (!matches!(shape, Shape::Named(_))).then_some(matches!(shape, Shape::Option(_)));
        let can_be_none = Property::new(schema, is_option, |definition| match definition.body() {
            Body::Struct(fields) if style == Style::Plain && matches!(layout(fields), Layout::Newtype(_)) => None,
            _ => Some(matches!(recognize(schema, definition), Some(Builtin::JsonValue))),
        });
        Self { is_unhashable, can_be_none }
    }

    /// Whether it can be in a `set`, or a key of a `dict`. If not, a set is a list, and a map is a list of pairs.
    pub fn is_hashable(&self, shape: &Shape) -> bool {
        !self.is_unhashable.holds(shape)
    }

    /// Whether an `Option` of it holds a `tuplewire.Some`, since the value itself can be `None`.
    pub fn needs_some(&self, shape: &Shape) -> bool {
        self.can_be_none.holds(shape)
    }
}

/// Whether it is a built-in type that has a form of its own, and not that of its fields.
pub fn is_native(schema: &Schema, definition: &Definition) -> bool {
    recognize(schema, definition).is_some() && !["chrono.Months", "chrono.IsoWeek"].contains(&&*definition.name)
}
