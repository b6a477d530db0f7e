//! `serde_json`'s values.

use serde_json::{Map, Number, Value};

use super::json_digits::Digits;
use crate::codec::{Describer, get, put};
use crate::schema::{Body, Builtin, Shape, Variant};
use crate::types::named::unencodable;
use crate::types::{Duplicates, read_unique, write_pairs};
use crate::wire::{Source, Writer, invalid};
use crate::{Codec, Decode, Result};

fn holding<T: Codec>(describer: &mut Describer<'_>, name: &str) -> Variant {
    Variant::new(name, &[], false, vec![describer.field::<T>("0")])
}

fn put_variant<T: Codec>(out: &mut Writer<'_>, index: u64, value: &T, step: &'static str) -> Result<()> {
    out.varint(index)?;
    put(out, value, step)
}

/// Writes a number that a reader will spell in another way, such as `1.50`, unless its value would change too.
#[cold]
fn write_respelled(number: &Number, out: &mut Writer<'_>) -> Result<()> {
    let refusal = || unencodable("a JSON number that no `u64`, `i64` or `f64` equals has no encoding; send it as text");
    let digits = Digits::of(number).ok_or_else(refusal)?;
    if let Some(float) = number.as_f64()
        && Number::from_f64(float).as_ref().and_then(Digits::of).as_ref() == Some(&digits)
    {
        return put_variant(out, 2, &float, "");
    }
    let integer = digits.integer().ok_or_else(refusal)?;
    match (u64::try_from(integer), i64::try_from(integer)) {
        (Ok(unsigned), _) => put_variant(out, 0, &unsigned, ""),
        (_, Ok(negative)) => put_variant(out, 1, &negative, ""),
        _ => Err(refusal()),
    }
}

impl Codec for Number {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        let builtin = Builtin::PLAIN.sample(|seed, out| match Self::from_f64(f64::from_bits(seed as u64)) {
            Some(float) if seed % 3 == 2 => float.write_wire(out),
            _ => Self::from(seed as i64).write_wire(out),
        });
        describer.builtin::<Self>("json.Number", &[], builtin, |describer| {
            let unsigned = holding::<u64>(describer, "Unsigned");
            Body::Enum(vec![unsigned, holding::<i64>(describer, "Negative"), holding::<f64>(describer, "Float")])
        })
    }

    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        // The comparisons matter only under serde_json's `arbitrary_precision`.
        match (self.as_u64(), self.as_i64(), self.as_f64()) {
            (Some(unsigned), ..) if *self == unsigned.into() => put_variant(out, 0, &unsigned, ""),
            (_, Some(negative), _) if *self == negative.into() => put_variant(out, 1, &negative, ""),
            (.., Some(float)) if Self::from_f64(float).as_ref() == Some(self) => put_variant(out, 2, &float, ""),
            _ => write_respelled(self, out),
        }
    }
}

impl<'de> Decode<'de> for Number {
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        let at = input.rest;
        match input.variant(3)? {
            0 => u64::read(input).map(Self::from),
            1 => i64::read(input).map(Self::from),
            _ => Self::from_f64(f64::read(input)?).ok_or_else(|| invalid(at, "a JSON number must be finite")),
        }
    }
}

impl Codec for Map<String, Value> {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        Shape::Map(Box::new(Shape::Text), Box::new(describer.of::<Value>()))
    }

    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        write_pairs(self.iter(), out)
    }
}

impl<'de> Decode<'de> for Map<String, Value> {
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        read_unique(input, Duplicates::Refuse, Self::with_capacity, |map, key, value| map.insert(key, value).is_none())
    }
}

impl Codec for Value {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.builtin::<Self>("json.Value", &[], Builtin::PLAIN, |describer| {
            Body::Enum(vec![
                Variant::new("Null", &[], false, Vec::new()),
                holding::<bool>(describer, "Bool"),
                holding::<Number>(describer, "Number"),
                holding::<String>(describer, "String"),
                holding::<Vec<Self>>(describer, "Array"),
                holding::<Map<String, Self>>(describer, "Object"),
            ])
        })
    }

    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.budget.enter()?;
        match self {
            Self::Null => out.varint(0),
            Self::Bool(flag) => put_variant(out, 1, flag, "::Bool.0"),
            Self::Number(number) => put_variant(out, 2, number, "::Number.0"),
            Self::String(text) => put_variant(out, 3, text, "::String.0"),
            Self::Array(items) => put_variant(out, 4, items, "::Array.0"),
            Self::Object(map) => put_variant(out, 5, map, "::Object.0"),
        }?;
        out.budget.leave();
        Ok(())
    }
}

impl<'de> Decode<'de> for Value {
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.budget.enter()?;
        let value = match input.variant(6)? {
            0 => Self::Null,
            1 => Self::Bool(get(input, "::Bool.0")?),
            2 => Self::Number(get(input, "::Number.0")?),
            3 => Self::String(get(input, "::String.0")?),
            4 => Self::Array(get(input, "::Array.0")?),
            _ => Self::Object(get(input, "::Object.0")?),
        };
        input.budget.leave();
        Ok(value)
    }
}
