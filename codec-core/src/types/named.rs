//! Macros for built-in types that have a name and fields in the schema.
//!
//! A type that the first release lacked starts with `#[newcomer]`, which calls `Describer::newcomer`.

use std::fmt::Display;

use crate::wire::invalid;
use crate::{Error, ErrorKind, Result};

/// A type that travels as a struct of plain fields.
///
/// `split` gives the fields, or why the value has none; `join` gives the value, as a [`Joined`].
/// `sample` makes a valid value of any number. `canonical` picks one of several equal values.
macro_rules! struct_codec {
    (
        $(#[$newcomer:ident])?
        $rust:ty as $name:literal { $($field:ident: $wire:ty),* }
        split: $split:expr,
        join: $join:expr,
        $(sample: $sample:expr,)?
        $(canonical: $canonical:expr,)?
    ) => {
        impl $crate::Codec for $rust {
            fn describe(describer: &mut $crate::codec::Describer<'_>) -> $crate::schema::Shape {
                $(describer.$newcomer();)?
                let builtin = $crate::schema::Builtin::PLAIN
                    $(.sample(|seed, out| {
                        let sample: fn(u128) -> Self = $sample;
                        sample(seed).write_wire(out)
                    }))?
                    $(.canonical(|input, out| {
                        let canonical: fn(Self) -> Self = $canonical;
                        canonical($crate::Decode::read(input)?).write_wire(out)
                    }))?;
                describer.builtin::<Self>($name, &[], builtin, |describer| {
                    $crate::schema::Body::Struct(vec![$(describer.field::<$wire>(stringify!($field))),*])
                })
            }

            #[inline]
            fn write_wire(&self, out: &mut $crate::Writer<'_>) -> $crate::Result<()> {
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

/// An enum whose variants each hold one value. Those that hold nothing come first, in brackets.
macro_rules! enum_codec {
    (
        $(#[$newcomer:ident])?
        $rust:ident $(<$($parameter:ident),*>)? as $name:literal
        $([$($unit_index:literal $unit:ident),*])?
        { $($index:literal $variant:ident($wire:ty)),* }
    ) => {
        impl$(<$($parameter: $crate::Codec),*>)? $crate::Codec for $rust$(<$($parameter),*>)? {
            fn describe(describer: &mut $crate::codec::Describer<'_>) -> $crate::schema::Shape {
                use $crate::schema::{Body, Builtin, Variant};
                $(describer.$newcomer();)?
                let arguments = [$($(describer.of::<$parameter>()),*)?];
                describer.builtin::<Self>($name, &arguments, Builtin::PLAIN, |_describer| {
                    Body::Enum(vec![
                        $($(Variant::new(stringify!($unit), &[], false, Vec::new()),)*)?
                        $(Variant::new(stringify!($variant), &[], false, vec![_describer.field::<$wire>("0")]),)*
                    ])
                })
            }

            #[inline]
            fn write_wire(&self, out: &mut $crate::Writer<'_>) -> $crate::Result<()> {
                match self {
                    $($(Self::$unit => out.varint($unit_index),)*)?
                    $(Self::$variant(value) => {
                        out.varint($index)?;
                        $crate::codec::put(out, value, concat!("::", stringify!($variant), ".0"))
                    })*
                }
            }
        }

        impl<'de $($(, $parameter: $crate::Decode<'de>)*)?> $crate::Decode<'de> for $rust$(<$($parameter),*>)? {
            #[inline]
            fn read(input: &mut $crate::wire::Source<'de, '_>) -> $crate::Result<Self> {
                $crate::stack::ensure_room_inside::<Self>()?;
                match input.variant([$($($unit_index,)*)? $($index),*].len())? {
                    $($($unit_index => Ok(Self::$unit),)*)?
                    $($index => $crate::codec::get(input, concat!("::", stringify!($variant), ".0")).map(Self::$variant),)*
                    _ => unreachable!("the index was checked"),
                }
            }
        }
    };
}
pub(crate) use enum_codec;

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
