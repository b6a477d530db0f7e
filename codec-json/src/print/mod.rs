//! From a body to JSON, in one pass.

mod collections;
mod named;

use std::fmt::Display;

use tuplewire_core::internal::by_schema::{check_size, finished, placed, take, take_int};
use tuplewire_core::internal::{Schema, Shape};
use tuplewire_core::{Decode, Error, ErrorKind, Limits, Result};

use crate::meter::{Meter, longest_text, out_of_proportion};
use crate::numbers::print_float;
use crate::schemas::Schemas;
use crate::strings::{print_bytes, print_string};

/// Appends the JSON of the body that starts `skip` bytes into `message`.
///
/// # Errors
/// If the bytes are not exactly one value of the schema, or pass a limit. `out` then holds what it held before.
pub fn print_body(
    schema: &Schema,
    message: &[u8],
    skip: usize,
    schemas: &dyn Schemas,
    limits: Limits,
    out: &mut String,
) -> Result<()> {
    let (body, start) = (&message[skip..], out.len());
    let printed = print_part(schema, &schema.root, body, schemas, &mut Meter::new(limits, body.len()), out);
    printed.map_err(|error| {
        out.truncate(start);
        finished(error, &schema.root, message)
    })
}

/// Appends the JSON of bytes that must be one value of `shape`.
pub(crate) fn print_part(
    schema: &Schema,
    shape: &Shape,
    body: &[u8],
    schemas: &dyn Schemas,
    meter: &mut Meter,
    out: &mut String,
) -> Result<()> {
    check_size(meter.limits, body.len())?;
    let paid = out.len();
    let end = out.len().saturating_add(longest_text(body.len(), meter.limits));
    Printer { schema, schemas, meter, rest: body, out, paid, end }.whole(shape)
}

struct Printer<'a> {
    schema: &'a Schema,
    schemas: &'a dyn Schemas,
    meter: &'a mut Meter,
    rest: &'a [u8],
    out: &'a mut String,
    /// So much of `out` has been paid for.
    paid: usize,
    /// The length that `out` may reach.
    end: usize,
}

impl<'a> Printer<'a> {
    fn whole(&mut self, shape: &Shape) -> Result<()> {
        self.value(shape).map_err(|error| placed(error, self.rest))?;
        if self.rest.is_empty() {
            return Ok(());
        }
        let message = format_args!("{} bytes are left over after the value", self.rest.len());
        Err(placed(Error::new(ErrorKind::TrailingBytes, message), self.rest))
    }

    fn value(&mut self, shape: &Shape) -> Result<()> {
        self.meter.enter()?;
        self.pay_for_output()?;
        match shape {
            Shape::Named(name) => self.named(self.schema.definition(name)),
            Shape::Option(item) => self.option(item),
            Shape::Seq(item) if **item != Shape::BYTE => self.list(item, false),
            Shape::Set(item) => self.list(item, true),
            Shape::Map(key, value) => self.map(key, value),
            Shape::Tuple(items) if !items.is_empty() => self.array(items.iter()),
            Shape::Array(item, length) => self.array(std::iter::repeat_n(&**item, *length)),
            _ => self.leaf(shape),
        }?;
        self.meter.leave();
        self.pay_for_output()
    }

    fn leaf(&mut self, shape: &Shape) -> Result<()> {
        match shape {
            Shape::Bool => self.out.push_str(if take(&mut self.rest)? { "true" } else { "false" }),
            Shape::Int(int) | Shape::Fixed(int) | Shape::NonZero(int) => {
                let bits = take_int(&mut self.rest, shape)?;
                let mut digits = itoa::Buffer::new();
                self.out.push_str(match u64::try_from(bits) {
                    Ok(small) => digits.format(small),
                    Err(_) if int.signed => digits.format(bits as i128),
                    Err(_) => digits.format(bits),
                });
            }
            Shape::F32 => print_float(self.take::<f32>()?, self.out),
            Shape::F64 => print_float(self.take::<f64>()?, self.out),
            Shape::Char => print_string(self.take::<char>()?.encode_utf8(&mut [0; 4]), self.out),
            Shape::Text => print_string(self.take()?, self.out),
            Shape::Seq(_) => print_bytes(self.take()?, self.out),
            Shape::Tuple(_) => self.out.push_str("null"),
            _ => return Err(invalid(self.rest, "the schema does not say how this value is laid out")),
        }
        Ok(())
    }

    fn take<T: Decode<'a>>(&mut self) -> Result<T> {
        take(&mut self.rest)
    }

    fn separate(&mut self, index: usize) {
        if index > 0 {
            self.out.push(',');
        }
    }

    fn key(&mut self, name: &str) {
        print_string(name, self.out);
        self.out.push(':');
    }

    fn pay_for_output(&mut self) -> Result<()> {
        if self.out.len() > self.end {
            return Err(out_of_proportion());
        }
        let unpaid = self.out.len().saturating_sub(self.paid);
        self.paid = self.out.len();
        self.meter.spend(unpaid)
    }
}

#[cold]
fn invalid(at: &[u8], message: impl Display) -> Error {
    placed(Error::new(ErrorKind::Invalid, message), at)
}
