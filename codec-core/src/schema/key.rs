//! Hashes of keys, equal for equal keys in every process and release.
//!
//! The hash is XXH3 of the body. If equal values can have different bytes, the body is first decoded and written again
//! in a canonical form: sets and maps sorted, one zero and one NaN.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Datum, Schema, Shape};
use crate::wire::{Rules, Source, Writer};
use crate::{Limits, Result};

/// Hashes the encoded values of one type.
#[derive(Debug)]
pub struct KeyHasher {
    /// Set if equal values can differ in their bytes.
    to_normalize: Option<(Schema, Limits)>,
}

impl KeyHasher {
    /// # Errors
    /// With the type in the key whose bytes have no canonical form, and why.
    pub fn new(schema: &Schema, limits: Limits) -> Result<Self, String> {
        if let Some(opaque) = schema.definitions().find_map(|definition| definition.opaque()) {
            let name = &opaque.subject;
            return Err(format!("`{name}`: equal values of a hand-written or fallback type may differ in their bytes"));
        }
        if schema.definitions().any(|definition| definition.is_value()) {
            return Err(
                "a `Value` in a field: equal values may differ in their bytes there, so the key must hold none"
                    .to_owned(),
            );
        }
        let fields = schema.definitions().flat_map(|definition| definition.body().fields());
        let varies = fields.map(|(_, field)| &field.shape).chain([&schema.root]).any(has_equal_spellings)
            || schema.definitions().any(|definition| canonical_of(schema, &definition.name).is_some());
        Ok(Self { to_normalize: varies.then(|| (schema.clone(), limits)) })
    }

    /// Whether every body is canonical as it is.
    pub fn is_plain(&self) -> bool {
        self.to_normalize.is_none()
    }

    /// As [`hash`](Self::hash), for a type that [`is_plain`](Self::is_plain).
    #[inline(always)]
    pub fn hash_plain(body: &[u8], seed: u64) -> u64 {
        xxh3_64_with_seed(body, seed)
    }

    /// Mixes the value in `body` into `seed`.
    ///
    /// # Errors
    /// If `body` is not a value of the type.
    #[inline(always)]
    pub fn hash(&self, body: &[u8], seed: u64) -> Result<u64> {
        match &self.to_normalize {
            None => Ok(Self::hash_plain(body, seed)),
            Some((schema, limits)) => Ok(Self::hash_plain(&canonical_body(schema, body, *limits)?, seed)),
        }
    }
}

fn has_equal_spellings(shape: &Shape) -> bool {
    matches!(shape, Shape::F32 | Shape::F64 | Shape::Set(_) | Shape::Map(..))
        || shape.children().into_iter().any(has_equal_spellings)
}

type Rewrite = fn(&mut Source<'_, '_>, &mut Writer<'_>) -> Result<()>;

fn canonical_of(schema: &Schema, name: &str) -> Option<Rewrite> {
    schema.definition(name).binding.as_ref()?.builtin?.canonical
}

fn canonical_body(schema: &Schema, body: &[u8], limits: Limits) -> Result<Vec<u8>> {
    let mut datum = Datum::decode(schema, body, 0, limits, None)?;
    datum.canonicalize(schema, &schema.root)?;
    let mut canonical = Vec::new();
    Writer::append(&mut canonical, Rules::bare(limits.max_size(usize::MAX)), |out| {
        datum.write(schema, &schema.root, out)
    })?;
    Ok(canonical)
}

impl Datum {
    /// Makes values that Rust calls equal identical, and all NaNs too.
    ///
    /// # Errors
    /// If a built-in type's fields hold no valid value.
    pub fn canonicalize(&mut self, schema: &Schema, shape: &Shape) -> Result<()> {
        let mut outcome = Ok(());
        self.normalize(schema, shape, &mut |datum, shape| match (&mut *datum, shape) {
            (Datum::F32(bits), _) if f32::from_bits(*bits).is_nan() => *bits = 0x7fc0_0000,
            (Datum::F64(bits), _) if f64::from_bits(*bits).is_nan() => *bits = 0x7ff8_0000_0000_0000,
            (Datum::F32(bits), _) if f32::from_bits(*bits) == 0.0 => *bits = 0,
            (Datum::F64(bits), _) if f64::from_bits(*bits) == 0.0 => *bits = 0,
            (_, Shape::Named(name)) if let Some(rewrite) = canonical_of(schema, name) => {
                match rewritten(datum, schema, shape, rewrite) {
                    Ok(canonical) => *datum = canonical,
                    Err(error) => outcome = Err(error),
                }
            }
            _ => {}
        });
        outcome
    }
}

fn rewritten(datum: &Datum, schema: &Schema, shape: &Shape, rewrite: Rewrite) -> Result<Datum> {
    let part = schema.part(shape);
    let rules = Rules::bare(Limits::new());
    let body = datum.encode(&part)?;
    let mut canonical = Vec::new();
    Writer::append(&mut canonical, rules, |out| rewrite(&mut Source::new(&body, rules), out))?;
    Datum::decode(&part, &canonical, 0, rules.limits, None)
}
