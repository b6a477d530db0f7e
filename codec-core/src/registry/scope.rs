//! The stream that this thread is reading or writing. A `Value` field lies deep inside a codec, so it finds the stream
//! through a thread-local slot.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::thread::LocalKey;

use super::Registry;

/// Something for each thread, with the address of the registry that it is for. It is empty between records, so it needs no
/// destructor, and can still be used while the thread ends.
pub(super) type Slot<T> = ManuallyDrop<RefCell<Option<(usize, T)>>>;

/// Fills a slot, and puts back what it held when it ends. A hand-written codec may use a stream of its own.
pub(super) struct Scope<T: 'static> {
    slot: &'static LocalKey<Slot<T>>,
    outer: Option<(usize, T)>,
}

impl<T: Default> Scope<T> {
    pub fn enter(slot: &'static LocalKey<Slot<T>>, registry: &Registry, content: T) -> Self {
        Self { slot, outer: slot.with(|slot| slot.replace(Some((Arc::as_ptr(&registry.0).addr(), content)))) }
    }

    pub fn leave(self) -> T {
        self.slot.with(|slot| slot.take()).map(|(_, content)| content).unwrap_or_default()
    }

    pub fn with<R>(slot: &'static LocalKey<Slot<T>>, registry: &Registry, act: impl FnOnce(&mut T) -> R) -> Option<R> {
        slot.with(|slot| {
            let mut slot = slot.borrow_mut();
            let (_, content) = slot.as_mut().filter(|(owner, _)| *owner == Arc::as_ptr(&registry.0).addr())?;
            Some(act(content))
        })
    }
}

impl<T> Drop for Scope<T> {
    fn drop(&mut self) {
        self.slot.with(|slot| slot.replace(self.outer.take()));
    }
}
