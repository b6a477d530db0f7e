//! The memory that the default of a skipped field takes, which no byte of the input pays for.
//!
//! The reader measures the value that it has made. The writer has no such value, and must not call
//! a function of the user's to get one, so it charges what the type alone makes certain.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};

use super::probe::Probe;
use crate::Result;
use crate::codec::within;
use crate::wire::{Source, Writer};

/// Charges a skipped field at the writer.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn put_skipped(out: &mut Writer<'_>, bytes: usize, step: &'static str) -> Result<()> {
    within(out.budget.charge(1, bytes), step)
}

/// Charges a skipped field at the reader.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn get_skipped(input: &mut Source<'_, '_>, bytes: usize, step: &'static str) -> Result<()> {
    within(input.budget.charge(1, bytes), step)
}

impl<T> Probe<Box<T>> {
    /// The bytes that `Default::default` is certain to allocate.
    pub const DEFAULT_BYTES: usize = size_of::<T>();

    /// The bytes that any function is certain to allocate.
    pub const FUNCTION_BYTES: usize = size_of::<T>();
}

impl<T: Allocating> Probe<T> {
    /// The bytes that the value alone owns on the heap.
    #[inline(always)]
    pub fn skipped_bytes(value: &mut T) -> usize {
        value.allocated()
    }
}

/// A standard type whose allocation can be measured. What its items allocate in turn cannot.
pub trait Allocating {
    /// The bytes that it alone owns on the heap. With `&mut`, it sees into a lock without taking it.
    fn allocated(&mut self) -> usize;
}

macro_rules! shared_pointers {
    ($($pointer:ident)*) => {$(
        // It has no `FUNCTION_BYTES`, since a function may hand out one value to all.
        impl<T> Probe<$pointer<T>> {
            /// The bytes that `Default::default` is certain to allocate.
            pub const DEFAULT_BYTES: usize = size_of::<T>();
        }

        impl<T: ?Sized> Allocating for $pointer<T> {
            fn allocated(&mut self) -> usize {
                if $pointer::strong_count(self) > 1 { 0 } else { size_of_val::<T>(self) }
            }
        }
    )*};
}
shared_pointers!(Rc Arc);

macro_rules! collections {
    ($($collection:ident<$($parameter:ident),*> of $item:ty;)*) => {$(
        impl<$($parameter),*> Allocating for $collection<$($parameter),*> {
            #[inline]
            fn allocated(&mut self) -> usize {
                self.capacity() * size_of::<$item>()
            }
        }
    )*};
}
collections! {
    String<> of u8;
    Vec<T> of T;
    VecDeque<T> of T;
    HashSet<T, S> of T;
    HashMap<K, V, S> of (K, V);
}

impl<T: ?Sized> Allocating for Box<T> {
    fn allocated(&mut self) -> usize {
        size_of_val::<T>(self)
    }
}

impl<T: Allocating> Allocating for Option<T> {
    fn allocated(&mut self) -> usize {
        self.as_mut().map_or(0, T::allocated)
    }
}

impl<T: Allocating, const N: usize> Allocating for [T; N] {
    fn allocated(&mut self) -> usize {
        self.iter_mut().map(T::allocated).sum()
    }
}

impl<T: Allocating> Allocating for RefCell<T> {
    fn allocated(&mut self) -> usize {
        self.get_mut().allocated()
    }
}

impl<T: Allocating> Allocating for Mutex<T> {
    fn allocated(&mut self) -> usize {
        self.get_mut().map_or(0, T::allocated)
    }
}

impl<T: Allocating> Allocating for RwLock<T> {
    fn allocated(&mut self) -> usize {
        self.get_mut().map_or(0, T::allocated)
    }
}
