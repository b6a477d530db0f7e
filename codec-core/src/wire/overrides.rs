//! A codec that a registry has chosen for a type, called from that type's own derived code.
//!
//! A type without parameters reaches its codec through `Any`. A generic derive cannot promise `'static`, so there
//! `Any` cannot prove the two types equal. An ID that ignores lifetimes does, for a type that is known to have none.
#![allow(unsafe_code)]

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use super::{Source, Writer};
use crate::Result;

/// A codec for one type, with that type erased.
pub(crate) trait ErasedCodec: Send + Sync {
    fn write(&self, value: &dyn Any, out: &mut Writer<'_>) -> Result<()>;

    /// Fills `slot`, which is an `Option<Result<T>>`.
    fn read(&self, input: &mut Source<'_, '_>, slot: &mut dyn Any);
}

#[derive(Clone)]
pub(crate) struct Override {
    pub codec: Arc<dyn ErasedCodec>,
    rust: TypeId,
    may_have_lifetime: bool,
    value_as_any: fn(*const ()) -> *const dyn Any,
    slot_as_any: fn(*mut ()) -> *mut dyn Any,
}

impl Override {
    pub fn new<T: 'static>(codec: impl ErasedCodec + 'static) -> Self {
        Self {
            codec: Arc::new(codec),
            rust: TypeId::of::<T>(),
            may_have_lifetime: may_have_lifetime(type_name::<T>()),
            value_as_any: |value| value.cast::<T>(),
            slot_as_any: |slot| slot.cast::<Option<Result<T>>>(),
        }
    }

    pub fn rust(&self) -> TypeId {
        self.rust
    }

    /// Whether the overridden type may have a lifetime. A generic derive cannot use the codec of such a type, and a
    /// registry refuses the pair.
    pub fn may_have_lifetime(&self) -> bool {
        self.may_have_lifetime
    }

    fn is_exactly<T>(&self) -> bool {
        self.rust == typeid::of::<T>() && !self.may_have_lifetime
    }

    /// `None` unless `T` is the overridden type.
    pub fn write_generic<T>(&self, value: &T, out: &mut Writer<'_>) -> Option<Result<()>> {
        if !self.is_exactly::<T>() {
            return None;
        }
        // SAFETY: `T` is the overridden type up to lifetimes, of which that type has none.
        let value = unsafe { &*(self.value_as_any)(std::ptr::from_ref(value).cast()) };
        Some(self.codec.write(value, out))
    }

    /// `None` unless `T` is the overridden type.
    pub fn read_generic<T>(&self, input: &mut Source<'_, '_>) -> Option<Result<T>> {
        let mut slot: Option<Result<T>> = None;
        if self.is_exactly::<T>() {
            // SAFETY: as in `write_generic`, and nothing else refers to the slot.
            self.codec.read(input, unsafe { &mut *(self.slot_as_any)((&raw mut slot).cast()) });
        }
        slot
    }
}

/// `type_name` does not promise to show lifetimes, so if this compiler hides them, every type may have one.
fn may_have_lifetime(name: &str) -> bool {
    let shows_lifetimes = type_name::<std::slice::Iter<'static, u8>>().contains('\'');
    !shows_lifetimes || name.contains(['&', '\'']) || name.contains("dyn ") || name.replace("}}::", "").contains("}}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;
    use crate::wire::Rules;

    struct AsText;

    impl ErasedCodec for AsText {
        fn write(&self, text: &dyn Any, out: &mut Writer<'_>) -> Result<()> {
            out.blob(text.downcast_ref::<String>().unwrap().as_bytes())
        }

        fn read(&self, input: &mut Source<'_, '_>, slot: &mut dyn Any) {
            *slot.downcast_mut().unwrap() = Some(input.owned_text());
        }
    }

    #[test]
    fn it_applies_to_its_own_type_and_to_no_other() {
        let chosen = Override::new::<String>(AsText);
        let rules = Rules::bare(Limits::new());
        let mut body = Vec::new();
        let write = |out: &mut Writer<'_>| {
            assert!(chosen.write_generic(&"other", out).is_none());
            chosen.write_generic(&"own".to_owned(), out).unwrap()
        };
        Writer::append(&mut body, rules, write).unwrap();
        assert!(chosen.read_generic::<Vec<u8>>(&mut Source::new(&body, rules)).is_none());
        assert_eq!(chosen.read_generic::<String>(&mut Source::new(&body, rules)).unwrap().unwrap(), "own");
    }

    #[test]
    fn a_type_with_a_lifetime_is_never_cast() {
        let chosen = Override::new::<Vec<&'static str>>(AsText);
        assert!(chosen.read_generic::<Vec<&str>>(&mut Source::new(&[0], Rules::bare(Limits::new()))).is_none());
    }
}
