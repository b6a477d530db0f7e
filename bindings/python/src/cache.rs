//! A bounded map that threads share.

use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;
use pyo3::PyResult;

/// A program meets a few versions of each type. Input can bring any number.
const MAX_ENTRIES: usize = 1024;

pub struct Cache<K, V>(RwLock<HashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// No lock is held while `make` runs or a value is dropped, since Python may let another thread run then.
    pub fn get(&self, key: K, make: impl FnOnce() -> PyResult<V>) -> PyResult<V> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        if let Some(value) = known {
            return Ok(value);
        }
        let value = make()?;
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let forgotten = (entries.len() == MAX_ENTRIES).then(|| std::mem::take(&mut *entries));
        let replaced = entries.insert(key, value.clone());
        drop((entries, forgotten, replaced));
        Ok(value)
    }
}
