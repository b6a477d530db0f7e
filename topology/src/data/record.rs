//! One tuple's values. Each body follows its length plus one, so a record never starts with zero.

use std::sync::Arc;

use tuplewire_core::internal::{Entry, RecentType, TupleItem, pack_varint, read_varint};
use tuplewire_core::{Registry, Result};

use super::buffer::MAX_KEPT_BYTES;
use super::emitted::note_emitted;

/// What a tuple with no fields is written as.
const NO_FIELDS: u8 = 1;

/// The tuple being emitted. It remembers the types of the one before, which are nearly always the same.
#[derive(Clone, Default)]
pub struct Record {
    bytes: Vec<u8>,
    types: Vec<Arc<Entry>>,
    /// For each of `types`, the Rust type that needs no lookup.
    recent: Vec<RecentType>,
    count: usize,
    types_changed: bool,
}

impl Record {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.count = 0;
    }

    /// Adds a value.
    ///
    /// # Errors
    /// If it cannot be encoded.
    #[inline(always)]
    pub fn push<T: TupleItem>(&mut self, registry: &Registry, item: &T) -> Result<()> {
        let (start, position) = (self.bytes.len(), self.count);
        self.bytes.push(0);
        let entry = item.write_body(registry, self.recent.get(position), &mut self.bytes)?;
        match self.bytes.len() - start {
            prefix @ ..0x80 => self.bytes[start] = prefix as u8,
            prefix => self.widen_prefix(start, prefix),
        }
        if let Some(entry) = entry.filter(|entry| !self.has_next(entry)) {
            note_emitted::<T>();
            self.change_type(entry, T::recent_type(registry));
        }
        self.count = position + 1;
        Ok(())
    }

    /// Adds the values of an earlier tuple.
    pub(crate) fn push_all(&mut self, earlier: &Self) {
        if earlier.count > 0 {
            self.bytes.extend_from_slice(&earlier.bytes);
        }
        for (entry, recent) in earlier.types().iter().zip(&earlier.recent) {
            if !self.has_next(entry) {
                self.change_type(entry, *recent);
            }
            self.count += 1;
        }
    }

    /// Whether the last tuple had this type in the place of the next value.
    #[inline(always)]
    fn has_next(&self, entry: &Arc<Entry>) -> bool {
        self.types.get(self.count).is_some_and(|last| Arc::ptr_eq(last, entry))
    }

    /// Call it after the last value.
    #[inline(always)]
    pub(crate) fn close(&mut self) {
        if self.count == 0 {
            self.bytes.push(NO_FIELDS);
        }
    }

    /// Gives back the memory of a huge tuple.
    pub(crate) fn shrink(&mut self) {
        if self.bytes.capacity() > MAX_KEPT_BYTES {
            self.bytes = Vec::new();
        }
    }

    #[inline(never)]
    fn widen_prefix(&mut self, start: usize, prefix: usize) {
        let (bytes, width) = pack_varint(prefix as u64);
        let body = start + 1..self.bytes.len();
        self.bytes.resize(body.end + width - 1, 0);
        self.bytes.copy_within(body, start + width);
        self.bytes[start..start + width].copy_from_slice(&bytes[..width]);
    }

    #[cold]
    fn change_type(&mut self, entry: &Arc<Entry>, recent: RecentType) {
        // `String` and `&str`, say, are one type to the receivers.
        if let Some(last) = self.types.get_mut(self.count).filter(|last| last.header == entry.header) {
            (*last, self.recent[self.count]) = (entry.clone(), recent);
            return;
        }
        self.recent.truncate(self.count);
        self.recent.push(recent);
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

    /// Whether the types may differ from those at the last call of [`accept_types`](Self::accept_types).
    #[inline]
    pub(crate) fn have_types_changed(&self) -> bool {
        self.types_changed
    }

    pub(crate) fn accept_types(&mut self) {
        self.types_changed = false;
    }

    #[inline(always)]
    pub(crate) fn buffer(&self) -> &Vec<u8> {
        &self.bytes
    }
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
    let value = read_varint(&mut rest).ok()?;
    Some((value.try_into().ok()?, rest))
}

#[inline(always)]
pub(super) fn take_body<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_varint(rest)?.checked_sub(1)?;
    rest.split_off(..length)
}

/// A record that has been found in a batch.
#[derive(Clone, Copy, Default)]
pub(crate) struct RecordRef<'a> {
    pub bytes: &'a [u8],
    /// Finding the record's end has found this too.
    first_body: &'a [u8],
}

impl<'a> RecordRef<'a> {
    /// `bytes` must be one whole record.
    pub fn of(bytes: &'a [u8]) -> Self {
        Self { bytes, first_body: field_body(bytes, 0).unwrap_or_default() }
    }

    #[inline(always)]
    pub fn body(self, position: usize) -> Option<&'a [u8]> {
        if position == 0 { Some(self.first_body) } else { field_body(self.bytes, position) }
    }
}

/// Takes a record of so many values off `rest`.
#[inline(always)]
pub(crate) fn take_record<'a>(rest: &mut &'a [u8], values: usize) -> Option<RecordRef<'a>> {
    let start = *rest;
    let first_body = take_body(rest)?;
    for _ in 1..values {
        take_body(rest)?;
    }
    Some(RecordRef { bytes: &start[..start.len() - rest.len()], first_body })
}

/// The body of one value in a record.
#[inline(always)]
pub(crate) fn field_body(mut record: &[u8], position: usize) -> Option<&[u8]> {
    for _ in 0..position {
        take_body(&mut record)?;
    }
    take_body(&mut record)
}
