//! arrayvec's list and string, whose capacity is no part of the schema.

use arrayvec::{ArrayString, ArrayVec};

use crate::codec::Describer;
use crate::schema::Shape;
use crate::stack::with_room_for;
use crate::types::twin::{refused, twin_codec};
use crate::wire::{Source, Writer};
use crate::{Codec, Decode, Error, Result};

impl<T: Codec, const CAPACITY: usize> Codec for ArrayVec<T, CAPACITY> {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.newcomer().of::<[T]>()
    }

    #[inline]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        self.as_slice().write_wire(out)
    }
}

impl<'de, T: Decode<'de>, const CAPACITY: usize> Decode<'de> for ArrayVec<T, CAPACITY> {
    #[inline]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        let at = input.rest;
        match input.count::<T>()? {
            count if count > CAPACITY => Err(too_long(at, count, "items", "ArrayVec", CAPACITY)),
            count => with_room_for::<Self, _>(|| (0..count).map(|index| input.item(index)).collect()),
        }
    }
}

twin_codec! {
    const CAPACITY,
    for ArrayString<CAPACITY> as str,
    write: |text, out| text.as_str().write_wire(out),
    read: |input| {
        let at = input.rest;
        let text = input.text()?;
        let too_long = |_| too_long(at, text.len(), "bytes", "ArrayString", CAPACITY);
        with_room_for::<Self, _>(|| Self::from(text).map_err(too_long))
    },
}

#[cold]
fn too_long(at: &[u8], length: usize, units: &str, holder: &str, capacity: usize) -> Error {
    refused(at, format_args!("{length} {units} do not fit in an `{holder}` of {capacity}; raise its capacity"))
}
