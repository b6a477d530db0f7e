//! What the macros leave in the binary for a registry to find.

use std::any::{TypeId, type_name};

use super::overrides::Override;
use crate::schema::{Describer, Handling, Shape};
use crate::{CodecFor, Decode};

/// A type to register.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    pub rust: fn() -> TypeId,
    pub rust_name: fn() -> &'static str,
    pub describe: fn(&mut Describer<'_>) -> Shape,
    pub handling: Handling,
    /// Whether it only lends its name to another shape, and so is the last choice for a `Value`.
    pub transparent: bool,
}

impl Root {
    pub const fn of<T: Decode<'static> + Send + 'static>() -> Self {
        Self::with::<T>(Handling::dynamic::<T>())
    }

    pub const fn with<T: Decode<'static> + 'static>(handling: Handling) -> Self {
        Self {
            rust: TypeId::of::<T>,
            rust_name: type_name::<T>,
            describe: |describer| describer.of::<T>(),
            handling,
            transparent: false,
        }
    }
}

/// A derived type without type parameters.
pub struct LinkedType {
    pub(crate) module: &'static str,
    pub(crate) name: &'static str,
    pub(crate) root: Root,
}

impl LinkedType {
    /// For the derive to submit.
    pub const fn new<T: Decode<'static> + 'static>(
        module: &'static str,
        name: &'static str,
        handling: Handling,
        transparent: bool,
    ) -> Self {
        Self { module, name, root: Root { transparent, ..Root::with::<T>(handling) } }
    }
}

/// A hand-written codec, or a `fallback!` entry.
pub struct LinkedCodec {
    pub(crate) module: &'static str,
    site: &'static str,
    select: fn() -> Option<Selectable>,
    /// Whether `linked()` selects it. A hand-written codec is only made nameable.
    pub(crate) automatic: bool,
}

/// A codec that a registry can select, because its type is `Send`.
pub struct Selectable(fn(String) -> Override);

impl Selectable {
    /// The codec `C` for `T`.
    pub fn new<T: Send + 'static, C: CodecFor<T>>() -> Self {
        Self(Override::new::<T, C>)
    }
}

impl LinkedCodec {
    /// For the macros to submit.
    pub const fn new(
        module: &'static str,
        site: &'static str,
        select: fn() -> Option<Selectable>,
        automatic: bool,
    ) -> Self {
        Self { module, site, select, automatic }
    }

    pub(crate) fn to_override(&self) -> Option<Override> {
        (self.select)().map(|Selectable(make)| make(self.site.to_owned()))
    }
}

inventory::collect!(LinkedType);
inventory::collect!(LinkedCodec);

pub(super) fn crate_of(module: &str) -> &str {
    module.split("::").next().unwrap_or(module)
}
