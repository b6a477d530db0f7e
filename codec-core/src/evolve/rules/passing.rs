//! The steps for values that stay as they are, or are dropped.

use super::Resolver;
use crate::evolve::plan::{Count, Fields, Move, NamedStep, Step, VariantStep};
use crate::schema::{Body, Definition, Field, Int, Opaque, OpaqueKind, Shape};

impl<'s> Resolver<'s> {
    /// Passes over one of the writer's values, changing nothing.
    pub(super) fn pass(&mut self, shape: &'s Shape) -> Step {
        match shape {
            Shape::Bool | Shape::Int(Int { bits: 8, .. }) | Shape::NonZero(Int { bits: 8, .. }) => Step::Bytes(1),
            Shape::Int(_) | Shape::NonZero(_) => Step::Varint,
            Shape::Fixed(int) => Step::Bytes(int.bits as usize / 8),
            Shape::F32 => Step::Bytes(4),
            Shape::F64 => Step::Bytes(8),
            Shape::Char | Shape::Text => Step::Blob,
            Shape::Option(item) => Step::Option(Box::new(self.pass(item))),
            Shape::Seq(item) | Shape::Set(item) => Step::Counted(Box::new(self.pass(item))),
            Shape::Map(key, value) => Step::Counted(Box::new(Step::All(vec![self.pass(key), self.pass(value)]))),
            Shape::Tuple(items) => Step::All(items.iter().map(|item| self.pass(item)).collect()),
            Shape::Array(item, length) => {
                Step::Repeat { item: Box::new(self.pass(item)), length: *length, count: Count::Absent }
            }
            Shape::Named(name) => self.pair(self.writer.definition(name), None),
            Shape::Unknown => Step::Bytes(0),
        }
    }

    pub(super) fn pass_named(&mut self, definition: &'s Definition) -> NamedStep {
        let keep = |steps: Vec<(Step, String)>| {
            let moves = steps.into_iter().map(|(step, label)| Move::Keep { step, label });
            Fields { moves: moves.collect(), order: None }
        };
        let mut pass = |variant, fields: &'s [Field]| {
            keep(fields.iter().map(|field| (self.pass(&field.shape), field.step(variant))).collect())
        };
        match definition.body() {
            Body::Struct(fields) => NamedStep::Struct(pass(None, fields)),
            Body::Enum(variants) => NamedStep::Enum(
                variants
                    .iter()
                    .map(|it| VariantStep { new_index: None, fields: pass(Some(it), &it.fields), loss: None })
                    .collect(),
            ),
            Body::Opaque(Opaque { kind: OpaqueKind::Fallback, .. }) => {
                NamedStep::Struct(keep(vec![(Step::Blob, String::new())]))
            }
            Body::Opaque(_) => {
                NamedStep::Struct(keep(vec![(Step::Varint, String::new()), (Step::Blob, String::new())]))
            }
        }
    }
}
