//! What the macros' output calls. Not public API.

use std::marker::PhantomData;

pub use inventory;

pub use crate::custom::{read_with, write_with};
pub use crate::registry::{LinkedCodec, LinkedType, Selectable};
pub use crate::schema::{Body, Declaration, Describer, Field, Handling, Shape, Variant, Way};
pub use crate::types::FixedWidth;
pub use crate::wire::Source;
pub use crate::{Codec, CodecFor, Decode, Error, Result, Writer};

// A debug build must not inline these: a recursive type would take the stack of all its fields'
// codecs at every level.

/// Writes one field.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn put<T: Codec + ?Sized>(out: &mut Writer<'_>, value: &T, step: &'static str) -> Result<()> {
    within(value.write(out), step)
}

/// Reads one field.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn get<'de, T: Decode<'de>>(input: &mut Source<'de, '_>, step: &'static str) -> Result<T> {
    within(T::read(input), step)
}

/// Adds a step to the path of an error.
#[inline(always)]
pub fn within<T>(outcome: Result<T>, step: &'static str) -> Result<T> {
    outcome.map_err(|error| error.within(step))
}

/// Starts a derived type. If the registry overrides its codec, that writes it and this says how it went.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_write<T>(out: &mut Writer<'_>, value: &T) -> Option<Result<()>> {
    if out.rules.overridden
        && let Some(outcome) = out.aside(|out| out.rules.policy?.write_override(value, out))
    {
        return Some(outcome);
    }
    out.budget.enter().err().map(Err)
}

/// Ends what [`begin_write`] started.
#[inline(always)]
pub fn end_write(out: &mut Writer<'_>) -> Result<()> {
    out.budget.leave();
    Ok(())
}

/// Starts a derived type. If the registry overrides its codec, that reads it and this returns it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_read<T>(input: &mut Source<'_, '_>) -> Option<Result<T>> {
    if input.rules.overridden
        && let Some(outcome) = input.aside(|input| input.rules.policy?.read_override(input))
    {
        return Some(outcome);
    }
    input.budget.enter().err().map(Err)
}

/// Ends what [`begin_read`] started.
#[inline(always)]
pub fn end_read(input: &mut Source<'_, '_>) {
    input.budget.leave();
}

/// Writes the index of a variant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn put_variant(out: &mut Writer<'_>, index: u32) -> Result<()> {
    out.varint(index.into())
}

/// Reads the index of one of `count` variants.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn get_variant(input: &mut Source<'_, '_>, count: usize) -> Result<usize> {
    input.variant(count)
}

/// The name of a type argument that has no codec.
pub fn rust_name<T: ?Sized>() -> String {
    crate::schema::short_type_name(std::any::type_name::<T>())
}

/// Asks what a type implements. The inherent items apply if their bounds hold; otherwise the name
/// resolves to the item of [`Lacking`].
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// Probes `T` itself.
    pub const NEW: Self = Self(PhantomData);

    /// Probes the type of a field, which a macro on an `impl` cannot see.
    pub fn field<Owner>(_: fn(&Owner) -> &T) -> Self {
        Self::NEW
    }
}

impl<T: Decode<'static> + Send + 'static> Probe<T> {
    /// The type can be a `Value`.
    pub const HANDLING: Handling = Handling::dynamic::<T>();
}

impl<T: Send + 'static> Probe<T> {
    /// The entry that makes the codec `C` nameable, which needs a type that can be a `Value`.
    pub fn linkable<C: CodecFor<T>>(self) -> Option<Selectable> {
        Some(Selectable::new::<T, C>())
    }
}

impl<T: crate::DecodeOwned> Probe<T> {
    /// The type's shape.
    pub fn shape(self, describer: &mut Describer<'_>) -> Option<Shape> {
        Some(describer.of::<T>())
    }

    /// Reads a value by the type's own codec.
    pub fn get(self, input: &mut Source<'_, '_>) -> Option<Result<T>> {
        Some(T::read(input))
    }

    /// Writes a value by the type's own codec.
    pub fn put(self, value: &T, out: &mut Writer<'_>) -> Option<Result<()>> {
        Some(value.write(out))
    }
}

impl<T: Default> Probe<T> {
    /// The type's default.
    pub fn default_value(self) -> Option<T> {
        Some(T::default())
    }
}

/// The answers of a [`Probe`] whose type lacks the trait.
#[expect(missing_docs, reason = "each item mirrors one of `Probe`")]
pub trait Lacking<T>: Sized {
    fn linkable<C>(self) -> Option<Selectable> {
        None
    }

    fn shape(self, _: &mut Describer<'_>) -> Option<Shape> {
        None
    }

    fn get(self, _: &mut Source<'_, '_>) -> Option<Result<T>> {
        None
    }

    fn put(self, _: &T, _: &mut Writer<'_>) -> Option<Result<()>> {
        None
    }

    fn default_value(self) -> Option<T> {
        None
    }
}

impl<T> Lacking<T> for Probe<T> {}

/// The handling of a [`Probe`]'s type that is not `Send`.
pub trait Unsendable {
    /// The type cannot be a `Value`.
    const HANDLING: Handling;
}

impl<T: Decode<'static>> Unsendable for Probe<T> {
    const HANDLING: Handling = Handling::recode::<T>();
}

/// The arm for a variant index that [`get_variant`] has refused.
#[inline(always)]
pub fn never<T>() -> T {
    unreachable!("the index was checked")
}
