//! The bytes around a block's content.
//!
//! No payload holds the marker, so the next marker after damage starts a real block, and never one of a stream that a
//! record happens to hold.

use std::borrow::Cow;

use memchr::memmem;

pub const MARKER: [u8; 4] = *b"\xb1TWS";

/// A payload has a zero byte put after each of these, if it holds any.
const ESCAPED: &[u8] = MARKER.split_at(3).0;

/// Ends a block. It is no byte of the marker, so the start of an appended block cannot make a torn one whole.
const LAST_BYTE: u8 = b'\n';

/// The writer had more to write when it wrote this block.
const MORE_FOLLOWS: u8 = 1;
const IS_ESCAPED: u8 = 2;

/// What a block's content is.
pub mod kind {
    pub const RECORDS: u8 = 0;
    pub const SCHEMA: u8 = 1;
    /// A reader passes over the kinds from here on if it does not know them.
    pub const FIRST_SKIPPABLE: u8 = 0x80;
}

/// What a block says of its payload.
#[derive(Clone, Copy)]
pub struct Head {
    pub kind: u8,
    pub compression: u8,
    flags: u8,
    /// Each writer counts its blocks from 0.
    pub number: u32,
    /// The bytes of the content before compression.
    pub content_length: u32,
    payload_length: u32,
    payload_checksum: u32,
}

impl Head {
    pub const LENGTH: usize = 27;

    pub fn new(kind: u8, number: u32, more_follows: bool) -> Self {
        let flags = if more_follows { MORE_FOLLOWS } else { 0 };
        Self { kind, compression: 0, flags, number, content_length: 0, payload_length: 0, payload_checksum: 0 }
    }

    /// The head at the start of `bytes`, if it is whole and passes its checksum.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes: &[u8; Self::LENGTH] = bytes.first_chunk()?;
        let number_at = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        (bytes.starts_with(&MARKER) && crc32fast::hash(&bytes[..23]) == number_at(23)).then(|| Self {
            kind: bytes[4],
            compression: bytes[5],
            flags: bytes[6],
            number: number_at(7),
            content_length: number_at(11),
            payload_length: number_at(15),
            payload_checksum: number_at(19),
        })
    }

    /// Appends the whole block. `stored` is the content after compression, and has less than 3 GiB.
    pub fn write(mut self, stored: &[u8], output: &mut Vec<u8>) {
        let start = output.len();
        output.extend_from_slice(&[0; Self::LENGTH]);
        let mut copied = 0;
        for found in memmem::find_iter(stored, ESCAPED) {
            output.extend_from_slice(&stored[copied..found + ESCAPED.len()]);
            output.push(0);
            copied = found + ESCAPED.len();
            self.flags |= IS_ESCAPED;
        }
        output.extend_from_slice(&stored[copied..]);

        let (head, payload) = output[start..].split_at_mut(Self::LENGTH);
        head[..4].copy_from_slice(&MARKER);
        head[4..7].copy_from_slice(&[self.kind, self.compression, self.flags]);
        let numbers = [self.number, self.content_length, payload.len() as u32, crc32fast::hash(payload)];
        head[7..23].copy_from_slice(numbers.map(u32::to_le_bytes).as_flattened());
        let checksum = crc32fast::hash(&head[..23]);
        head[23..].copy_from_slice(&checksum.to_le_bytes());
        output.push(LAST_BYTE);
    }

    pub fn more_follows(self) -> bool {
        self.flags & MORE_FOLLOWS != 0
    }

    pub fn has_unknown_flags(self) -> bool {
        self.flags & !(MORE_FOLLOWS | IS_ESCAPED) != 0
    }

    /// The bytes of the whole block.
    pub fn block_length(self) -> u64 {
        Self::LENGTH as u64 + u64::from(self.payload_length) + 1
    }

    /// The payload of the block at the start of `bytes`, if it is whole and passes its checksum.
    pub fn payload(self, bytes: &[u8]) -> Option<&[u8]> {
        let (payload, rest) = bytes.get(Self::LENGTH..)?.split_at_checked(self.payload_length as usize)?;
        (rest.first() == Some(&LAST_BYTE) && crc32fast::hash(payload) == self.payload_checksum).then_some(payload)
    }

    /// The payload without the bytes that escape the marker. It is `None` if one of those is missing.
    pub fn stored(self, payload: &[u8]) -> Option<Cow<'_, [u8]>> {
        if self.flags & IS_ESCAPED == 0 {
            return Some(payload.into());
        }
        let mut stored = Vec::with_capacity(payload.len());
        let mut rest = payload;
        let finder = memmem::Finder::new(ESCAPED);
        while let Some(found) = finder.find(rest) {
            let (before, after) = rest.split_at(found + ESCAPED.len());
            stored.extend_from_slice(before);
            rest = after.strip_prefix(&[0])?;
        }
        stored.extend_from_slice(rest);
        Some(stored.into())
    }
}

/// The number of the block after this one. It is never 0, which starts another writer's blocks.
pub fn next_number(number: u32) -> u32 {
    number.checked_add(1).unwrap_or(1)
}

/// Empties a buffer, and gives back the memory that an earlier, far larger block has left in it.
pub fn clear(buffer: &mut Vec<u8>) {
    const KEPT: usize = 1 << 20;
    let used = buffer.len();
    buffer.clear();
    if buffer.capacity() / 4 > used.max(KEPT) {
        buffer.shrink_to(KEPT);
    }
}
