//! A codec chosen for a type, called from that type's own derived code.
//!
//! A generic derive cannot promise `'static`, so `Any` cannot prove the two types equal. An ID that
//! ignores lifetimes does, once types with lifetimes have been refused.
#![allow(unsafe_code)]

use std::any::{TypeId, type_name};

use crate::Result;
use crate::custom::{CodecFor, Erased, read_with, write_with};
use crate::schema::Handling;
use crate::wire::{Source, Writer};

#[derive(Clone)]
pub(crate) struct Override {
    pub rust_name: &'static str,
    pub site: String,
    pub codec: Erased,
    pub handling: Handling,
    rust: TypeId,
    has_lifetime: bool,
    write: unsafe fn(*const (), &mut Writer<'_>) -> Result<()>,
    read: unsafe fn(&mut Source<'_, '_>, *mut ()),
}

impl Override {
    pub fn new<T: Send + 'static, C: CodecFor<T>>(site: String) -> Self {
        Self {
            rust_name: type_name::<T>(),
            site,
            codec: Erased::of::<T, C>(),
            handling: Erased::handling::<T, C>(),
            rust: TypeId::of::<T>(),
            has_lifetime: may_have_lifetime(type_name::<T>()),
            // SAFETY: the only caller, `Override::write`, passes a reference to a `T`.
            write: |value, out| write_with::<T, C>(unsafe { &*value.cast::<T>() }, out),
            // SAFETY: the only caller, `Override::read`, passes a unique reference to such a slot.
            read: |input, slot| *unsafe { &mut *slot.cast::<Option<Result<T>>>() } = Some(read_with::<T, C>(input)),
        }
    }

    pub fn rust(&self) -> TypeId {
        self.rust
    }

    /// If so, it never applies, and a registry refuses it.
    pub fn has_lifetime(&self) -> bool {
        self.has_lifetime
    }

    fn is_for<T>(&self) -> bool {
        self.rust == typeid::of::<T>() && !self.has_lifetime
    }

    pub fn write<T>(&self, value: &T, out: &mut Writer<'_>) -> Option<Result<()>> {
        // SAFETY: `T` is the overridden type up to lifetimes, of which that type has none.
        self.is_for::<T>().then(|| unsafe { (self.write)(std::ptr::from_ref(value).cast(), out) })
    }

    pub fn read<T>(&self, input: &mut Source<'_, '_>) -> Option<Result<T>> {
        let mut slot: Option<Result<T>> = None;
        if self.is_for::<T>() {
            // SAFETY: as in `write`.
            unsafe { (self.read)(input, (&raw mut slot).cast()) };
        }
        slot
    }
}

/// `type_name` does not promise to show lifetimes, so if this compiler hides them, every type may
/// have one.
fn may_have_lifetime(name: &str) -> bool {
    let shows_lifetimes = type_name::<std::slice::Iter<'static, u8>>().contains('\'');
    !shows_lifetimes || name.contains(['&', '\'']) || name.contains("dyn ") || name.replace("}}::", "").contains("}}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Rules;
    use crate::{Limits, Reader};

    struct AsText;

    impl CodecFor<String> for AsText {
        fn encode(text: &String, out: &mut Writer<'_>) -> Result<()> {
            out.put(text)
        }

        fn decode(input: &mut Reader<'_>) -> Result<String> {
            input.get()
        }
    }

    #[test]
    fn it_applies_to_its_own_type_and_to_no_other() {
        let (chosen, rules) = (Override::new::<String, AsText>(String::new()), Rules::bare(Limits::new()));
        let mut body = Vec::new();
        let write = |out: &mut Writer<'_>| {
            assert!(chosen.write(&"other", out).is_none());
            chosen.write(&"own".to_owned(), out).unwrap()
        };
        Writer::append(&mut body, rules, write).unwrap();
        assert!(chosen.read::<Vec<u8>>(&mut Source::new(&body, rules)).is_none());
        assert_eq!(chosen.read::<String>(&mut Source::new(&body, rules)).unwrap().unwrap(), "own");
    }
}
