//! The content of a block of records.
//!
//! A zero byte and a header add that header to the block's list. Any other varint starts a record. Less one, its low bits
//! are the position of the record's header in the list, and the rest is the length of the body that follows. It has as
//! few low bits as the list needs so far, so a small record costs one byte, and no block depends on another.

use std::ops::Range;

use tuplewire_core::internal::{Header, pack_varint, read_varint};
use tuplewire_core::{Error, ErrorKind, Result};

/// A writer ends a block with the record that takes it past this size.
pub const BLOCK_SIZE: usize = 64 << 10;

/// The most bytes that a block has besides [`BLOCK_SIZE`] and its last body.
pub const MAX_FRAMING: usize = 32;

/// The lengths in a block's head have 32 bits, and escaping can add a third.
const MAX_BODY: usize = 2 << 30;

const NEW_HEADER: u8 = 0;

/// The headers that a block has listed so far.
#[derive(Default)]
struct Headers {
    list: Vec<Header>,
    /// How many bits a position takes.
    bits: u32,
}

impl Headers {
    fn push(&mut self, header: Header) {
        self.bits = usize::BITS - self.list.len().leading_zeros();
        self.list.push(header);
    }
}

/// Collects the records of one block.
#[derive(Default)]
pub struct Packer {
    content: Vec<u8>,
    /// The end of the last whole entry. A codec that fails or panics leaves bytes after it.
    end: usize,
    headers: Headers,
    /// The header of the next record, and its position.
    selected: Option<Header>,
    position: u64,
    /// The width of the last record's varint, which the next one most likely has too.
    width: usize,
}

impl Packer {
    pub fn content(&self) -> &[u8] {
        &self.content[..self.end]
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.end >= BLOCK_SIZE
    }

    pub fn clear(&mut self) {
        crate::block::clear(&mut self.content);
        self.headers.list.clear();
        (self.end, self.selected) = (0, None);
    }

    /// Makes `header` that of the next record, if the block has listed it.
    #[inline(always)]
    pub fn select(&mut self, header: Header) -> bool {
        if self.selected != Some(header) {
            let Some(position) = self.headers.list.iter().position(|listed| *listed == header) else { return false };
            (self.selected, self.position) = (Some(header), position as u64);
        }
        true
    }

    /// Lists `header`, and makes it that of the next record.
    pub fn list(&mut self, header: Header) {
        self.content.truncate(self.end);
        self.content.push(NEW_HEADER);
        self.content.extend_from_slice(&header.to_bytes());
        self.end = self.content.len();
        (self.selected, self.position) = (Some(header), self.headers.list.len() as u64);
        self.headers.push(header);
    }

    /// Adds a record with the selected header, and with the body that `write` appends.
    #[inline(always)]
    pub fn push<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<R>) -> Result<R> {
        if self.content.len() != self.end || self.width != 1 {
            self.leave_room();
        } else {
            self.content.push(0);
        }
        let outcome = write(&mut self.content)?;
        let length = self.content.len() - self.end - self.width;
        let varint = ((length as u64) << self.headers.bits | self.position) + 1;
        match (varint, self.width, &mut self.content[self.end..]) {
            (..0x80, 1, [only, ..]) => *only = varint as u8,
            (0x80..0x4000, 2, [low, high, ..]) => (*low, *high) = (varint as u8 | 0x80, (varint >> 7) as u8),
            _ => self.place(varint, length)?,
        }
        self.end = self.content.len();
        Ok(outcome)
    }

    /// Drops what a failure has left, and leaves room for a varint.
    #[inline(never)]
    fn leave_room(&mut self) {
        self.content.truncate(self.end);
        self.content.extend_from_slice(&[0; 8]);
        self.content.truncate(self.end + self.width);
    }

    /// Puts `varint` before the last body, which moves if it was left another width.
    #[inline(never)]
    fn place(&mut self, varint: u64, length: usize) -> Result<()> {
        if length > MAX_BODY {
            return Err(Error::new(ErrorKind::Limit, "a record of a stream has at most 2 GiB; send less"));
        }
        let (bytes, width) = pack_varint(varint);
        let (start, body) = (self.end, self.end + self.width);
        self.content.extend_from_slice(&[0; 8]);
        self.content.copy_within(body..body + length, start + width);
        self.content.truncate(start + width + length);
        self.content[start..start + width].copy_from_slice(&bytes[..width]);
        self.width = width;
        Ok(())
    }
}

/// A place among the records of one block.
#[derive(Default)]
pub struct Cursor {
    headers: Headers,
    position: usize,
    /// Where the last record starts.
    last: usize,
}

/// The content is not a list of records.
pub struct Malformed;

impl Cursor {
    pub fn restart(&mut self) {
        self.headers.list.clear();
        self.position = 0;
    }

    /// Goes back to before the last record that [`next`](Self::next) gave.
    pub fn step_back(&mut self) {
        self.position = self.last;
    }

    /// The header of the next record, and where its body is.
    #[inline]
    pub fn next(&mut self, content: &[u8]) -> Result<Option<(Header, Range<usize>)>, Malformed> {
        while let Some([NEW_HEADER, rest @ ..]) = content.get(self.position..) {
            self.take_header(content, rest)?;
        }
        if self.position >= content.len() {
            return Ok(None);
        }
        let (header, body) = self.peek(content).ok_or(Malformed)?;
        (self.last, self.position) = (self.position, body.end);
        Ok(Some((header, body)))
    }

    /// Where the next body is, if the very next entry is a record with this header.
    #[inline(always)]
    pub fn next_with(&mut self, wanted: Header, content: &[u8]) -> Option<Range<usize>> {
        let (_, body) = self.peek(content).filter(|(header, _)| *header == wanted)?;
        self.position = body.end;
        Some(body)
    }

    #[inline(always)]
    fn peek(&self, content: &[u8]) -> Option<(Header, Range<usize>)> {
        let mut rest = content.get(self.position..).filter(|rest| !rest.is_empty())?;
        let packed = read_varint(&mut rest).ok()?.checked_sub(1)?;
        let length = packed >> self.headers.bits;
        let position = packed & ((1 << self.headers.bits) - 1);
        let header = self.headers.list.get(position as usize).filter(|_| length <= rest.len() as u64)?;
        let start = content.len() - rest.len();
        Some((*header, start..start + length as usize))
    }

    #[cold]
    fn take_header(&mut self, content: &[u8], rest: &[u8]) -> Result<(), Malformed> {
        let (header, rest) = Header::split(rest).map_err(|_| Malformed)?;
        self.headers.push(header);
        self.position = content.len() - rest.len();
        Ok(())
    }
}
