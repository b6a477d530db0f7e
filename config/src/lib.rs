//! Settings for tuplewire. Depend on the `tuplewire` crate, which re-exports them.

mod files;
mod keys;
mod registration;
mod sources;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use serde_json::Value;
use tuplewire_core::{Error, ErrorKind, Result};

use crate::keys::Key;

/// What a launcher needs to hand its settings to its workers. Not public API.
#[doc(hidden)]
pub mod internal {
    use super::{Result, Settings, invalid};
    pub use crate::files::{files_read, read_file};

    /// The entries of a map, or of text such as `a=1,b=2`.
    pub fn pairs(settings: &Settings, key: &str) -> Result<Vec<(String, String)>> {
        if let Some(serde_json::Value::Object(map)) = settings.value(key)? {
            return map.iter().map(|(name, value)| Ok((name.clone(), super::scalar(key, value)?))).collect();
        }
        let pair = |item: String| match item.rsplit_once('=') {
            Some((name, value)) => Ok((name.trim().to_owned(), value.to_owned())),
            None => Err(invalid(format_args!("`{key}` needs a map, or items such as `name=2`, and has {item:?}"))),
        };
        settings.list(key)?.into_iter().map(pair).collect()
    }

    pub fn settings_to_text(settings: &Settings) -> String {
        serde_json::json!(settings.values).to_string()
    }

    pub fn settings_from_text(text: &str) -> Result<Settings> {
        Ok(Settings { values: serde_json::from_str(text).map_err(invalid)? })
    }
}

/// Keys and values from a YAML file, the environment or flags.
///
/// Tuplewire's keys start with `tuplewire.`, and Storm's keys for the same things are read too.
/// Any other key is yours, for your components to read.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    values: BTreeMap<String, Value>,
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
        self.values.insert(stored_key(key)?, Value::String(value.to_string()));
        Ok(self)
    }

    /// The value of a key, parsed. `None` if it is missing or null.
    ///
    /// # Errors
    /// If the value is a list or a map, or does not parse.
    pub fn get<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        let Some(value) = self.value(key)? else { return Ok(None) };
        let text = scalar(key, value)?;
        // The second try is for `True` and ` 3 `, which a string would rather keep as they are.
        let parsed = text.parse().or_else(|_| text.trim().to_lowercase().parse());
        parsed.map(Some).map_err(|why| invalid(format_args!("`{key}` cannot be {text:?}: {why}")))
    }

    /// The items of a list, or of text with commas. Empty if the key is missing or null.
    ///
    /// # Errors
    /// If the value or an item is a map.
    pub fn list(&self, key: &str) -> Result<Vec<String>> {
        match self.value(key)? {
            None => Ok(Vec::new()),
            Some(Value::Array(items)) => items.iter().map(|item| scalar(key, item)).collect(),
            Some(text) => Ok(split(&scalar(key, text)?).map(str::to_owned).collect()),
        }
    }

    /// The keys that have a value. Tuplewire's are in its own spelling.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    fn value(&self, key: &str) -> Result<Option<&Value>> {
        Ok(self.values.get(&stored_key(key)?).filter(|value| !value.is_null()))
    }
}

fn stored_key(key: &str) -> Result<String> {
    match keys::classify(key).map_err(invalid)? {
        Key::Ours(own) => Ok(own),
        Key::Ignored | Key::Other => Ok(key.to_owned()),
    }
}

fn scalar(key: &str, value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        _ => Err(invalid(format_args!("`{key}` needs a single value here, not a list, a map or null"))),
    }
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Settings, message)
}

/// Shows the keys alone, since users keep passwords in their values.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.keys()).finish()
    }
}
