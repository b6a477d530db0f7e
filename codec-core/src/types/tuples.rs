//! Tuples, arrays and `Option`.

use std::mem::needs_drop;

use crate::codec::{Describer, get, get_into, put, read_flat_or, replace, write_flat_or};
use crate::schema::Shape;
use crate::stack::ensure_room_inside;
use crate::wire::{Flat, FlatSource, Room, Source, Verbatim, Writer, verbatim};
use crate::{Codec, Decode, Result};

macro_rules! tuple_codecs {
    ([$($done:tt)*]) => {};
    ([$($item:ident $index:tt)*] $next:ident $next_index:tt $($rest:tt)*) => {
        tuple_codecs!(@one $($item $index)* $next $next_index);
        tuple_codecs!([$($item $index)* $next $next_index] $($rest)*);
    };
    (@one $($item:ident $index:tt)*) => {
        impl<$($item: Codec),*> Codec for ($($item,)*) {
            const EMPTY: bool = $($item::EMPTY)&&*;
            const FLAT: Flat = Flat::of(0)$(.and($item::FLAT))*;
            #[allow(unsafe_code, reason = "the macro has the safety argument")]
            const VERBATIM: Verbatim<Self> = verbatim!($($index: $item::VERBATIM),*);

            fn describe(describer: &mut Describer<'_>) -> Shape {
                Shape::Tuple(vec![$(describer.of::<$item>()),*])
            }

            #[inline]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                write_flat_or(self, out, #[cfg_attr(not(debug_assertions), inline(always))] |out| {
                    $(put(out, &self.$index, concat!(".", $index))?;)*
                    Ok(())
                })
            }

            #[inline(always)]
            fn write_flat(&self, room: &mut Room<'_>) {
                $(self.$index.write_flat(room);)*
            }
        }

        impl<'de, $($item: Decode<'de>),*> Decode<'de> for ($($item,)*) {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                ensure_room_inside::<Self>()?;
                read_flat_or(input, #[cfg_attr(not(debug_assertions), inline(always))] |input| {
                    Ok(($(get::<$item>(input, concat!(".", $index))?,)*))
                })
            }

            #[inline]
            fn read_into(&mut self, input: &mut Source<'de, '_>) -> Result<()> {
                if const { !needs_drop::<Self>() } {
                    return replace(self, input);
                }
                ensure_room_inside::<Self>()?;
                $(get_into(&mut self.$index, input, concat!(".", $index))?;)*
                Ok(())
            }

            #[inline(always)]
            fn read_flat(input: &mut FlatSource<'_>) -> Self {
                ($($item::read_flat(input),)*)
            }
        }
    };
}

tuple_codecs!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);

impl Codec for () {
    const EMPTY: bool = true;
    const FLAT: Flat = Flat::of(0);

    fn describe(_: &mut Describer<'_>) -> Shape {
        Shape::Tuple(Vec::new())
    }

    #[inline(always)]
    fn write_wire(&self, _: &mut Writer<'_>) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn write_flat(&self, _: &mut Room<'_>) {}
}

impl<'de> Decode<'de> for () {
    #[inline(always)]
    fn read(_: &mut Source<'de, '_>) -> Result<Self> {
        Ok(())
    }

    #[inline(always)]
    fn read_flat(_: &mut FlatSource<'_>) {}
}

impl<T: Codec, const N: usize> Codec for [T; N] {
    const EMPTY: bool = N == 0 || T::EMPTY;
    const FLAT: Flat = T::FLAT.times(N);
    const VERBATIM: Verbatim<Self> = T::VERBATIM.array();

    fn describe(describer: &mut Describer<'_>) -> Shape {
        Shape::Array(Box::new(describer.of::<T>()), N)
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        T::write_all(self, out)
    }

    #[inline(always)]
    fn write_flat(&self, room: &mut Room<'_>) {
        for item in self {
            item.write_flat(room);
        }
    }
}

impl<'de, T: Decode<'de>, const N: usize> Decode<'de> for [T; N] {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        ensure_room_inside::<Self>()?;
        read_flat_or(
            input,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |input| T::read_array(input),
        )
    }

    #[inline(always)]
    fn read_into(&mut self, input: &mut Source<'de, '_>) -> Result<()> {
        if const { !needs_drop::<Self>() } {
            return replace(self, input);
        }
        ensure_room_inside::<T>()?;
        input.each_into(self)
    }

    #[inline(always)]
    fn read_flat(input: &mut FlatSource<'_>) -> Self {
        std::array::from_fn(|_| T::read_flat(input))
    }

    #[inline]
    fn read_box(input: &mut Source<'de, '_>) -> Result<Box<Self>> {
        let items = T::read_vec(input, N)?;
        Ok(items.try_into().unwrap_or_else(|_| unreachable!("as many items were read as the array has")))
    }
}

impl<T: Codec> Codec for Option<T> {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        Shape::Option(Box::new(describer.of::<T>()))
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        T::write_option(self, out)
    }
}

impl<'de, T: Decode<'de>> Decode<'de> for Option<T> {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        if !input.flag("an option's tag")? {
            return Ok(None);
        }
        ensure_room_inside::<T>()?;
        T::read(input).map(Some)
    }

    #[inline(always)]
    fn read_into(&mut self, input: &mut Source<'de, '_>) -> Result<()> {
        match self {
            Some(value) if needs_drop::<T>() && input.skip_byte(1) => {
                ensure_room_inside::<T>()?;
                value.read_into(input)
            }
            _ => replace(self, input),
        }
    }
}
