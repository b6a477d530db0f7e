//! A value known only by its schema.

use super::{Body, Field, Header, Schema, Shape, Variant};
use crate::wire::{Rules, Writer};
use crate::{Error, ErrorKind, Limits, Result};

/// A decoded value, without the names that its schema has.
///
/// Floats are held as bits, so that equal means identical.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Datum {
    /// A `bool`.
    Bool(bool),
    /// Any unsigned integer.
    Unsigned(u128),
    /// Any signed integer.
    Signed(i128),
    /// The bits of an `f32`.
    F32(u32),
    /// The bits of an `f64`.
    F64(u64),
    /// A string or a `char`.
    Text(String),
    /// A `Vec<u8>`.
    Bytes(Vec<u8>),
    /// An `Option`.
    Option(Option<Box<Datum>>),
    /// The items of a sequence, set, array or tuple, or the fields of a struct.
    Items(Vec<Datum>),
    /// The pairs of a map.
    Map(Vec<(Datum, Datum)>),
    /// A variant's index and fields.
    Variant(usize, Vec<Datum>),
    /// An opaque body: its version, if it is hand-written, and its payload.
    Opaque(Option<u32>, Vec<u8>),
    /// A `Value` field that [`inspect`](Self::inspect) has opened. The content has the schema of the header.
    Opened(Header, Box<Datum>),
}

impl Datum {
    /// Encodes this as a value of `schema`, which it must fit.
    ///
    /// # Errors
    /// If the body passes the default size limit.
    pub fn encode(&self, schema: &Schema) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        Writer::append(&mut body, Rules::bare(Limits::new()), |out| self.write(schema, &schema.root, out))?;
        Ok(body)
    }

    pub(super) fn write(&self, schema: &Schema, shape: &Shape, out: &mut Writer<'_>) -> Result<()> {
        match self {
            Self::Bool(value) => out.byte((*value).into()),
            Self::Unsigned(value) => out.int(shape, *value),
            Self::Signed(value) => out.int(shape, *value as u128),
            Self::F32(bits) => out.block(&bits.to_le_bytes()),
            Self::F64(bits) => out.block(&bits.to_le_bytes()),
            Self::Text(text) => out.blob(text.as_bytes()),
            Self::Bytes(bytes) => out.blob(bytes),
            Self::Opaque(version, payload) => {
                version.map_or(Ok(()), |version| out.varint(version.into())).and_then(|()| out.blob(payload))
            }
            Self::Opened(..) => Err(Error::new(ErrorKind::Invalid, "an opened `Value` is only to be shown")),
            Self::Option(_) | Self::Items(_) | Self::Map(_) | Self::Variant(..) => {
                match (self, shape) {
                    (Self::Option(item), _) => out.byte(item.is_some().into())?,
                    (Self::Items(items), Shape::Seq(_) | Shape::Set(_)) => out.length(items.len())?,
                    (Self::Map(pairs), _) => out.length(pairs.len())?,
                    (Self::Variant(index, _), _) => out.length(*index)?,
                    _ => {}
                }
                self.parts()
                    .zip(self.part_shapes(schema, shape))
                    .try_for_each(|(part, shape)| part.write(schema, shape, out))
            }
        }
    }

    /// The values directly inside this one, in wire order.
    pub fn parts(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        match self {
            Self::Option(item) => Box::new(item.as_deref().into_iter()),
            Self::Items(items) | Self::Variant(_, items) => Box::new(items.iter()),
            Self::Map(pairs) => Box::new(pairs.iter().flat_map(|(key, value)| [key, value])),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// As [`parts`](Self::parts), to change them.
    pub fn parts_mut(&mut self) -> Box<dyn Iterator<Item = &mut Self> + '_> {
        match self {
            Self::Option(item) => Box::new(item.as_deref_mut().into_iter()),
            Self::Items(items) | Self::Variant(_, items) => Box::new(items.iter_mut()),
            Self::Map(pairs) => Box::new(pairs.iter_mut().flat_map(|(key, value)| [key, value])),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// The shapes of the [`parts`](Self::parts), repeated without end for a collection.
    pub fn part_shapes<'s>(&self, schema: &'s Schema, shape: &'s Shape) -> Box<dyn Iterator<Item = &'s Shape> + 's> {
        match self.fields(schema, shape) {
            Some((_, fields)) => Box::new(fields.iter().map(|field| &field.shape)),
            None => Box::new(shape.children().into_iter().cycle()),
        }
    }

    /// If this is a struct or an enum: its variant, and the fields that its parts are.
    pub fn fields<'s>(&self, schema: &'s Schema, shape: &Shape) -> Option<(Option<&'s Variant>, &'s [Field])> {
        let Shape::Named(name) = shape else { return None };
        match (schema.definition(name).body(), self) {
            (Body::Struct(fields), _) => Some((None, fields)),
            (Body::Enum(variants), Self::Variant(index, _)) => {
                variants.get(*index).map(|variant| (Some(variant), &*variant.fields))
            }
            _ => None,
        }
    }

    /// Sorts sets and maps at every level, after `each` has seen the level, innermost first.
    pub fn normalize(&mut self, schema: &Schema, shape: &Shape, each: &mut dyn FnMut(&mut Self, &Shape)) {
        let shapes = self.part_shapes(schema, shape);
        for (part, shape) in self.parts_mut().zip(shapes) {
            part.normalize(schema, shape, each);
        }
        each(self, shape);
        match (self, shape) {
            (Self::Items(items), Shape::Set(_)) => items.sort(),
            (Self::Map(pairs), _) => pairs.sort(),
            _ => {}
        }
    }

    /// The value on one line, for a person to read.
    pub fn summary(&self) -> String {
        let list = || self.parts().map(Self::summary).collect::<Vec<_>>().join(", ");
        match self {
            Self::Bool(value) => value.to_string(),
            Self::Unsigned(value) => value.to_string(),
            Self::Signed(value) => value.to_string(),
            Self::F32(bits) => format!("{:?}", f32::from_bits(*bits)),
            Self::F64(bits) => format!("{:?}", f64::from_bits(*bits)),
            Self::Text(text) => format!("{text:?}"),
            Self::Bytes(bytes) => format!("{bytes:?}"),
            Self::Option(None) => "None".to_owned(),
            Self::Option(Some(_)) => format!("Some({})", list()),
            Self::Items(_) => format!("[{}]", list()),
            Self::Map(_) => format!("{{{}}}", list()),
            Self::Variant(index, _) => format!("variant {index} [{}]", list()),
            Self::Opaque(Some(version), payload) => format!("version {version}, {} bytes", payload.len()),
            Self::Opaque(None, payload) => format!("{} bytes", payload.len()),
            Self::Opened(_, content) => content.summary(),
        }
    }
}
