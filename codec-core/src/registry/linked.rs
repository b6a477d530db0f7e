//! What the macros leave in the binary for a registry to find.

use crate::codec::{ChosenCodec, Comparers, Root};
use crate::namespace::TypeName;
use crate::schema::ErasedOps;
use crate::{CodecFor, Decode};

/// A derived type without type parameters.
pub struct LinkedType {
    pub(crate) module: &'static str,
    pub(crate) name: TypeName,
    pub(crate) root: Root,
}

impl LinkedType {
    /// For the derive to submit.
    pub const fn new<T: Decode<'static> + 'static>(name: TypeName, ops: ErasedOps, transparent: bool) -> Self {
        Self { module: name.home.module, name, root: Root { transparent, ..Root::with::<T>(ops) } }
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
pub struct Selectable(ChosenCodec);

impl Selectable {
    /// The codec `C` for `T`.
    pub fn new<T: Send + 'static, C: CodecFor<T>>(comparers: Comparers<T>) -> Self {
        Self(ChosenCodec::new::<T, C>(String::new(), comparers))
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

    pub(crate) fn to_override(&self) -> Option<ChosenCodec> {
        (self.select)().map(|Selectable(chosen)| ChosenCodec { site: self.site.to_owned(), ..chosen })
    }
}

inventory::collect!(LinkedType);
inventory::collect!(LinkedCodec);

pub(super) fn crate_of(module: &str) -> &str {
    module.split("::").next().unwrap_or(module)
}
