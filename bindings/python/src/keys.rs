//! Finds the keys of a set or a map that Rust calls equal, where Python's own equality cannot.

use std::collections::HashSet;

use tuplewire_core::Result;
use tuplewire_core::internal::by_schema::{append, append_int, take, take_int, take_variant};
use tuplewire_core::internal::{Shape, ensure_stack};

use crate::program::{Collection, Form, Named, Node, Program, Record};

/// Each key so far, written in a form that equal values share.
#[derive(Default)]
pub struct Keys(HashSet<Vec<u8>>);

impl Keys {
    /// Adds the key that `body` starts with, and says whether it is new. It must be valid and within the limits.
    pub fn add(&mut self, program: &Program, key: &Node, body: &[u8]) -> Result<bool> {
        let mut canonical = Canonical { program, rest: body, out: Vec::new() };
        canonical.value(key)?;
        Ok(self.0.insert(canonical.out))
    }
}

struct Canonical<'a> {
    program: &'a Program,
    rest: &'a [u8],
    out: Vec<u8>,
}

impl Canonical<'_> {
    fn value(&mut self, node: &Node) -> Result<()> {
        ensure_stack(0)?;
        match node {
            Node::Bool => self.int(&Shape::BYTE),
            Node::Varint(int) => self.int(&Shape::Int(*int)),
            Node::Int(shape) => self.int(shape),
            Node::F32 => take::<f32>(&mut self.rest).and_then(|float| self.float(float.into())),
            Node::F64 => take(&mut self.rest).and_then(|float| self.float(float)),
            Node::Char | Node::Text | Node::Bytes(None) => self.blob(),
            Node::Bytes(Some(length)) => (0..*length).try_for_each(|_| self.int(&Shape::BYTE)),
            Node::Option(item, _) => (0..self.count()?).try_for_each(|_| self.value(item)),
            Node::List(list) => {
                (0..list.length.map_or_else(|| self.count(), Ok)?).try_for_each(|_| self.value(&list.item))
            }
            Node::Set(set) => self.sorted(set, None),
            Node::Map(keys, value) => self.sorted(keys, Some(value)),
            Node::Tuple(record) => self.record(record),
            Node::Named(index) => self.named(&self.program.named[*index]),
        }
    }

    fn int(&mut self, shape: &Shape) -> Result<()> {
        append_int(&mut self.out, shape, take_int(&mut self.rest, shape)?)
    }

    /// Adding zero takes the sign off a zero.
    fn float(&mut self, float: f64) -> Result<()> {
        append(&mut self.out, &if float.is_nan() { f64::NAN } else { float + 0.0 })
    }

    fn blob(&mut self) -> Result<()> {
        append(&mut self.out, take::<&[u8]>(&mut self.rest)?)
    }

    fn count(&mut self) -> Result<usize> {
        take(&mut self.rest).and_then(|count| append(&mut self.out, &count).map(|()| count))
    }

    fn sorted(&mut self, keys: &Collection, value: Option<&Node>) -> Result<()> {
        let start = self.out.len();
        let mut entries = Vec::new();
        for _ in 0..take::<usize>(&mut self.rest)? {
            for node in std::iter::once(&keys.item).chain(value) {
                self.value(node)?;
            }
            entries.push(self.out.split_off(start));
        }
        entries.sort_unstable();
        // A lossy change may have made two items of a set equal.
        entries.dedup();
        append(&mut self.out, &entries)
    }

    fn record(&mut self, record: &Record) -> Result<()> {
        record.fields.iter().try_for_each(|field| self.value(&field.node))
    }

    fn named(&mut self, named: &Named) -> Result<()> {
        let start = self.out.len();
        match &named.form {
            Form::Struct(record) | Form::Opaque { record, .. } => self.record(record)?,
            Form::Enum(it) => {
                let index = take_variant(&mut self.rest, it.variants.len())?;
                append(&mut self.out, &index)?;
                self.record(&it.variants[index].record)?;
            }
            Form::Message(_) => self.blob()?,
        }
        named.builtin.map_or(Ok(()), |builtin| builtin.canonicalize(&mut self.out, start))
    }
}
