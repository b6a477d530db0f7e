//! The sender's proof: it reads its own bytes back, and compares the two values.

mod compare;
mod debug;
mod difference;
mod digest;
mod locate;
mod path;
mod postcard_gaps;
mod refusal;
mod sieve;
mod trial;

use std::any::type_name;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire_core::internal::{Budget, Comparers, short_type_name};
use tuplewire_core::{Result, warn};

use self::compare::{Sent, Skipped};
use self::digest::Order;
use crate::format::Format;
use crate::walk::Node;

/// The bytes of `value`, if they read back equal. It is paid for from `budget` as the receiver will pay.
#[inline]
pub fn proven_payload<T>(format: Format, value: &T, comparers: Comparers<T>, budget: &mut Budget) -> Result<Vec<u8>>
where
    T: Serialize + DeserializeOwned,
{
    let root = Node::new(value, *budget);
    // First, because it is the only one of the passes over `value` that minds the depth limit.
    let digest = root.walk(Order::Everywhere).map_err(|failure| refusal::at_its_place(&root, failure))?;
    let sent = Sent { value, comparers, budget: *budget, digest };
    let proven = trial::try_format(&sent, format).map_err(|mismatch| refusal::explain(&sent, format, mismatch))?;
    if let Some(skipped) = proven.skipped {
        warn_of_skipped(type_name::<T>(), skipped);
    }
    *budget = proven.budget;
    Ok(proven.payload)
}

/// Warns once for each type.
#[cold]
fn warn_of_skipped(rust_name: &'static str, skipped: Skipped) {
    static WARNED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    if !WARNED.lock().unwrap_or_else(PoisonError::into_inner).insert(rust_name) {
        return;
    }
    let name = short_type_name(rust_name);
    match skipped {
        Skipped::Field(field) => warn(format_args!(
            "`{name}` travels by the serde fallback without `{field}`, which arrives as its default; if the receiver \
             needs that field, remove its `#[serde(skip)]`, or have `Serialize` write it"
        )),
        Skipped::Unnamed => warn(format_args!(
            "`{name}` arrives unequal by the serde fallback, perhaps only in a `#[serde(skip)]` field; derive `Debug` \
             for it and for the types in it, so that the sender can tell"
        )),
    }
}
