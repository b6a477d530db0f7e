//! From a file's nested maps to dotted keys. It refuses the slips that are valid YAML and would lose a setting of ours.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::keys::{self, Key, PREFIX};

/// The keys as they were spelled, with their values, in the order in which to set them.
pub fn entries(document: Map<String, Value>) -> Result<Vec<(String, Value)>, String> {
    let mut entries = Vec::new();
    add(String::new(), document, &mut entries)?;
    // Our own spelling comes after Storm's, and wins where both are allowed.
    entries.sort_by_key(|(class, ..)| match class {
        Key::Ours(_) => 1,
        Key::Parallelism(_) => 2,
        _ => 0,
    });
    let mut seen = BTreeSet::new();
    for (class, key, value) in &entries {
        let name = match class {
            // A copy of Storm's defaults has null for what is not set.
            Key::Storms(_) if value.is_null() => continue,
            Key::Ours(own) | Key::Storms(own) => own,
            _ => key,
        };
        if !seen.insert(name) {
            return Err(set_twice(name));
        }
    }
    Ok(entries.into_iter().map(|(_, key, value)| (key, value)).collect())
}

pub fn set_twice(key: &str) -> String {
    format!("`{key}` is set twice, perhaps in two spellings; keep one")
}

/// `prefix` is empty, or ends in a dot.
fn add(prefix: String, map: Map<String, Value>, entries: &mut Vec<(Key, String, Value)>) -> Result<(), String> {
    check_indentation(&prefix, &map)?;
    for (name, value) in map {
        let key = format!("{prefix}{name}");
        match (keys::classify(&key)?, value) {
            (Key::Ignored | Key::Other, Value::Object(nested)) => add(format!("{}.", key.trim_end()), nested, entries)?,
            (class, value) => {
                if !class.is_read() {
                    check_spelling(key.trim(), &value)?;
                }
                entries.push((class, key, value));
            }
        }
    }
    Ok(())
}

fn is_read(key: &str) -> bool {
    keys::classify(key).is_ok_and(|class| class.is_read())
}

/// A heading with nothing under it, beside a key that belongs there.
fn check_indentation(prefix: &str, map: &Map<String, Value>) -> Result<(), String> {
    let is_heading = |name: &str| keys::is_heading(&format!("{prefix}{name}"));
    for (heading, _) in map.iter().filter(|(name, value)| value.is_null() && is_heading(name)) {
        if let Some(name) = map.keys().find(|name| is_read(&format!("{prefix}{}.{name}", heading.trim_end()))) {
            return Err(format!("`{heading}:` has nothing under it; indent `{name}` with spaces to put it there"));
        }
    }
    Ok(())
}

/// A key that looks like the user's own, and was meant for us.
fn check_spelling(key: &str, value: &Value) -> Result<(), String> {
    let lower = key.to_lowercase();
    let heading = PREFIX.trim_end_matches('.');
    let inner = value.as_str().and_then(|text| text.split_once([':', '='])).map(|(inner, _)| inner);
    if (lower == heading && !value.is_null()) || inner.is_some_and(|inner| is_read(&format!("{key}.{inner}"))) {
        return Err(format!("`{key}` needs lines of `key: value` under it, with a space after each colon"));
    }
    match lower.strip_prefix(heading).and_then(|rest| rest.strip_prefix(['_', '-'])) {
        Some(name) if is_read(&format!("{PREFIX}{name}")) => Err(format!("in a file, `{key}` is `{PREFIX}{name}`")),
        _ => Ok(()),
    }
}
