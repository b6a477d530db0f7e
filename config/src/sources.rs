//! Where settings come from: YAML, the environment and flags.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde_json::Value;
use tuplewire_core::Result;

use crate::files::{MAX_SIZE, read_file};
use crate::keys::{self, Key, PREFIX};
use crate::{Settings, invalid};

const FLAG_PREFIX: &str = "--tuplewire-";

impl Settings {
    /// Parses YAML, such as a `storm.yaml`. Nested maps become dotted keys.
    ///
    /// Storm's keys that mean nothing here are reported in one warning.
    ///
    /// # Errors
    /// If the text is not a YAML map, has one key twice, or has an unknown `tuplewire.` key.
    pub fn from_yaml(text: &str) -> Result<Self> {
        if text.len() > MAX_SIZE {
            return Err(invalid(format_args!("the settings are larger than {} MiB", MAX_SIZE >> 20)));
        }
        // No snippets: the lines around a mistake may hold a password.
        let options = serde_saphyr::options! { with_snippet: false };
        let document: Option<BTreeMap<String, Value>> = serde_saphyr::from_str_with_options(text, options)
            .map_err(|why| invalid(format_args!("the settings are not a YAML map of `key: value`: {why}")))?;
        let mut settings = Self::new();
        let mut ignored = BTreeSet::new();
        let mut open: Vec<_> = document.into_iter().flatten().collect();
        while let Some((key, value)) = open.pop() {
            let stored = match (keys::classify(&key).map_err(invalid)?, value) {
                (Key::Other | Key::Ignored, Value::Object(nested)) => {
                    open.extend(nested.into_iter().map(|(inner, value)| (format!("{key}.{inner}"), value)));
                    continue;
                }
                (Key::Ours(own), value) => (own, value),
                (class, value) => {
                    ignored.extend(matches!(class, Key::Ignored).then(|| key.clone()));
                    (key.clone(), value)
                }
            };
            if settings.values.insert(stored.0.clone(), stored.1).is_some() {
                return Err(invalid(format_args!("`{}` is set twice, perhaps in two spellings; keep one", stored.0)));
            }
        }
        report_once(ignored);
        Ok(settings)
    }

    /// Reads a YAML file. In the set-up of a worker process, it gives what the launcher has read from that path.
    ///
    /// # Errors
    /// As [`from_yaml`](Self::from_yaml), or if the file cannot be read as UTF-8.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let settings = read_file(path).map_err(invalid).and_then(|text| Self::from_yaml(&text));
        settings.map_err(|why| invalid(format_args!("{}: {why}", path.display())))
    }

    /// Reads the settings of this process, and returns them with the arguments that are not settings.
    ///
    /// Later sources win: the file named by `--tuplewire-config` or `TUPLEWIRE_CONFIG`, then variables
    /// such as `TUPLEWIRE_MAX_PENDING`, then flags such as `--tuplewire-max-pending=100`.
    ///
    /// # Errors
    /// As [`from_file`](Self::from_file), or if a flag is unknown or lacks its value.
    pub fn from_process() -> Result<(Self, Vec<String>)> {
        let arguments = std::env::args_os().skip(1).map(|argument| {
            argument.into_string().map_err(|argument| invalid(format_args!("the argument {argument:?} is not UTF-8")))
        });
        Self::from_sources(arguments.collect::<Result<_>>()?, |name| std::env::var(name).ok())
    }

    fn from_sources(arguments: Vec<String>, variable: impl Fn(&str) -> Option<String>) -> Result<(Self, Vec<String>)> {
        let variables = process_names().filter_map(|name| {
            let value = variable(&format!("TUPLEWIRE_{}", name.to_uppercase())).filter(|value| !value.is_empty())?;
            Some((name.to_owned(), value))
        });
        let mut given: Vec<_> = variables.collect();
        let (mut arguments, mut rest) = (arguments.into_iter(), Vec::new());
        while let Some(argument) = arguments.next() {
            match argument.strip_prefix(FLAG_PREFIX).map(|flag| (flag, flag.split_once('='))) {
                Some((_, Some((name, value)))) => given.push((name.to_owned(), value.to_owned())),
                Some((name, None)) => {
                    let value = arguments.next().ok_or_else(|| invalid(format_args!("`{argument}` needs a value")))?;
                    given.push((name.to_owned(), value));
                }
                None if argument == "--" => rest.extend([argument].into_iter().chain(arguments.by_ref())),
                None => rest.push(argument),
            }
        }
        let (files, values): (Vec<_>, Vec<_>) = given.into_iter().partition(|(name, _)| name == "config");
        let mut settings = files.last().map_or_else(|| Ok(Self::new()), |(_, path)| Self::from_file(path))?;
        for (name, value) in values {
            let set = settings.set(&format!("{PREFIX}{name}"), value);
            settings = set.map_err(|_| invalid(keys::unknown(&name, process_names())))?;
        }
        Ok((settings, rest))
    }
}

/// What a flag or a variable can set: every key, and the file.
fn process_names() -> impl Iterator<Item = &'static str> {
    keys::names().chain(["config"])
}

fn report_once(mut ignored: BTreeSet<String>) {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut reported = REPORTED.lock().unwrap_or_else(PoisonError::into_inner);
    ignored.retain(|key| reported.insert(key.clone()));
    if !ignored.is_empty() {
        tuplewire_core::warn_at_start(format_args!("these keys of Storm mean nothing here: {ignored:?}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_win_over_variables_which_win_over_the_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "topology.workers: 1\ntuplewire: {index: 1, threads: 1}").unwrap();
        let variable = |name: &str| match name {
            "TUPLEWIRE_CONFIG" => Some(file.path().display().to_string()),
            "TUPLEWIRE_WORKERS" | "TUPLEWIRE_INDEX" => Some("2".to_owned()),
            _ => None,
        };
        let arguments = "a --tuplewire-workers 3 --tuplewire-hosts=x:1,y:2 -- --tuplewire-index=9";
        let (settings, rest) =
            Settings::from_sources(arguments.split(' ').map(str::to_owned).collect(), variable).unwrap();
        let number = |key| settings.get::<u32>(key).unwrap().unwrap();
        assert_eq!([number("tuplewire.threads"), number("tuplewire.index"), number("topology.workers")], [1, 2, 3]);
        assert_eq!(settings.list("tuplewire.hosts").unwrap(), ["x:1", "y:2"]);
        assert_eq!(rest, ["a", "--", "--tuplewire-index=9"]);
    }

    #[test]
    fn a_wrong_flag_is_named() {
        let error = |flag: &str| Settings::from_sources(vec![flag.to_owned()], |_| None).unwrap_err().to_string();
        assert!(error("--tuplewire-worker=2").contains("`workers`"));
        assert!(error("--tuplewire-workers").contains("needs a value"));
    }
}
