//! The types that the program can emit, which are all that its workers must agree on.
//!
//! Streams declare no types, but the compiler makes a copy of `emit` for each type that is ever given to it. Each copy
//! adds a pointer to a section of the executable, as the crate `inventory` does. That crate needs a `static`, which
//! cannot be generic, so these are directives to the assembler.
#![allow(unsafe_code)]

pub(crate) use platform::{emitted_types, note_emitted};
use tuplewire_core::Registry;
use tuplewire_core::internal::Entry;

/// Finds one type in a registry.
pub(crate) type FindEntry = fn(&Registry) -> Option<&Entry>;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
mod platform {
    use tuplewire_core::internal::TupleItem;

    use super::FindEntry;

    unsafe extern "Rust" {
        // The linker puts these around the section.
        static __start_tuplewire_emitted: [FindEntry; 0];
        static __stop_tuplewire_emitted: [FindEntry; 0];
    }

    #[inline(always)]
    pub fn note_emitted<T: TupleItem>() {
        // SAFETY: This makes no instruction, and returns to the section that it found.
        unsafe {
            std::arch::asm!(
                ".pushsection tuplewire_emitted, \"awR\"",
                ".balign 8",
                ".quad {}",
                ".popsection",
                sym T::entry_in,
                options(nomem, nostack, preserves_flags),
            );
        }
    }

    /// A type may be there many times.
    pub fn emitted_types() -> Option<&'static [FindEntry]> {
        // So that the section is never missing.
        note_emitted::<()>();
        let start = (&raw const __start_tuplewire_emitted).cast::<FindEntry>();
        let bytes = (&raw const __stop_tuplewire_emitted).addr() - start.addr();
        // SAFETY: Only `note_emitted` writes to the section, each time one aligned pointer to a function of this type.
        // Nothing changes it once the program is loaded.
        Some(unsafe { std::slice::from_raw_parts(start, bytes / size_of::<FindEntry>()) })
    }
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))))]
mod platform {
    pub fn note_emitted<T>() {}

    /// Here they are not known.
    pub fn emitted_types() -> Option<&'static [super::FindEntry]> {
        None
    }
}
