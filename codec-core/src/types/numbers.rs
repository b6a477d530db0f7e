//! Integers, floats and `bool`.

use std::hint::select_unpredictable;
use std::num::NonZero;

use crate::codec::{Describer, read_items};
use crate::schema::{Int, Shape};
use crate::wire::reuse::clear_for;
use crate::wire::varint::{self, Varint};
use crate::wire::{Flat, FlatSource, Room, Source, Verbatim, Writer, bulk, raw};
use crate::{Codec, Decode, Result};

macro_rules! int_of {
    ($int:ty) => {
        Int { bits: <$int>::BITS, signed: <$int>::MIN != 0 }
    };
}
pub(super) use int_of;

/// `read_vec`, for a type whose `read_vec_into` costs nothing more for an empty list.
macro_rules! read_vec_by_into {
    () => {
        #[inline(always)]
        fn read_vec(input: &mut Source<'de, '_>, count: usize) -> Result<Vec<Self>> {
            let mut items = Vec::new();
            Self::read_vec_into(&mut items, input, count)?;
            Ok(items)
        }
    };
}

/// As `unwrap_or_default`, without a branch.
#[inline(always)]
fn or_default<T: Copy + Default>(value: &Option<T>) -> T {
    select_unpredictable(value.is_some(), *value, Some(T::default())).unwrap_or_default()
}

/// Numbers that are written at their full width.
macro_rules! plain_codec {
    ($($number:ty: $shape:expr,)*) => {$(
        impl Codec for $number {
            const FLAT: Flat = Flat::of(size_of::<Self>());
            const VERBATIM: Verbatim<Self> = Verbatim::NUMBER;

            fn describe(_: &mut Describer<'_>) -> Shape {
                $shape
            }

            #[inline(always)]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                out.array(self.to_le_bytes())
            }

            #[inline(always)]
            fn write_flat(&self, room: &mut Room<'_>) {
                room.put(&self.to_le_bytes());
            }

            #[inline(always)]
            fn write_all(items: &[Self], out: &mut Writer<'_>) -> Result<()> {
                out.plain(items)
            }

            #[inline(always)]
            fn write_option(value: &Option<Self>, out: &mut Writer<'_>) -> Result<()> {
                let mut bytes = [0; 16];
                bytes[..size_of::<Self>()].copy_from_slice(&or_default(value).to_le_bytes());
                out.optional(value.is_some(), (u128::from_le_bytes(bytes), size_of::<Self>()))
            }
        }

        impl<'de> Decode<'de> for $number {
            #[inline(always)]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                input.array().map(Self::from_le_bytes)
            }

            #[inline(always)]
            fn read_flat(input: &mut FlatSource<'_>) -> Self {
                Self::from_le_bytes(input.array())
            }

            read_vec_by_into!();

            #[inline(always)]
            fn read_vec_into(items: &mut Vec<Self>, input: &mut Source<'de, '_>, count: usize) -> Result<()> {
                input.plain(count, items)
            }

            #[inline(always)]
            fn read_array<const N: usize>(input: &mut Source<'de, '_>) -> Result<[Self; N]> {
                // Such an array is one thing to its user, as a hash is, so a cut is reported at its start.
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

/// An array of up to so many integers is first tried as one byte for each.
const SHORT_ARRAY: usize = 32;

/// Integers as varints. Longer lists of them are handled by code that is compiled here, once.
macro_rules! varint_codecs {
    ($($int:ty: $write:ident,)*) => {$(
        impl Codec for $int {
            fn describe(_: &mut Describer<'_>) -> Shape {
                Shape::Int(int_of!($int))
            }

            #[inline(always)]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                out.$write(self.to_wire() as _)
            }

            #[inline(always)]
            fn write_all(items: &[Self], out: &mut Writer<'_>) -> Result<()> {
                #[inline(never)]
                fn many(items: &[$int], out: &mut Writer<'_>) -> Result<()> {
                    out.varints(items)
                }
                if items.len() < bulk::FEW { out.few_varints(items) } else { out.outlined(|out| many(items, out)) }
            }

            #[inline(always)]
            fn write_option(value: &Option<Self>, out: &mut Writer<'_>) -> Result<()> {
                out.optional(value.is_some(), or_default(value).packed())
            }
        }

        impl<'de> Decode<'de> for $int {
            #[inline(always)]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                Varint::read(&mut input.rest)
            }

            read_vec_by_into!();

            #[inline(always)]
            fn read_vec_into(items: &mut Vec<Self>, input: &mut Source<'de, '_>, count: usize) -> Result<()> {
                #[inline(never)]
                fn many<'a>(input: &'a [u8], count: usize, items: &mut Vec<$int>) -> Result<&'a [u8]> {
                    bulk::read_many(input, count, items)
                }
                // An array's length has not been checked against the input. With room for one item more than there are
                // bytes, the input runs out before the room does.
                clear_for(items, count.min(input.rest.len() + 1));
                if count < bulk::FEW {
                    input.rest = bulk::read_few(input.rest, count, items)?;
                } else {
                    // It is moved out, so that the fields of `items` can stay in registers.
                    let mut numbers = std::mem::take(items);
                    input.rest = many(input.rest, count, &mut numbers)?;
                    *items = numbers;
                }
                Ok(())
            }

            #[inline(always)]
            fn read_array<const N: usize>(input: &mut Source<'de, '_>) -> Result<[Self; N]> {
                if const { N <= SHORT_ARRAY }
                    && let Some((bytes, rest)) = input.rest.split_first_chunk::<N>()
                    && bytes.iter().fold(0, |all, byte| all | byte) < 0x80
                {
                    input.rest = rest;
                    return Ok(bytes.map(Self::from_byte));
                }
                let mut array = [0; N];
                input.each_into(&mut array)?;
                Ok(array)
            }
        }
    )*};
}

varint_codecs! {
    u16: varint_u16,
    i16: varint_u16,
    u32: varint_u32,
    i32: varint_u32,
    u64: varint,
    i64: varint,
}

#[cfg(target_pointer_width = "64")]
varint_codecs! {
    usize: varint,
    isize: varint,
}

/// A type that travels as another, which it converts to and, with a check, from.
macro_rules! converted_codec {
    ($($outer:ty => $wire:ty, $what:literal, $shape:expr, $to_wire:expr, $from_wire:expr;)*) => {$(
        impl Codec for $outer {
            fn describe(_: &mut Describer<'_>) -> Shape {
                $shape
            }

            #[inline(always)]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                <$wire>::write_wire(&($to_wire)(*self), out)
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

#[cfg(not(target_pointer_width = "64"))]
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
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.wide_varint(*self)
    }
}

impl<'de> Decode<'de> for u128 {
    #[inline]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        varint::read_u128(&mut input.rest)
    }
}

converted_codec! {
    i128 => u128, "`i128`", Shape::Int(int_of!(i128)), varint::zigzag, |wire| Some(varint::unzigzag(wire));
}

impl Codec for bool {
    const FLAT: Flat = Flat::of(1);

    fn describe(_: &mut Describer<'_>) -> Shape {
        Shape::Bool
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.byte(u8::from(*self))
    }

    #[inline(always)]
    fn write_flat(&self, room: &mut Room<'_>) {
        room.put(&[u8::from(*self)]);
    }

    #[inline(always)]
    fn write_all(items: &[Self], out: &mut Writer<'_>) -> Result<()> {
        out.flags(items)
    }
}

impl<'de> Decode<'de> for bool {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.flag("a bool")
    }

    #[inline(always)]
    fn read_flat(input: &mut FlatSource<'_>) -> Self {
        input.below(2) != 0
    }

    read_vec_by_into!();

    #[inline(always)]
    fn read_vec_into(items: &mut Vec<Self>, input: &mut Source<'de, '_>, count: usize) -> Result<()> {
        match input.flags(count) {
            Some(flags) => raw::replace_small(items, flags),
            None => *items = input.outlined(|input| read_items(input, count))?,
        }
        Ok(())
    }
}
