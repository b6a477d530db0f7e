//! From a body to Python's objects, in one pass.

mod collections;
mod named;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyString};
use tuplewire_core::internal::by_schema::{placed, take, take_int};
use tuplewire_core::internal::{Budget, Converted, Int, Shape};
use tuplewire_core::{Error, ErrorKind, Result};

use crate::error::{Passed, invalid};
use crate::numbers::{int_of, widened};
use crate::program::{Node, Program};

type Object<'py> = Bound<'py, PyAny>;

/// `texts` are the schema texts that go with each `Value` in the body.
#[inline]
pub fn decode<'py>(
    py: Python<'py>,
    program: &Program,
    input: Converted<'_>,
    texts: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let budget = Budget::of(input.limits);
    let mut decoder = Decoder { py, program, rest: input.body, budget, is_lossy: input.is_lossy, texts };
    match decoder.value(&program.root) {
        Ok(value) if decoder.rest.is_empty() => Ok(value),
        Ok(_) => {
            let message = format_args!("{} bytes are left over after the value", decoder.rest.len());
            Err(placed(Error::new(ErrorKind::TrailingBytes, message), decoder.rest))
        }
        Err(error) => Err(placed(error, decoder.rest)),
    }
}

struct Decoder<'a, 'py> {
    py: Python<'py>,
    program: &'a Program,
    rest: &'a [u8],
    budget: Budget,
    is_lossy: bool,
    texts: Option<&'a Object<'py>>,
}

impl<'a, 'py> Decoder<'a, 'py> {
    /// The commonest leaves need no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, node: &Node) -> Result<Object<'py>> {
        match node {
            Node::Text => self.text(),
            Node::Varint(int) => self.varint(*int),
            _ => self.other(node),
        }
    }

    fn other(&mut self, node: &Node) -> Result<Object<'py>> {
        match node {
            Node::Named(index) => self.named(&self.program.named[*index]),
            Node::Option(item, some) => match (self.flag("an option's tag")?, some) {
                (false, _) => Ok(self.py.None().into_bound(self.py)),
                (true, None) => self.value(item),
                (true, Some(some)) => some.make(self.py, [item], |item| self.value(item)),
            },
            Node::List(list) => self.list(list),
            Node::Set(set) => self.set(set),
            Node::Map(keys, value) => self.map(keys, value),
            Node::Tuple(record) => self.record(record),
            Node::Bool => Ok(PyBool::new(self.py, self.flag("a bool")?).to_owned().into_any()),
            Node::F64 => Ok(PyFloat::new(self.py, take(&mut self.rest)?).into_any()),
            Node::F32 => Ok(PyFloat::new(self.py, widened(take(&mut self.rest)?)).into_any()),
            Node::Char => Ok(PyString::new(self.py, take::<char>(&mut self.rest)?.encode_utf8(&mut [0; 4])).into_any()),
            Node::Bytes(length) => Ok(PyBytes::new(self.py, self.bytes(*length)?).into_any()),
            Node::Int(shape) => self.int(shape),
            Node::Varint(int) => self.varint(*int),
            Node::Text => self.text(),
        }
    }

    #[inline(always)]
    fn text(&mut self) -> Result<Object<'py>> {
        let start = self.rest;
        match PyString::from_bytes(self.py, self.blob()?) {
            Ok(text) => Ok(text.into_any()),
            Err(exception) => bad_text(start, exception),
        }
    }

    #[inline(always)]
    fn blob(&mut self) -> Result<&'a [u8]> {
        if let [length @ ..0x80, rest @ ..] = self.rest
            && let Some((bytes, rest)) = rest.split_at_checked((*length).into())
        {
            self.rest = rest;
            return Ok(bytes);
        }
        self.bytes(None)
    }

    #[inline(never)]
    fn bytes(&mut self, length: Option<usize>) -> Result<&'a [u8]> {
        let Some(length) = length else { return take(&mut self.rest) };
        let (bytes, rest) = self.rest.split_at_checked(length).ok_or_else(|| truncated(self.rest, length))?;
        self.rest = rest;
        Ok(bytes)
    }

    #[inline(always)]
    fn varint(&mut self, int: Int) -> Result<Object<'py>> {
        let raw = match self.rest {
            [only @ ..0x80, rest @ ..] => {
                self.rest = rest;
                u64::from(*only)
            }
            _ => self.long_varint(int.bits)?,
        };
        let Ok(number) = match int.signed {
            true => ((raw >> 1) as i64 ^ -((raw & 1) as i64)).into_pyobject(self.py),
            false => raw.into_pyobject(self.py),
        };
        Ok(number.into_any())
    }

    #[inline(never)]
    fn long_varint(&mut self, bits: u32) -> Result<u64> {
        match bits {
            16 => take::<u16>(&mut self.rest).map(u64::from),
            32 => take::<u32>(&mut self.rest).map(u64::from),
            _ => take(&mut self.rest),
        }
    }

    #[inline(never)]
    fn int(&mut self, shape: &Shape) -> Result<Object<'py>> {
        let bits = take_int(&mut self.rest, shape)?;
        let Ok(number) = match (int_of(shape).signed, i64::try_from(bits as i128)) {
            (true, Ok(small)) | (false, Ok(small @ 0..)) => small.into_pyobject(self.py),
            (true, Err(_)) => (bits as i128).into_pyobject(self.py),
            (false, _) => bits.into_pyobject(self.py),
        };
        Ok(number.into_any())
    }

    #[inline(always)]
    fn flag(&mut self, what: &str) -> Result<bool> {
        match self.rest {
            [flag @ ..=1, rest @ ..] => {
                self.rest = rest;
                Ok(*flag == 1)
            }
            [other, ..] => Err(invalid(format_args!("{what} must be 0 or 1, not {other}"))),
            [] => Err(truncated(self.rest, 1)),
        }
    }

    fn texts(&self) -> Object<'py> {
        self.texts.cloned().unwrap_or_else(|| PyDict::new(self.py).into_any())
    }
}

/// The core's error says where the text goes wrong.
#[cold]
fn bad_text<T>(mut start: &[u8], exception: PyErr) -> Result<T> {
    take::<&str>(&mut start).and_then(|_| Err(exception).passed())
}

#[cold]
fn truncated(rest: &[u8], needed: usize) -> Error {
    let message = format_args!("the input ends early: at least {needed} bytes are needed, {} are left", rest.len());
    placed(Error::new(ErrorKind::Truncated, message), rest)
}
