//! Decodes a body by its schema alone.

use std::ops::Range;
use std::sync::Arc;

use super::{Body, Datum, Field, Header, Int, OpaqueKind, Schema, Shape, Variant};
use crate::limits::{EMPTY_ITEM_COST, too_deep};
use crate::stack::ensure_stack;
use crate::wire::{Rules, Source, invalid};
use crate::{Limits, Result};

/// What one stretch of a body means.
#[derive(Debug)]
pub struct Note {
    /// Where it lies in the body.
    pub range: Range<usize>,
    /// The way to it from the root, such as `.nicknames[2]`.
    pub path: String,
    /// Its meaning in words.
    pub meaning: String,
}

/// Gives the schema of a header, if that is known.
pub type FindSchema<'a> = &'a dyn Fn(Header) -> Option<Arc<Schema>>;

/// Shapes add levels that the depth limit does not count. This many for each counted one keeps the
/// stack small whatever a stored schema says.
const SHAPES_PER_LEVEL: usize = 5;

impl Datum {
    /// Decodes the body that starts `skip` bytes into `message`. If `notes` is given, it gets what
    /// each stretch of the message means, as far as decoding goes.
    ///
    /// # Errors
    /// If the bytes are not exactly one value of the schema.
    pub fn decode(
        schema: &Schema,
        message: &[u8],
        skip: usize,
        limits: Limits,
        notes: Option<&mut Vec<Note>>,
    ) -> Result<Self> {
        Self::inspect(schema, message, skip, limits, notes, &|_| None)
    }

    /// As [`decode`](Self::decode), and opens each `Value` field whose schema `find` gives.
    ///
    /// # Errors
    /// As [`decode`](Self::decode), for what those fields hold too.
    pub fn inspect(
        schema: &Schema,
        message: &[u8],
        skip: usize,
        limits: Limits,
        notes: Option<&mut Vec<Note>>,
        find: FindSchema<'_>,
    ) -> Result<Self> {
        let mut reading =
            Reading { schema, find, end: message.len(), levels: Levels::new(limits), path: String::new(), notes };
        Source::new(&message[skip..], Rules::bare(limits))
            .whole(|input| reading.value(&schema.root, input))
            .map_err(|error| error.measured_from(message).in_type(&schema.root))
    }
}

/// Counts the stack frames of a walk that a schema drives.
pub(crate) struct Levels(usize);

impl Levels {
    pub fn new(limits: Limits) -> Self {
        Self(limits.depth.saturating_mul(SHAPES_PER_LEVEL).saturating_add(super::shape::MAX_NESTING))
    }

    #[inline]
    pub fn enter(&mut self) -> Result<()> {
        self.0 = self.0.checked_sub(1).ok_or_else(too_deep)?;
        ensure_stack(0)
    }

    #[inline]
    pub fn leave(&mut self) {
        self.0 += 1;
    }
}

struct Reading<'a> {
    schema: &'a Schema,
    find: FindSchema<'a>,
    end: usize,
    levels: Levels,
    path: String,
    notes: Option<&'a mut Vec<Note>>,
}

impl Reading<'_> {
    fn value(&mut self, shape: &Shape, input: &mut Source<'_, '_>) -> Result<Datum> {
        let before = input.rest.len();
        self.levels.enter()?;
        let datum = match shape {
            Shape::Named(name) => self.named(name, input),
            Shape::Seq(item) if **item == Shape::BYTE => self.leaf(shape, input),
            Shape::Option(_) | Shape::Seq(_) | Shape::Set(_) | Shape::Map(..) | Shape::Tuple(_) | Shape::Array(..) => {
                self.composition(shape, input)
            }
            _ => self.leaf(shape, input),
        }?;
        self.levels.leave();
        input.budget.charge(1, if input.rest.len() == before { EMPTY_ITEM_COST } else { size_of::<Datum>() })?;
        Ok(datum)
    }

    fn leaf(&mut self, shape: &Shape, input: &mut Source<'_, '_>) -> Result<Datum> {
        let at = input.rest;
        let datum = match shape {
            Shape::Bool => Datum::Bool(input.flag("a bool")?),
            Shape::Int(Int { signed, .. }) | Shape::Fixed(Int { signed, .. }) | Shape::NonZero(Int { signed, .. }) => {
                input
                    .int(shape)
                    .map(|bits| if *signed { Datum::Signed(bits as i128) } else { Datum::Unsigned(bits) })?
            }
            Shape::F32 => Datum::F32(u32::from_le_bytes(input.array()?)),
            Shape::F64 => Datum::F64(u64::from_le_bytes(input.array()?)),
            Shape::Char => Datum::Text(input.character()?.into()),
            Shape::Text => Datum::Text(input.owned_text()?),
            Shape::Seq(_) => Datum::Bytes(input.blob()?.to_vec()),
            _ => return Err(invalid(at, "the schema does not say how this value is laid out")),
        };
        self.note(at, input, || format!("{shape} {}", datum.summary()));
        Ok(datum)
    }

    fn composition(&mut self, shape: &Shape, input: &mut Source<'_, '_>) -> Result<Datum> {
        let at = input.rest;
        let count = match shape {
            Shape::Option(item) => {
                let is_some = input.flag("an option's tag")?;
                self.note(at, input, || if is_some { "Some" } else { "None" }.to_owned());
                return Ok(Datum::Option(is_some.then(|| self.value(item, input).map(Box::new)).transpose()?));
            }
            Shape::Tuple(items) => items.len(),
            Shape::Array(_, length) => *length,
            _ => input.length()?,
        };
        self.note(at, input, || format!("{count} item{}", if count == 1 { "" } else { "s" }));
        input.budget.charge(count, 1)?;
        let mut shapes = shape.children().into_iter().cycle();
        let mut parts = Vec::new();
        let halves: &[_] = if let Shape::Map(..) = shape { &[".key", ".value"] } else { &[""] };
        for index in 0..count {
            for (half, shape) in halves.iter().zip(shapes.by_ref()) {
                parts.push(self.part(|| format!("[{index}]{half}"), shape, input)?);
            }
        }
        Ok(if halves.len() == 2 { Datum::Map(pairs(parts)) } else { Datum::Items(parts) })
    }

    fn named(&mut self, name: &str, input: &mut Source<'_, '_>) -> Result<Datum> {
        let at = input.rest;
        input.budget.enter()?;
        let definition = self.schema.definition(name);
        let datum = match definition.body() {
            _ if definition.is_value()
                && let Some(opened) = self.open(input)? =>
            {
                opened
            }
            Body::Struct(fields) => Datum::Items(self.fields(None, fields, input)?),
            Body::Enum(variants) => {
                let index = input.variant(variants.len())?;
                let variant = &variants[index];
                self.note(at, input, || format!("variant {}", variant.name));
                Datum::Variant(index, self.fields(Some(variant), &variant.fields, input)?)
            }
            Body::Opaque(opaque) => {
                let version = (opaque.kind != OpaqueKind::Fallback)
                    .then(|| input.varint::<32>().map(|it| it as u32))
                    .transpose()?;
                let datum = Datum::Opaque(version, input.blob()?.to_vec());
                self.note(at, input, || format!("{} by {}, {}", opaque.subject, opaque.codec, datum.summary()));
                datum
            }
        };
        input.budget.leave();
        Ok(datum)
    }

    /// Reads the message in a `Value` field, or nothing if its schema is not known.
    fn open(&mut self, input: &mut Source<'_, '_>) -> Result<Option<Datum>> {
        let at = input.rest;
        let mut ahead = Source::new(at, input.rules);
        let Ok((header, body)) = ahead.blob().and_then(Header::split) else { return Ok(None) };
        let Some(schema) = (self.find)(header) else { return Ok(None) };
        input.take(at.len() - ahead.rest.len() - body.len())?;
        self.note(at, input, || format!("length and header of {} ({header})", schema.root));
        input.take(body.len())?;
        let mut inner = Reading {
            schema: &schema,
            find: self.find,
            end: self.end - input.rest.len(),
            levels: Levels(self.levels.0),
            path: self.path.clone(),
            notes: self.notes.as_deref_mut(),
        };
        let content = Source::new(body, input.rules).whole(|body| {
            body.budget = input.budget;
            let content = inner.part(|| format!("({})", schema.root), &schema.root, body)?;
            input.budget = body.budget;
            Ok(content)
        })?;
        Ok(Some(Datum::Opened(header, Box::new(content))))
    }

    fn fields(
        &mut self,
        variant: Option<&Variant>,
        fields: &[Field],
        input: &mut Source<'_, '_>,
    ) -> Result<Vec<Datum>> {
        let mut values = Vec::with_capacity(fields.len());
        for field in fields {
            values.push(self.part(|| field.step(variant), &field.shape, input)?);
        }
        Ok(values)
    }

    fn part(&mut self, step: impl Fn() -> String, shape: &Shape, input: &mut Source<'_, '_>) -> Result<Datum> {
        let outer = self.path.len();
        if self.notes.is_some() {
            self.path.push_str(&step());
        }
        let datum = self.value(shape, input).map_err(|error| error.within(step()));
        self.path.truncate(outer);
        datum
    }

    fn note(&mut self, at: &[u8], input: &mut Source<'_, '_>, meaning: impl FnOnce() -> String) {
        let range = self.end - at.len()..self.end - input.rest.len();
        // Each note copies its path, so it is charged to the budget. If that fails, the note is left out and the
        // value's own charge reports the limit.
        if let Some(notes) = self.notes.as_mut().filter(|_| !range.is_empty())
            && input.budget.charge(1, size_of::<Note>() + self.path.len()).is_ok()
        {
            notes.push(Note { range, path: self.path.clone(), meaning: meaning() });
        }
    }
}

fn pairs(parts: Vec<Datum>) -> Vec<(Datum, Datum)> {
    let mut parts = parts.into_iter();
    std::iter::from_fn(|| parts.next().zip(parts.next())).collect()
}
