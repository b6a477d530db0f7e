//! What tuplewire's other crates share. Not public API.

pub mod by_schema;

pub use crate::codec::{Comparers, Conversion, Conversions, OwnValues, trial};
pub use crate::evolve::{
    Change, Class, Difference, History, Migration, Migrations, Topic, body_for_older, changes, evolve_body,
};
pub use crate::io_error::io_failure;
pub use crate::limits::{Budget, EMPTY_ITEM_COST};
pub use crate::lock::{Format, Lock, Missing, Registered, Sample, Succession, Version, Versions};
pub use crate::names::{head, list_items, nearest, short_type_name};
pub use crate::registry::{
    Comparison, Converted, Descriptions, Entry, MAX_SCHEMA_TEXT, Outgoing, RawRegistry, RecentType, Texts, TupleItem,
    Untyped, UntypedReading,
};
pub use crate::runtime::{Runtime, is_worker_process, launchers_copy};
pub use crate::schema::{
    Body, Builtin, Datum, DefaultValue, Definition, ErasedOps, Field, FindSchema, Header, Int, KeyHasher, Note, Opaque,
    OpaqueHooks, OpaqueKind, RustBinding, Schema, SerdeTrace, Shape, Transparent, Variant, is_same_type,
};
pub use crate::stack::ensure_stack;
pub use crate::warning::has_subscriber;
use crate::{Error, Reader, Result, Writer};

/// What is left of the limits, for a codec that tracks them itself.
pub fn write_budget<'a>(out: &'a mut Writer<'_>) -> &'a mut Budget {
    &mut out.budget
}

/// Takes a varint of up to 64 bits off the front of `input`.
///
/// # Errors
/// If there is none.
#[inline(always)]
pub fn read_varint(input: &mut &[u8]) -> Result<u64> {
    crate::wire::varint::read::<64>(input)
}

/// The varint of a number below 2^56, and how many of these bytes it takes.
#[inline(always)]
pub fn pack_varint(value: u64) -> ([u8; 8], usize) {
    let (word, length) = crate::wire::varint::pack(value);
    (word.to_le_bytes(), length)
}

/// Writes bytes as they are.
///
/// # Errors
/// If they pass the size limit.
pub fn write_raw(out: &mut Writer<'_>, bytes: &[u8]) -> Result<()> {
    out.raw(bytes)
}

/// All that is left of a frame, and of the limits.
pub fn read_rest<'a, 'r>(input: &'r mut Reader<'a>) -> (&'a [u8], &'r mut Budget) {
    let end = &input.source.rest[input.source.rest.len()..];
    (std::mem::replace(&mut input.source.rest, end), &mut input.source.budget)
}

/// Whether a map or set was refused because two of its keys are equal.
pub fn is_duplicate_key(error: &Error) -> bool {
    error.cause() == Some(crate::error::Cause::DuplicateKey)
}

/// Whether a conversion has no value for a stand-in, or no stand-in for a value.
pub fn is_refused(error: &Error) -> bool {
    error.cause() == Some(crate::error::Cause::Refused)
}

/// What became of a value, if the error says that it did not come back from its stand-in.
pub fn change_by_conversion(error: &Error) -> Option<&str> {
    (error.cause() == Some(crate::error::Cause::Changed)).then(|| error.message())
}
