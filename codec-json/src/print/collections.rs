//! Prints options, lists, sets, maps and tuples.

use tuplewire_core::Result;
use tuplewire_core::internal::Shape;

use super::{Printer, invalid};
use crate::forms::{SOME, is_object_key};
use crate::keys::Keys;

impl Printer<'_> {
    pub(super) fn option(&mut self, item: &Shape) -> Result<()> {
        let at = self.rest;
        match self.take::<u8>()? {
            0 => self.out.push_str("null"),
            1 => {
                let start = self.out.len();
                self.value(item)?;
                if is_like_none(&self.out[start..]) {
                    self.out.insert_str(start, &format!("{{\"{SOME}\":"));
                    self.out.push('}');
                }
            }
            other => return Err(invalid(at, format_args!("an option's tag must be 0 or 1, not {other}"))),
        }
        Ok(())
    }

    pub(super) fn array<'s>(&mut self, shapes: impl Iterator<Item = &'s Shape>) -> Result<()> {
        self.out.push('[');
        for (index, shape) in shapes.enumerate() {
            self.separate(index);
            self.item(index, shape)?;
        }
        self.out.push(']');
        Ok(())
    }

    pub(super) fn list(&mut self, shape: &Shape, is_set: bool) -> Result<()> {
        let at = self.rest;
        let mut keys = Keys::default();
        self.out.push('[');
        for index in 0..self.take::<usize>()? {
            self.separate(index);
            let (start, before) = (self.out.len(), self.rest.len());
            self.item(index, shape)?;
            self.meter.item(before - self.rest.len())?;
            if is_set {
                keys.push(&self.out.as_bytes()[start..]);
            }
        }
        self.out.push(']');
        refuse_repeated(&keys, at)
    }

    pub(super) fn map(&mut self, key: &Shape, value: &Shape) -> Result<()> {
        let (is_object, work) = is_object_key(self.schema, key);
        self.meter.spend(work)?;
        let start = self.out.len();
        let at = self.rest;
        let budget = self.meter.budget;
        if is_object && self.entries(key, value, true)? {
            return Ok(());
        }
        self.out.truncate(start);
        (self.rest, self.meter.budget) = (at, budget);
        self.entries(key, value, false).map(drop)
    }

    /// Gives up on an object if a key has no text, as a time after the year 9999 has none.
    fn entries(&mut self, key: &Shape, value: &Shape, as_object: bool) -> Result<bool> {
        let at = self.rest;
        let mut keys = Keys::default();
        self.out.push(if as_object { '{' } else { '[' });
        for index in 0..self.take::<usize>()? {
            self.separate(index);
            self.out.push_str(if as_object { "" } else { "[" });
            let (start, before) = (self.out.len(), self.rest.len());
            self.item(index, key)?;
            keys.push(&self.out.as_bytes()[start..]);
            if as_object && !self.quote_from(start) {
                return Ok(false);
            }
            self.out.push(if as_object { ':' } else { ',' });
            self.item(index, value)?;
            self.out.push_str(if as_object { "" } else { "]" });
            self.meter.item(before - self.rest.len())?;
        }
        self.out.push(if as_object { '}' } else { ']' });
        refuse_repeated(&keys, at).map(|()| true)
    }

    /// Makes a string of the value that was printed last, unless it has parts.
    fn quote_from(&mut self, start: usize) -> bool {
        match self.out.as_bytes()[start] {
            b'{' | b'[' => return false,
            b'"' => {}
            _ => {
                self.out.insert(start, '"');
                self.out.push('"');
            }
        }
        true
    }

    fn item(&mut self, index: usize, shape: &Shape) -> Result<()> {
        self.value(shape).map_err(|error| error.within(format!("[{index}]")))
    }
}

/// Whether it is `null`, inside any number of `{"Some":..}`.
fn is_like_none(mut json: &str) -> bool {
    while let Some(inner) = unwrapped(json) {
        json = inner;
    }
    json == "null"
}

fn unwrapped(json: &str) -> Option<&str> {
    json.strip_prefix("{\"")?.strip_prefix(SOME)?.strip_prefix("\":")?.strip_suffix('}')
}

fn refuse_repeated(keys: &Keys, at: &[u8]) -> Result<()> {
    match keys.first_repeated() {
        Some(index) => Err(invalid(at, "the same key occurs twice").within(format!("[{index}]"))),
        None => Ok(()),
    }
}
