//! The schema store, and how a registry spares it.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::described::{Described, MAX_MEMORY, check_size};
use super::learning::Learned;
use super::pacing::{Backoff, MissRate};
use crate::schema::Header;
use crate::{Error, ErrorKind, Result};

/// The most headers for which it is remembered that the store lacked them, or that it has been given them.
const MAX_REMEMBERED: usize = 4096;

/// A place where programs leave the schemas of their messages for one another.
///
/// A key names one version of one type. It is the type ID and the fingerprint in lowercase hex, as in
/// `dc01d1bf-05f07e229a`. A registry verifies each text that it gets, keeps the answers, and pauses after a failure, so
/// a store need do none of that. Both methods may block, and should give up after some seconds.
///
/// ```
/// # use tuplewire_core as tuplewire;
/// use std::{collections::HashMap, io, sync::Mutex};
///
/// #[derive(Default)]
/// struct InMemory(Mutex<HashMap<String, String>>);
///
/// impl tuplewire::SchemaStore for InMemory {
///     fn get(&self, key: &str) -> io::Result<Option<String>> {
///         Ok(self.0.lock().unwrap().get(key).cloned())
///     }
///
///     fn put(&self, key: &str, text: &str) -> io::Result<()> {
///         self.0.lock().unwrap().insert(key.to_owned(), text.to_owned());
///         Ok(())
///     }
/// }
///
/// let store = std::sync::Arc::new(InMemory::default());
/// tuplewire::Registry::builder().schema_store(store.clone()).build()?.encode(&("word", 1u32))?;
/// assert_eq!(store.0.lock().unwrap().len(), 1);
/// # Ok::<(), tuplewire::Error>(())
/// ```
pub trait SchemaStore: Send + Sync + 'static {
    /// The text under `key`. It is `None` only if no `put` of that key has succeeded before this call.
    ///
    /// # Errors
    /// If the store cannot say. The registry then gives [`ErrorKind::Unavailable`].
    fn get(&self, key: &str) -> io::Result<Option<String>>;

    /// Keeps `text` under `key` for good, in place of any earlier text.
    ///
    /// # Errors
    /// Unless the text is safely stored. The registry then gives [`ErrorKind::Unavailable`], and no message.
    fn put(&self, key: &str, text: &str) -> io::Result<()>;
}

impl<S: SchemaStore + ?Sized> SchemaStore for Arc<S> {
    fn get(&self, key: &str) -> io::Result<Option<String>> {
        (**self).get(key)
    }

    fn put(&self, key: &str, text: &str) -> io::Result<()> {
        (**self).put(key, text)
    }
}

/// One thread asks at a time, and one publishes. The others wait, and then use its answer.
pub(super) struct Store {
    store: Box<dyn SchemaStore>,
    asking: Mutex<Asking>,
    publishing: Mutex<Publishing>,
}

#[derive(Default)]
struct Asking {
    outage: Outage,
    misses: HashMap<Header, Miss>,
    rate: MissRate,
}

#[derive(Default)]
struct Miss {
    backoff: Backoff,
    /// What is wrong with the store's text, if it has one.
    fault: Option<String>,
}

#[derive(Default)]
struct Publishing {
    outage: Outage,
    done: HashSet<Header>,
}

impl Store {
    pub fn new(store: impl SchemaStore) -> Self {
        Self { store: Box::new(store), asking: Mutex::default(), publishing: Mutex::default() }
    }

    /// The store's schema for `header`, which `learned` then keeps.
    pub fn fetch(&self, header: Header, learned: &Learned) -> Result<Option<Arc<Described>>> {
        let Asking { outage, misses, rate } = &mut *locked(&self.asking);
        if let Some(described) = learned.described(header) {
            return Ok(Some(described));
        }
        if let Some(miss) = misses.get(&header).filter(|miss| miss.backoff.is_pausing(Instant::now())) {
            return miss.answer(header);
        }
        let unavailable = |why: &str| {
            let message = format_args!(
                "the schema store is needed for a message ({header}), and {why}; keep the message, and try it again later"
            );
            Error::new(ErrorKind::Unavailable, message)
        };
        if rate.is_exceeded(Instant::now()) {
            return Err(unavailable("has been asked for too many unknown headers in this second"));
        }
        let text = outage.call(|| self.store.get(&key(header))).map_err(|why| unavailable(&format!("fails: {why}")))?;
        let fault = match text.map(|text| Described::verified(header, &text)) {
            Some(Ok(described)) if described.memory() <= MAX_MEMORY => {
                let described = Arc::new(described);
                misses.remove(&header);
                learned.keep_fetched(described.clone());
                return Ok(Some(described));
            }
            Some(Ok(_)) => Some(format!("it would take more than {} MiB", MAX_MEMORY >> 20)),
            Some(Err(error)) => Some(error.to_string()),
            None => None,
        };
        if misses.len() == MAX_REMEMBERED {
            misses.clear();
        }
        let miss = misses.entry(header).or_default();
        miss.fault = fault;
        miss.backoff.fail(Instant::now());
        rate.count(Instant::now());
        miss.answer(header)
    }

    pub fn has_published(&self, header: Header) -> bool {
        locked(&self.publishing).done.contains(&header)
    }

    pub fn publish(&self, header: Header, text: &str) -> Result<()> {
        let Publishing { outage, done } = &mut *locked(&self.publishing);
        if done.contains(&header) {
            return Ok(());
        }
        check_size(text)?;
        outage.call(|| self.store.put(&key(header), text)).map_err(|why| {
            let message = format_args!(
                "the schema store must have a schema before its first message, and fails: {why}; try again later"
            );
            Error::new(ErrorKind::Unavailable, message)
        })?;
        if done.len() == MAX_REMEMBERED {
            done.clear();
        }
        done.insert(header);
        Ok(())
    }
}

impl Miss {
    fn answer(&self, header: Header) -> Result<Option<Arc<Described>>> {
        let Some(fault) = &self.fault else { return Ok(None) };
        // The message itself may be sound, so this must not look like a reason to skip it.
        let message = format_args!(
            "the schema store has a text under `{}` that cannot be used: {fault}; restore it, or restart the writer, \
             which stores it again",
            key(header)
        );
        Err(Error::new(ErrorKind::Unavailable, message))
    }
}

/// The last failure of the store, which stands as the answer during the pause after it.
#[derive(Default)]
struct Outage {
    backoff: Backoff,
    cause: String,
}

impl Outage {
    fn call<T>(&mut self, call: impl FnOnce() -> io::Result<T>) -> Result<T, &str> {
        if !self.backoff.is_pausing(Instant::now()) {
            match call() {
                Ok(answer) => {
                    *self = Self::default();
                    return Ok(answer);
                }
                Err(error) => self.cause = error.to_string(),
            }
            self.backoff.fail(Instant::now());
        }
        Err(&self.cause)
    }
}

fn key(header: Header) -> String {
    format!("{:08x}-{:010x}", header.id, header.fingerprint)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
