//! How a registry would read another program's version of a type. It learns nothing by asking.

use std::sync::Arc;

use super::search::Versions;
use super::{Entry, RawRegistry};
use crate::evolve::{Change, Class};
use crate::lock::{Lineage, Lock};
use crate::schema::{Header, Schema};
use crate::{Error, ErrorKind, Result};

/// Two versions of a type.
pub struct Comparison {
    /// The other program's.
    pub writer: Arc<Schema>,
    /// This program's.
    pub reader: Schema,
    /// What differs for the reader, or why it refuses every message.
    pub changes: Result<Vec<Change>, String>,
}

impl RawRegistry<'_> {
    /// The [schema text](crate::Registry::schema_text) of an entry.
    pub fn text_of_entry(self, entry: &Entry) -> Arc<str> {
        self.0.text_of(entry).clone()
    }

    /// The paths that `entry` drops when it reads the version that `text` describes. Empty if it cannot read that at all.
    ///
    /// # Errors
    /// If the text is no schema text.
    pub fn dropped_by(self, entry: &Entry, header: Header, text: &str) -> Result<Vec<String>> {
        let versions = self.versions_with(text.parse()?);
        let changes = self.0.search(&versions).changes(entry, header).and_then(Result::ok).unwrap_or_default();
        Ok(changes.into_iter().filter(|change| change.class == Class::Lossy).map(|change| change.path).collect())
    }

    fn versions_with(self, lock: Lock) -> Versions {
        Versions::new(self.0.0.versions.history.with_learned(&[Arc::new(Lineage::new(lock))]))
    }

    /// Compares the version that `text` describes with the registered one. `None` if there is no such type here.
    ///
    /// # Errors
    /// If the text does not describe the header.
    pub fn compare(self, header: Header, text: &str) -> Result<Option<Comparison>> {
        let lock: Lock = text.parse()?;
        let versioned = lock.versions().find(|version| version.header == header).map(|it| it.schema.clone());
        let writer = lock.messages.get(&header).cloned().or(versioned);
        let writer = writer.ok_or_else(|| Error::new(ErrorKind::Lock, format_args!("the text lacks {header}")))?;
        let versions = self.versions_with(lock);
        let search = self.0.search(&versions);
        // A type that borrows is found only by its ID.
        let with_its_id = self.entries().into_iter().filter(|entry| entry.header.id == header.id);
        Ok(search.find_reader(header).into_iter().chain(with_its_id).find_map(|entry| {
            let changes = search.changes(entry, header)?;
            Some(Comparison { writer: writer.clone(), reader: entry.schema.clone(), changes })
        }))
    }
}
