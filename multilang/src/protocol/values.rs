//! A tuple's values as a JSON array, and back.

use std::sync::OnceLock;

use tuplewire_core::internal::by_schema::unplaced;
use tuplewire_core::internal::{Entry, RawRegistry};
use tuplewire_core::{DecodeOwned, Error, Registry, Result};
use tuplewire_json::internal::{Document, Kind, Node, read_body};
use tuplewire_topology::internal::{Record, UntypedValue, print_value};
use tuplewire_topology::{Tuple, Values};

/// Adds one JSON value to a tuple, as one type.
pub(crate) type Push = fn(Node<'_>, &Registry, &mut Record) -> Result<()>;

pub(crate) fn print_values(tuple: &Tuple<'_>, json: &mut String) -> Result<(), tuplewire_topology::Error> {
    json.push('[');
    for position in 0..tuple.fields().len() {
        if position > 0 {
            json.push(',');
        }
        print_value(tuple, position, json)?;
    }
    json.push(']');
    Ok(())
}

/// An array, and the types that have been given to its first items.
pub(crate) struct JsonValues<'a>(pub Node<'a>, pub &'a [Option<Push>]);

impl Values for JsonValues<'_> {
    fn write(&self, registry: &Registry, record: &mut Record) -> Result<()> {
        self.0.items().enumerate().try_for_each(|(position, value)| {
            let push = self.1.get(position).copied().flatten().unwrap_or(push_untyped);
            push(value, registry, record)
        })
    }
}

/// It is decoded on the way, since a schema does not show all that a type refuses.
pub(crate) fn push_typed<T: DecodeOwned>(value: Node<'_>, registry: &Registry, record: &mut Record) -> Result<()> {
    let raw = RawRegistry(registry);
    let mut body = Vec::new();
    let entry = raw.entry::<T>()?;
    read_body(&entry.schema, value, registry, registry.limits(), &mut body).map_err(unplaced)?;
    record.push(registry, &raw.read::<T>(Some(entry), &body).map_err(unplaced)?)
}

fn push_untyped(value: Node<'_>, registry: &Registry, record: &mut Record) -> Result<()> {
    let spelling = value.spelling();
    match value.kind() {
        Kind::String => record.push(registry, &&*value.string()?),
        Kind::Bool => record.push(registry, &(spelling == "true")),
        Kind::Number if spelling.contains(['.', 'e', 'E']) => push_typed::<f64>(value, registry, record),
        Kind::Number if let Ok(number) = spelling.parse::<i64>() => record.push(registry, &number),
        Kind::Number if let Ok(number) = spelling.parse::<u64>() => record.push(registry, &number),
        Kind::Number => push_typed::<i128>(value, registry, record),
        Kind::Null | Kind::Array | Kind::Object => push_typed::<serde_json::Value>(value, registry, record),
    }
}

/// A value from Storm, which `get` reads by the schema of whichever type it is asked for.
pub(crate) struct UntypedJson {
    text: String,
    first: OnceLock<Box<Converted>>,
}

/// A list that only grows, since a value that was read may borrow from its body.
struct Converted {
    entry: std::any::TypeId,
    body: Vec<u8>,
    next: OnceLock<Box<Converted>>,
}

impl UntypedJson {
    pub fn of(value: Node<'_>) -> Self {
        Self { text: value.text().to_owned(), first: OnceLock::new() }
    }
}

impl UntypedValue for UntypedJson {
    fn body_as(&self, entry: &Entry, registry: &Registry) -> Result<&[u8], Error> {
        let mut place = &self.first;
        loop {
            match place.get() {
                Some(converted) if converted.entry == entry.rust() => return Ok(&converted.body),
                Some(converted) => place = &converted.next,
                None => {
                    let limits = registry.limits();
                    let mut body = Vec::new();
                    read_body(&entry.schema, Document::parse(&self.text, limits)?.root(), registry, limits, &mut body)?;
                    place.get_or_init(|| Box::new(Converted { entry: entry.rust(), body, next: OnceLock::new() }));
                }
            }
        }
    }
}
