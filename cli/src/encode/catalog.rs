//! The schemas that `encode` has been given.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tuplewire_core::internal::{Header, Lock, Schema, Shape};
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
    /// What each transparent type travels as.
    transparent: HashMap<String, Shape>,
    /// By a type's name and, unless the current version is meant, its header.
    found: RefCell<HashMap<(String, Option<Header>), Found>>,
    used: RefCell<BTreeMap<Header, Arc<Schema>>>,
}

impl Catalog {
    pub fn read(registry: &Registry, locks: &[PathBuf], streams: &[PathBuf]) -> Result<Self> {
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
        let mut transparent = HashMap::new();
        for (path, text) in texts.iter().rev() {
            registry.learn(text).map_err(|why| format!("{}: {why}", path.display()))?;
            let lock: Lock = text.parse()?;
            names.extend(lock.types.into_keys());
            transparent.extend(
                lock.transparent.into_iter().filter_map(|(name, it)| Some((name, it.current.into_iter().next()?))),
            );
        }
        names.sort();
        names.dedup();
        Ok(Self { registry: registry.clone(), names, transparent, found: RefCell::default(), used: RefCell::default() })
    }

    /// The schemas that have been asked for since the last call.
    pub fn take_used(&self) -> BTreeMap<Header, Arc<Schema>> {
        self.used.take()
    }

    /// The registry's own errors speak of its methods.
    fn unknown_type(&self, name: &str) -> Error {
        let mut words = name.split(|c: char| "<>()[],; ".contains(c)).filter(|word| !word.is_empty());
        let is_unknown = |word: &&str| {
            let is_type_with = |arguments: &&str| self.registry.by_name(&format!("{word}{arguments}")).is_ok();
            word.parse::<usize>().is_err() && !["", "<u8>", "<u8, u8>"].iter().any(is_type_with)
        };
        let message = match words.find(is_unknown) {
            Some(word) if let Some(shape) = self.transparent.get(word) => {
                format!("{} is transparent, so its messages are those of `{shape}`; name that type", excerpt(word))
            }
            Some(word) => {
                let nearest = nearest_to(word, self.names.iter().map(String::as_str));
                format!("no type is named {} (the nearest: {nearest}); correct it, or give its `--lock`", excerpt(word))
            }
            None => format!("{} is no type; write one as in Rust, such as `Vec<(String, u32)>`", excerpt(name)),
        };
        Error::new(ErrorKind::UnknownType, message)
    }

    fn remembered(
        &self,
        name: &str,
        header: Option<Header>,
        find: impl FnOnce() -> tuplewire_core::Result<Found>,
    ) -> tuplewire_core::Result<Found> {
        let key = (name.to_owned(), header);
        let mut found = self.found.borrow_mut();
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
    let mut last_seen = HashMap::new();
    let mut fault = None;
    for position in 1u64.. {
        match reader.read_record() {
            Ok(Some(record)) if record.schema_text().is_some() => {
                last_seen.insert(record.header(), position);
            }
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(why) if why.kind() == ErrorKind::Io => return Err(why.into()),
            Err(why) => {
                fault.get_or_insert(why);
                reader.skip_damaged();
            }
        }
    }
    let mut texts = reader.texts();
    if let Some(fault) = fault.filter(|_| texts.is_empty()) {
        return Err(fault.into());
    }
    // The types in `Value` fields have no records of their own, and stay in the order of their texts.
    texts.reverse();
    texts.sort_by_key(|(header, _)| std::cmp::Reverse(last_seen.get(header)));
    Ok(texts.into_iter().map(|(_, text)| text).collect())
}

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
        self.remembered(name, None, || self.registry.by_name(name).map_err(|_| self.unknown_type(name)))
    }

    fn version_of(&self, name: &str, header: Header) -> tuplewire_core::Result<Arc<Schema>> {
        let unknown = |_| {
            let is_known = self.names.iter().any(|it| it == name) || self.registry.by_name(name).is_ok();
            if name.is_empty() || is_known { unknown_version(header) } else { self.unknown_type(name) }
        };
        let find = || Ok((header, self.registry.version_of(name, header).map_err(unknown)?));
        Ok(self.remembered(name, Some(header), find)?.1)
    }
}
