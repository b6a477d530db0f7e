//! The ways to write a value that gain nothing from being inlined.
//!
//! The compiler puts the instances of a module's functions into one unit, with the inlined codecs that they call. So a
//! user's writers are compiled here, side by side with the readers in the user's own module.

use std::any::Any;

use crate::schema::downcast;
use crate::{Codec, Result, Writer, encode_into};

#[inline(never)]
pub(super) fn to_vec<T: Codec + ?Sized>(value: &T) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    encode_into(value, &mut body)?;
    Ok(body)
}

#[inline(never)]
pub(super) fn write_erased<T: Codec + 'static>(value: &dyn Any, out: &mut Writer<'_>) -> Result<()> {
    downcast::<T>(value)?.write_wire(out)
}
