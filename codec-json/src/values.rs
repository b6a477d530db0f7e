//! Typed values to and from JSON.

use tuplewire_core::internal::RawRegistry;
use tuplewire_core::internal::by_schema::{finished, unplaced};
use tuplewire_core::{Codec, DecodeOwned, Registry, Result};

use crate::print::print_body;
use crate::read::read_body;
use crate::syntax::Document;

/// A value as JSON on one line. A [`Value`](tuplewire_core::Value) is an envelope that names its type.
///
/// # Errors
/// As [`Registry::encode`].
pub fn to_string<T: Codec + ?Sized>(registry: &Registry, value: &T) -> Result<String> {
    let raw = RawRegistry(registry);
    let schema = &raw.entry::<T>()?.schema;
    let body = raw.writing(|out| out.put(value)).map_err(|error| finished(error, &schema.root, &[]))?;
    let mut json = String::new();
    print_body(schema, &body, 0, registry, registry.limits(), &mut json).map_err(unplaced)?;
    Ok(json)
}

/// Reads one JSON value as a `T`.
///
/// # Errors
/// If `T` is not registered, or the JSON is no `T`, would lose something as one, or passes the registry's limits. The
/// error's offset, if it has one, is that in `json`.
pub fn from_str<T: DecodeOwned>(registry: &Registry, json: &str) -> Result<T> {
    let raw = RawRegistry(registry);
    let limits = registry.limits();
    let mut body = Vec::new();
    let entry = raw.entry::<T>()?;
    read_body(&entry.schema, Document::parse(json, limits)?.root(), registry, limits, &mut body)?;
    raw.read(Some(entry), &body).map_err(unplaced)
}
