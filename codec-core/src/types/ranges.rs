//! Ranges and their bounds.

use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use super::named::{enum_codec, unencodable};
use crate::codec::{Describer, get, put};
use crate::schema::{Body, Builtin, Shape};
use crate::wire::{Source, Writer};
use crate::{Codec, Decode, Result};

macro_rules! range_codec {
    ($(#[$newcomer:ident])? $range:ident as $name:literal, |$this:ident| { $($end:ident: $split:expr),* }, $join:expr) => {
        impl<T: Codec> Codec for $range<T> {
            const EMPTY: bool = T::EMPTY;

            fn describe(describer: &mut Describer<'_>) -> Shape {
                $(describer.$newcomer();)?
                let arguments = [describer.of::<T>()];
                describer.builtin::<Self>($name, &arguments, Builtin::PLAIN, |describer| {
                    Body::Struct(vec![$(describer.field::<T>(stringify!($end))),*])
                })
            }

            #[inline]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                let $this = self;
                $(let $end = $split;)*
                $(put(out, $end, concat!(".", stringify!($end)))?;)*
                Ok(())
            }
        }

        impl<'de, T: Decode<'de>> Decode<'de> for $range<T> {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                $(let $end = get(input, concat!(".", stringify!($end)))?;)*
                Ok($join)
            }
        }
    };
}

range_codec!(Range as "std.Range", |range| { start: &range.start, end: &range.end }, start..end);
range_codec!(RangeInclusive as "std.RangeInclusive", |range| { start: range.start(), end: last(range)? }, start..=end);
range_codec!(#[newcomer] RangeFrom as "std.RangeFrom", |range| { start: &range.start }, start..);
range_codec!(#[newcomer] RangeTo as "std.RangeTo", |range| { end: &range.end }, ..end);
range_codec!(#[newcomer] RangeToInclusive as "std.RangeToInclusive", |range| { end: &range.end }, ..=end);

#[inline]
fn last<T>(range: &RangeInclusive<T>) -> Result<&T> {
    match range.end_bound() {
        Bound::Included(end) => Ok(end),
        _ => Err(unencodable("a range that has been iterated to its end has no encoding; iterate over a clone")),
    }
}

impl Codec for RangeFull {
    const EMPTY: bool = true;

    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.newcomer().builtin::<Self>("std.RangeFull", &[], Builtin::PLAIN, |_| Body::Struct(Vec::new()))
    }

    #[inline]
    fn write_wire(&self, _: &mut Writer<'_>) -> Result<()> {
        Ok(())
    }
}

impl<'de> Decode<'de> for RangeFull {
    #[inline]
    fn read(_: &mut Source<'de, '_>) -> Result<Self> {
        Ok(..)
    }
}

enum_codec!(#[newcomer] Bound<T> as "std.Bound" [0 Unbounded] { 1 Included(T), 2 Excluded(T) });
