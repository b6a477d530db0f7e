//! Lets a macro's output do one thing if a type has a trait, and another if it has not.

use std::fmt;
use std::marker::PhantomData;

use crate::codec::{Comparers, Describer};
use crate::registry::Selectable;
use crate::schema::{ErasedOps, Shape};
use crate::wire::Source;
use crate::{CodecFor, Decode, Result, Writer};

/// Asks what a type implements. The inherent items apply if their bounds hold; otherwise the name
/// resolves to the item of [`Lacking`].
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// Probes `T` itself.
    pub const NEW: Self = Self(PhantomData);

    /// Probes the type of a field, which a macro on an `impl` cannot see.
    pub fn field<Owner>(_: fn(&Owner) -> *const T) -> Self {
        Self::NEW
    }

    /// Probes the type that a pointer points to.
    pub fn pointee(_: *const T) -> Self {
        Self::NEW
    }
}

impl<T: Decode<'static> + Send + 'static> Probe<T> {
    /// The type can be a `Value`.
    pub const ERASED_OPS: ErasedOps = ErasedOps::dynamic::<T>();
}

impl<T: Send + 'static> Probe<T> {
    /// The entry that makes the codec `C` nameable, which needs a type that can be a `Value`.
    pub fn linkable<C: CodecFor<T>>(self) -> Option<Selectable> {
        Some(Selectable::new::<T, C>(Comparers::NONE))
    }
}

impl<T: crate::DecodeOwned> Probe<T> {
    /// The type's shape, as a hand-written codec sees it.
    pub fn shape(self, describer: &mut Describer<'_>) -> Option<Shape> {
        describer.of_unless_newcomer::<T>()
    }

    /// The shape of the type's own codec, whichever release gave it that.
    pub fn own_codec_shape(self, describer: &mut Describer<'_>) -> Option<Shape> {
        Some(describer.of::<T>())
    }

    /// Reads a value by the type's own codec.
    pub fn get(self, input: &mut Source<'_, '_>) -> Option<Result<T>> {
        Some(T::read(input))
    }

    /// Writes a value by the type's own codec.
    pub fn put(self, value: &T, out: &mut Writer<'_>) -> Option<Result<()>> {
        Some(value.write_wire(out))
    }
}

impl<T: Copy> Probe<T> {
    /// The type is `Copy`.
    pub const IS_COPY: bool = true;

    /// The same, for a type that has no name in the macro.
    pub fn pointee_is_copy(self) -> bool {
        true
    }
}

#[expect(drop_bounds, reason = "it is the type's own destructor that matters, and not those of its fields")]
impl<T: Drop> Probe<T> {
    /// The type implements `Drop`.
    pub const HAS_DESTRUCTOR: bool = true;
}

impl<T: HoldsReference> Probe<T> {
    /// The type cannot outlive its input.
    pub const HOLDS_REFERENCE: bool = true;
}

impl<T: Default> Probe<T> {
    /// The type's default.
    pub fn default_value(self) -> Option<T> {
        Some(T::default())
    }
}

impl<T: PartialEq> Probe<T> {
    /// The type's `==`.
    pub fn equal(self) -> Option<fn(&T, &T) -> bool> {
        Some(T::eq)
    }
}

impl<T: fmt::Debug> Probe<T> {
    /// The type's `{:?}`.
    pub fn debug(self) -> Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> {
        Some(T::fmt)
    }
}

/// The answers of a [`Probe`] whose type lacks the trait. A name here is ambiguous where a user's
/// trait for all types has it too.
#[expect(missing_docs, reason = "each item mirrors one of `Probe`")]
pub trait Lacking<T>: Sized {
    const IS_COPY: bool = false;
    const HAS_DESTRUCTOR: bool = false;
    const HOLDS_REFERENCE: bool = false;
    const DEFAULT_BYTES: usize = 0;
    const FUNCTION_BYTES: usize = 0;

    fn pointee_is_copy(self) -> bool {
        false
    }

    #[inline(always)]
    fn skipped_bytes(_: &mut T) -> usize {
        0
    }

    fn linkable<C>(self) -> Option<Selectable> {
        None
    }

    fn shape(self, _: &mut Describer<'_>) -> Option<Shape> {
        None
    }

    fn own_codec_shape(self, _: &mut Describer<'_>) -> Option<Shape> {
        None
    }

    fn get(self, _: &mut Source<'_, '_>) -> Option<Result<T>> {
        None
    }

    fn put(self, _: &T, _: &mut Writer<'_>) -> Option<Result<()>> {
        None
    }

    fn default_value(self) -> Option<T> {
        None
    }

    fn equal(self) -> Option<fn(&T, &T) -> bool> {
        None
    }

    fn debug(self) -> Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result> {
        None
    }
}

impl<T> Lacking<T> for Probe<T> {}

/// The handling of a [`Probe`]'s type that is not `Send`.
pub trait Unsendable {
    /// The type cannot be a `Value`.
    const ERASED_OPS: ErasedOps;
}

impl<T: Decode<'static>> Unsendable for Probe<T> {
    const ERASED_OPS: ErasedOps = ErasedOps::recode::<T>();
}

/// A derived type with a reference among its fields.
pub trait HoldsReference {}

/// The [`Comparers`] of a type, as far as they can be seen where the macro is used.
#[doc(hidden)]
#[macro_export]
macro_rules! __comparers {
    ($subject:ty) => {{
        use $crate::generated::Lacking as _;
        // The import is used here even if the type has both traits.
        let _ = $crate::generated::Probe::<$crate::generated::NoTraits>::NEW.equal();
        $crate::generated::Comparers::<$subject> {
            equal: $crate::generated::Probe::<$subject>::NEW.equal(),
            debug: $crate::generated::Probe::<$subject>::NEW.debug(),
        }
    }};
}
pub use __comparers as comparers;

/// A type that has no trait.
pub enum NoTraits {}
