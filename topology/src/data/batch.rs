//! Runs of records from one task to another.
//!
//! A zero byte starts a mark, which says which layout the next records have and whether they are
//! tracked. The first mark for a layout also describes it. A tracked record is followed by its anchor.

use std::sync::Arc;

use tuplewire_core::internal::Header;
use tuplewire_derive::Codec;

use super::Buffer;
use super::record::{put_varint, take_body, take_varint};
use crate::graph::Component;

const MARK: u8 = 0;
const DESCRIBED: usize = 1;
const TRACKED: usize = 2;
const FLAG_BITS: usize = 2;

/// The most spout tuples that one tuple may descend from.
pub(crate) const MAX_ROOTS: usize = 1 << 20;

/// A stream, and the types that some of its tuples have.
#[derive(Codec)]
pub(crate) struct Layout {
    /// The stream's position in its component.
    pub stream: usize,
    pub types: Vec<ValueType>,
}

#[derive(Codec)]
pub(crate) struct ValueType {
    pub name: String,
    pub id: u32,
    pub fingerprint: u64,
}

impl ValueType {
    #[inline]
    pub fn header(&self) -> Header {
        Header { id: self.id, fingerprint: self.fingerprint }
    }
}

/// A tuple's place in the trees that it belongs to.
#[derive(Clone, Default)]
pub(crate) struct Anchor {
    /// Each root once, and the random number that this tuple adds to that root's sum.
    pub edges: Vec<(u64, u64)>,
}

/// The batch being filled for one receiver.
#[derive(Default)]
pub(crate) struct BatchWriter {
    bytes: Buffer,
    tuples: u32,
    mark: usize,
    described: Vec<bool>,
}

impl BatchWriter {
    #[inline(always)]
    pub fn push(&mut self, (layout, description): (usize, &[u8]), record: &[u8], anchor: &Anchor) {
        let mark = layout << FLAG_BITS | if anchor.edges.is_empty() { 0 } else { TRACKED };
        if self.tuples == 0 || mark != self.mark {
            self.put_mark(mark, description);
        }
        self.tuples += 1;
        self.bytes.extend_from_slice(record);
        if !anchor.edges.is_empty() {
            put_varint(&mut self.bytes, anchor.edges.len());
            anchor.edges.iter().for_each(|&edge| self.bytes.extend_from_slice(&pair_to_bytes(edge)));
        }
    }

    #[inline(never)]
    fn put_mark(&mut self, mark: usize, description: &[u8]) {
        if self.tuples == 0 {
            self.bytes = Buffer::spare();
        }
        let layout = mark >> FLAG_BITS;
        self.described.resize(self.described.len().max(layout + 1), false);
        self.mark = mark;
        self.bytes.push(MARK);
        if std::mem::replace(&mut self.described[layout], true) {
            put_varint(&mut self.bytes, mark);
        } else {
            put_varint(&mut self.bytes, mark | DESCRIBED);
            put_varint(&mut self.bytes, description.len() + 1);
            self.bytes.extend_from_slice(description);
        }
    }

    #[inline]
    pub fn tuples(&self) -> u32 {
        self.tuples
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The batch and its number of tuples.
    pub fn take(&mut self) -> (Buffer, u32) {
        (std::mem::take(&mut self.bytes), std::mem::take(&mut self.tuples))
    }
}

#[inline]
pub(crate) fn pair_to_bytes((first, second): (u64, u64)) -> [u8; 16] {
    (u128::from(second) << 64 | u128::from(first)).to_le_bytes()
}

#[inline]
pub(crate) fn pairs_of(bytes: &[u8]) -> impl Iterator<Item = (u64, u64)> {
    bytes.as_chunks().0.iter().map(|pair| u128::from_le_bytes(*pair)).map(|pair| (pair as u64, (pair >> 64) as u64))
}

/// Reads the batches of one sender.
#[derive(Clone, Default)]
pub(crate) struct BatchReader {
    layouts: foldhash::HashMap<usize, Arc<Layout>>,
    current: Option<Arc<Layout>>,
    tracked: bool,
}

pub(crate) struct Item<'r, 'b> {
    pub layout: &'r Arc<Layout>,
    pub record: &'b [u8],
}

impl BatchReader {
    /// Takes one record off `rest`, and puts its edges in `anchor`. `None` if the bytes make no sense.
    #[inline(always)]
    pub fn next<'b>(&mut self, rest: &mut &'b [u8], sender: &Component, anchor: &mut Anchor) -> Option<Item<'_, 'b>> {
        if *rest.first()? == MARK {
            *rest = self.take_mark(&rest[1..], sender)?;
        }
        let (layout, start) = (self.current.as_ref()?, *rest);
        for _ in 0..layout.types.len().max(1) {
            take_body(rest)?;
        }
        let record = &start[..start.len() - rest.len()];
        anchor.edges.clear();
        if self.tracked {
            let length = take_varint(rest)?.checked_mul(16)?;
            anchor.edges.extend(pairs_of(rest.split_off(..length)?));
        }
        Some(Item { layout, record })
    }

    #[inline(never)]
    fn take_mark<'b>(&mut self, mut rest: &'b [u8], sender: &Component) -> Option<&'b [u8]> {
        let mark = take_varint(&mut rest)?;
        if mark & DESCRIBED != 0 {
            let layout: Layout = tuplewire_core::from_slice(take_body(&mut rest)?).ok()?;
            sender.streams.get(layout.stream).filter(|stream| stream.fields.len() == layout.types.len())?;
            self.layouts.insert(mark >> FLAG_BITS, Arc::new(layout));
        }
        self.current = Some(self.layouts.get(&(mark >> FLAG_BITS))?.clone());
        self.tracked = mark & TRACKED != 0;
        Some(rest)
    }
}
