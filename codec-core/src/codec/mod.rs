//! The traits that every encodable type implements.

pub(crate) mod body;
mod choices;
mod custom;
mod describer;
pub(crate) mod fallback_use;
mod fields;
mod handling;
mod items;

pub(crate) use choices::{Choices, ChosenCodec};
pub use custom::{CodecFor, Comparers, Reader, read_with, write_compared, write_with};
pub(crate) use describer::Describe;
pub use describer::{Declaration, Describer};
pub use fields::{get, put, within};
pub(crate) use handling::Root;

use crate::Result;
use crate::schema::Shape;
use crate::stack::with_room_for;
use crate::wire::{Source, Writer};

/// A type with a schema and a way onto the wire.
///
/// Implement it with `#[derive(Codec)]`. To choose the bytes yourself, write a
/// [`CodecFor`](crate::CodecFor) and select it with `#[codec(with = ..)]`. The trait's own items
/// are not public API.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no codec",
    label = "tuplewire cannot send this type",
    note = "there are three ways out:",
    note = "1. if the type is yours, put `#[derive(Codec)]` on it",
    note = "2. write a `CodecFor<{Self}>`, and send the value in a field with `#[codec(with = YourCodec)]`",
    note = "3. send it in a field with `#[codec(serde)]`, to use the slower serde fallback"
)]
pub trait Codec {
    /// Whether a value takes no bytes, so that the input's length cannot bound how many there are.
    #[doc(hidden)]
    const EMPTY: bool = false;

    #[doc(hidden)]
    fn describe(describer: &mut Describer<'_>) -> Shape;

    #[doc(hidden)]
    fn write(&self, out: &mut Writer<'_>) -> Result<()>;

    /// Writes items back to back. Numbers replace it with a bulk copy.
    #[doc(hidden)]
    #[inline(always)]
    fn write_all(items: &[Self], out: &mut Writer<'_>) -> Result<()>
    where
        Self: Sized,
    {
        out.each(items)
    }
}

/// A [`Codec`] type that can be read from input that lives for `'de`, and may borrow from it.
///
/// `#[derive(Codec)]` implements it too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no codec that decodes it",
    label = "tuplewire cannot receive this type",
    note = "derive `Codec` for it; else a field takes `#[codec(with = YourCodec)]` or `#[codec(serde)]`, and a tuple a `Value`",
    note = "of all references, only `&str` and `&[u8]` can borrow from the input",
    note = "where the derive infers the wrong bounds for a type parameter, state them: `#[codec(bound = \"T: DecodeOwned\")]`"
)]
pub trait Decode<'de>: Codec + Sized {
    #[doc(hidden)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self>;

    /// Reads `count` items, where `count` has passed [`Source::count`].
    #[doc(hidden)]
    #[inline(always)]
    fn read_vec(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<Self>> {
        input.aside(|input| checked_items(input, count))
    }

    #[doc(hidden)]
    #[inline]
    fn read_array<const N: usize>(input: &mut Source<'de, '_>) -> Result<[Self; N]> {
        if const { size_of::<[Self; N]>() > LARGE_ARRAY } {
            return <[Self; N]>::read_box(input).map(|items| *items);
        }
        read_small_array(input)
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

/// How many items to make room for before any has been seen. Nested collections can each claim
/// the whole input, so a claim alone earns little memory.
#[inline(always)]
pub(crate) fn cautious_capacity<T>(count: usize) -> usize {
    count.min(4096 / size_of::<T>().max(1))
}

/// A larger array is gathered on the heap, since building it in place puts many copies on the stack.
const LARGE_ARRAY: usize = 4096;

#[inline]
fn read_small_array<'de, T: Decode<'de>, const N: usize>(input: &mut Source<'de, '_>) -> Result<[T; N]> {
    let mut slots = [const { None }; N];
    for (index, slot) in slots.iter_mut().enumerate() {
        *slot = Some(input.item(index)?);
    }
    Ok(slots.map(|slot| slot.expect("the loop filled every slot")))
}

/// Compiled once for each type of item, not for each field. Beside the allocation, the call costs nothing.
#[inline(never)]
fn checked_items<'de, T: Decode<'de>>(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    with_room_for::<T, _>(|| read_items(input, count))
}

/// The room doubles as items arrive, and never passes `count`, which is what the allocation limit was charged.
#[cfg_attr(not(debug_assertions), inline(always))]
fn read_items<'de, T: Decode<'de>>(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<T>> {
    let mut items = Vec::with_capacity(cautious_capacity::<T>(count));
    for index in 0..count {
        if index == items.capacity() {
            items.reserve_exact(index.clamp(1, count - index));
        }
        items.push(input.item(index)?);
    }
    Ok(items)
}
