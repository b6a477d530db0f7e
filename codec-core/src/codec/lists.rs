//! Lists of any type of item. Unless the items are tiny, the loops are compiled once for each such type, and not for each field.

use super::{Codec, Decode};
use crate::Result;
use crate::stack::with_room_for;
use crate::wire::reuse::most_kept;
use crate::wire::{Source, Writer, raw};

/// So many bytes of items are always made room for on the word of a count.
const TRUSTED_BYTES: usize = 4096;

/// A larger item has enough fields to pay for moving the writer or the source into registers and back.
const SMALL_ITEM: usize = 32;

/// A larger array is gathered on the heap, since building it in place puts many copies on the stack.
const LARGE_ARRAY: usize = 4096;

/// Whether the item is a few numbers, whose loop costs less than a call for it would.
const fn is_tiny<T>() -> bool {
    !std::mem::needs_drop::<T>() && size_of::<T>() <= 16
}

#[inline(always)]
pub(super) fn write<T: Codec>(items: &[T], out: &mut Writer<'_>) -> Result<()> {
    if const { !T::FLAT.applies() && is_tiny::<T>() } {
        return out.each(items);
    }
    if const { !T::FLAT.applies() } {
        return if items.is_empty() { Ok(()) } else { write_items(items, out) };
    }
    let is_written = match T::VERBATIM.bytes_of(items) {
        Some(bytes) => out.flat_bytes(T::FLAT, bytes),
        None => out.flat(T::FLAT, items, T::write_flat),
    };
    if is_written {
        return Ok(());
    }
    out.outlined(|out| write_items(items, out))
}

/// The plain way.
#[inline(never)]
fn write_items<T: Codec>(items: &[T], out: &mut Writer<'_>) -> Result<()> {
    if const { size_of::<T>() <= SMALL_ITEM } {
        return out.each(items);
    }
    out.outlined(
        #[inline(always)]
        |out| out.each(items),
    )
}

/// How many of `count` items to make room for before any has been seen. Nested collections can each claim the whole
/// input, so claims earn memory only in proportion to that.
#[inline(always)]
pub(crate) fn cautious_capacity<T>(input: &Source<'_, '_>, count: usize) -> usize {
    let trusted = TRUSTED_BYTES / size_of::<T>().max(1);
    if count <= trusted || input.has_modest_claims() { count } else { trusted }
}

#[inline(always)]
pub(super) fn read<'de, T: Decode<'de>>(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    if const { !T::FLAT.applies() && is_tiny::<T>() } {
        return gather(input, count);
    }
    if const { !T::FLAT.applies() } {
        return read_items(input, count);
    }
    let mut items = Vec::new();
    if input.flat_items(T::FLAT, T::VERBATIM, count, &mut items, T::read_flat) {
        return Ok(items);
    }
    input.outlined(|input| read_items(input, count))
}

/// The plain way.
#[inline(never)]
pub(crate) fn read_items<'de, T: Decode<'de>>(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<T>> {
    with_room_for::<T, _>(|| {
        if const { size_of::<T>() <= SMALL_ITEM } {
            return gather(input, count);
        }
        input.outlined(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |input| gather(input, count),
        )
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn gather<'de, T: Decode<'de>>(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<T>> {
    let mut items = Vec::with_capacity(cautious_capacity::<T>(input, count));
    append(&mut items, input, count)?;
    Ok(items)
}

/// The room doubles as items arrive, and never passes `count`, which is what the allocation limit was charged.
#[cfg_attr(not(debug_assertions), inline(always))]
fn append<'de, T: Decode<'de>>(items: &mut Vec<T>, input: &mut Source<'de, '_>, count: usize) -> Result<()> {
    while items.len() < count {
        if items.len() == items.capacity() {
            items.reserve_exact(items.len().clamp(1, count - items.len()));
        }
        raw::fill(
            items,
            count,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index| input.item(index),
        )?;
    }
    Ok(())
}

#[inline(always)]
pub(super) fn read_into<'de, T: Decode<'de>>(
    items: &mut Vec<T>,
    input: &mut Source<'de, '_>,
    count: usize,
) -> Result<()> {
    if const { !T::FLAT.applies() } {
        return read_items_into(items, input, count);
    }
    if input.flat_items(T::FLAT, T::VERBATIM, count, items, T::read_flat) {
        return Ok(());
    }
    input.outlined(|input| read_items_into(items, input, count))
}

#[inline(never)]
fn read_items_into<'de, T: Decode<'de>>(items: &mut Vec<T>, input: &mut Source<'de, '_>, count: usize) -> Result<()> {
    items.truncate(count);
    if items.capacity() > most_kept::<T>(count) {
        items.shrink_to(count);
    }
    if count == 0 {
        return Ok(());
    }
    with_room_for::<T, _>(|| {
        input.each_into(items)?;
        items.reserve_exact(cautious_capacity::<T>(input, count - items.len()));
        append(items, input, count)
    })
}

#[inline]
pub(super) fn read_array<'de, T: Decode<'de>, const N: usize>(input: &mut Source<'de, '_>) -> Result<[T; N]> {
    if const { size_of::<[T; N]>() > LARGE_ARRAY } {
        return <[T; N]>::read_box(input).map(|items| *items);
    }
    read_small_array(input)
}

#[inline]
fn read_small_array<'de, T: Decode<'de>, const N: usize>(input: &mut Source<'de, '_>) -> Result<[T; N]> {
    let mut slots = [const { None }; N];
    for (index, slot) in slots.iter_mut().enumerate() {
        *slot = Some(input.item(index)?);
    }
    Ok(slots.map(|slot| slot.expect("the loop filled every slot")))
}
