//! Tuples, arrays and `Option`.

use crate::codec::Describer;
use crate::schema::Shape;
use crate::stack::ensure_room_inside;
use crate::wire::{Source, Writer};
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

            fn describe(describer: &mut Describer<'_>) -> Shape {
                Shape::Tuple(vec![$(describer.of::<$item>()),*])
            }

            #[inline]
            fn write(&self, out: &mut Writer<'_>) -> Result<()> {
                $(crate::codec::put(out, &self.$index, concat!(".", $index))?;)*
                Ok(())
            }
        }

        impl<'de, $($item: Decode<'de>),*> Decode<'de> for ($($item,)*) {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                ensure_room_inside::<Self>()?;
                Ok(($(crate::codec::get::<$item>(input, concat!(".", $index))?,)*))
            }
        }
    };
}

tuple_codecs!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);

impl Codec for () {
    const EMPTY: bool = true;

    fn describe(_: &mut Describer<'_>) -> Shape {
        Shape::Tuple(Vec::new())
    }

    #[inline(always)]
    fn write(&self, _: &mut Writer<'_>) -> Result<()> {
        Ok(())
    }
}

impl<'de> Decode<'de> for () {
    #[inline(always)]
    fn read(_: &mut Source<'de, '_>) -> Result<Self> {
        Ok(())
    }
}

impl<T: Codec, const N: usize> Codec for [T; N] {
    const EMPTY: bool = N == 0 || T::EMPTY;

    fn describe(describer: &mut Describer<'_>) -> Shape {
        Shape::Array(Box::new(describer.of::<T>()), N)
    }

    #[inline(always)]
    fn write(&self, out: &mut Writer<'_>) -> Result<()> {
        T::write_all(self, out)
    }
}

impl<'de, T: Decode<'de>, const N: usize> Decode<'de> for [T; N] {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        ensure_room_inside::<Self>()?;
        T::read_array(input)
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
    fn write(&self, out: &mut Writer<'_>) -> Result<()> {
        out.byte(self.is_some().into())?;
        match self {
            Some(value) => value.write(out),
            None => Ok(()),
        }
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
}
