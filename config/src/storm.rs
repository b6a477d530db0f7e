//! Where Storm's keys differ from ours by more than their names.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde_json::Value;
use tuplewire_core::Result;

use crate::keys::{self, Key};
use crate::{parse, scalars};

pub const WORKERS: &str = "tuplewire.workers";

/// How many of the ignored keys the warning names.
const NAMED: usize = 6;

/// The value of our key `own`, for this value of Storm's.
pub fn translated(own: &str, value: Value) -> Value {
    let is_zero = value.as_str().is_some_and(|text| scalars::parse(text) == Ok(0u8));
    if own == "tuplewire.max_pending" && (is_zero || value.is_null()) { usize::MAX.to_string().into() } else { value }
}

/// The setting that a number of ackers amounts to. Null leaves the choice to Storm, and so to us.
pub fn tracking(key: &str, ackers: &Value) -> Result<Option<(String, Value)>> {
    let count = (!ackers.is_null()).then(|| parse::<u32>(key, ackers)).transpose()?;
    Ok(count.map(|count| ("tuplewire.tracking".to_owned(), (count > 0).to_string().into())))
}

/// Warns of those among `keys` that are Storm's and mean nothing here, unless this process has already.
pub fn report_ignored<'a>(keys: impl Iterator<Item = &'a String>) {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut reported = REPORTED.lock().unwrap_or_else(PoisonError::into_inner);
    let is_news = |key: &&String| matches!(keys::classify(key), Ok(Key::Ignored)) && reported.insert((*key).clone());
    let mut ignored = Vec::from_iter(keys.filter(is_news));
    // Nobody misses the settings of Storm's daemons, but those of a topology may matter.
    ignored.sort_by_key(|key| (!key.starts_with("topology."), *key));
    let names = Vec::from_iter(ignored.iter().take(NAMED).map(|key| format!("`{key}`"))).join(", ");
    match ignored.len() {
        0 => {}
        1..=NAMED => tuplewire_core::warn_at_start(format_args!("these keys of Storm mean nothing here: {names}")),
        all => tuplewire_core::warn_at_start(format_args!("{all} keys of Storm mean nothing here, such as {names}")),
    }
}
