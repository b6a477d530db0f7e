//! Chooses between the flat way and the plain way for one value with parts.

use super::{Codec, Decode};
use crate::Result;
use crate::wire::{Source, Writer};

/// Writes `value` the flat way if it can, and else by `plain`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_flat_or<T: Codec>(
    value: &T,
    out: &mut Writer<'_>,
    plain: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<()> {
    if const { !T::FLAT.applies() } {
        return plain(out);
    }
    if out.flat(T::FLAT, std::slice::from_ref(value), T::write_flat) {
        return Ok(());
    }
    out.outlined(|out| rarely(out, plain))
}

/// Reads a value the flat way if it can, and else by `plain`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_flat_or<'de, T: Decode<'de>>(
    input: &mut Source<'de, '_>,
    plain: impl FnOnce(&mut Source<'de, '_>) -> Result<T>,
) -> Result<T> {
    if const { !T::FLAT.applies() } {
        return plain(input);
    }
    match input.flat(T::FLAT, T::read_flat) {
        Some(value) => Ok(value),
        None => input.outlined(|input| rarely(input, plain)),
    }
}

#[cold]
#[inline(never)]
fn rarely<S, R>(state: &mut S, work: impl FnOnce(&mut S) -> R) -> R {
    work(state)
}
