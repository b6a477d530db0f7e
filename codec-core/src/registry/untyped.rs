//! Readers that have a schema and no Rust type, for the bindings of other languages.
//!
//! They find other versions as a Rust type does. They cannot run a migration, or a default that is not a constant.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::entry::ReaderId;
use super::{Entry, Registry};
use crate::btree::CollectBTree;
use crate::evolve::{Plan, read_rewritten};
use crate::lock::Lock;
use crate::schema::{Header, Schema, Shape};
use crate::wire::Rules;
use crate::{Limits, Result};

/// The current types of a lock file, as if a program had registered them.
pub(super) fn entries(lock: &Lock) -> impl Iterator<Item = Entry> {
    let roots: BTreeSet<Shape> = lock.current_roots().collect_btree();
    roots.into_iter().filter_map(|root| lock.schema_of(&root)).map(|schema| Entry::untyped(schema, true))
}

/// The side of a registry that other languages use.
#[derive(Clone, Copy)]
pub struct Untyped<'r>(pub &'r Registry);

/// How one reader gets the messages of one header.
#[derive(Clone)]
pub struct UntypedReading {
    /// The reader.
    pub reader: Arc<Entry>,
    /// Missing if the header is the reader's own.
    plan: Option<Arc<Plan>>,
}

/// A body in the reader's version.
pub struct Converted<'a> {
    /// Its bytes.
    pub body: &'a [u8],
    /// What is left of the limits.
    pub limits: Limits,
    /// Whether data was dropped, so that keys which differed may now be equal.
    pub is_lossy: bool,
}

impl<'r> Untyped<'r> {
    /// The reader of a schema. The registry keeps it for good, so the schema must not come from a message.
    pub fn reader(self, schema: &Schema) -> &'r Arc<Entry> {
        self.0.0.untyped.get_or_insert(schema.header(), || Arc::new(Entry::untyped(schema.clone(), false)))
    }

    /// How `reader` gets a header or, without one, which current type does. It may ask the schema store.
    ///
    /// # Errors
    /// As [`Registry::decode`].
    pub fn conversion(self, header: Header, reader: Option<&Arc<Entry>>) -> Result<UntypedReading> {
        let own = reader.or_else(|| self.0.0.by_header.get(header)).filter(|entry| entry.header == header);
        if let Some(reader) = own {
            return Ok(UntypedReading { reader: reader.clone(), plan: None });
        }
        let (entry, plan) = self.0.conversion(header, reader.map(|entry| &**entry))?;
        Ok(UntypedReading { reader: self.0.0.entry_with(entry.id).clone(), plan: Some(plan.into_owned()) })
    }
}

impl UntypedReading {
    /// Has `read` decode a body in the reader's version. An error's place is one in `body`.
    ///
    /// # Errors
    /// Those of `read`, or if the body is damaged or holds what the reader lacks.
    #[inline]
    pub fn read<T>(&self, body: &[u8], limits: Limits, read: impl FnOnce(Converted<'_>) -> Result<T>) -> Result<T> {
        let Some(plan) = &self.plan else {
            return limits.check_size(body.len()).and_then(|()| read(Converted { body, limits, is_lossy: false }));
        };
        read_rewritten(plan, body, &[], Rules::bare(limits), |input| {
            let is_lossy = input.rewritten.is_some_and(|rewritten| rewritten.losses.count > 0);
            read(Converted { body: input.take(input.rest.len())?, limits: input.rules.limits, is_lossy })
        })
    }
}

impl Entry {
    fn untyped(schema: Schema, registered: bool) -> Self {
        let id = ReaderId::Untyped(schema.header());
        Self { id, ..Self::new(std::any::TypeId::of::<Untyped<'_>>(), None, schema, None, registered) }
    }
}
