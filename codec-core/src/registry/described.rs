//! One header whose schema has arrived as a text, and the plans that have been made of it.
//!
//! The parsed text is not kept, since it is many times larger, and a header is mostly read by one type.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use super::entry::ReaderId;
use super::other_versions::Conversion;
use super::search::Versions;
use super::{Entry, Registry};
use crate::evolve::Plan;
use crate::lock::{Lineage, Lock};
use crate::schema::{Body, Definition, Header, Schema};
use crate::{Error, ErrorKind, Result};

/// The most bytes in the text of one schema, in a stream or a store.
pub const MAX_SCHEMA_TEXT: usize = 4 << 20;

/// The most memory for what a registry keeps of its store's schemas, and by default for those of one stream.
pub(super) const MAX_MEMORY: usize = 64 << 20;

/// The type that reads the header and its plan, or the kind and text of the refusal.
type Outcome = Result<(ReaderId, Arc<Plan>), (ErrorKind, String)>;

pub(super) struct Described {
    pub header: Header,
    pub text: Arc<str>,
    pub schema: Arc<Schema>,
    /// By the type that was asked for, which is none for `decode_any`.
    outcomes: RwLock<Vec<(Option<ReaderId>, Outcome)>>,
}

impl Described {
    /// Checks that `text` describes the schema that has this header.
    pub fn verified(header: Header, text: &str) -> Result<Self> {
        check_size(text)?;
        let mut lock: Lock = text.parse()?;
        let versioned = lock.versions().find(|version| version.header == header).map(|it| it.schema.clone());
        let schema = lock.messages.remove(&header).or(versioned).ok_or_else(|| {
            Error::new(ErrorKind::Lock, format_args!("the text describes another schema than that of {header}"))
        })?;
        Ok(Self::new(header, text.into(), schema))
    }

    /// `schema` must have been parsed from `text`.
    pub fn new(header: Header, text: Arc<str>, schema: Arc<Schema>) -> Self {
        Self { header, text, schema, outcomes: RwLock::default() }
    }

    /// An upper estimate of the bytes that it takes, with one plan.
    pub fn memory(&self) -> usize {
        self.text.len() + Memory::default().of(&self.schema)
    }

    /// What [`conversion`](Self::conversion) has answered before.
    pub fn earlier_conversion<'a>(
        &self,
        registry: &'a Registry,
        reader: Option<&Entry>,
    ) -> Option<Result<Conversion<'a>>> {
        let outcomes = self.outcomes.read().unwrap_or_else(PoisonError::into_inner);
        let (_, outcome) = outcomes.iter().find(|(asked, _)| *asked == reader.map(|entry| entry.id))?;
        Some(answer(outcome, registry))
    }

    pub fn conversion<'a>(&self, registry: &'a Registry, reader: Option<&Entry>) -> Result<Conversion<'a>> {
        self.earlier_conversion(registry, reader).unwrap_or_else(|| {
            let asked = reader.map(|entry| entry.id);
            let outcome = self.work_out(registry, reader).map_err(|error| (error.kind(), error.message().to_owned()));
            let conversion = answer(&outcome, registry);
            let mut outcomes = self.outcomes.write().unwrap_or_else(PoisonError::into_inner);
            outcomes.retain(|(other, _)| *other != asked);
            outcomes.push((asked, outcome));
            conversion
        })
    }

    fn work_out(&self, registry: &Registry, reader: Option<&Entry>) -> Result<(ReaderId, Arc<Plan>)> {
        let text = Arc::new(Lineage::new(self.text.parse()?));
        let versions = Versions::new(registry.0.versions.history.with_learned(&[text]));
        let search = registry.search(&versions);
        let found = search.find(self.header, reader).unwrap_or_else(|| Err(search.refusal(self.header, reader)));
        found.map(|(entry, plan)| (entry.id, plan.clone()))
    }
}

fn answer<'a>(outcome: &Outcome, registry: &'a Registry) -> Result<Conversion<'a>> {
    match outcome {
        Ok((reader, plan)) => Ok(registry.owned(*reader, plan)),
        Err((kind, message)) => Err(Error::new(*kind, message)),
    }
}

pub(super) fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_SCHEMA_TEXT {
        let message =
            format_args!("the text of the schema is larger than {} MiB; split the type", MAX_SCHEMA_TEXT >> 20);
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(())
}

/// Estimates from above what schemas take in memory, each with one plan. It remembers the definitions by their digests.
#[derive(Default)]
pub(super) struct Memory(HashMap<u64, usize>);

impl Memory {
    const PER_SCHEMA: usize = 2048;
    const PER_MEMBER: usize = 512;
    /// A level of a shape takes as few as three bytes of text.
    const PER_BYTE_OF_SHAPE: usize = 32;
    /// A name is also in a plan's labels and in a refusal.
    const PER_BYTE_OF_NAME: usize = 4;

    pub fn of(&mut self, schema: &Schema) -> usize {
        let each = schema.definitions().map(|it| *self.0.entry(it.digest()).or_insert_with(|| Self::of_definition(it)));
        each.fold(Self::PER_SCHEMA + schema.root.to_string().len() * Self::PER_BYTE_OF_SHAPE, usize::saturating_add)
    }

    fn of_definition(definition: &Definition) -> usize {
        let member = |name: usize| Self::PER_MEMBER + (definition.name.len() + name) * Self::PER_BYTE_OF_NAME;
        let variants = if let Body::Enum(variants) = definition.body() { &variants[..] } else { &[] };
        let fields = definition.body().fields().map(|(variant, field)| {
            member(field.step(variant).len()) + field.shape.to_string().len() * Self::PER_BYTE_OF_SHAPE
        });
        fields.chain(variants.iter().map(|variant| member(variant.name.len()))).fold(member(0), usize::saturating_add)
    }
}
