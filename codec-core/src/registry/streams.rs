//! Reads bodies from a stream, which carries the texts of its own schemas.
//!
//! What a stream describes holds for that stream alone, so that no file changes how another is read.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::described::{Described, MAX_MEMORY};
use super::scope::{Scope, Slot};
use super::{Entry, Registry, Untyped, UntypedReading};
use crate::btree::CollectBTree;
use crate::codec::body::read_body;
use crate::schema::{Header, Schema};
use crate::{Codec, Decode, Error, ErrorKind, Result};

type ByHeader = HashMap<Header, Arc<Described>>;

/// Schema texts, by the header that they describe.
pub type Texts = BTreeMap<Header, Arc<str>>;

thread_local! {
    static READING: Slot<Arc<ByHeader>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// The schemas that one stream has described so far, and the registry that reads it.
pub struct Descriptions {
    registry: Registry,
    by_header: Arc<ByHeader>,
    /// The same headers, in the order in which the stream has described them.
    arrivals: Vec<Header>,
    memory: usize,
}

impl Descriptions {
    /// Those of a stream that has not begun.
    pub fn new(registry: &Registry) -> Self {
        Self { registry: registry.clone(), by_header: Arc::default(), arrivals: Vec::new(), memory: 0 }
    }

    /// The registry.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Takes the text for a header, unless it has one.
    ///
    /// # Errors
    /// If the text does not describe that header, or the stream has described too much.
    pub fn add(&mut self, header: Header, text: &str) -> Result<()> {
        if self.by_header.contains_key(&header) {
            return Ok(());
        }
        let described = Described::verified(header, text)?;
        let memory = self.memory.saturating_add(described.memory());
        // No writer knows what others have appended, so a reader needs a way to open a file that has outgrown this.
        let limit = MAX_MEMORY.max(self.registry.limits().size());
        if memory > limit {
            let message = format_args!(
                "the stream's schemas would take more than {} MiB; if you trust it, raise `max_size` above that",
                limit >> 20
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.memory = memory;
        self.arrivals.push(header);
        Arc::make_mut(&mut self.by_header).insert(header, Arc::new(described));
        Ok(())
    }

    /// The schema of a header, from the stream or else from the registry.
    ///
    /// # Errors
    /// If neither knows it.
    pub fn schema(&self, header: Header) -> Result<Arc<Schema>> {
        self.by_header.get(&header).map_or_else(|| self.registry.schema_with(header), |it| Ok(it.schema.clone()))
    }

    /// The text that the stream has for a header.
    pub fn text(&self, header: Header) -> Option<&Arc<str>> {
        self.by_header.get(&header).map(|described| &described.text)
    }

    /// Every text that the stream has had so far.
    pub fn texts(&self) -> Texts {
        self.by_header.iter().map(|(header, described)| (*header, described.text.clone())).collect_btree()
    }

    /// The same texts, in the order of the stream.
    pub fn texts_in_order(&self) -> Vec<(Header, Arc<str>)> {
        self.arrivals.iter().map(|header| (*header, self.by_header[header].text.clone())).collect()
    }

    /// Decodes a body of any version of `T`.
    ///
    /// # Errors
    /// As [`Registry::decode`].
    #[inline(always)]
    pub fn read<'de, T: Decode<'de>>(&self, header: Header, body: &'de [u8]) -> Result<T> {
        let entry = self.registry.entry::<T>()?;
        if entry.header == header && !entry.may_hold_values {
            return read_body(body, body, self.registry.rules_for(entry));
        }
        self.read_with_texts(entry, header, body)
    }

    #[inline(never)]
    fn read_with_texts<'de, T: Decode<'de>>(&self, entry: &Entry, header: Header, body: &'de [u8]) -> Result<T> {
        let registry = &self.registry;
        let _reading = Scope::enter(&READING, registry, self.by_header.clone());
        match (T::FROM_DYNAMIC_VALUE, registry.0.by_header.get(header)) {
            (Some(convert), Some(entry)) => registry.read_dynamic(entry, body, body).map(convert),
            (Some(convert), None) => registry.read_any_other_version(header, body, body).map(convert),
            (None, _) if entry.header == header => read_body(body, body, registry.rules_for(entry)),
            (None, _) => registry.read_other_version::<T, _>(entry, header, body, body, T::read),
        }
    }

    /// As [`Untyped::conversion`], with what the stream has described.
    ///
    /// # Errors
    /// As [`Registry::decode`].
    pub fn conversion(&self, header: Header, reader: Option<&Arc<Entry>>) -> Result<UntypedReading> {
        let _reading = Scope::enter(&READING, &self.registry, self.by_header.clone());
        Untyped(&self.registry).conversion(header, reader)
    }

    /// Whether a body with this header is of some version of `T`, be it one that `T` cannot read.
    pub fn is<T: Codec + ?Sized>(&self, header: Header) -> bool {
        self.registry.entry::<T>().is_ok_and(|entry| {
            if entry.header == header {
                return true;
            }
            let _reading = Scope::enter(&READING, &self.registry, self.by_header.clone());
            self.registry.conversion(header, Some(entry)).err().is_none_or(|it| it.kind() == ErrorKind::Incompatible)
        })
    }
}

impl Registry {
    /// What the stream that this thread is reading says of a header.
    pub(super) fn described_by_stream(&self, header: Header) -> Option<Arc<Described>> {
        Scope::with(&READING, self, |by_header| by_header.get(&header).cloned()).flatten()
    }
}
