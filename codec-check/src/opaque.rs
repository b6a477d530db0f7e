//! One hand-written or fallback codec under test.

use std::any::Any;
use std::collections::BTreeSet;

use tuplewire_core::internal::{
    Datum, Definition, Field, Opaque, OpaqueHooks, OpaqueKind, RawRegistry, Sample, Schema, Shape,
};
use tuplewire_core::{Error, ErrorKind, Registry};
use xxhash_rust::xxh3::xxh3_64;

use crate::cases::{self, Failure};
use crate::compare::{normalized, same, shortened};
use crate::generate::{Generator, Pools};
use crate::given::Given;

pub struct Subject<'a> {
    registry: &'a Registry,
    pub opaque: &'a Opaque,
    hooks: OpaqueHooks,
    pub given: Option<&'a Given>,
    /// The carried fields as a tuple, if each has a codec of its own.
    carried: Option<(&'a [Field], Schema)>,
}

/// What the values that made the trip left behind.
#[derive(Default)]
pub struct Evidence {
    pub samples: Vec<Sample>,
    pub serde_layout: BTreeSet<String>,
    /// The named types that its generated fields held.
    pub reached: BTreeSet<String>,
}

impl<'a> Subject<'a> {
    pub fn new(check: &'a crate::Check, definition: &'a Definition, schema: &Schema) -> Option<Self> {
        let opaque = definition.opaque()?;
        let binding = definition.binding.as_ref()?;
        let known = opaque.carries.as_deref().filter(|fields| fields.iter().all(|field| field.shape != Shape::Unknown));
        let carried = known.map(|fields| {
            (fields, schema.part(&Shape::Tuple(fields.iter().map(|field| field.shape.clone()).collect())))
        });
        Some(Self {
            registry: &check.registry,
            opaque,
            hooks: binding.opaque?,
            given: check.given.get(&binding.rust),
            carried,
        })
    }

    /// Tries the user's values if there are any, and else generated ones.
    pub fn try_values(&self, pools: &Pools) -> Result<Evidence, Failure> {
        let mut evidence = Evidence::default();
        if let Some(given) = self.given {
            for value in &given.samples {
                cases::attempt(|| self.round_trip(&**value, &mut evidence))?;
            }
            given
                .strategy
                .iter()
                .try_for_each(|strategy| cases::run(strategy, |value| self.round_trip(&*value, &mut evidence)))?;
        } else if let Some(generator) =
            self.carried.as_ref().and_then(|(_, schema)| Generator::new(self.registry, schema, pools))
        {
            cases::run_generated(&generator, |datum, reached| {
                let body = datum.encode(generator.schema).map_err(|_| Failure::Unfit)?;
                // The fields are built by their own codecs: the one under test would lose them here too.
                let unfit = || Err(Error::new(ErrorKind::Limit, "an omitted field has no default"));
                let value = RawRegistry(self.registry)
                    .reading(&body, |input| (self.hooks.assemble)(input).unwrap_or_else(unfit));
                evidence.reached.extend(reached.iter().map(|name| (*name).to_owned()));
                self.round_trip(&*value.map_err(|error| Failure::of_generated(&error))?, &mut evidence)
            })?;
        }
        if evidence.samples.is_empty() { Err(Failure::Unfit) } else { Ok(evidence) }
    }

    fn round_trip(&self, value: &dyn Any, evidence: &mut Evidence) -> Result<(), Failure> {
        let refused = |side: &str, error: Error| match error.kind() {
            ErrorKind::Limit if self.given.is_none() && side == "encode" => Failure::Unfit,
            _ => Failure::wrong("", format!("{} fails to {side} ({error})", shortened(&self.show(value)))),
        };
        let bytes = self.write(value).map_err(|error| refused("encode", error))?;
        self.compare(value, &*self.read(&bytes).map_err(|error| refused("decode", error))?)?;
        self.record(value, bytes, evidence);
        Ok(())
    }

    /// Takes the bodies that were inside samples of another type, which have arrived equal.
    pub fn take_bodies(&self, bodies: &[Vec<u8>]) -> Result<Evidence, Failure> {
        let mut evidence = Evidence::default();
        for body in bodies {
            self.record(&*self.read(body).map_err(|_| Failure::Unfit)?, body.clone(), &mut evidence);
        }
        Ok(evidence)
    }

    fn record(&self, value: &dyn Any, bytes: Vec<u8>, evidence: &mut Evidence) {
        evidence.serde_layout.extend((self.hooks.serde_trace)(value).into_iter().flat_map(|trace| trace.layout));
        evidence.samples.push(Sample { bytes, digests: self.digests(value) });
    }

    pub fn compare(&self, sent: &dyn Any, arrived: &dyn Any) -> Result<(), Failure> {
        if let (Some((fields, schema)), Some(sent), Some(arrived)) =
            (&self.carried, self.fields_of(sent), self.fields_of(arrived))
        {
            let mut pairs = fields.iter().zip(sent.parts().zip(arrived.parts()));
            return pairs
                .try_for_each(|(field, (sent, arrived))| same(sent, arrived, schema, &field.shape, &field.step(None)));
        }
        match self.given.filter(|given| given.comparer.is_some()) {
            Some(given) => given.compare(sent, arrived),
            // The sender has compared what both tell serde.
            None if self.opaque.kind == OpaqueKind::Fallback => Ok(()),
            None => Err(Failure::Unfit),
        }
    }

    pub fn write(&self, value: &dyn Any) -> Result<Vec<u8>, Error> {
        RawRegistry(self.registry).writing(|out| (self.hooks.write)(value, out))
    }

    pub fn read(&self, bytes: &[u8]) -> Result<Box<dyn Any>, Error> {
        RawRegistry(self.registry).reading(bytes, self.hooks.read)
    }

    fn fields_of(&self, value: &dyn Any) -> Option<Datum> {
        let (_, schema) = self.carried.as_ref()?;
        let body =
            RawRegistry(self.registry).writing(|out| (self.hooks.disassemble)(value, out).unwrap_or(Ok(()))).ok()?;
        Some(normalized(Datum::decode(schema, &body, 0, self.registry.limits(), None).ok()?, schema))
    }

    fn show(&self, value: &dyn Any) -> String {
        let given = self.given.and_then(|given| given.comparer).map(|comparer| (comparer.show)(value));
        given.or_else(|| Some(self.fields_of(value)?.summary())).unwrap_or_else(|| "a sample".to_owned())
    }

    /// Each carried field, with its value and the schema of that.
    pub fn carried_fields(&self, value: &dyn Any) -> Option<Vec<(&Field, Datum, Schema)>> {
        let ((fields, schema), all) = (self.carried.as_ref()?, self.fields_of(value)?);
        let pairs = fields.iter().zip(all.parts());
        Some(pairs.map(|(field, datum)| (field, datum.clone(), schema.part(&field.shape))).collect())
    }

    /// Lock files hold these, so they must never change. For a codec without lists they only tell a
    /// user's values apart, by text that is sorted because of hash containers.
    pub fn digests(&self, value: &dyn Any) -> Vec<u32> {
        match (self.carried_fields(value), (self.hooks.serde_trace)(value)) {
            (Some(fields), _) => fields.iter().map(|(_, datum, schema)| digest_of(datum, schema)).collect(),
            (None, Some(trace)) => vec![xxh3_64(&trace.content) as u32],
            (None, None) => vec![xxh3_64(&sorted(self.show(value).into_bytes())) as u32],
        }
    }
}

pub fn digest_of(datum: &Datum, schema: &Schema) -> u32 {
    xxh3_64(&datum.encode(schema).unwrap_or_default()) as u32
}

pub fn sorted(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.sort_unstable();
    bytes
}
