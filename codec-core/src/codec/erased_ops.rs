//! A type's own codec as function pointers, for code that cannot name the type.

use std::any::{TypeId, type_name};

use super::outlined::write_erased;
use super::{Decode, Describe};
use crate::schema::{Dynamic, ErasedOps};

impl ErasedOps {
    /// For a type that can be a [`Value`](crate::Value).
    pub const fn dynamic<T: Decode<'static> + Send + 'static>() -> Self {
        Self::Dynamic(Dynamic { write: write_erased::<T>, read: |input| Ok(T::read_box(input)?) })
    }

    /// For any other.
    pub const fn recode<T: Decode<'static>>() -> Self {
        Self::Recode(|input, out| T::read(input)?.write_wire(out))
    }
}

/// A type to register.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    pub rust: fn() -> TypeId,
    pub rust_name: fn() -> &'static str,
    pub describe: Describe,
    pub ops: ErasedOps,
    /// Whether it only lends its name to another shape, and so is the last choice for a `Value`.
    pub transparent: bool,
}

impl Root {
    pub const fn of<T: Decode<'static> + Send + 'static>() -> Self {
        Self::with::<T>(ErasedOps::dynamic::<T>())
    }

    pub const fn with<T: Decode<'static> + 'static>(ops: ErasedOps) -> Self {
        Self {
            rust: TypeId::of::<T>,
            rust_name: type_name::<T>,
            describe: |describer| describer.of::<T>(),
            ops,
            transparent: false,
        }
    }
}
