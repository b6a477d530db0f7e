//! Wraps a format's serializer, to mind the stack and to choose the answer to `is_human_readable`.

use std::cell::Cell;

use serde::Serialize;
use serde::ser::{self, Serializer};
use tuplewire_core::Error;
use tuplewire_core::internal::ensure_stack;

/// What all levels of one write share.
pub struct Writing {
    human_readable: bool,
    /// Kept here because the formats' errors cannot hold it.
    refusal: Cell<Option<Error>>,
}

impl Writing {
    pub fn new(human_readable: bool) -> Self {
        Self { human_readable, refusal: Cell::new(None) }
    }

    /// Wraps a value, or one of serde's roles.
    pub fn wrap<X>(&self, inner: X) -> Wrapped<'_, X> {
        Wrapped { inner, writing: self }
    }

    /// The limit that ended the write, if one did.
    pub fn into_refusal(self) -> Option<Error> {
        self.refusal.into_inner()
    }

    #[inline]
    fn enter<E: ser::Error>(&self) -> Result<(), E> {
        ensure_stack(0).map_err(|refusal| {
            self.refusal.set(Some(refusal));
            E::custom("over a limit")
        })
    }
}

pub struct Wrapped<'w, X> {
    inner: X,
    writing: &'w Writing,
}

impl<T: Serialize + ?Sized> Serialize for Wrapped<'_, &T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(self.writing.wrap(serializer))
    }
}

macro_rules! forward_leaves {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument),*)
        }
    )*};
}

macro_rules! forward_wrappers {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<T: Serialize + ?Sized>(self, $($argument: $type,)* value: &T) -> Result<S::Ok, S::Error> {
            self.writing.enter()?;
            self.inner.$method($($argument,)* &self.writing.wrap(value))
        }
    )*};
}

macro_rules! forward_compounds {
    ($($method:ident($($argument:ident: $type:ty),*) -> $role:ident)*) => {$(
        type $role = Wrapped<'w, S::$role>;

        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<Self::$role, S::Error> {
            self.writing.enter()?;
            Ok(self.writing.wrap(self.inner.$method($($argument),*)?))
        }
    )*};
}

impl<'w, S: Serializer> Serializer for Wrapped<'w, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    forward_leaves! {
        serialize_bool(v: bool) serialize_char(v: char) serialize_f32(v: f32) serialize_f64(v: f64)
        serialize_i8(v: i8) serialize_i16(v: i16) serialize_i32(v: i32) serialize_i64(v: i64) serialize_i128(v: i128)
        serialize_u8(v: u8) serialize_u16(v: u16) serialize_u32(v: u32) serialize_u64(v: u64) serialize_u128(v: u128)
        serialize_str(v: &str) serialize_bytes(v: &[u8]) serialize_none() serialize_unit()
        serialize_unit_struct(name: &'static str)
        serialize_unit_variant(name: &'static str, index: u32, variant: &'static str)
    }

    forward_wrappers! {
        serialize_some()
        serialize_newtype_struct(name: &'static str)
        serialize_newtype_variant(name: &'static str, index: u32, variant: &'static str)
    }

    forward_compounds! {
        serialize_seq(length: Option<usize>) -> SerializeSeq
        serialize_map(length: Option<usize>) -> SerializeMap
        serialize_tuple(length: usize) -> SerializeTuple
        serialize_struct(name: &'static str, length: usize) -> SerializeStruct
        serialize_tuple_struct(name: &'static str, length: usize) -> SerializeTupleStruct
        serialize_tuple_variant(name: &'static str, index: u32, variant: &'static str, length: usize)
            -> SerializeTupleVariant
        serialize_struct_variant(name: &'static str, index: u32, variant: &'static str, length: usize)
            -> SerializeStructVariant
    }

    fn is_human_readable(&self) -> bool {
        self.writing.human_readable
    }
}

macro_rules! forward_parts {
    ($($role:ident { $($method:ident($($name:ident)?))* })*) => {$(
        impl<S: ser::$role> ser::$role for Wrapped<'_, S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(
                #[inline]
                fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? part: &T) -> Result<(), S::Error> {
                    self.inner.$method($($name,)? &self.writing.wrap(part))
                }
            )*

            #[inline]
            fn end(self) -> Result<S::Ok, S::Error> {
                self.inner.end()
            }
        }
    )*};
}

forward_parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
