//! Settings as pairs of strings.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The settings of a client and its serializers, under Java's keys or librdkafka's.
///
/// ```
/// # use tuplewire_kafka::Properties;
/// let properties = Properties::new().set("bootstrap.servers", "localhost:9092").set("linger.ms", 5);
/// assert_eq!(properties.get("linger.ms"), Some("5"));
/// ```
#[derive(Clone, Default)]
pub struct Properties {
    /// Each value, and whether anything has asked for it.
    values: BTreeMap<String, (String, Arc<AtomicBool>)>,
}

impl Properties {
    /// No settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one key. White space around the key and the value is dropped, as in Java.
    #[must_use]
    pub fn set(mut self, key: impl AsRef<str>, value: impl fmt::Display) -> Self {
        self.values.insert(key.as_ref().trim().to_owned(), (value.to_string().trim().to_owned(), Arc::default()));
        self
    }

    /// The value of a key. A key that a serializer has asked for is not reported as meaningless.
    pub fn get(&self, key: &str) -> Option<&str> {
        let (value, is_used) = self.values.get(key)?;
        is_used.store(true, Ordering::Relaxed);
        Some(value)
    }

    /// Each key, its value, and whether it has been asked for.
    #[cfg(feature = "client")]
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &str, bool)> {
        self.values
            .iter()
            .map(|(key, (value, is_used))| (key.as_str(), value.as_str(), is_used.load(Ordering::Relaxed)))
    }
}

impl<K: AsRef<str>, V: fmt::Display> FromIterator<(K, V)> for Properties {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        pairs.into_iter().fold(Self::new(), |properties, (key, value)| properties.set(key, value))
    }
}

impl<K: AsRef<str>, V: fmt::Display, const N: usize> From<[(K, V); N]> for Properties {
    fn from(pairs: [(K, V); N]) -> Self {
        pairs.into_iter().collect()
    }
}

/// Shows the keys alone, since the values hold passwords.
impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.values.keys()).finish()
    }
}
