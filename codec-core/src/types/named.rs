//! Macros for built-in types that have a name and fields in the schema.

use std::fmt::Display;

use crate::wire::invalid;
use crate::{Error, ErrorKind, Result};

/// A type that travels as a struct of plain fields.
///
/// `split` gives the fields, or why the value has none; `join` gives the value, as a [`Joined`].
/// `sample` makes a valid value of any number. `canonical` picks one of several equal values.
macro_rules! struct_codec {
    (
        $rust:ty as $name:literal { $($field:ident: $wire:ty),* }
        split: $split:expr,
        join: $join:expr,
        $(sample: $sample:expr,)?
        $(canonical: $canonical:expr,)?
    ) => {
        impl $crate::Codec for $rust {
            fn describe(describer: &mut $crate::codec::Describer<'_>) -> $crate::schema::Shape {
                let builtin = $crate::schema::Builtin::PLAIN
                    $(.sample(|seed, out| {
                        let sample: fn(u128) -> Self = $sample;
                        sample(seed).write(out)
                    }))?
                    $(.canonical(|input, out| {
                        let canonical: fn(Self) -> Self = $canonical;
                        canonical($crate::Decode::read(input)?).write(out)
                    }))?;
                describer.builtin::<Self>($name, &[], builtin, |describer| {
                    $crate::schema::Body::Struct(vec![$(describer.field::<$wire>(stringify!($field))),*])
                })
            }

            #[inline]
            fn write(&self, out: &mut $crate::Writer<'_>) -> $crate::Result<()> {
                let split: fn(&Self) -> $crate::Result<($($wire,)*)> = $split;
                let ($($field,)*) = split(self)?;
                $($crate::codec::put(out, &$field, concat!(".", stringify!($field)))?;)*
                Ok(())
            }
        }

        impl<'de> $crate::Decode<'de> for $rust {
            #[inline]
            fn read(input: &mut $crate::wire::Source<'de, '_>) -> $crate::Result<Self> {
                let at = input.rest;
                $(let $field: $wire = $crate::codec::get(input, concat!(".", stringify!($field)))?;)*
                let join: fn($($wire),*) -> _ = $join;
                $crate::types::named::Joined::<Self>::or_invalid(join($($field),*), at, $name)
            }
        }
    };
}
pub(crate) use struct_codec;

/// An enum whose variants each hold one value.
macro_rules! enum_codec {
    ($rust:ident $(<$($parameter:ident),*>)? as $name:literal { $($index:literal $variant:ident($wire:ty)),* }) => {
        impl$(<$($parameter: Codec),*>)? Codec for $rust$(<$($parameter),*>)? {
            fn describe(describer: &mut Describer<'_>) -> Shape {
                let arguments = [$($(describer.of::<$parameter>()),*)?];
                describer.builtin::<Self>($name, &arguments, Builtin::PLAIN, |describer| {
                    Body::Enum(vec![$(Variant::new(stringify!($variant), &[], false, vec![describer.field::<$wire>("0")])),*])
                })
            }

            #[inline]
            fn write(&self, out: &mut Writer<'_>) -> crate::Result<()> {
                match self {
                    $(Self::$variant(value) => {
                        out.varint($index)?;
                        put(out, value, concat!("::", stringify!($variant), ".0"))
                    })*
                }
            }
        }

        impl<'de $($(, $parameter: Decode<'de>)*)?> Decode<'de> for $rust$(<$($parameter),*>)? {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> crate::Result<Self> {
                crate::stack::ensure_room_inside::<Self>()?;
                match input.variant([$($index),*].len())? {
                    $($index => get(input, concat!("::", stringify!($variant), ".0")).map(Self::$variant),)*
                    _ => unreachable!("the index was checked"),
                }
            }
        }
    };
}
pub(super) use enum_codec;

/// What `join` gives: an `Option`, or a `Result` where there is more to say than that the fields make no value.
pub(crate) trait Joined<T> {
    fn or_invalid(self, at: &[u8], name: &str) -> Result<T>;
}

impl<T> Joined<T> for Option<T> {
    #[inline]
    fn or_invalid(self, at: &[u8], name: &str) -> Result<T> {
        self.ok_or_else(|| invalid(at, format_args!("not a valid `{name}`")))
    }
}

impl<T> Joined<T> for Result<T, String> {
    #[inline]
    fn or_invalid(self, at: &[u8], _: &str) -> Result<T> {
        self.map_err(|reason| invalid(at, reason))
    }
}

#[cold]
pub(crate) fn unencodable(reason: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, reason)
}

/// The nanoseconds within a second that a sample's seed stands for.
pub(crate) fn sample_nanos(seed: u128) -> u32 {
    (seed % 1_000_000_000) as u32
}
