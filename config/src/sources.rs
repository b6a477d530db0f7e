//! Where settings come from: YAML, the environment and flags.

use std::ffi::OsString;
use std::path::Path;

use tuplewire_core::Result;

use crate::files::{MAX_SIZE, read_file};
use crate::keys::{self, PREFIX};
use crate::{Settings, flatten, invalid, storm, yaml};

const FLAG_PREFIX: &str = "--tuplewire-";

impl Settings {
    /// Parses YAML, such as a `storm.yaml`. Nested maps become dotted keys.
    ///
    /// Storm's keys that mean nothing here are reported in one warning.
    ///
    /// # Errors
    /// If the text is not one YAML map, has one key twice, or has a `tuplewire.` key that is unknown or mistyped.
    pub fn from_yaml(text: &str) -> Result<Self> {
        if text.len() > MAX_SIZE {
            return Err(invalid(format_args!("the settings are larger than {} MiB", MAX_SIZE >> 20)));
        }
        let entries = flatten::entries(yaml::parse(text).map_err(invalid)?).map_err(invalid)?;
        let mut settings = Self::new();
        for (key, value) in &entries {
            // An entry of a map that the same file has given as a whole.
            if matches!(keys::classify(key), Ok(keys::Key::Parallelism(_))) && settings.value(key)?.is_some() {
                return Err(invalid(flatten::set_twice(key)));
            }
            settings.insert(key, value.clone())?;
        }
        storm::report_ignored(entries.iter().map(|(key, _)| key));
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
        Self::from_sources(arguments.collect::<Result<_>>()?, |name| std::env::var_os(name))
    }

    fn from_sources(
        arguments: Vec<String>,
        variable: impl Fn(&str) -> Option<OsString>,
    ) -> Result<(Self, Vec<String>)> {
        let mut given = Vec::new();
        for name in process_names() {
            let key = format!("TUPLEWIRE_{}", name.to_uppercase());
            if let Some(value) = variable(&key).filter(|value| !value.is_empty()) {
                let value =
                    value.into_string().map_err(|_| invalid(format_args!("the variable `{key}` is not UTF-8")))?;
                given.push((name.to_owned(), value));
            }
        }
        let mut arguments = arguments.into_iter();
        let mut rest = Vec::new();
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
            let key = format!("{PREFIX}{name}");
            keys::classify(&key).map_err(|_| invalid(keys::unknown(&name, process_names())))?;
            settings = settings.set(&key, value)?;
        }
        Ok((settings, rest))
    }
}

/// What a flag or a variable can set: every key, and the file.
fn process_names() -> impl Iterator<Item = &'static str> {
    keys::names().chain(["config"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_win_over_variables_which_win_over_the_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "topology.workers: 1\ntuplewire: {index: 1, threads: 1}").unwrap();
        let variable = |name: &str| match name {
            "TUPLEWIRE_CONFIG" => Some(file.path().into()),
            "TUPLEWIRE_WORKERS" | "TUPLEWIRE_INDEX" => Some("2".into()),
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
    fn a_flag_or_a_variable_meets_what_the_file_has() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "topology.workers: 1\ntuplewire.parallelism: {a: 1}").unwrap();
        let flags = [format!("--tuplewire-config={}", file.path().display()), "--tuplewire-parallelism.B-c=4".into()];
        let variable = |name: &str| (name == "TUPLEWIRE_HOSTS").then(|| "x:1,y:2".into());
        let expected = Settings::from_yaml("tuplewire: {hosts: 'x:1,y:2', parallelism: {a: 1, B-c: 4}}").unwrap();
        assert_eq!(Settings::from_sources(flags.into(), variable).unwrap().0, expected);
    }

    #[test]
    fn a_wrong_flag_is_named() {
        let error = |flag: &str| Settings::from_sources(vec![flag.to_owned()], |_| None).unwrap_err().to_string();
        assert!(error("--tuplewire-worker=2").contains("`workers`"));
        assert!(error("--tuplewire-workers").contains("needs a value"));
    }
}
