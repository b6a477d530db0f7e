//! The traits that every encodable type implements.

pub(crate) mod body;
mod choices;
mod conversions;
mod custom;
mod describer;
mod erased_ops;
pub(crate) mod fallback_use;
mod fields;
mod flat;
mod items;
mod lists;
mod outlined;
pub mod trial;

pub(crate) use choices::{Choices, ChosenCodec};
pub use conversions::{Conversion, Conversions, OwnValues};
pub use custom::{CodecFor, Comparers, Reader, read_with, write_compared, write_with};
pub(crate) use describer::Describe;
pub use describer::{Declaration, Describer};
pub(crate) use erased_ops::Root;
pub use fields::{get, get_into, put, replace, within};
pub use flat::{read_flat_or, write_flat_or};
pub(crate) use lists::{cautious_capacity, read_items};
pub(crate) use trial::{read_converted, write_converted};

use crate::schema::Shape;
use crate::stack::with_room_for;
use crate::wire::{Flat, FlatSource, Room, Source, Verbatim, Writer};
use crate::{Result, Value};

/// A type with a schema and a way onto the wire.
///
/// Implement it with `#[derive(Codec)]`. To choose the bytes yourself, write a
/// [`CodecFor`](crate::CodecFor) and select it with `#[codec(with = ..)]`. The trait's own items
/// are not public API.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no codec",
    label = "tuplewire cannot send this type",
    note = "there are four ways out:",
    note = "1. if the type is yours, put `#[derive(Codec)]` on it",
    note = "2. send it as text or as another type, in a field with `#[codec(via = Text)]` or `via = As<..>`",
    note = "3. write a `CodecFor<{Self}>`, and send the value in a field with `#[codec(with = YourCodec)]`",
    note = "4. send it in a field with `#[codec(serde)]`, to use the slower serde fallback"
)]
pub trait Codec {
    /// Whether a value takes no bytes, so that the input's length cannot bound how many there are.
    #[doc(hidden)]
    const EMPTY: bool = false;

    /// The size of every value, if that is always the same and the type has `write_flat` and `read_flat`.
    #[doc(hidden)]
    const FLAT: Flat = Flat::NO;

    #[doc(hidden)]
    const VERBATIM: Verbatim<Self> = Verbatim::NO;

    #[doc(hidden)]
    fn describe(describer: &mut Describer<'_>) -> Shape;

    #[doc(hidden)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()>;

    /// The [`Value`] that this is or points to. Outside a field, that travels as what it holds.
    #[doc(hidden)]
    #[inline(always)]
    fn as_dynamic_value(_: &Self) -> Option<&Value> {
        None
    }

    #[doc(hidden)]
    fn write_flat(&self, _: &mut Room<'_>) {
        unreachable!("the type is not flat")
    }

    /// Writes items back to back. Numbers replace it with a bulk copy.
    #[doc(hidden)]
    #[inline(always)]
    fn write_all(items: &[Self], out: &mut Writer<'_>) -> Result<()>
    where
        Self: Sized,
    {
        lists::write(items, out)
    }

    /// Writes an `Option`. Numbers replace it with code that has no branch on the tag, which is hard to predict.
    #[doc(hidden)]
    #[inline(always)]
    fn write_option(value: &Option<Self>, out: &mut Writer<'_>) -> Result<()>
    where
        Self: Sized,
    {
        if const { Self::FLAT.size == 1 } && out.flat_option(Self::FLAT, value, Self::write_flat) {
            return Ok(());
        }
        out.byte(value.is_some().into())?;
        match value {
            Some(value) => value.write_wire(out),
            None => Ok(()),
        }
    }
}

/// A [`Codec`] type that can be read from input that lives for `'de`, and may borrow from it.
///
/// `#[derive(Codec)]` implements it too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no codec that decodes it",
    label = "tuplewire cannot receive this type",
    note = "derive `Codec` for it; else a field takes `#[codec(via = ..)]`, `#[codec(with = ..)]` or `#[codec(serde)]`, and a tuple a `Value`",
    note = "of all references, only `&str` and `&[u8]` can borrow from the input",
    note = "where the derive infers the wrong bounds for a type parameter, state them: `#[codec(bound = \"T: DecodeOwned\")]`"
)]
pub trait Decode<'de>: Codec + Sized {
    /// Set for [`Value`], which outside a field is read from any type.
    #[doc(hidden)]
    const FROM_DYNAMIC_VALUE: Option<fn(Value) -> Self> = None;

    #[doc(hidden)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self>;

    /// As `read`, into a value whose allocations it may reuse. After an error that holds some mix of old and new.
    #[doc(hidden)]
    #[inline(always)]
    fn read_into(&mut self, input: &mut Source<'de, '_>) -> Result<()> {
        replace(self, input)
    }

    #[doc(hidden)]
    fn read_flat(_: &mut FlatSource<'_>) -> Self {
        unreachable!("the type is not flat")
    }

    /// Reads `count` items, where `count` has passed [`Source::count`].
    #[doc(hidden)]
    #[inline(always)]
    fn read_vec(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<Self>> {
        lists::read(input, count)
    }

    /// As `read_vec`, in place of what `items` holds.
    #[doc(hidden)]
    #[inline(always)]
    fn read_vec_into(items: &mut Vec<Self>, input: &mut Source<'de, '_>, count: usize) -> Result<()> {
        lists::read_into(items, input, count)
    }

    #[doc(hidden)]
    #[inline]
    fn read_array<const N: usize>(input: &mut Source<'de, '_>) -> Result<[Self; N]> {
        lists::read_array(input)
    }

    /// Reads a value onto the heap. Arrays replace it, so that they are never on the stack.
    #[doc(hidden)]
    #[inline(always)]
    fn read_box(input: &mut Source<'de, '_>) -> Result<Box<Self>> {
        with_room_for::<Self, _>(|| Self::read(input).map(Box::new))
    }
}

/// A type that decodes without borrowing from the input.
pub trait DecodeOwned: for<'de> Decode<'de> {}

impl<T: for<'de> Decode<'de>> DecodeOwned for T {}
