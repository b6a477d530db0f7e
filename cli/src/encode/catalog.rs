//! The schemas that `encode` has been given.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tuplewire_core::internal::{Header, Lock, Schema};
use tuplewire_core::{Error, ErrorKind, Registry};
use tuplewire_json::internal::{Schemas, excerpt, nearest_to};
use tuplewire_stream::StreamReader;

use crate::Result;

/// Lines can name any number of compositions.
const MAX_REMEMBERED: usize = 4096;

type Found = (Header, Arc<Schema>);

pub struct Catalog {
    pub registry: Registry,
    /// The types in all the files.
    names: Vec<String>,
    /// By a type's name and, unless the current version is meant, its header.
    found: RefCell<HashMap<(String, Option<Header>), Found>>,
    used: RefCell<BTreeMap<Header, Arc<Schema>>>,
}

impl Catalog {
    pub fn read(registry: &Registry, locks: &[PathBuf], streams: &[PathBuf]) -> Result<Self> {
        let default = [PathBuf::from("codec.lock")];
        let locks = if locks.is_empty() && streams.is_empty() { &default } else { locks };
        let mut texts: Vec<(&Path, Arc<str>)> = Vec::new();
        for path in locks {
            let lock =
                Lock::read(path).map_err(|why| format!("{why}; `--lock` or `--schemas-from` names the schemas"))?;
            texts.push((path, lock.to_string().into()));
        }
        for path in streams {
            let own = newest_first(path, registry).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
            texts.extend(own.into_iter().map(|text| (&**path, text)));
        }
        // What a registry has learned last decides a type's current version, and it ignores a text that comes again.
        let mut seen = std::collections::HashSet::new();
        texts.retain(|(_, text)| seen.insert(text.clone()));
        let mut names = Vec::new();
        for (path, text) in texts.iter().rev() {
            registry.learn(text).map_err(|why| format!("{}: {why}", path.display()))?;
            names.extend(text.parse::<Lock>()?.types.into_keys());
        }
        names.sort();
        names.dedup();
        Ok(Self { registry: registry.clone(), names, found: RefCell::default(), used: RefCell::default() })
    }

    /// The schemas that have been asked for since the last call.
    pub fn take_used(&self) -> BTreeMap<Header, Arc<Schema>> {
        self.used.take()
    }

    fn remembered(
        &self,
        name: &str,
        header: Option<Header>,
        find: impl FnOnce() -> tuplewire_core::Result<Found>,
    ) -> tuplewire_core::Result<Found> {
        let (key, mut found) = ((name.to_owned(), header), self.found.borrow_mut());
        if found.len() == MAX_REMEMBERED {
            found.clear();
        }
        let (header, schema) = match found.get(&key) {
            Some(known) => known.clone(),
            None => found.entry(key).or_insert(find()?).clone(),
        };
        self.used.borrow_mut().insert(header, schema.clone());
        Ok((header, schema))
    }
}

/// The texts in a stream, from that of its last record backwards. It passes over tears and damage.
fn newest_first(path: &Path, registry: &Registry) -> Result<Vec<Arc<str>>> {
    let mut reader = StreamReader::new(File::open(path)?, registry);
    let (mut last_seen, mut fault) = (HashMap::new(), None);
    for position in 1u64.. {
        match reader.read_record() {
            Ok(Some(record)) if record.schema_text().is_some() => _ = last_seen.insert(record.header(), position),
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(why) if why.kind() == ErrorKind::Io => return Err(why.into()),
            Err(why) => {
                fault.get_or_insert(why);
                reader.skip_damaged();
            }
        }
    }
    let mut texts = Vec::from_iter(reader.texts());
    if let Some(fault) = fault.filter(|_| texts.is_empty()) {
        return Err(fault.into());
    }
    texts.sort_by_key(|(header, _)| std::cmp::Reverse(last_seen.get(header)));
    Ok(texts.into_iter().map(|(_, text)| text).collect())
}

/// The registry's own errors speak of its methods.
fn unknown_version(header: Header) -> Error {
    let message =
        format_args!("no schema has this version ({header}); give its `--lock`, or its file to `--schemas-from`");
    Error::new(ErrorKind::UnknownSchema, message)
}

impl Schemas for Catalog {
    fn by_header(&self, header: Header) -> tuplewire_core::Result<Arc<Schema>> {
        self.version_of("", header)
    }

    fn by_name(&self, name: &str) -> tuplewire_core::Result<Found> {
        let unknown = |_| {
            let (name, nearest) = (excerpt(name), nearest_to(name, self.names.iter().map(String::as_str)));
            let message =
                format_args!("no type is named {name} (the nearest: {nearest}); correct it, or give its `--lock`");
            Error::new(ErrorKind::UnknownType, message)
        };
        self.remembered(name, None, || self.registry.by_name(name).map_err(unknown))
    }

    fn version_of(&self, name: &str, header: Header) -> tuplewire_core::Result<Arc<Schema>> {
        let find = || Ok((header, self.registry.version_of(name, header).map_err(|_| unknown_version(header))?));
        Ok(self.remembered(name, Some(header), find)?.1)
    }
}
