//! The schemas that a registry gets to know while it runs.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use xxhash_rust::xxh3::xxh3_128;

use super::Registry;
use super::described::{Described, MAX_MEMORY, Memory};
use super::search::Versions;
use crate::lock::{Lineage, Lock};
use crate::schema::{Header, Schema, Shape};
use crate::{Error, ErrorKind, Result};

/// The most memory for all that is given to `learn`, none of which can be forgotten.
const MAX_TAUGHT: usize = 256 << 20;

/// A parsed text takes up to this many times its size, apart from what [`Memory`] counts.
const PARSED_PER_BYTE: usize = 16;

#[derive(Default)]
pub(super) struct Learned(RwLock<State>);

#[derive(Default)]
struct State {
    taught: Taught,
    fetched: Fetched,
}

/// What was given to `learn`.
#[derive(Default)]
struct Taught {
    hashes: HashSet<u128>,
    texts: Vec<Arc<Lineage>>,
    /// The schemas that the texts were written to describe.
    described: HashMap<Header, Arc<Described>>,
    /// The history with all the texts, for any other header. It is made when one comes.
    versions: OnceLock<Arc<Versions>>,
    memory: usize,
}

/// What the store has answered. The oldest answers make room, since the store can be asked again.
#[derive(Default)]
struct Fetched {
    described: HashMap<Header, Arc<Described>>,
    /// Each header with the memory that it takes.
    oldest_first: VecDeque<(Header, usize)>,
    memory: usize,
}

impl Learned {
    fn read(&self) -> RwLockReadGuard<'_, State> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_been_taught(&self) -> bool {
        !self.read().taught.texts.is_empty()
    }

    pub fn described(&self, header: Header) -> Option<Arc<Described>> {
        let state = self.read();
        state.taught.described.get(&header).or_else(|| state.fetched.described.get(&header)).cloned()
    }

    pub fn keep_fetched(&self, described: Arc<Described>) {
        let header = described.header;
        let memory = described.memory();
        let fetched = &mut self.write().fetched;
        while fetched.memory.saturating_add(memory) > MAX_MEMORY
            && let Some((oldest, freed)) = fetched.oldest_first.pop_front()
        {
            fetched.described.remove(&oldest);
            fetched.memory -= freed;
        }
        fetched.described.insert(header, described);
        fetched.oldest_first.push_back((header, memory));
        fetched.memory += memory;
    }
}

impl Registry {
    /// Learns other versions of the types from a [schema text](Self::schema_text) or a whole lock file.
    ///
    /// From then on this registry and all its clones read the messages of those versions. To learn a text again changes
    /// nothing.
    ///
    /// # Errors
    /// If the text is not a lock file, or a version in it does not match its fingerprint. [`Limit`](ErrorKind::Limit) if
    /// all learned texts together would take more than 256 MiB. Nothing of the text is learned then.
    pub fn learn(&self, text: &str) -> Result<()> {
        let hash = xxh3_128(text.as_bytes());
        if self.0.learned.read().taught.hashes.contains(&hash) {
            return Ok(());
        }
        let lock: Lock = text.parse()?;
        let mut memory = Memory::default();
        let schemas = lock.versions().map(|version| &version.schema).chain(lock.messages.values());
        let memory = schemas.map(|schema| memory.of(schema)).fold(text.len() * PARSED_PER_BYTE, usize::saturating_add);

        let taught = &mut self.0.learned.write().taught;
        if taught.memory.saturating_add(memory) > MAX_TAUGHT {
            let message = format_args!(
                "the registry cannot learn more than {} MiB of schemas; use a `.schema_store(..)`, whose answers it can forget",
                MAX_TAUGHT >> 20
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        if taught.hashes.insert(hash) {
            let text = Arc::<str>::from(text);
            for (header, schema) in &lock.messages {
                taught.described.insert(*header, Arc::new(Described::new(*header, text.clone(), schema.clone())));
            }
            taught.texts.push(Arc::new(Lineage::new(lock)));
            taught.versions = OnceLock::new();
            taught.memory += memory;
        }
        Ok(())
    }

    /// The text for just this header that has arrived so far, by any way.
    pub(super) fn described(&self, header: Header) -> Option<Arc<Described>> {
        self.described_by_stream(header).or_else(|| self.0.learned.described(header))
    }

    /// The history with all that was given to `learn`, if anything was.
    pub(super) fn learned_versions(&self) -> Option<Arc<Versions>> {
        let Taught { texts, versions, .. } = &self.0.learned.read().taught;
        let new = || Arc::new(Versions::new(self.0.versions.history.with_learned(texts)));
        (!texts.is_empty()).then(|| versions.get_or_init(new).clone())
    }

    /// Asks the store. `unknown` is the error for a header that nobody knows.
    pub(super) fn fetch(&self, header: Header, unknown: impl FnOnce() -> Error) -> Result<Arc<Described>> {
        let Some(store) = &self.0.store else { return Err(unknown()) };
        store.fetch(header, &self.0.learned)?.ok_or_else(|| unknown().noting("the schema store lacks it"))
    }

    /// The schema of a type in this program.
    pub(super) fn own_schema(&self, header: Header) -> Option<Arc<Schema>> {
        let entry = self.0.by_header.get(header).or_else(|| self.0.entries().find(|it| it.header == header));
        entry.map(|entry| entry.shared_schema.get_or_init(|| Arc::new(entry.schema.clone())).clone())
    }

    pub(super) fn schema_with(&self, header: Header) -> Result<Arc<Schema>> {
        let known = (self.described(header).map(|described| described.schema.clone()))
            .or_else(|| self.own_schema(header))
            .or_else(|| self.learned_versions().as_deref().unwrap_or(&self.0.versions).history.schema(header));
        let unknown = || {
            let message = format_args!(
                "the schema of the message ({header}) is not known; give the registry the writer's lock file with \
                 `.history(..)`, its schema text with `learn`, or its `.schema_store(..)`"
            );
            Error::new(ErrorKind::UnknownSchema, message)
        };
        known.map_or_else(|| Ok(self.fetch(header, unknown)?.schema.clone()), Ok)
    }

    pub(super) fn schema_as(&self, root: &Shape, header: Header) -> Option<Arc<Schema>> {
        let learned = self.learned_versions();
        learned.as_deref().unwrap_or(&self.0.versions).history.schema_as(root, header, |name| self.schema_named(name))
    }

    pub(super) fn schema_named(&self, name: &str) -> Option<Arc<Schema>> {
        if let Some(entry) = self.0.entries().find(|entry| entry.name == name) {
            return self.own_schema(entry.header);
        }
        let learned = self.learned_versions();
        let history = &learned.as_deref().unwrap_or(&self.0.versions).history;
        let mut reached = HashMap::new();
        // What a type reaches comes with it, since the versions must belong together.
        let find = |name: &str| {
            if !reached.contains_key(name) {
                let own = self.0.definitions.contains_key(name).then(|| {
                    Schema::gather(Shape::Named(name.to_owned()), |name| self.0.definitions.get(name).cloned())
                });
                let schema = own.and_then(Result::ok).map(Arc::new).or_else(|| history.last_learned(name))?;
                reached.extend(schema.definitions().map(|it| (it.name.clone(), it.clone())));
            }
            reached.get(name).cloned()
        };
        Schema::gather(name.parse().ok()?, find).ok().map(Arc::new)
    }
}
