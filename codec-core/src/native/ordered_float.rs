//! ordered-float's numbers, which travel as the float that they hold.

use ordered_float::{FloatCore, NotNan, OrderedFloat};

use crate::codec::Describer;
use crate::schema::Shape;
use crate::types::twin::refuse;
use crate::wire::{Flat, FlatSource, Room, Source, Writer};
use crate::{Codec, Decode, Result};

impl<T: Codec> Codec for OrderedFloat<T> {
    const EMPTY: bool = T::EMPTY;
    const FLAT: Flat = T::FLAT;

    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.newcomer().of::<T>()
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        self.0.write_wire(out)
    }

    #[inline(always)]
    fn write_flat(&self, room: &mut Room<'_>) {
        self.0.write_flat(room);
    }
}

impl<'de, T: Decode<'de>> Decode<'de> for OrderedFloat<T> {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        T::read(input).map(Self)
    }

    #[inline(always)]
    fn read_flat(input: &mut FlatSource<'_>) -> Self {
        Self(T::read_flat(input))
    }
}

impl<T: Codec + FloatCore> Codec for NotNan<T> {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.newcomer().of::<T>()
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        T::write_wire(self, out)
    }
}

impl<'de, T: Decode<'de> + FloatCore> Decode<'de> for NotNan<T> {
    #[inline]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        let at = input.rest;
        Self::new(T::read(input)?).or_else(|_| {
            refuse(at, "a `NotNan` cannot hold NaN; read it as an `OrderedFloat`", |_| Self::new(T::zero()).ok())
        })
    }
}
