//! For code that walks a body by its schema, one part at a time, and keeps the limits itself.

use std::fmt::Display;

use crate::schema::Shape;
use crate::wire::{Rules, Source, Writer};
use crate::{Codec, Decode, Error, Limits, Result};

const UNLIMITED: Limits = Limits::new().max_size(usize::MAX).max_allocation(usize::MAX);

#[inline(always)]
fn advance<'a, T>(rest: &mut &'a [u8], read: impl FnOnce(&mut Source<'a, 'a>) -> Result<T>) -> Result<T> {
    let mut source = Source::new(rest, Rules::bare(UNLIMITED));
    let value = read(&mut source).map_err(|error| error.at(rest))?;
    *rest = source.rest;
    Ok(value)
}

/// Takes a value off the front of `rest`.
///
/// # Errors
/// If there is none.
#[inline]
pub fn take<'a, T: Decode<'a>>(rest: &mut &'a [u8]) -> Result<T> {
    advance(rest, T::read)
}

/// Takes an integer of this shape. A signed one is sign-extended.
///
/// # Errors
/// If there is none.
#[inline]
pub fn take_int(rest: &mut &[u8], shape: &Shape) -> Result<u128> {
    advance(rest, |source| source.int(shape))
}

/// Takes the index of one of `count` variants.
///
/// # Errors
/// If there is none.
#[inline]
pub fn take_variant(rest: &mut &[u8], count: usize) -> Result<usize> {
    advance(rest, |source| source.variant(count))
}

/// Appends a value.
///
/// # Errors
/// If it has no encoding.
#[inline]
pub fn append<T: Codec + ?Sized>(body: &mut Vec<u8>, value: &T) -> Result<()> {
    Writer::append(body, Rules::bare(UNLIMITED), |out| value.write_wire(out))
}

/// Appends an integer, which must fit its shape.
///
/// # Errors
/// If the body cannot grow.
#[inline]
pub fn append_int(body: &mut Vec<u8>, shape: &Shape, value: u128) -> Result<()> {
    Writer::append(body, Rules::bare(UNLIMITED), |out| out.int(shape, value))
}

/// # Errors
/// If a body of this length is over the size limit.
#[inline]
pub fn check_size(limits: Limits, length: usize) -> Result<()> {
    limits.check_size(length)
}

/// The ID that a name has unless it is given one.
pub fn id_of(name: &str) -> u32 {
    crate::schema::id_of(name)
}

/// Places an error at the start of `rest`, unless it already has a place.
pub fn placed(error: Error, rest: &[u8]) -> Error {
    error.at(rest)
}

/// Takes an error's offset away, because it counts bytes that the user has never seen.
pub fn unplaced(error: Error) -> Error {
    error.moved_to(&[])
}

/// Gives an error the type that its path starts with, and its offset in `input`.
pub fn finished(error: Error, root: impl Display, input: &[u8]) -> Error {
    error.measured_from(input).in_type(root)
}
