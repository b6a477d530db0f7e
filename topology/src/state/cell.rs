//! Lets a bolt have plain references into its state, and the runtime read that state between the bolt's calls.
//!
//! The runtime must not read while a `&mut` into the state is alive. Such a reference borrows from the [`Owner`]. If
//! that lies within the bolt's own bytes, it in turn borrows from the `&mut self` of one call, and ends with the call.
//! An owner anywhere else could have been leaked, or be held by a suspended future, so it lends no `&mut`.
#![allow(unsafe_code)]

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;

/// The bytes of a bolt, which does not move once it is open. Not public API.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    start: usize,
    length: usize,
}

impl Extent {
    pub(crate) fn of<T: ?Sized>(bolt: &T) -> Self {
        Self { start: std::ptr::from_ref(bolt).addr(), length: size_of_val(bolt) }
    }

    #[inline(always)]
    fn holds<T>(self, part: &T) -> bool {
        std::ptr::from_ref(part).addr().wrapping_sub(self.start) < self.length
    }
}

struct Shared<T> {
    value: RefCell<T>,
    bolt: Cell<Extent>,
}

/// The bolt's end. There is only one.
pub(super) struct Owner<T>(Rc<Shared<T>>);

/// The runtime's end, which never changes the value.
pub(super) struct Observer<T>(Rc<Shared<T>>);

pub(super) fn share<T>(value: T) -> (Owner<T>, Observer<T>) {
    let shared = Rc::new(Shared { value: RefCell::new(value), bolt: Cell::default() });
    (Owner(shared.clone()), Observer(shared))
}

impl<T> Owner<T> {
    #[inline(always)]
    pub fn get(&self) -> &T {
        // SAFETY: only `change` and `lend` give mutable access, and both need this owner exclusively.
        unsafe { &*self.0.value.as_ptr() }
    }

    /// For a change that gives no reference to the user's code which could outlast it.
    #[inline(always)]
    pub fn change(&mut self) -> RefMut<'_, T> {
        self.0.value.borrow_mut()
    }

    #[inline(always)]
    #[track_caller]
    pub fn lend(&mut self) -> &mut T {
        assert!(
            self.0.bolt.get().holds(self),
            "a `KeyedState` lends `&mut` values only in its bolt's methods, and only if it is a field of the bolt, with \
             no `Box`, `Vec` or `Rc` between; move it there, or use `insert`"
        );
        // SAFETY: this owner is borrowed exclusively, so it has given out no other reference. It lies in the bolt, so
        // the borrow ends with the bolt's current call, and the observer reads only between calls.
        unsafe { &mut *self.0.value.as_ptr() }
    }
}

impl<T> Observer<T> {
    pub fn set_bolt(&self, bolt: Extent) {
        self.0.bolt.set(bolt);
    }

    /// Only the runner of the bolt that was given to [`set_bolt`](Self::set_bolt) may call it, and not within a call
    /// of that bolt.
    pub fn read(&self) -> Ref<'_, T> {
        self.0.value.borrow()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_observer_sees_what_was_written_through_a_lent_reference() {
        let (owner, observer) = share(vec![1]);
        let mut bolt = Box::new((0u8, owner));
        observer.set_bolt(Extent::of(&*bolt));
        for number in 2..4 {
            bolt.1.lend().push(number);
            let seen = bolt.1.get();
            assert_eq!(*observer.read(), *seen);
            bolt.1.change().push(0);
        }
        assert_eq!(*observer.read(), [1, 2, 0, 3, 0]);
    }

    #[test]
    #[should_panic = "a field of the bolt"]
    fn an_owner_outside_the_bolt_lends_nothing() {
        let (owner, observer) = share(0);
        let mut bolt = Box::new(Box::new(owner));
        observer.set_bolt(Extent::of(&*bolt));
        bolt.lend();
    }
}
