//! Settings for tuplewire. Depend on the `tuplewire` crate, which re-exports them.

mod files;
mod flatten;
mod keys;
mod registration;
mod scalars;
mod sources;
mod storm;
mod yaml;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use serde_json::Value;
use tuplewire_core::{Error, ErrorKind, Result};

use crate::keys::{Key, PARALLELISM};

/// What a launcher needs to hand its settings to its workers. Not public API.
#[doc(hidden)]
pub mod internal {
    use super::{Result, Settings, invalid};
    pub use crate::files::{files_read, read_file};

    /// The entries of a map, or of text such as `a=1,b=2`.
    pub fn pairs(settings: &Settings, key: &str) -> Result<Vec<(String, String)>> {
        let entries = settings.entries(key)?.into_iter();
        entries.map(|(name, value)| super::scalar(&format!("{key}.{name}"), &value).map(|text| (name, text))).collect()
    }

    /// Whether `tuplewire.workers` was given under Storm's key, and so yields to a list of hosts.
    pub fn has_storms_workers(settings: &Settings) -> bool {
        settings.has_storms_workers
    }

    pub fn settings_to_text(settings: &Settings) -> String {
        serde_json::json!(settings.values).to_string()
    }

    pub fn settings_from_text(text: &str) -> Result<Settings> {
        Ok(Settings { values: serde_json::from_str(text).map_err(invalid)?, has_storms_workers: false })
    }
}

/// Keys and values from a YAML file, the environment or flags.
///
/// The keys of tuplewire start with `tuplewire.`, and Storm's keys for the same things are read too.
/// Any other key is yours, for your components to read.
///
/// ```
/// # use tuplewire_config::Settings;
/// let settings = Settings::from_yaml("tuplewire.workers: 4\nshop.currency: EUR")?;
/// assert_eq!(settings.get::<usize>("tuplewire.workers")?, Some(4));
/// assert_eq!(settings.get::<String>("shop.currency")?.as_deref(), Some("EUR"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Settings {
    /// Every single value is null, or its text as it was typed.
    values: BTreeMap<String, Value>,
    has_storms_workers: bool,
}

impl Settings {
    /// No settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one key, over any value that it had. A list is written with commas.
    ///
    /// # Errors
    /// If the key starts with `tuplewire.` and is not one of tuplewire's.
    pub fn set(mut self, key: &str, value: impl Display) -> Result<Self> {
        self.insert(key, Value::String(value.to_string()))?;
        Ok(self)
    }

    /// The value of a key, parsed. `None` if it is missing or null.
    ///
    /// A `String` gets the value as it was typed. Numbers and `bool` also take YAML's spellings, such as `0x1F` and `yes`.
    ///
    /// # Errors
    /// If the value is a list or a map, or does not parse.
    pub fn get<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        self.value(key)?.map(|value| parse(key, &value)).transpose()
    }

    /// The items of a list, or of text with commas. Empty if the key is missing or null.
    ///
    /// # Errors
    /// If the value or an item is a map.
    pub fn list(&self, key: &str) -> Result<Vec<String>> {
        match self.value(key)? {
            None => Ok(Vec::new()),
            Some(Value::Array(items)) => items.iter().map(|item| scalar(key, item)).collect(),
            Some(text) => Ok(split(&scalar(key, &text)?).map(str::to_owned).collect()),
        }
    }

    /// The keys that have a value. Tuplewire's are in its own spelling.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    fn value(&self, key: &str) -> Result<Option<Value>> {
        let value = match keys::classify(key).map_err(invalid)? {
            Key::Ours(own) | Key::Storms(own) => self.values.get(&own).cloned(),
            Key::Parallelism(name) => self.entries(PARALLELISM)?.remove(&name),
            Key::Ackers | Key::Ignored | Key::Other => self.values.get(key).cloned(),
        };
        Ok(value.filter(|value| !value.is_null()))
    }

    fn entries(&self, key: &str) -> Result<BTreeMap<String, Value>> {
        if let Some(Value::Object(map)) = self.value(key)? {
            return Ok(map.into_iter().collect());
        }
        let entry = |item: String| match item.rsplit_once('=') {
            Some((name, value)) => Ok((name.trim().to_owned(), value.into())),
            None => Err(invalid(format_args!("`{key}` needs a map, or items such as `name=2`, and has {item:?}"))),
        };
        self.list(key)?.into_iter().map(entry).collect()
    }

    /// Every source sets its keys through this.
    fn insert(&mut self, key: &str, value: Value) -> Result<()> {
        let class = keys::classify(key).map_err(invalid)?;
        if let Key::Ours(own) | Key::Storms(own) = &class
            && own == storm::WORKERS
        {
            self.has_storms_workers = matches!(class, Key::Storms(_));
        }
        let (stored, value) = match class {
            Key::Ours(own) => (own, value),
            Key::Storms(own) => (own.clone(), storm::translated(&own, value)),
            Key::Ackers => {
                self.values.extend(storm::tracking(key, &value)?);
                (key.to_owned(), value)
            }
            Key::Parallelism(name) => {
                (PARALLELISM.to_owned(), self.entries(PARALLELISM)?.into_iter().chain([(name, value)]).collect())
            }
            Key::Ignored | Key::Other => (key.to_owned(), value),
        };
        self.values.insert(stored, value);
        // Most files of Storm have a number of workers, which says nothing about a cluster of ours.
        if self.has_storms_workers && self.list("tuplewire.hosts").is_ok_and(|hosts| !hosts.is_empty()) {
            self.values.remove(storm::WORKERS);
        }
        Ok(())
    }
}

fn parse<T: FromStr<Err: Display>>(key: &str, value: &Value) -> Result<T> {
    let text = scalar(key, value)?;
    scalars::parse(&text).map_err(|why| invalid(format_args!("`{key}` cannot be {text:?}: {why}")))
}

fn scalar(key: &str, value: &Value) -> Result<String> {
    let text = value.as_str().map(str::to_owned);
    text.ok_or_else(|| invalid(format_args!("`{key}` needs a single value here, not a list, a map or null")))
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Settings, message)
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

/// Shows the keys alone, since users keep passwords in their values.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.keys()).finish()
    }
}
