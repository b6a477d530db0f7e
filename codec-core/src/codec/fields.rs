//! One field of a struct, a variant or a tuple.

use super::{Codec, Decode};
use crate::Result;
use crate::wire::{Source, Writer};

// A debug build must not inline these: a recursive type would take the stack of all its fields'
// codecs at every level.

/// Writes one field.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn put<T: Codec + ?Sized>(out: &mut Writer<'_>, value: &T, step: &'static str) -> Result<()> {
    within(value.write_wire(out), step)
}

/// Reads one field.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn get<'de, T: Decode<'de>>(input: &mut Source<'de, '_>, step: &'static str) -> Result<T> {
    within(T::read(input), step)
}

/// Reads one field into its old value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn get_into<'de, T: Decode<'de>>(value: &mut T, input: &mut Source<'de, '_>, step: &'static str) -> Result<()> {
    within(value.read_into(input), step)
}

/// Reads a new value in place of `value`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn replace<'de, T: Decode<'de>>(value: &mut T, input: &mut Source<'de, '_>) -> Result<()> {
    *value = T::read(input)?;
    Ok(())
}

/// Adds a step to the path of an error.
#[inline(always)]
pub fn within<T>(outcome: Result<T>, step: &'static str) -> Result<T> {
    outcome.map_err(|error| error.within(step))
}
