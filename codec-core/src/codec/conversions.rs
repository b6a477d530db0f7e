//! What the check must know of the conversions that some types reach.

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use super::trial::key_of;
use super::{Codec, Describer};
use crate::Result;
use crate::schema::{Schema, Shape, downcast};
use crate::wire::{Source, Writer};

type Write = dyn Fn(&dyn Any, &mut Writer<'_>) -> Result<()> + Send + Sync;
type Read = dyn Fn(&mut Source<'_, '_>) -> Result<Box<dyn Any>> + Send + Sync;
type RoundTrip = fn(&mut Source<'_, '_>, &mut Writer<'_>) -> Option<Result<bool>>;

/// A type that travels as a stand-in, and may refuse some.
#[derive(Clone)]
pub struct Conversion {
    /// Tells it from other conversions of the same type.
    pub key: TypeId,
    /// The type that is converted.
    pub rust: TypeId,
    /// Its full Rust name.
    pub rust_name: &'static str,
    /// Gives the shape of the stand-in.
    pub describe: fn(&mut Describer<'_>) -> Shape,
    /// Where it was met, as an owner and a step, unless that was outside any named type.
    pub place: Option<(String, String)>,
    /// Reads a value.
    pub read: Arc<Read>,
    /// Writes a value.
    pub write: Arc<Write>,
}

/// Makes values of a converted field or type without its adapter, which would lose there what it loses on the wire.
#[derive(Clone)]
pub struct OwnValues {
    /// As [`Conversion::place`].
    pub place: Option<(String, String)>,
    /// The type of the values.
    pub rust: TypeId,
    /// Its full Rust name.
    pub rust_name: &'static str,
    /// The shape that the type would have without the adapter, if all its parts have a codec.
    pub describe: fn(&mut Describer<'_>) -> Option<Shape>,
    /// Reads a value of that shape, and sends it by the adapter. It writes the value and what arrives in that shape, and
    /// says whether the two have the same stand-in.
    pub round_trip: RoundTrip,
}

impl OwnValues {
    /// The name of the shape that a type has by its fields.
    pub(crate) const NAME: &str = "$own";

    /// Whether they are the values of a type with an adapter, and not of a field, given the schema that `describe` gives.
    pub fn is_whole_type(&self, schema: &Schema) -> bool {
        schema.root_definition().is_some_and(|root| root.name == Self::NAME)
    }
}

/// Each is listed once for every place.
#[derive(Clone, Default)]
pub struct Conversions {
    /// Those of single types.
    pub leaves: Vec<Conversion>,
    /// Those of whole fields and types.
    pub own_values: Vec<OwnValues>,
}

impl Conversions {
    /// Gives a place to those that have been met since there were so many.
    pub(super) fn place_from(&mut self, (leaves, own_values): (usize, usize), place: impl Fn(&mut (String, String))) {
        let leaves = self.leaves[leaves..].iter_mut().map(|it| &mut it.place);
        for slot in leaves.chain(self.own_values[own_values..].iter_mut().map(|it| &mut it.place)) {
            place(slot.get_or_insert_default());
        }
    }

    pub(crate) fn append(&mut self, mut more: Self) {
        self.leaves.append(&mut more.leaves);
        self.own_values.append(&mut more.own_values);
    }

    pub(super) fn counts(&self) -> (usize, usize) {
        (self.leaves.len(), self.own_values.len())
    }
}

impl Describer<'_> {
    /// A `T` that the adapter `A` sends as an `S`.
    pub(crate) fn converted<T: 'static, A, S: Codec>(
        &mut self,
        write: fn(&T, &mut Writer<'_>) -> Result<()>,
        read: fn(&mut Source<'_, '_>) -> Result<T>,
    ) -> Shape {
        self.conversions.leaves.push(Conversion {
            key: key_of::<T, A>(),
            rust: TypeId::of::<T>(),
            rust_name: type_name::<T>(),
            describe: |describer| describer.of::<S>(),
            place: None,
            read: Arc::new(move |input| Ok(Box::new(read(input)?))),
            write: Arc::new(move |value, out| write(downcast(value)?, out)),
        });
        self.of::<S>()
    }

    /// Notes how to make values of a `T` that has an adapter.
    pub fn own_values<T>(&mut self, describe: fn(&mut Describer<'_>) -> Option<Shape>, round_trip: RoundTrip) {
        let rust = typeid::of::<T>();
        let rust_name = type_name::<T>();
        self.conversions.own_values.push(OwnValues { place: None, rust, rust_name, describe, round_trip });
    }

    /// Runs `describe`, which describes the field that `step` leads to.
    pub(crate) fn within(&mut self, step: &str, describe: fn(&mut Describer<'_>) -> Shape) -> Shape {
        let before = self.conversions.counts();
        let described = describe(self);
        self.conversions.place_from(before, |(_, inner)| step.clone_into(inner));
        described
    }
}
