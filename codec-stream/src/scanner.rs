//! Finds the whole blocks in the bytes of a stream, and tells a tear from damage.
//!
//! A block is torn if the input ends inside it, or the marker of another block comes inside it: its writer was stopped,
//! and another may have appended. A block that fails a checksum in any other way is damaged. After either, scanning
//! goes on at the next marker.

use memchr::memmem;
use tuplewire_core::internal::MAX_SCHEMA_TEXT;
use tuplewire_core::{Error, ErrorKind, Limits};

use crate::block::{Head, MARKER, next_number};
use crate::records::{BLOCK_SIZE, MAX_FRAMING};

/// What is next in a stream.
pub enum Found<'a> {
    Block {
        head: Head,
        payload: &'a [u8],
        offset: u64,
    },
    /// Nothing can be said before the input has this many bytes, or has ended.
    Wanting(usize),
    /// The input has ended, and any tear at its end has been reported.
    End,
    Tear(u64),
    Damage(Damage),
}

/// Why the stream cannot be read on from some byte.
pub struct Damage {
    pub kind: ErrorKind,
    pub offset: u64,
    pub why: String,
}

impl Damage {
    pub fn at(offset: u64, why: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Damaged, offset, why: why.into() }
    }

    pub fn error(&self) -> Error {
        Error::new(self.kind, &self.why).at_offset(self.offset)
    }
}

pub struct Scanner {
    /// That of the first byte of the input.
    offset: u64,
    max_content: u64,
    /// The number that goes on from the last block. After a fault, any may come.
    expected: Option<u32>,
    /// Whether the last block says that more follows.
    is_open: bool,
    is_seeking_marker: bool,
    /// After a fault, a block is searched for a marker before it is summed. Otherwise many heads that each claim the
    /// rest of the input would take quadratic time.
    is_wary: bool,
    reported_tear: Option<u64>,
    /// The offset of a block inside which the input has ended, and how many of its bytes had come by then.
    cut_block: Option<(u64, usize)>,
}

impl Scanner {
    pub fn new(limits: Limits) -> Self {
        Self {
            offset: 0,
            max_content: (limits.size().max(MAX_SCHEMA_TEXT) as u64).saturating_add((BLOCK_SIZE + MAX_FRAMING) as u64),
            expected: Some(0),
            is_open: false,
            is_seeking_marker: false,
            is_wary: false,
            reported_tear: None,
            cut_block: None,
        }
    }

    /// Starts at a block in the middle of a stream.
    pub fn starting_at(self, offset: u64) -> Self {
        Self { offset, expected: None, ..self }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Takes what it has found off the front of `input`. A torn block at the end stays, since a file may grow.
    pub fn next<'a>(&mut self, input: &mut &'a [u8], has_ended: bool) -> Found<'a> {
        loop {
            let found = if self.is_seeking_marker { self.seek(input, has_ended) } else { self.scan(input, has_ended) };
            if let Some(found) = found {
                return found;
            }
        }
    }

    fn seek<'a>(&mut self, input: &mut &'a [u8], has_ended: bool) -> Option<Found<'a>> {
        let marker = memmem::find(input, &MARKER);
        self.consume(input, marker.unwrap_or(input.len().saturating_sub(MARKER.len() - 1)));
        self.is_seeking_marker = marker.is_none();
        marker.is_none().then(|| if has_ended { Found::End } else { Found::Wanting(input.len() + 1) })
    }

    fn scan<'a>(&mut self, input: &mut &'a [u8], has_ended: bool) -> Option<Found<'a>> {
        let head = Head::parse(input);
        if let Some(damage) = head.and_then(|head| self.too_large(head)) {
            return Some(self.damaged(input, damage));
        }
        let length = head.map_or(Head::LENGTH, |head| usize::try_from(head.block_length()).unwrap_or(usize::MAX));
        if input.len() < length && !has_ended {
            return Some(Found::Wanting(length));
        }
        let bytes = *input;
        // A marker in a sound head is chance, unless it goes on past the head's end.
        let from = if head.is_some() { Head::LENGTH - MARKER.len() + 1 } else { 1 };
        let around = &bytes[..bytes.len().min(length.saturating_add(MARKER.len() - 1))];
        let inner_marker = || Some(from + memmem::find(around.get(from..)?, &MARKER)?);
        if let Some(head) = head.filter(|_| !self.is_wary || inner_marker().is_none())
            && let Some(payload) = head.payload(bytes)
        {
            return self.whole(input, head, payload);
        }

        let starts_well = |end: usize| bytes[..end].iter().zip(MARKER).all(|(byte, wanted)| *byte == wanted);
        match inner_marker() {
            Some(next)
                if starts_well(next) && self.cut_block.is_some_and(|(at, had)| at == self.offset && next > had) =>
            {
                let damage = Damage::at(self.offset, REWRITTEN);
                Some(self.damaged(input, damage))
            }
            Some(next) if starts_well(next) => {
                let tear = self.tear();
                self.consume(input, next);
                self.lose_place();
                tear
            }
            None if !has_ended && may_cut_a_marker(around, length) => Some(Found::Wanting(bytes.len() + 1)),
            None if bytes.is_empty() && !self.is_open => Some(Found::End),
            None if bytes.len() < length && starts_well(bytes.len()) => {
                self.cut_block = (!bytes.is_empty()).then_some((self.offset, bytes.len()));
                self.tear().or(Some(Found::End))
            }
            _ => {
                let damage = Damage::at(self.offset, self.why_unreadable(bytes));
                Some(self.damaged(input, damage))
            }
        }
    }

    /// Takes a block that passes its checksums, if it goes on from the last one.
    fn whole<'a>(&mut self, input: &mut &'a [u8], head: Head, payload: &'a [u8]) -> Option<Found<'a>> {
        let offset = self.offset;
        if head.number == 0 && self.is_open {
            self.is_open = false;
            return self.tear();
        }
        if let Some(expected) = self.expected.filter(|expected| head.number != 0 && head.number != *expected) {
            self.lose_place();
            let why = format!(
                "block {} of a writer comes where block {expected} should, so blocks are missing, or two programs have \
                 written at once; {SKIP}",
                head.number
            );
            return Some(Found::Damage(Damage::at(offset, why)));
        }
        self.consume(input, head.block_length() as usize);
        (self.expected, self.is_open) = (Some(next_number(head.number)), head.more_follows());
        Some(Found::Block { head, payload, offset })
    }

    fn too_large(&self, head: Head) -> Option<Damage> {
        let is_too_large =
            u64::from(head.content_length) > self.max_content || head.block_length() / 2 > self.max_content;
        let why = "a block is larger than the size limit allows; raise `Limits::max_size` to the writer's";
        is_too_large.then(|| Damage { kind: ErrorKind::Limit, ..Damage::at(self.offset, why) })
    }

    fn why_unreadable(&self, bytes: &[u8]) -> String {
        match bytes.first() {
            _ if self.offset > 0 || bytes.starts_with(&MARKER) => format!("a block is damaged; {SKIP}"),
            Some(0xa1) => {
                "this is one message and not a stream; read it with `Registry::decode` or `tuplewire inspect`"
                    .to_owned()
            }
            _ => "this is not a tuplewire stream, or its start is damaged".to_owned(),
        }
    }

    /// Each tear is reported once.
    fn tear<'a>(&mut self) -> Option<Found<'a>> {
        (self.reported_tear.replace(self.offset) != Some(self.offset)).then_some(Found::Tear(self.offset))
    }

    fn damaged<'a>(&mut self, input: &mut &'a [u8], damage: Damage) -> Found<'a> {
        self.consume(input, 1);
        self.lose_place();
        self.is_seeking_marker = true;
        Found::Damage(damage)
    }

    fn lose_place(&mut self) {
        (self.expected, self.is_open, self.is_wary) = (None, false, true);
    }

    fn consume(&mut self, input: &mut &[u8], count: usize) {
        *input = &input[count..];
        self.offset += count as u64;
    }
}

/// A writer that only adds to a torn stream starts where that ended. One that has removed the tear starts before.
const REWRITTEN: &str = "what has come since this block was found torn does not go on from it. If `append` has removed \
                         the tear, open the file again, or its first new records are missed";

const SKIP: &str = "restore the file, or skip the damage to read what follows";

/// Whether `bytes` end in the first part of a marker that starts before `end`.
fn may_cut_a_marker(bytes: &[u8], end: usize) -> bool {
    (1..MARKER.len()).any(|part| bytes.ends_with(&MARKER[..part]) && bytes.len() - part < end)
}
