//! Reads options, lists, sets, maps and tuples.

use std::mem;

use tuplewire_core::Result;
use tuplewire_core::internal::Shape;

use super::{Mode, Reader};
use crate::forms::SOME;
use crate::keys::Keys;
use crate::syntax::{Kind, Node};

/// A set's item, or a map's key and value.
#[derive(Clone, Copy)]
struct Entry<'d> {
    key: Node<'d>,
    value: Option<Node<'d>>,
}

impl Entry<'_> {
    fn step(self, index: usize) -> String {
        if self.key.is_key() { format!("[{}]", self.key.summary()) } else { format!("[{index}]") }
    }
}

impl Reader<'_> {
    pub(super) fn option(&mut self, item: &Shape, node: Node<'_>) -> Result<()> {
        if node.kind() == Kind::Null {
            return self.put(&false);
        }
        self.put(&true)?;
        let wrapped = std::iter::successors(unwrapped(node), |inner| unwrapped(*inner));
        let is_wrapped = wrapped.last().is_some_and(|innermost| innermost.kind() == Kind::Null);
        self.value(item, unwrapped(node).filter(|_| is_wrapped).unwrap_or(node))
    }

    pub(super) fn array<'s>(&mut self, shapes: impl ExactSizeIterator<Item = &'s Shape>, node: Node<'_>) -> Result<()> {
        let length = shapes.len();
        let count = node.expect(Kind::Array, format_args!("an array of length {length}"))?.items().count();
        if count != length {
            return Err(node.invalid(format_args!("expected an array of length {length}, found one of length {count}")));
        }
        shapes.zip(node.items()).enumerate().try_for_each(|(index, (shape, item))| self.item(index, shape, item))
    }

    pub(super) fn list(&mut self, shape: &Shape, node: Node<'_>) -> Result<()> {
        self.put(&node.expect(Kind::Array, "an array")?.items().count())?;
        for (index, item) in node.items().enumerate() {
            let start = self.body.len();
            self.item(index, shape, item)?;
            self.meter.item(self.body.len() - start)?;
        }
        Ok(())
    }

    pub(super) fn set(&mut self, shape: &Shape, node: Node<'_>) -> Result<()> {
        node.expect(Kind::Array, "an array")?;
        self.entries(shape, None, || node.items().map(|key| Entry { key, value: None }))
    }

    /// Any map may be an object or a list of pairs.
    pub(super) fn map(&mut self, key: &Shape, value: &Shape, node: Node<'_>) -> Result<()> {
        let entry = |(key, value)| Entry { key, value: Some(value) };
        if node.kind() == Kind::Object {
            return self.entries(key, Some(value), || node.members().map(entry));
        }
        node.expect(Kind::Array, "an object, or an array of pairs")?;
        for (index, pair) in node.items().enumerate() {
            if pair.kind() != Kind::Array || pair.items().count() != 2 {
                return Err(pair.unexpected("a key and a value in an array of length 2").within(format!("[{index}]")));
            }
        }
        self.entries(key, Some(value), || node.items().flat_map(Node::members).map(entry))
    }

    fn entries<'d, I: Iterator<Item = Entry<'d>>>(
        &mut self,
        key: &Shape,
        value: Option<&Shape>,
        entries: impl Fn() -> I,
    ) -> Result<()> {
        self.put(&entries().count())?;
        let first = self.body.len();
        let mut keys = Keys::default();
        let mut lengths = Vec::new();
        for (index, entry) in entries().enumerate() {
            let start = self.body.len();
            self.entry(key, value, entry, &mut keys).map_err(|error| error.within(entry.step(index)))?;
            self.meter.item(self.body.len() - start)?;
            if self.mode == Mode::Canonical {
                lengths.push(self.body.len() - start);
            }
        }
        self.has_spellings = true;
        if self.mode == Mode::Canonical {
            self.sort_from(first, &lengths)?;
        }
        match keys.first_repeated().and_then(|index| Some((index, entries().nth(index)?))) {
            None => Ok(()),
            Some((index, entry)) => {
                let what = if value.is_some() { "key of the map" } else { "item of the set" };
                let message = format_args!("this equals an earlier {what}; remove one of them");
                Err(entry.key.invalid(message).within(entry.step(index)))
            }
        }
    }

    fn entry(&mut self, key: &Shape, value: Option<&Shape>, entry: Entry<'_>, keys: &mut Keys) -> Result<()> {
        let start = self.body.len();
        let budget = self.meter.budget;
        self.has_spellings = false;
        self.value(key, entry.key)?;
        match self.mode {
            // The keys of a key were compared when it was read exactly.
            Mode::Canonical => {}
            Mode::Exact if !self.has_spellings => keys.push(&self.body[start..]),
            Mode::Exact => {
                let mut canonical = Vec::new();
                let charged = mem::replace(&mut self.meter.budget, budget);
                let (meter, body) = (&mut *self.meter, &mut canonical);
                Reader { meter, body, start: 0, mode: Mode::Canonical, ..*self }.value(key, entry.key)?;
                self.meter.budget = charged;
                keys.push(&canonical);
            }
        }
        value.zip(entry.value).map_or(Ok(()), |(shape, node)| self.value(shape, node))
    }

    /// Sorts the entries that were written last, which have these lengths.
    fn sort_from(&mut self, first: usize, lengths: &[usize]) -> Result<()> {
        let written = self.body.split_off(first);
        let mut rest = &written[..];
        let mut entries: Vec<_> = lengths.iter().filter_map(|length| rest.split_off(..*length)).collect();
        entries.sort_unstable();
        self.body.extend(entries.into_iter().flatten());
        self.meter.spend(written.len())
    }

    fn item(&mut self, index: usize, shape: &Shape, node: Node<'_>) -> Result<()> {
        self.value(shape, node).map_err(|error| error.within(format!("[{index}]")))
    }
}

/// The value in `{"Some":..}`.
fn unwrapped(node: Node<'_>) -> Option<Node<'_>> {
    node.only_member().filter(|(key, _)| key.string().is_ok_and(|key| key == SOME)).map(|(_, value)| value)
}
