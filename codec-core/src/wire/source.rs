//! The input side of a codec.

use std::fmt::Display;

use super::{Rewritten, Rules, raw, varint};
use crate::limits::Budget;
use crate::{Error, ErrorKind, Result};

/// Bytes being decoded. They live for `'r`; what a value may borrow lives for `'de`.
///
/// The two differ for an older message, which is rewritten before it is decoded.
pub struct Source<'de, 'r> {
    pub(crate) rest: &'r [u8],
    lender: &'de [u8],
    pub(crate) rewritten: Option<&'r Rewritten>,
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
        Self { rest: body, lender: original, rewritten, budget: Budget::of(rules.limits), rules }
    }

    /// Reads one value that must use up the input.
    #[inline(always)]
    pub(crate) fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.rules.limits.check_size(self.rest.len())?;
        let value = read(&mut self).map_err(|error| error.at(self.rest))?;
        if self.rest.is_empty() { Ok(value) } else { Err(trailing(self.rest)) }
    }

    /// Runs code that is not inlined on a copy, so that `self` can stay in registers.
    #[inline(always)]
    pub(crate) fn aside<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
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
        if let [small @ 0..0x80, rest @ ..] = self.rest {
            self.rest = rest;
            return Ok((*small).into());
        }
        let word = self.peek_word();
        let ends = !word & varint::TOP_BITS;
        let length = ends.trailing_zeros() as usize / 8 + 1;
        let value = varint::unpack(word & (ends ^ ends.wrapping_sub(1)));
        if length <= BITS.div_ceil(7).min(8) as usize
            && value <= u64::MAX >> (64 - BITS)
            && let Some(rest) = self.rest.get(length..)
        {
            self.rest = rest;
            return Ok(value);
        }
        self.wide_varint(BITS).map(|value| value as u64)
    }

    /// Passes over a varint of any width.
    #[inline(always)]
    pub(crate) fn pass_varint(&mut self) -> Result<()> {
        match self.rest.iter().take(19).position(|byte| *byte < 0x80) {
            Some(last) => self.take(last + 1).map(drop),
            None => self.wide_varint(128).map(drop),
        }
    }

    /// The next eight bytes, with zeros for those past the end.
    #[inline(always)]
    fn peek_word(&self) -> u64 {
        self.rest.first_chunk().map_or_else(|| last_word(self.rest, self.lender), |word| u64::from_le_bytes(*word))
    }

    #[inline(always)]
    pub(crate) fn wide_varint(&mut self, bits: u32) -> Result<u128> {
        let (value, rest) = bytewise_varint(self.rest, bits)?;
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
        Ok(usize::try_from(self.wide_varint(64)?).unwrap_or(usize::MAX))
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
        match self.varint::<32>()? as usize {
            index if index < count => Ok(index),
            index => Err(bad_variant(at, index, count)),
        }
    }
}

/// The fewer than eight bytes of `rest` as a word. If they end `body`, its last word holds them and needs no loop.
#[inline(never)]
fn last_word(rest: &[u8], body: &[u8]) -> u64 {
    match body.last_chunk() {
        Some(last) if !rest.is_empty() && body.as_ptr_range().end == rest.as_ptr_range().end => {
            u64::from_le_bytes(*last) >> (8 * (8 - rest.len()))
        }
        _ => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[inline(never)]
fn bytewise_varint(input: &[u8], bits: u32) -> Result<(u128, &[u8])> {
    let mut value = 0;
    for (index, shift) in (0..bits).step_by(7).enumerate() {
        let byte = *input.get(index).ok_or_else(|| truncated(input, index + 1))?;
        if bits - shift < 7 && byte >> (bits - shift) != 0 {
            break;
        }
        value |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok((value, &input[index + 1..]));
        }
    }
    Err(invalid(input, format_args!("the number does not fit in {bits} bits")))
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
