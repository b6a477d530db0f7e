//! A type that has a usual text.

use std::fmt::{Display, Write};

use tuplewire_core::internal::by_schema::{append, placed, take};
use tuplewire_core::{DecodeOwned, Error, ErrorKind, Result};

/// The value of some text, or why it has none.
pub(super) type Parsed<T> = Result<T, &'static str>;

pub(super) const WRONG_FORM: &str = "it has another form";
pub(super) const OUT_OF_RANGE: &str = "it is out of range";

/// The text of a type whose body is that of `F`.
pub(super) struct Form<F> {
    /// The text that its digest is made of.
    pub definition: &'static str,
    pub example: &'static str,
    /// Whether the Rust type has a value with these fields.
    pub is_valid: fn(&F) -> bool,
    /// Appends a valid value as a JSON string, or gives `None` if it has no text.
    pub print: fn(&F, &mut String) -> Option<()>,
    pub parse: fn(&str) -> Parsed<F>,
    /// Picks one of several equal values.
    pub canonical: Option<fn(F) -> F>,
}

/// A `Form`, whatever its fields are.
pub trait TextForm: Sync {
    /// The text that its digest is made of.
    fn definition(&self) -> &'static str;

    /// A text to show in an error.
    fn example(&self) -> &'static str;

    /// Takes a value and appends its text, or does neither and says so.
    fn print(&self, rest: &mut &[u8], out: &mut String) -> Result<bool>;

    /// Appends the value of a text.
    fn parse(&self, text: &str, body: &mut Vec<u8>) -> Parsed<()>;

    /// Whether `body` starts with a value that the Rust type has.
    fn is_valid(&self, body: &[u8]) -> bool;

    /// Whether equal values can have different bytes.
    fn has_spellings(&self) -> bool;

    /// Rewrites the value that `body` has from `start` on, so that equal values have equal bytes.
    fn canonicalize(&self, body: &mut Vec<u8>, start: usize) -> Result<()>;

    /// Its name in a schema.
    fn name(&self) -> &'static str {
        self.definition().split(' ').nth(1).unwrap_or_default()
    }

    /// Whether its text may also come without quotes.
    fn takes_numbers(&self) -> bool {
        self.name() == super::decimal::NAME
    }
}

impl<F: DecodeOwned> TextForm for Form<F> {
    fn definition(&self) -> &'static str {
        self.definition
    }

    fn example(&self) -> &'static str {
        self.example
    }

    fn print(&self, rest: &mut &[u8], out: &mut String) -> Result<bool> {
        let mut after = *rest;
        let start = out.len();
        // The error of damaged fields comes from printing them one by one, which knows their names.
        let Ok(fields) = take(&mut after) else { return Ok(false) };
        if !(self.is_valid)(&fields) {
            return Err(placed(Error::new(ErrorKind::Invalid, format_args!("not a valid `{}`", self.name())), rest));
        }
        if (self.print)(&fields, out).is_none() {
            out.truncate(start);
            return Ok(false);
        }
        *rest = after;
        Ok(true)
    }

    fn parse(&self, text: &str, body: &mut Vec<u8>) -> Parsed<()> {
        append(body, &(self.parse)(text)?).map_err(|_| "it has a part that the type does not carry")
    }

    fn is_valid(&self, mut body: &[u8]) -> bool {
        take(&mut body).is_ok_and(|fields| (self.is_valid)(&fields))
    }

    fn has_spellings(&self) -> bool {
        self.canonical.is_some()
    }

    fn canonicalize(&self, body: &mut Vec<u8>, start: usize) -> Result<()> {
        let Some(canonical) = self.canonical else { return Ok(()) };
        let fields = canonical(take(&mut &body[start..])?);
        body.truncate(start);
        append(body, &fields)
    }
}

/// Appends text that needs no escapes, in quotes.
pub(super) fn quoted(text: impl Display, out: &mut String) -> Option<()> {
    write!(out, "\"{text}\"").ok()
}

pub(super) fn always<F>(_: &F) -> bool {
    true
}
