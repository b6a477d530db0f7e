//! Bodies without a header, for callers that know the type on both sides.

use std::any::type_name;

use super::outlined;
use crate::wire::{Rules, Source, Writer};
use crate::{Codec, Decode, Limits, Result};

/// Encodes a value as a bare body: no header, so nothing records its type.
///
/// No registry takes part, so neither its overrides nor strict mode apply.
///
/// # Errors
/// If the value passes a default [limit](Limits), has no encoding, or its codec refuses it.
#[inline]
pub fn to_vec<T: Codec + ?Sized>(value: &T) -> Result<Vec<u8>> {
    outlined::to_vec(value)
}

/// Appends a bare body to `buffer`. Reusing one buffer is the fastest way to encode.
///
/// # Errors
/// As [`to_vec`]. The buffer then holds what it held before.
#[inline]
pub fn encode_into<T: Codec + ?Sized>(value: &T, buffer: &mut Vec<u8>) -> Result<()> {
    write_body(value, buffer, Rules::bare(Limits::new()))
}

/// As [`encode_into`], with other limits.
///
/// # Errors
/// As [`encode_into`].
#[inline]
pub fn encode_into_with_limits<T: Codec + ?Sized>(value: &T, buffer: &mut Vec<u8>, limits: Limits) -> Result<()> {
    write_body(value, buffer, Rules::bare(limits))
}

/// Decodes a bare body. The value may borrow from it.
///
/// # Errors
/// If the bytes are not exactly one `T`, or pass a default [limit](Limits).
#[inline]
pub fn from_slice<'de, T: Decode<'de>>(body: &'de [u8]) -> Result<T> {
    read_body(body, body, Rules::bare(Limits::new()))
}

/// As [`from_slice`], with other limits.
///
/// # Errors
/// As [`from_slice`].
#[inline]
pub fn from_slice_with_limits<'de, T: Decode<'de>>(body: &'de [u8], limits: Limits) -> Result<T> {
    read_body(body, body, Rules::bare(limits))
}

/// Decodes a bare body into an existing value, and reuses the memory of its strings, lists and boxes.
///
/// After success, `value` equals what [`from_slice`] gives.
///
/// ```
/// # use tuplewire_core as tuplewire;
/// let mut words = Vec::<String>::new();
/// for line in [vec!["one", "two"], vec!["three"]] {
///     tuplewire::from_slice_into(&tuplewire::to_vec(&line)?, &mut words)?;
///     assert_eq!(words, line);
/// }
/// # Ok::<(), tuplewire::Error>(())
/// ```
///
/// # Errors
/// As [`from_slice`]. `value` is then still a valid `T`, with any mix of its old parts and new ones.
#[inline]
pub fn from_slice_into<'de, T: Decode<'de>>(body: &'de [u8], value: &mut T) -> Result<()> {
    read_body_into(body, body, Rules::bare(Limits::new()), value)
}

/// As [`from_slice_into`], with other limits.
///
/// # Errors
/// As [`from_slice_into`].
#[inline]
pub fn from_slice_into_with_limits<'de, T: Decode<'de>>(body: &'de [u8], value: &mut T, limits: Limits) -> Result<()> {
    read_body_into(body, body, Rules::bare(limits), value)
}

#[inline(always)]
pub(crate) fn write_body<T: Codec + ?Sized>(value: &T, buffer: &mut Vec<u8>, rules: Rules<'_>) -> Result<()> {
    Writer::append(
        buffer,
        rules,
        #[inline(always)]
        |out| value.write_wire(out),
    )
    .map_err(|error| error.in_rust_type(type_name::<T>()))
}

/// Reads `body`, counting offsets from the start of `message`, which ends with it.
#[inline(always)]
pub(crate) fn read_body<'de, T: Decode<'de>>(message: &'de [u8], body: &'de [u8], rules: Rules<'_>) -> Result<T> {
    Source::new(body, rules)
        .whole(
            #[inline(always)]
            |input| T::read(input),
        )
        .map_err(|error| error.in_message(message, type_name::<T>()))
}

/// As [`read_body`], into an existing value.
#[inline(always)]
pub(crate) fn read_body_into<'de, T: Decode<'de>>(
    message: &'de [u8],
    body: &'de [u8],
    rules: Rules<'_>,
    value: &mut T,
) -> Result<()> {
    Source::new(body, rules)
        .whole(
            #[inline(always)]
            |input| value.read_into(input),
        )
        .map_err(|error| error.in_message(message, type_name::<T>()))
}
