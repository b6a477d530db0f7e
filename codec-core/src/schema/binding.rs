//! What this binary can do with a type, as plain function pointers.

use std::any::{Any, TypeId, type_name};

use crate::wire::{Source, Writer};
use crate::{Error, ErrorKind, Result};

/// The Rust side of a definition.
#[derive(Clone, Debug)]
pub struct RustBinding {
    /// The Rust type of the values.
    pub rust: TypeId,
    /// Its full Rust name.
    pub rust_name: &'static str,
    /// The file and line of its declaration or registration.
    pub site: String,
    /// Whether it has a lifetime, and so may be a view of an owned type with the same name.
    pub borrows: bool,
    /// Missing for a generic type that is only ever nested.
    pub ops: Option<ErasedOps>,
    /// Set for built-in types.
    pub builtin: Option<Builtin>,
    /// Set for opaque bodies.
    pub opaque: Option<OpaqueHooks>,
}

/// How to read and write a type without naming it.
#[derive(Clone, Copy, Debug)]
pub enum ErasedOps {
    /// It can be a [`Value`](crate::Value).
    Dynamic(Dynamic),
    /// It cannot, but it can be read and written again.
    Recode(fn(&mut Source<'static, '_>, &mut Writer<'_>) -> Result<()>),
}

/// A type's codec, with the type erased.
#[derive(Clone, Copy, Debug)]
pub struct Dynamic {
    pub(crate) write: fn(&dyn Any, &mut Writer<'_>) -> Result<()>,
    pub(crate) read: fn(&mut Source<'static, '_>) -> Result<Box<dyn Any + Send>>,
}

/// What a built-in named type knows beyond its fields.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// Writes a valid value made from any number, if the fields alone allow invalid ones.
    pub sample: Option<fn(u128, &mut Writer<'_>) -> Result<()>>,
    /// Rewrites a value so that equal values have equal bytes, if they may not already.
    pub canonical: Option<fn(&mut Source<'_, '_>, &mut Writer<'_>) -> Result<()>>,
}

impl Builtin {
    pub(crate) const PLAIN: Self = Self { sample: None, canonical: None };

    pub(crate) fn sample(self, sample: fn(u128, &mut Writer<'_>) -> Result<()>) -> Self {
        Self { sample: Some(sample), ..self }
    }

    pub(crate) fn canonical(self, canonical: fn(&mut Source<'_, '_>, &mut Writer<'_>) -> Result<()>) -> Self {
        Self { canonical: Some(canonical), ..self }
    }
}

type AnyRead = Result<Box<dyn Any>>;

/// The codec of an opaque body, for the check.
#[derive(Clone, Copy, Debug)]
pub struct OpaqueHooks {
    /// Writes a value, with its frame.
    pub write: fn(&dyn Any, &mut Writer<'_>) -> Result<()>,
    /// Reads a value, with its frame.
    pub read: fn(&mut Source<'_, '_>) -> AnyRead,
    /// Makes a value from the carried fields, each read by its own codec.
    pub assemble: fn(&mut Source<'_, '_>) -> Option<AnyRead>,
    /// Writes the carried fields, each by its own codec.
    pub disassemble: fn(&dyn Any, &mut Writer<'_>) -> Option<Result<()>>,
    /// What a fallback value tells serde.
    pub serde_trace: fn(&dyn Any) -> Option<SerdeTrace>,
}

/// What a fallback value tells serde.
#[derive(Debug)]
pub struct SerdeTrace {
    /// A line for each struct and variant in it.
    pub layout: Vec<String>,
    /// All its numbers, texts and members' names. Lock files hold a hash of this.
    pub content: Vec<u8>,
}

#[inline(always)]
pub(crate) fn downcast<T: 'static>(value: &dyn Any) -> Result<&T> {
    value.downcast_ref().ok_or_else(|| not_a(type_name::<T>()))
}

#[cold]
#[inline(never)]
fn not_a(type_name: &str) -> Error {
    Error::new(ErrorKind::TypeMismatch, format_args!("not a `{type_name}`"))
}
