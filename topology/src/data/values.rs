//! Rust tuples as the values of a tuple.

use tuplewire_core::internal::TupleItem;
use tuplewire_core::{Decode, Registry, Result, Value};

use super::Record;
use crate::{Error, Tuple};

/// What can be emitted: a Rust tuple of up to 16 `Codec` types or `Value`s, a `Vec<Value>`, or a
/// reference to one of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of values",
    note = "emit a Rust tuple with one value for each declared field; a single value needs a comma, as in `(word,)`"
)]
pub trait Values {
    #[doc(hidden)]
    fn write(&self, registry: &Registry, record: &mut Record) -> Result<()>;
}

/// A Rust tuple of up to 16 types that a whole [`Tuple`] can be read as.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of decodable types",
    note = "name one type for each field; a single one needs a comma, as in `(String,)`"
)]
pub trait Row<'a>: Sized {
    #[doc(hidden)]
    const LENGTH: usize;

    #[doc(hidden)]
    fn read(tuple: &Tuple<'a>) -> Result<Self, Error>;
}

impl<'a> Tuple<'a> {
    /// Decodes all the values, as a Rust tuple.
    ///
    /// # Errors
    /// As [`get`](Self::get), or if the number of values differs.
    pub fn row<R: Row<'a>>(&self) -> Result<R, Error> {
        if R::LENGTH != self.fields().len() {
            return Err(self.refuse(format_args!("{} values were asked for", R::LENGTH)));
        }
        R::read(self)
    }
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($item:ident $index:tt)*] $next:ident $next_index:tt $($rest:tt)*) => {
        tuples!(@one $next_index; $($item $index)* $next $next_index);
        tuples!([$($item $index)* $next $next_index] $($rest)*);
    };
    (@one $last:tt; $($item:ident $index:tt)*) => {
        impl<$($item: TupleItem),*> Values for ($($item,)*) {
            #[inline(always)]
            fn write(&self, registry: &Registry, record: &mut Record) -> Result<()> {
                $(record.push(registry, &self.$index)?;)*
                Ok(())
            }
        }

        impl<'a, $($item: Decode<'a>),*> Row<'a> for ($($item,)*) {
            const LENGTH: usize = $last + 1;

            fn read(tuple: &Tuple<'a>) -> Result<Self, Error> {
                Ok(($(tuple.get::<$item>($index)?,)*))
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);

impl Values for () {
    fn write(&self, _: &Registry, _: &mut Record) -> Result<()> {
        Ok(())
    }
}

// These are inlined so that only a program which emits them counts as one that can send any type.
impl Values for [Value] {
    #[inline]
    fn write(&self, registry: &Registry, record: &mut Record) -> Result<()> {
        self.iter().try_for_each(|value| record.push(registry, value))
    }
}

impl Values for Vec<Value> {
    #[inline]
    fn write(&self, registry: &Registry, record: &mut Record) -> Result<()> {
        self.as_slice().write(registry, record)
    }
}

impl<V: Values + ?Sized> Values for &V {
    #[inline(always)]
    fn write(&self, registry: &Registry, record: &mut Record) -> Result<()> {
        V::write(self, registry, record)
    }
}
