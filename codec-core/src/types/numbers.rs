//! Integers, floats and `bool`.

use std::num::NonZero;

use crate::codec::Describer;
use crate::schema::{Int, Shape};
use crate::wire::{Source, Writer, varint};
use crate::{Codec, Decode, Result};

macro_rules! int_of {
    ($int:ty) => {
        Int { bits: <$int>::BITS, signed: <$int>::MIN != 0 }
    };
}
pub(super) use int_of;

/// Numbers that are written at their full width.
macro_rules! plain_codec {
    ($($number:ty: $shape:expr,)*) => {$(
        impl Codec for $number {
            fn describe(_: &mut Describer<'_>) -> Shape {
                $shape
            }

            #[inline(always)]
            fn write(&self, out: &mut Writer<'_>) -> Result<()> {
                out.block(&self.to_le_bytes())
            }

            #[inline(always)]
            fn write_all(items: &[Self], out: &mut Writer<'_>) -> Result<()> {
                out.plain(items)
            }
        }

        impl<'de> Decode<'de> for $number {
            #[inline(always)]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                input.array().map(Self::from_le_bytes)
            }

            #[inline(always)]
            fn read_vec(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<Self>> {
                input.plain(count)
            }

            #[inline(always)]
            fn read_array<const N: usize>(input: &mut Source<'de, '_>) -> Result<[Self; N]> {
                let (numbers, _) = input.take(size_of::<[Self; N]>())?.as_chunks();
                let mut array = [0 as Self; N];
                for (slot, bytes) in array.iter_mut().zip(numbers) {
                    *slot = Self::from_le_bytes(*bytes);
                }
                Ok(array)
            }
        }
    )*};
}

plain_codec! {
    u8: Shape::Int(int_of!(u8)),
    i8: Shape::Int(int_of!(i8)),
    f32: Shape::F32,
    f64: Shape::F64,
}

/// An unsigned type and its signed twin, as varints. `$bulk` writes slices of them.
macro_rules! varint_codecs {
    ($($unsigned:ty, $signed:ty, $bulk:ident;)*) => {$(
        varint_codecs!(@one $unsigned, $bulk, |value: $unsigned| value, |wire: $unsigned| wire);
        varint_codecs!(
            @one $signed,
            $bulk,
            |value: $signed| ((value << 1) ^ (value >> (<$signed>::BITS - 1))).cast_unsigned(),
            |wire: $unsigned| (wire >> 1).cast_signed() ^ -(wire & 1).cast_signed()
        );
    )*};
    (@one $int:ty, $bulk:ident, $to_wire:expr, $from_wire:expr) => {
        impl Codec for $int {
            fn describe(_: &mut Describer<'_>) -> Shape {
                Shape::Int(int_of!($int))
            }

            #[inline(always)]
            fn write(&self, out: &mut Writer<'_>) -> Result<()> {
                out.varint(($to_wire)(*self).into())
            }

            #[inline(always)]
            fn write_all(items: &[Self], out: &mut Writer<'_>) -> Result<()> {
                out.$bulk(items, |item| ($to_wire)(item).into())
            }
        }

        impl<'de> Decode<'de> for $int {
            #[inline(always)]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                Ok(($from_wire)(input.varint::<{ <$int>::BITS }>()? as _))
            }

            #[inline(always)]
            fn read_vec(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<Self>> {
                input.varints::<_, { <$int>::BITS }>(count, |wire| ($from_wire)(wire as _))
            }
        }
    };
}

varint_codecs! {
    u16, i16, narrow_varints;
    u32, i32, narrow_varints;
    u64, i64, varints;
}

/// A type that travels as another, which it converts to and, with a check, from.
macro_rules! converted_codec {
    ($($outer:ty => $wire:ty, $what:literal, $shape:expr, $to_wire:expr, $from_wire:expr;)*) => {$(
        impl Codec for $outer {
            fn describe(_: &mut Describer<'_>) -> Shape {
                $shape
            }

            #[inline(always)]
            fn write(&self, out: &mut Writer<'_>) -> Result<()> {
                <$wire>::write(&($to_wire)(*self), out)
            }
        }

        impl<'de> Decode<'de> for $outer {
            #[inline(always)]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                input.checked::<$wire, _>($what, $from_wire)
            }
        }
    )*};
}

converted_codec! {
    usize => u64, "`usize` on this machine", Shape::Int(int_of!(u64)), |value| value as u64, |wire| wire.try_into().ok();
    isize => i64, "`isize` on this machine", Shape::Int(int_of!(i64)), |value| value as i64, |wire| wire.try_into().ok();
}

macro_rules! non_zero_codecs {
    ($($int:ty as $wire:ty),*) => {
        converted_codec! {$(
            NonZero<$int> => $int, "non-zero number", Shape::NonZero(int_of!($wire)), NonZero::get, NonZero::new;
        )*}
    };
}

non_zero_codecs!(u8 as u8, u16 as u16, u32 as u32, u64 as u64, u128 as u128, usize as u64);
non_zero_codecs!(i8 as i8, i16 as i16, i32 as i32, i64 as i64, i128 as i128, isize as i64);

impl Codec for u128 {
    fn describe(_: &mut Describer<'_>) -> Shape {
        Shape::Int(int_of!(u128))
    }

    #[inline]
    fn write(&self, out: &mut Writer<'_>) -> Result<()> {
        out.wide_varint(*self)
    }
}

impl<'de> Decode<'de> for u128 {
    #[inline]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.wide_varint(128)
    }
}

converted_codec! {
    i128 => u128, "`i128`", Shape::Int(int_of!(i128)), varint::zigzag, |wire| Some(varint::unzigzag(wire));
}

impl Codec for bool {
    fn describe(_: &mut Describer<'_>) -> Shape {
        Shape::Bool
    }

    #[inline(always)]
    fn write(&self, out: &mut Writer<'_>) -> Result<()> {
        out.byte(u8::from(*self))
    }
}

impl<'de> Decode<'de> for bool {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.flag("a bool")
    }
}
