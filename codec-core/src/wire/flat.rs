//! Values that always take the same few bytes. Room, depth and overrides are checked once for a whole list of them.

use std::mem::needs_drop;

use super::reuse::clear_for;
use super::tail::Room;
use super::{Rules, Source, Verbatim, Writer, raw};
use crate::limits::Budget;

/// A larger value gains little, and would put large copies on the stack.
const MAX_SIZE: usize = 512;

/// The size and the depth of a type whose values all have one size.
#[derive(Clone, Copy)]
pub struct Flat {
    pub(crate) size: usize,
    depth: usize,
}

impl Flat {
    /// A type whose size varies.
    pub const NO: Self = Self::of(usize::MAX);

    /// A number, or anything else without parts.
    pub const fn of(size: usize) -> Self {
        Self { size, depth: 0 }
    }

    /// This type, and then another.
    #[must_use]
    pub const fn and(self, next: Self) -> Self {
        let depth = if self.depth > next.depth { self.depth } else { next.depth };
        Self { size: self.size.saturating_add(next.size), depth }
    }

    /// A struct or an enum that holds this.
    #[must_use]
    pub const fn named(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    pub(crate) const fn times(self, count: usize) -> Self {
        if self.size > MAX_SIZE { Self::NO } else { Self { size: self.size.saturating_mul(count), ..self } }
    }

    /// Whether the flat way is worth taking.
    pub const fn applies(self) -> bool {
        0 < self.size && self.size <= MAX_SIZE
    }

    /// Whether it gives what the plain way would. Only a named type can have an override.
    #[inline(always)]
    fn is_allowed(self, rules: &Rules<'_>, budget: Budget) -> bool {
        self.depth == 0 || (!rules.overridden && budget.has_levels(self.depth))
    }
}

/// The bytes of one flat value. Reading never fails: it notes a bad byte, and goes on with some value.
pub struct FlatSource<'a> {
    rest: &'a [u8],
    is_valid: bool,
}

impl FlatSource<'_> {
    #[inline(always)]
    pub(crate) fn array<const N: usize>(&mut self) -> [u8; N] {
        let (bytes, rest) = self.rest.split_first_chunk().expect("a flat type reads as many bytes as it states");
        self.rest = rest;
        *bytes
    }

    /// A byte that must be less than `count`.
    #[inline(always)]
    pub fn below(&mut self, count: u8) -> u8 {
        let [byte] = self.array();
        self.is_valid &= byte < count;
        byte
    }
}

impl Writer<'_> {
    /// As [`flat`](Self::flat), for items whose memory is their bytes.
    #[inline(always)]
    pub(crate) fn flat_bytes(&mut self, flat: Flat, bytes: &[u8]) -> bool {
        flat.is_allowed(&self.rules, self.budget) && self.block(bytes).is_ok()
    }

    /// As [`flat`](Self::flat), for an option of a type of one byte.
    #[inline(always)]
    pub(crate) fn flat_option<T>(&mut self, flat: Flat, value: &Option<T>, write: impl Fn(&T, &mut Room<'_>)) -> bool {
        let byte = || value.as_ref().map_or(0, |value| Room::one_byte(|room| write(value, room)));
        flat.is_allowed(&self.rules, self.budget) && self.optional(value.is_some(), (byte().into(), 1)).is_ok()
    }

    /// Writes `items` the flat way, unless the plain way is needed, if only for its error.
    #[inline(always)]
    pub(crate) fn flat<T>(&mut self, flat: Flat, items: &[T], write: impl Fn(&T, &mut Room<'_>)) -> bool {
        flat.is_allowed(&self.rules, self.budget)
            && self.tail.push_filled(items, flat.size, self.rules.limits.size, write).is_ok()
    }
}

impl<'r> Source<'_, 'r> {
    /// The bytes of `count` values, and the rest. A bad byte gives a made-up value, which no destructor may see.
    #[inline(always)]
    fn flat_bytes<T>(&self, flat: Flat, count: usize) -> Option<(&'r [u8], &'r [u8])> {
        let split = self.rest.split_at_checked(count.saturating_mul(flat.size));
        split.filter(|_| !needs_drop::<T>() && flat.is_allowed(&self.rules, self.budget))
    }

    /// Reads a value the flat way, unless the plain way is needed, if only for its error.
    #[inline(always)]
    pub(crate) fn flat<T>(&mut self, flat: Flat, read: impl FnOnce(&mut FlatSource<'_>) -> T) -> Option<T> {
        let (bytes, rest) = self.flat_bytes::<T>(flat, 1)?;
        let mut input = FlatSource { rest: bytes, is_valid: true };
        let value = read(&mut input);
        input.is_valid.then(|| {
            self.rest = rest;
            value
        })
    }

    /// As [`flat`](Self::flat), for `count` values that take the place of what `items` holds.
    #[inline(always)]
    pub(crate) fn flat_items<T>(
        &mut self,
        flat: Flat,
        verbatim: Verbatim<T>,
        count: usize,
        items: &mut Vec<T>,
        read: impl Fn(&mut FlatSource<'_>) -> T,
    ) -> bool {
        let Some((bytes, rest)) = self.flat_bytes::<T>(flat, count) else { return false };
        clear_for(items, count);
        if verbatim.extend(items, bytes) {
            self.rest = rest;
            return true;
        }
        let mut is_valid = true;
        let mut values = bytes.chunks_exact(flat.size);
        let _ = raw::fill(
            items,
            values.len(),
            #[inline(always)]
            |_| {
                let mut input = FlatSource { rest: values.next().ok_or(())?, is_valid };
                let value = read(&mut input);
                is_valid = input.is_valid;
                Ok::<_, ()>(value)
            },
        );
        if is_valid {
            self.rest = rest;
        } else {
            *items = Vec::new();
        }
        is_valid
    }
}
