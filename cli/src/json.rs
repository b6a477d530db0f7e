//! A value as JSON, with nothing lost.

use std::collections::HashSet;
use std::io::Write;

use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use serde_json::json;
use tuplewire_core::internal::{Datum, FindSchema, Schema, Shape};

/// Most JSON readers round integers beyond this, so those are written as strings.
const MAX_EXACT: u128 = (1 << 53) - 1;

pub fn print(out: &mut impl Write, document: &impl Serialize) -> crate::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    Ok(writeln!(out)?)
}

#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub datum: &'a Datum,
    pub schema: &'a Schema,
    pub shape: &'a Shape,
    pub find: FindSchema<'a>,
}

/// The fields of a struct or variant: an object, or an array if they have no names.
struct Fields<'a>(Json<'a>);

impl<'a> Json<'a> {
    fn parts(self) -> impl Iterator<Item = Json<'a>> {
        self.datum.parts().zip(self.datum.part_shapes(self.schema, self.shape)).map(move |(datum, shape)| Json {
            datum,
            shape,
            ..self
        })
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match (self.datum, self.shape) {
            (Datum::Bool(value), _) => value.serialize(out),
            (Datum::Unsigned(value), _) if *value <= MAX_EXACT => value.serialize(out),
            (Datum::Signed(value), _) if value.unsigned_abs() <= MAX_EXACT => value.serialize(out),
            (Datum::Unsigned(_) | Datum::Signed(_), _) => self.datum.summary().serialize(out),
            (Datum::F32(bits), _) if f32::from_bits(*bits).is_finite() => f32::from_bits(*bits).serialize(out),
            (Datum::F64(bits), _) if f64::from_bits(*bits).is_finite() => f64::from_bits(*bits).serialize(out),
            (Datum::F32(bits), _) => {
                not_finite(f32::from_bits(*bits).into(), (*bits).into(), 0x7fc0_0000).serialize(out)
            }
            (Datum::F64(bits), _) => not_finite(f64::from_bits(*bits), *bits, 0x7ff8_0000_0000_0000).serialize(out),
            (Datum::Text(text), _) => text.serialize(out),
            (Datum::Bytes(bytes), _) => json!({ "hex": hex::encode(bytes) }).serialize(out),
            (Datum::Opaque(version, payload), _) => {
                let definition = self.shape.names().first().map(|name| self.schema.definition(name));
                let codec = definition.and_then(|definition| definition.opaque()).map(|opaque| &opaque.codec);
                json!({ "codec": codec, "version": version, "hex": hex::encode(payload) }).serialize(out)
            }
            (Datum::Opened(header, datum), _) => {
                let schema = (self.find)(*header).ok_or_else(|| S::Error::custom("an opened value has no schema"))?;
                let mut object = out.serialize_map(Some(2))?;
                object.serialize_entry("type", &schema.root.to_string())?;
                object
                    .serialize_entry("value", &Json { datum, schema: &schema, shape: &schema.root, find: self.find })?;
                object.end()
            }
            // Otherwise `Some(None)` would look like `None`.
            (Datum::Option(Some(inner)), _) if matches!(**inner, Datum::Option(_)) => {
                out.collect_map(self.parts().map(|inner| ("Some", inner)))
            }
            (Datum::Option(_), _) => self.parts().next().serialize(out),
            (Datum::Map(pairs), _) => {
                let mut parts = self.parts();
                let entries = std::iter::from_fn(|| parts.next().zip(parts.next()));
                let mut keys = HashSet::new();
                let is_object =
                    self.shape.children()[0] == &Shape::Text && pairs.iter().all(|(key, _)| keys.insert(key));
                if is_object { out.collect_map(entries) } else { out.collect_seq(entries) }
            }
            (Datum::Items(_) | Datum::Variant(..), _) => match self.datum.fields(self.schema, self.shape) {
                Some((Some(variant), [])) => variant.name.serialize(out),
                Some((Some(variant), _)) => out.collect_map([(&variant.name, Fields(*self))]),
                _ => Fields(*self).serialize(out),
            },
        }
    }
}

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.datum.fields(self.0.schema, self.0.shape) {
            Some((_, fields)) if !fields.iter().any(|field| field.is_positional()) => {
                out.collect_map(fields.iter().map(|field| &field.name).zip(self.0.parts()))
            }
            _ => out.collect_seq(self.0.parts()),
        }
    }
}

fn not_finite(value: f64, bits: u64, usual_nan: u64) -> String {
    match value {
        f64::INFINITY => "Infinity".to_owned(),
        f64::NEG_INFINITY => "-Infinity".to_owned(),
        _ if bits == usual_nan => "NaN".to_owned(),
        _ => format!("NaN:{bits:#x}"),
    }
}
