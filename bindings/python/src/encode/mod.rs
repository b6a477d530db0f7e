//! From Python's objects to a body. What does not fit its Rust type is refused.

mod collections;
mod named;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyMemoryView, PyString};
use tuplewire_core::internal::by_schema::{append, append_int, check_size};
use tuplewire_core::internal::{Budget, Header, Shape, ensure_stack};
use tuplewire_core::{Limits, Result};

use crate::error::{Passed, invalid, unexpected};
use crate::numbers::{double, int_of, integer, single};
use crate::program::{Node, Program};

type Object<'py> = Bound<'py, PyAny>;

pub struct Encoded<'py> {
    pub message: Vec<u8>,
    /// The `Value`s in it, whose schemas its readers need too.
    pub values: Vec<Object<'py>>,
}

pub fn encode<'py>(program: &Program, header: Header, value: &Object<'py>, limits: Limits) -> Result<Encoded<'py>> {
    let mut out = Vec::with_capacity(256);
    out.extend_from_slice(&header.to_bytes());
    let mut encoder = Encoder { program, out, limits, budget: Budget::of(limits), values: Vec::new() };
    encoder.value(&program.root, value).map_err(|error| error.within(program.name.clone()))?;
    Ok(Encoded { message: encoder.out, values: encoder.values })
}

struct Encoder<'a, 'py> {
    program: &'a Program,
    out: Vec<u8>,
    limits: Limits,
    budget: Budget,
    values: Vec<Object<'py>>,
}

impl<'py> Encoder<'_, 'py> {
    fn value(&mut self, node: &Node, value: &Object<'py>) -> Result<()> {
        ensure_stack(0)?;
        match node {
            Node::Text => self.blob(text(value)?.as_bytes()),
            Node::Varint(int) => append_int(&mut self.out, &Shape::Int(*int), integer(value, *int)?),
            Node::Int(shape) => match integer(value, int_of(shape))? {
                0 if matches!(shape, Shape::NonZero(_)) => Err(invalid("not a valid non-zero number")),
                bits => append_int(&mut self.out, shape, bits),
            },
            Node::Bool => {
                append(&mut self.out, &value.cast::<PyBool>().map_err(|_| unexpected(value, "a `bool`"))?.is_true())
            }
            Node::F32 => append(&mut self.out, &single(value)?),
            Node::F64 => append(&mut self.out, &double(value)?),
            Node::Char => append(
                &mut self.out,
                &text(value)?.parse::<char>().map_err(|_| invalid("a `char` must be exactly one character"))?,
            ),
            Node::Bytes(length) => self.bytes(bytes(value)?.as_bytes(), *length),
            Node::Option(..) if value.is_none() => append(&mut self.out, &false),
            Node::Option(item, None) => append(&mut self.out, &true).and_then(|()| self.value(item, value)),
            Node::Option(item, Some(some)) if value.get_type().is(&some.class) => {
                append(&mut self.out, &true).and_then(|()| self.value(item, &value.getattr(&some.names[0]).passed()?))
            }
            Node::Option(..) => {
                Err(unexpected(value, "`None` or a `tuplewire.Some`, since what it holds can be `None` too"))
            }
            Node::List(list) => self.list(list, value),
            Node::Set(set) => self.set(set, value),
            Node::Map(keys, values) => self.map(keys, values, value),
            Node::Tuple(record) => self.record(record, value),
            Node::Named(index) => self.named(&self.program.named[*index], value),
        }?;
        self.make_room(0)
    }

    fn bytes(&mut self, bytes: &[u8], length: Option<usize>) -> Result<()> {
        let Some(length) = length else { return self.blob(bytes) };
        exactly(bytes.len(), length).and_then(|()| self.raw(bytes))
    }

    fn blob(&mut self, bytes: &[u8]) -> Result<()> {
        append(&mut self.out, &bytes.len()).and_then(|()| self.raw(bytes))
    }

    fn raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.make_room(bytes.len()).map(|()| self.out.extend_from_slice(bytes))
    }

    fn make_room(&self, more: usize) -> Result<()> {
        check_size(self.limits, self.out.len() - Header::LENGTH + more)
    }
}

fn text<'a>(value: &'a Object<'_>) -> Result<&'a str> {
    let text = value.cast::<PyString>().map_err(|_| unexpected(value, "a `str`"))?;
    text.to_str().map_err(|_| invalid("the text has a lone surrogate, which is no character; send its bytes"))
}

/// The value as `bytes`, if it is that, a `bytearray` or a `memoryview`.
pub fn bytes<'py>(value: &Object<'py>) -> Result<Bound<'py, PyBytes>> {
    if let Ok(bytes) = value.cast::<PyBytes>() {
        return Ok(bytes.clone());
    }
    if !value.is_instance_of::<PyByteArray>() && !value.is_instance_of::<PyMemoryView>() {
        return Err(unexpected(value, "`bytes`"));
    }
    value.py().get_type::<PyBytes>().call1((value,)).and_then(|copy| Ok(copy.cast_into()?)).passed()
}

fn exactly(count: usize, wanted: usize) -> Result<()> {
    if count == wanted { Ok(()) } else { Err(invalid(format_args!("expected {wanted} items, not {count}"))) }
}
