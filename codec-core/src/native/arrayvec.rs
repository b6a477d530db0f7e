//! arrayvec's list and string, whose capacity is no part of the schema.

use arrayvec::{ArrayString, ArrayVec};

use crate::codec::Describer;
use crate::schema::Shape;
use crate::stack::with_room_for;
use crate::types::twin::{refuse, twin_codec};
use crate::wire::{Source, Writer};
use crate::{Codec, Decode, Result};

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
            count if count > CAPACITY => with_room_for::<Self, _>(|| {
                let first = |_| Some(T::read_vec(input, count).ok()?.into_iter().take(CAPACITY).collect());
                refuse(at, too_long(count, "items", "ArrayVec", CAPACITY), first)
            }),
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
        let too_long = |_| refuse(at, too_long(text.len(), "bytes", "ArrayString", CAPACITY), |_| Some(Self::new()));
        with_room_for::<Self, _>(|| Self::from(text).or_else(too_long))
    },
}

#[cold]
fn too_long(length: usize, units: &str, holder: &str, capacity: usize) -> String {
    format!("{length} {units} do not fit in an `{holder}` of {capacity}; raise its capacity")
}
