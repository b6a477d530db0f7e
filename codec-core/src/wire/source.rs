//! The input side of a codec.

use std::fmt::Display;

use super::{Rewritten, Rules, raw, varint};
use crate::limits::Budget;
use crate::{Error, ErrorKind, Result};

/// So many bytes of memory for each byte of the input may be taken on the word of a count.
const MODEST_EXPANSION: usize = 4;

/// Bytes being decoded. They live for `'r`; what a value may borrow lives for `'de`.
///
/// The two differ for an older message, which is rewritten before it is decoded.
pub struct Source<'de, 'r> {
    pub(crate) rest: &'r [u8],
    lender: &'de [u8],
    pub(crate) rewritten: Option<&'r Rewritten>,
    /// The length of all the input.
    size: usize,
    pub(crate) budget: Budget,
    pub(crate) rules: Rules<'r>,
}

impl<'de: 'r, 'r> Source<'de, 'r> {
    #[inline(always)]
    pub(crate) fn new(body: &'de [u8], rules: Rules<'r>) -> Self {
        Self::rewritten(body, body, None, rules)
    }
}

impl<'de, 'r> Source<'de, 'r> {
    /// Reads `body`, and lends from the places in `original` that it was copied from.
    #[inline(always)]
    pub(crate) fn rewritten(
        body: &'r [u8],
        original: &'de [u8],
        rewritten: Option<&'r Rewritten>,
        rules: Rules<'r>,
    ) -> Self {
        Self { rest: body, size: body.len(), lender: original, rewritten, budget: Budget::of(rules.limits), rules }
    }

    /// Reads one value that must use up the input.
    #[inline(always)]
    pub(crate) fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.rules.limits.check_size(self.rest.len())?;
        let value = read(&mut self).map_err(|error| error.at(self.rest))?;
        if self.rest.is_empty() { Ok(value) } else { Err(trailing(self.rest)) }
    }

    /// Whether all that has been charged, for items that may never come too, is in proportion to the input.
    #[inline(always)]
    pub(crate) fn has_modest_claims(&self) -> bool {
        self.budget.spent(self.rules.limits) / MODEST_EXPANSION <= self.size
    }

    /// Runs code that is not inlined on a copy, so that `self` can stay in registers.
    #[inline(always)]
    pub(crate) fn outlined<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = Self { ..*self };
        let outcome = read(&mut copy);
        (self.rest, self.budget) = (copy.rest, copy.budget);
        outcome
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, length: usize) -> Result<&'r [u8]> {
        let (taken, rest) = self.rest.split_at_checked(length).ok_or_else(|| truncated(self.rest, length))?;
        self.rest = rest;
        Ok(taken)
    }

    #[inline(always)]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(|| truncated(self.rest, N))?;
        self.rest = rest;
        Ok(*taken)
    }

    /// Passes over the next byte, if it is this one.
    #[inline(always)]
    pub(crate) fn skip_byte(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    /// A byte that must be 0 or 1.
    #[inline(always)]
    pub(crate) fn flag(&mut self, what: &'static str) -> Result<bool> {
        let at = self.rest;
        match self.array()? {
            [flag @ 0..=1] => Ok(flag == 1),
            [other] => Err(bad_flag(at, other, what)),
        }
    }

    /// A varint of at most `BITS` bits, up to 64.
    #[inline(always)]
    pub(crate) fn varint<const BITS: u32>(&mut self) -> Result<u64> {
        varint::read::<BITS>(&mut self.rest)
    }

    /// Passes over a varint of any width.
    #[inline(always)]
    pub(crate) fn pass_varint(&mut self) -> Result<()> {
        match self.rest.iter().take(19).position(|byte| *byte < 0x80) {
            Some(last) => self.take(last + 1).map(drop),
            None => self.wide_varint(128).map(drop),
        }
    }

    #[inline(always)]
    pub(crate) fn wide_varint(&mut self, bits: u32) -> Result<u128> {
        let (value, rest) = varint::read_bytewise(self.rest, bits)?;
        self.rest = rest;
        Ok(value)
    }

    #[inline(always)]
    pub(crate) fn length(&mut self) -> Result<usize> {
        if let [small @ 0..0x80, rest @ ..] = self.rest {
            self.rest = rest;
            return Ok((*small).into());
        }
        std::hint::cold_path();
        let length;
        (length, self.rest) = long_length(self.rest)?;
        Ok(length)
    }

    /// Bytes after their length.
    #[inline(always)]
    pub(crate) fn blob(&mut self) -> Result<&'r [u8]> {
        let length = self.length()?;
        self.take(length)
    }

    #[inline(always)]
    pub(crate) fn text(&mut self) -> Result<&'r str> {
        let bytes = self.blob()?;
        raw::text(bytes).ok_or_else(|| not_utf8(bytes))
    }

    #[inline]
    pub(crate) fn character(&mut self) -> Result<char> {
        let at = self.rest;
        self.text()?.parse().map_err(|_| invalid(at, "a `char` must be exactly one character"))
    }

    #[inline(always)]
    pub(crate) fn owned_text(&mut self) -> Result<String> {
        let bytes = self.blob()?;
        raw::owned_text(bytes).ok_or_else(|| not_utf8(bytes))
    }

    #[inline(always)]
    pub(crate) fn text_into(&mut self, text: &mut String) -> Result<()> {
        let bytes = self.blob()?;
        if raw::replace_text(text, bytes) { Ok(()) } else { Err(not_utf8(bytes)) }
    }

    #[inline(always)]
    pub(crate) fn borrowed_text(&mut self) -> Result<&'de str> {
        let bytes = self.blob()?;
        raw::text(self.lend(bytes).ok_or_else(cannot_lend)?).ok_or_else(|| not_utf8(bytes))
    }

    #[inline(always)]
    pub(crate) fn borrowed_blob(&mut self) -> Result<&'de [u8]> {
        let bytes = self.blob()?;
        self.lend(bytes).ok_or_else(cannot_lend)
    }

    /// The same bytes with the longer lifetime, if the caller's input has them.
    #[inline(always)]
    pub(crate) fn lend(&self, bytes: &[u8]) -> Option<&'de [u8]> {
        let offset = bytes.as_ptr().addr().wrapping_sub(self.lender.as_ptr().addr());
        match self.lender.get(offset..).and_then(|tail| tail.get(..bytes.len())) {
            Some(lent) => Some(lent),
            None if bytes.is_empty() => Some(&[]),
            None => self.rewritten?.lend(bytes, self.lender),
        }
    }

    /// The index of an enum's variant, of which there are `count`.
    #[inline(always)]
    pub(crate) fn variant(&mut self, count: usize) -> Result<usize> {
        let at = self.rest;
        if let [small, rest @ ..] = at
            && usize::from(*small) < count.min(0x80)
        {
            self.rest = rest;
            return Ok((*small).into());
        }
        std::hint::cold_path();
        match self.wide_varint(32)? as usize {
            index if index < count => Ok(index),
            index => Err(bad_variant(at, index, count)),
        }
    }
}

/// A count or a length of more than one byte, and the rest of the input.
#[inline(never)]
fn long_length(mut input: &[u8]) -> Result<(usize, &[u8])> {
    Ok((usize::try_from(varint::read::<64>(&mut input)?).unwrap_or(usize::MAX), input))
}

#[cold]
#[inline(never)]
pub(crate) fn invalid(at: &[u8], message: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, message).at(at)
}

#[cold]
#[inline(never)]
pub(crate) fn truncated(rest: &[u8], needed: usize) -> Error {
    let message = format_args!("the input ends early: at least {needed} bytes are needed, {} are left", rest.len());
    Error::new(ErrorKind::Truncated, message).at(rest)
}

#[cold]
#[inline(never)]
fn trailing(rest: &[u8]) -> Error {
    Error::new(ErrorKind::TrailingBytes, format_args!("{} bytes are left over after the value", rest.len())).at(rest)
}

#[cold]
#[inline(never)]
fn bad_flag(at: &[u8], byte: u8, what: &str) -> Error {
    invalid(at, format_args!("{what} must be 0 or 1, not {byte}"))
}

#[cold]
#[inline(never)]
fn bad_variant(at: &[u8], index: usize, count: usize) -> Error {
    invalid(at, format_args!("no variant has the index {index}; the enum has {count}"))
}

#[cold]
#[inline(never)]
fn not_utf8(bytes: &[u8]) -> Error {
    let valid = str::from_utf8(bytes).map_or_else(|error| error.valid_up_to(), str::len);
    invalid(&bytes[valid..], "the text is not valid UTF-8")
}

#[cold]
#[inline(never)]
fn cannot_lend() -> Error {
    Error::new(
        ErrorKind::Invalid,
        "there is no input to borrow from, as the value is a `Value`, is in a `'static` field, or was converted; \
         use an owned type",
    )
}
