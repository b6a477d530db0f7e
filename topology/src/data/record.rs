//! One tuple's values. Each body follows its length plus one, so a record never starts with zero.

use std::sync::Arc;

use tuplewire_core::internal::{Entry, TupleItem};
use tuplewire_core::{Registry, Result};

/// What a tuple with no fields is written as.
const NO_FIELDS: u8 = 1;

/// The tuple being emitted. It remembers the types of the one before, which are nearly always the same.
#[derive(Default)]
pub struct Record {
    bytes: Vec<u8>,
    types: Vec<Arc<Entry>>,
    count: usize,
    types_changed: bool,
}

impl Record {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.count = 0;
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, registry: &Registry, item: &impl TupleItem) -> Result<()> {
        let start = self.bytes.len();
        self.bytes.push(0);
        let entry = item.write_body(registry, &mut self.bytes)?;
        match self.bytes.len() - start {
            prefix @ ..0x80 => self.bytes[start] = prefix as u8,
            prefix => self.widen_prefix(start, prefix),
        }
        if !self.types.get(self.count).is_some_and(|last| Arc::ptr_eq(last, entry)) {
            self.note_type(entry);
        }
        self.count += 1;
        Ok(())
    }

    #[inline(never)]
    fn widen_prefix(&mut self, start: usize, prefix: usize) {
        let end = self.bytes.len();
        put_varint(&mut self.bytes, prefix);
        let width = self.bytes.len() - end;
        self.bytes[start..].rotate_right(width);
        self.bytes.remove(start + width);
    }

    #[cold]
    fn note_type(&mut self, entry: &Arc<Entry>) {
        self.types.truncate(self.count);
        self.types.push(entry.clone());
        self.types_changed = true;
    }

    /// How many values have been written.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn types(&self) -> &[Arc<Entry>] {
        &self.types[..self.count]
    }

    /// Whether the types may differ from those at the last call.
    #[inline]
    pub(crate) fn take_types_changed(&mut self) -> bool {
        std::mem::take(&mut self.types_changed)
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        if self.count == 0 { &[NO_FIELDS] } else { &self.bytes }
    }
}

#[inline]
pub(super) fn put_varint(bytes: &mut Vec<u8>, mut value: usize) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

#[inline(always)]
pub(super) fn take_varint(rest: &mut &[u8]) -> Option<usize> {
    let value;
    (value, *rest) = match *rest {
        [small @ 0..0x80, after @ ..] => (usize::from(*small), after),
        _ => long_varint(rest)?,
    };
    Some(value)
}

#[inline(never)]
fn long_varint(mut rest: &[u8]) -> Option<(usize, &[u8])> {
    let mut value = 0;
    for shift in (0..usize::BITS).step_by(7) {
        let byte = *rest.split_off_first()?;
        value |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some((value, rest));
        }
    }
    None
}

#[inline(always)]
pub(super) fn take_body<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_varint(rest)?.checked_sub(1)?;
    rest.split_off(..length)
}

/// The body of one value in a record.
#[inline(always)]
pub(crate) fn field_body(mut record: &[u8], position: usize) -> Option<&[u8]> {
    for _ in 0..position {
        take_body(&mut record)?;
    }
    take_body(&mut record)
}
