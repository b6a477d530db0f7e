//! From JSON to a body.

mod builtins;
mod collections;
mod members;
mod named;

use tuplewire_core::internal::by_schema::{append, append_int, check_size, finished};
use tuplewire_core::internal::{Schema, Shape};
use tuplewire_core::{Codec, Limits, Result};

pub(crate) use self::members::members_named;
use crate::meter::Meter;
use crate::numbers::{Float, read_float, read_int};
use crate::print::print_part;
use crate::schemas::Schemas;
use crate::strings::read_bytes;
use crate::syntax::{Kind, Node};

/// Appends the body that `node` stands for.
///
/// # Errors
/// If it is no value of the schema, or passes a limit. `body` then holds what it held before.
pub fn read_body(
    schema: &Schema,
    node: Node<'_>,
    schemas: &dyn Schemas,
    limits: Limits,
    body: &mut Vec<u8>,
) -> Result<()> {
    let start = body.len();
    let meter = &mut Meter::new(limits, node.input().len());
    let mut reader = Reader { schema, schemas, meter, body, start, mode: Mode::Exact, has_spellings: false };
    reader.value(&schema.root, node).map_err(|error| {
        body.truncate(start);
        finished(error, &schema.root, node.input())
    })
}

struct Reader<'a> {
    schema: &'a Schema,
    schemas: &'a dyn Schemas,
    meter: &'a mut Meter,
    body: &'a mut Vec<u8>,
    /// Where the outermost body starts.
    start: usize,
    mode: Mode,
    /// Whether something was written that an equal value may have other bytes for.
    has_spellings: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Exact,
    /// Equal values get equal bytes, so that keys can be compared.
    Canonical,
}

impl Reader<'_> {
    fn value(&mut self, shape: &Shape, node: Node<'_>) -> Result<()> {
        self.meter.enter().map_err(|error| node.place(error))?;
        let outcome = match shape {
            Shape::Named(name) => self.named(self.schema.definition(name), node),
            Shape::Option(item) => self.option(item, node),
            Shape::Seq(item) if **item != Shape::BYTE || node.kind() == Kind::Array => self.list(item, node),
            Shape::Set(item) => self.set(item, node),
            Shape::Map(key, value) => self.map(key, value, node),
            Shape::Tuple(items) if !items.is_empty() || node.kind() == Kind::Array => self.array(items.iter(), node),
            Shape::Array(item, length) => self.array(std::iter::repeat_n(&**item, *length), node),
            _ => self.leaf(shape, node),
        };
        self.meter.leave();
        outcome.and_then(|()| check_size(self.meter.limits, self.body.len() - self.start)).map_err(|it| node.place(it))
    }

    fn leaf(&mut self, shape: &Shape, node: Node<'_>) -> Result<()> {
        match shape {
            Shape::Bool => match node.spelling() {
                "true" => self.put(&true),
                "false" => self.put(&false),
                "\"true\"" | "\"false\"" if node.is_key() => self.put(&(node.spelling() == "\"true\"")),
                _ => Err(node.unexpected("true or false")),
            },
            Shape::Int(int) | Shape::Fixed(int) | Shape::NonZero(int) => match read_int(node, *int)? {
                0 if matches!(shape, Shape::NonZero(_)) => Err(node.unexpected("a number other than zero")),
                value => append_int(self.body, shape, value),
            },
            Shape::F32 => self.float::<f32>(node),
            Shape::F64 => self.float::<f64>(node),
            Shape::Char => {
                let character = node.string().ok().and_then(|text| text.parse::<char>().ok());
                self.put(&character.ok_or_else(|| node.unexpected("a string of one character"))?)
            }
            Shape::Text => self.put(&*node.string()?),
            Shape::Seq(_) => self.put(&read_bytes(node)?),
            Shape::Tuple(_) => node.expect(Kind::Null, "null").map(drop),
            _ => Err(node.invalid("the schema does not say how this value is laid out")),
        }
    }

    fn float<F: Float + Codec>(&mut self, node: Node<'_>) -> Result<()> {
        let value: F = read_float(node)?;
        let canonical = match value.into() {
            0.0 => F::with_bits(0),
            wide if wide.is_nan() => F::with_bits(F::USUAL_NAN),
            _ => None,
        };
        self.has_spellings |= canonical.is_some();
        self.put(&canonical.filter(|_| self.mode == Mode::Canonical).unwrap_or(value))
    }

    fn put<T: Codec + ?Sized>(&mut self, value: &T) -> Result<()> {
        append(self.body, value)
    }

    /// Checks that bytes which were not made here are one value, by printing them.
    fn verify(&mut self, schema: &Schema, shape: &Shape, bytes: &[u8]) -> Result<()> {
        print_part(schema, shape, bytes, self.schemas, self.meter, &mut String::new())
    }
}
