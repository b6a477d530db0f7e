//! What the macros' output calls. Not public API.

use std::fmt;
use std::marker::PhantomData;

pub use inventory;

pub use crate::codec::{Comparers, Declaration, Describer, get, put, read_with, within, write_compared, write_with};
pub use crate::registry::{LinkedCodec, LinkedType, Selectable};
pub use crate::schema::{Body, Field, Handling, Shape, Variant, Way};
pub use crate::types::FixedWidth;
pub use crate::wire::Source;
pub use crate::{Codec, CodecFor, Decode, Error, Result, Writer};

/// Starts a derived type. If the registry overrides its codec, that writes it and this says how it went.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_write<T: 'static>(out: &mut Writer<'_>, value: &T) -> Option<Result<()>> {
    if out.rules.overridden
        && let Some(outcome) = out.aside(|out| out.rules.policy?.write_override(value, out))
    {
        return Some(outcome);
    }
    out.budget.enter().err().map(Err)
}

/// As [`begin_write`], for a type with parameters.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_write_generic<T>(out: &mut Writer<'_>, value: &T) -> Option<Result<()>> {
    if out.rules.overridden
        && let Some(outcome) = out.aside(|out| out.rules.policy?.write_generic_override(value, out))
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
pub fn begin_read<T: 'static>(input: &mut Source<'_, '_>) -> Option<Result<T>> {
    if input.rules.overridden
        && let Some(outcome) = input.aside(|input| input.rules.policy?.read_override(input))
    {
        return Some(outcome);
    }
    input.budget.enter().err().map(Err)
}

/// As [`begin_read`], for a type with parameters.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_read_generic<T>(input: &mut Source<'_, '_>) -> Option<Result<T>> {
    if input.rules.overridden
        && let Some(outcome) = input.aside(|input| input.rules.policy?.read_generic_override(input))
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
    crate::names::short_type_name(std::any::type_name::<T>())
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
        Some(Selectable::new::<T, C>(Comparers::NONE))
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

impl<T: PartialEq> Probe<T> {
    /// The type's `==`.
    pub fn equal(self) -> Option<fn(&T, &T) -> bool> {
        Some(T::eq)
    }
}

impl<T: fmt::Debug> Probe<T> {
    /// The type's `{:?}`.
    pub fn debug(self) -> Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> {
        Some(T::fmt)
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

    fn equal(self) -> Option<fn(&T, &T) -> bool> {
        None
    }

    fn debug(self) -> Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> {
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

/// The [`Comparers`] of a type, as far as they can be seen where the macro is used.
#[doc(hidden)]
#[macro_export]
macro_rules! __comparers {
    ($subject:ty) => {{
        use $crate::generated::Lacking as _;
        // The import is used here even if the type has both traits.
        let _ = $crate::generated::Probe::<$crate::generated::NoTraits>::NEW.equal();
        $crate::generated::Comparers::<$subject> {
            equal: $crate::generated::Probe::<$subject>::NEW.equal(),
            debug: $crate::generated::Probe::<$subject>::NEW.debug(),
        }
    }};
}
pub use __comparers as comparers;

/// A type that has no trait.
pub enum NoTraits {}
