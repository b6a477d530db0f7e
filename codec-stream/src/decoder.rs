//! Turns the bytes of blocks into records.

use std::ops::Range;

use tuplewire_core::internal::{Descriptions, Header, RecentType};
use tuplewire_core::{Decode, Error, ErrorKind, Registry, Result};

use crate::Record;
use crate::block::{self, Head, kind};
use crate::compression::{decompress, missing_support};
use crate::record::in_block;
use crate::records::{Cursor, Malformed};
use crate::scanner::{Damage, Found, Scanner};

pub struct Decoder {
    scanner: Scanner,
    descriptions: Descriptions,
    /// The content of the current block of records, and that block's offset.
    content: Vec<u8>,
    offset: u64,
    cursor: Cursor,
    recent: RecentType,
    /// It is the answer to everything until it is skipped.
    damage: Option<Damage>,
}

/// A record of the current block: its header, and where its body is.
pub type Place = (Header, Range<usize>);

/// What came of looking for the next record.
pub enum Next {
    Record(Place),
    /// The input must have this many bytes first, or end.
    Wanting(usize),
    End,
}

impl Decoder {
    pub fn new(registry: &Registry) -> Self {
        Self {
            scanner: Scanner::new(registry.limits()),
            descriptions: Descriptions::new(registry),
            content: Vec::new(),
            offset: 0,
            cursor: Cursor::default(),
            recent: RecentType::default(),
            damage: None,
        }
    }

    pub fn descriptions(&self) -> &Descriptions {
        &self.descriptions
    }

    /// The offset of the first byte that has not been taken from the input.
    pub fn offset(&self) -> u64 {
        self.scanner.offset()
    }

    /// The next record, if the current block has one.
    #[inline(always)]
    pub fn next_in_block(&mut self) -> Option<Place> {
        self.cursor.next(&self.content).unwrap_or_else(|Malformed| {
            self.stop_at_malformed_block();
            None
        })
    }

    #[cold]
    fn stop_at_malformed_block(&mut self) {
        self.content.clear();
        self.damage = Some(Damage::at(self.offset, "a block passes its checksum, and is not a list of records"));
    }

    /// The next record, for which it takes blocks off the front of `input`.
    pub fn next(&mut self, input: &mut &[u8], has_ended: bool) -> Result<Next> {
        loop {
            if let Some(place) = self.next_in_block() {
                return Ok(Next::Record(place));
            }
            if let Some(damage) = &self.damage {
                return Err(damage.error());
            }
            self.damage = match self.scanner.next(input, has_ended) {
                Found::Block { head, offset, .. } if let Some(lack) = why_unreadable(head) => {
                    return Err(Error::new(ErrorKind::Incompatible, lack).at_offset(offset));
                }
                Found::Block { head, payload, offset } => {
                    self.open(head, payload, offset).inspect_err(|_| self.content.clear()).err()
                }
                Found::Damage(damage) => Some(damage),
                Found::Tear(offset) => return Err(tear(offset)),
                Found::Wanting(length) => return Ok(Next::Wanting(length)),
                Found::End => return Ok(Next::End),
            };
        }
    }

    /// Says whether there was any damage to skip.
    pub fn skip_damaged(&mut self) -> bool {
        self.damage.take().is_some()
    }

    fn open(&mut self, head: Head, payload: &[u8], offset: u64) -> Result<(), Damage> {
        block::clear(&mut self.content);
        self.cursor.restart();
        self.offset = offset;
        if head.kind >= kind::FIRST_SKIPPABLE {
            return Ok(());
        }
        let stored = head.stored(payload).ok_or_else(|| Damage::at(offset, "a block is wrongly escaped"))?;
        decompress(head.compression, &stored, head.content_length as usize, &mut self.content)
            .map_err(|why| Damage::at(offset, why))?;
        if head.kind == kind::SCHEMA {
            self.take_schema().map_err(|error| Damage {
                kind: if error.kind() == ErrorKind::Limit { ErrorKind::Limit } else { ErrorKind::Damaged },
                ..Damage::at(offset, format!("a schema in the stream cannot be used: {error}"))
            })?;
            self.content.clear();
        }
        Ok(())
    }

    fn take_schema(&mut self) -> Result<()> {
        let (header, text) = Header::split(&self.content)?;
        self.descriptions.add(header, str::from_utf8(text).map_err(|why| Error::new(ErrorKind::Invalid, why))?)
    }

    pub fn record(&self, (header, body): Place) -> Record<'_> {
        Record { descriptions: &self.descriptions, header, body: &self.content[body], block_offset: self.offset }
    }

    /// Where the next body is, if the current block has one in the current version of `T`, which was decoded last.
    #[inline(always)]
    pub fn next_of_recent<T>(&mut self) -> Option<Range<usize>> {
        if self.recent.is::<T>() { self.cursor.next_with(self.recent.header(), &self.content) } else { None }
    }

    /// Decodes what [`next_of_recent`](Self::next_of_recent) has found.
    #[inline(always)]
    pub fn decode_recent<'a, T: Decode<'a>>(&'a self, body: Range<usize>) -> Result<Option<T>> {
        match RecentType::read(self.descriptions.registry(), &self.content[body]) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(in_block(error, self.offset)),
        }
    }

    /// Decodes the record that was found last. It stays the next one if the schema store is down.
    #[inline(always)]
    pub fn decode<'a, T: Decode<'a>>(&'a mut self, (header, body): Place) -> Result<T> {
        if !self.recent.is::<T>() && T::FROM_DYNAMIC_VALUE.is_none() {
            self.recent = RecentType::of::<T>(self.descriptions.registry());
        }
        let Self { descriptions, content, offset, cursor, .. } = self;
        Record { descriptions, header, body: &content[body], block_offset: *offset }.decode().inspect_err(|error| {
            if error.kind() == ErrorKind::Unavailable {
                cursor.step_back();
            }
        })
    }
}

/// Why this build cannot read a block that is sound. That is no damage, which a reader might be set to skip.
fn why_unreadable(head: Head) -> Option<String> {
    if head.kind >= kind::FIRST_SKIPPABLE {
        return None;
    }
    if head.kind > kind::SCHEMA || head.has_unknown_flags() {
        return Some("a block is of a kind that this release does not know; upgrade tuplewire".to_owned());
    }
    missing_support(head.compression)
}

fn tear(offset: u64) -> Error {
    let why = "the stream is torn here, since its writer was stopped or it was cut short; every record before this \
               point has been read, and any that were appended later can be read next";
    Error::new(ErrorKind::Truncated, why).at_offset(offset)
}
