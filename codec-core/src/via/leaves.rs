//! The adapters that come with tuplewire.

use std::any::type_name;
use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use super::{Adapter, Via};
use crate::codec::{Describer, read_converted, read_with, write_converted, write_with};
use crate::error::Cause;
use crate::names::short_type_name;
use crate::schema::Shape;
use crate::wire::{Source, Writer};
use crate::{CodecFor, DecodeOwned, Error, ErrorKind, Result};

/// Sends a type as the text of its `Display`, and reads it with `FromStr`. The schema says `String`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Text;

impl<T: Display + FromStr<Err: Display>> Adapter<T> for Text {
    type StandIn = String;

    fn to_stand_in(value: &T) -> Result<String> {
        let mut text = String::new();
        fmt::write(&mut text, format_args!("{value}")).map(|()| text).map_err(|_| display_failed::<T>())
    }

    fn from_stand_in(text: String) -> Result<T> {
        parse(&text)
    }

    #[inline]
    fn write_adapted(value: &T, out: &mut Writer<'_>) -> Result<()> {
        write_converted::<T, Self>(out, |out| {
            out.frame(|out| {
                let mut text = TextWriter { out, outcome: Ok(()) };
                let shown = fmt::write(&mut text, format_args!("{value}"));
                text.outcome.and_then(|()| shown.map_err(|_| display_failed::<T>()))
            })
        })
    }

    #[inline]
    fn read_adapted(input: &mut Source<'_, '_>) -> Result<T> {
        read_converted::<T, Self>(input, |input| input.text().map(parse))
    }
}

#[inline]
fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(|why| refusal::<str, T>(why))
}

struct TextWriter<'a, 'r> {
    out: &'a mut Writer<'r>,
    /// `fmt::Error` says nothing, and a `Display` may ignore it.
    outcome: Result<()>,
}

impl fmt::Write for TextWriter<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.out.raw(text.as_bytes()).map_err(|error| {
            self.outcome = Err(error);
            fmt::Error
        })
    }
}

#[cold]
fn display_failed<T>() -> Error {
    refusal::<T, str>("its `Display` fails")
}

#[cold]
fn refusal<From: ?Sized, To: ?Sized>(why: impl Display) -> Error {
    let [from, to] = [type_name::<From>(), type_name::<To>()].map(short_type_name);
    Error::new(ErrorKind::Invalid, format_args!("this `{from}` does not convert to `{to}`: {why}"))
        .caused_by(Cause::Refused)
}

/// Sends a type as a `U`, by `Into` and `From`, or by `TryInto` and `TryFrom`. The value is cloned first.
#[derive(Debug)]
pub struct As<U>(PhantomData<U>);

impl<T, U: DecodeOwned> Adapter<T> for As<U>
where
    T: Clone + TryInto<U, Error: Display> + TryFrom<U, Error: Display>,
{
    type StandIn = U;

    #[inline]
    fn to_stand_in(value: &T) -> Result<U> {
        value.clone().try_into().map_err(refusal::<T, U>)
    }

    #[inline]
    fn from_stand_in(stand_in: U) -> Result<T> {
        T::try_from(stand_in).map_err(refusal::<U, T>)
    }
}

/// Sends a type of the crate bitflags as its bits. Those without a name are kept.
#[cfg(feature = "bitflags")]
#[derive(Debug)]
#[non_exhaustive]
pub struct Bits;

#[cfg(feature = "bitflags")]
impl<T: bitflags::Flags<Bits: DecodeOwned>> Adapter<T> for Bits {
    type StandIn = T::Bits;

    #[inline]
    fn to_stand_in(flags: &T) -> Result<T::Bits> {
        Ok(flags.bits())
    }

    #[inline]
    fn from_stand_in(bits: T::Bits) -> Result<T> {
        Ok(T::from_bits_retain(bits))
    }
}

/// Leaves a part of a field to its own codec. In an attribute, `_` is short for it, as in `via = HashMap<_, Text>`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Same;

/// A type stands for itself, as the keys do in `via = HashMap<String, Text>`.
macro_rules! unconverted {
    ($([$($generics:tt)*] $adapter:ty => $own:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Via<$own> for $adapter {
            const EMPTY: bool = <$own as crate::Codec>::EMPTY;

            fn describe(describer: &mut Describer<'_>) -> Shape {
                describer.of::<$own>()
            }

            #[inline]
            fn write(value: &$own, out: &mut Writer<'_>) -> Result<()> {
                crate::Codec::write_wire(value, out)
            }

            #[inline]
            fn read(input: &mut Source<'_, '_>) -> Result<$own> {
                crate::Decode::read(input)
            }
        }
    )*};
    ($($own:ty)*) => { unconverted!($([] $own => $own),*); };
}
unconverted!(String bool char f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Sends a part of a field by a hand-written codec, as in `via = Option<With<UrlCodec>>`.
#[derive(Debug)]
pub struct With<C>(PhantomData<C>);

/// An adapter for any `T`, or for a `Box`, could overlap with a user's `Adapter`. So it is an `Adapter` itself, which
/// replaces all that calls the two conversions.
macro_rules! without_conversions {
    ($subject:ty) => {
        type StandIn = ();

        fn to_stand_in(_: &$subject) -> Result<()> {
            const { $crate::via::leaves::refuse_call::<T>() }
        }

        fn from_stand_in((): ()) -> Result<$subject> {
            const { $crate::via::leaves::refuse_call::<T>() }
        }
    };
}
pub(super) use without_conversions;

/// A compile error where a call is instantiated.
pub(super) const fn refuse_call<T>() -> ! {
    // An optimised build evaluates a constant at once, unless that needs a type which is not known yet.
    let _size = size_of::<T>();
    panic!("this adapter works only in `#[codec(via = ..)]`")
}

#[doc(hidden)]
impl<T: DecodeOwned> Adapter<T> for Same {
    without_conversions!(T);

    const IS_EMPTY: bool = T::EMPTY;

    fn describe_adapted(describer: &mut Describer<'_>) -> Shape {
        describer.of::<T>()
    }

    #[inline]
    fn write_adapted(value: &T, out: &mut Writer<'_>) -> Result<()> {
        value.write_wire(out)
    }

    #[inline]
    fn read_adapted(input: &mut Source<'_, '_>) -> Result<T> {
        T::read(input)
    }
}

#[doc(hidden)]
impl<T: 'static, C: CodecFor<T> + 'static> Adapter<T> for With<C> {
    without_conversions!(T);

    const IS_EMPTY: bool = false;

    fn describe_adapted(describer: &mut Describer<'_>) -> Shape {
        describer.field_with::<T, C>()
    }

    #[inline]
    fn write_adapted(value: &T, out: &mut Writer<'_>) -> Result<()> {
        write_with::<T, C>(value, out)
    }

    #[inline]
    fn read_adapted(input: &mut Source<'_, '_>) -> Result<T> {
        read_with::<T, C>(input)
    }
}
