//! Compares the state that tasks have asked for with the state that was saved.

use std::collections::{BTreeMap, BTreeSet};

use super::{Content, SavedState};
use crate::Error;

/// More would not fit a message.
const MAX_LISTED: usize = 10;

/// Refuses claims with which a checkpoint could not be restored.
pub(super) fn check(claims: &[SavedState]) -> Result<(), Error> {
    let mut owners = BTreeMap::new();
    let mut holders = BTreeMap::<_, u32>::new();
    for state @ SavedState { component, name, task, tasks, content, .. } in claims {
        for partition in state.partitions() {
            if let Some(other) = owners.insert((component, name, partition), task) {
                return Err(Error::config(format_args!(
                    "the tasks {other} and {task} of `{component}` both claim the partition {partition:?} of `{name}`; \
                     share the partitions out by `Task::index` and `Task::count`"
                )));
            }
        }
        if let Content::Keyed { key_fields, .. } = content {
            let needed = if *key_fields == 0 { 1 } else { *tasks };
            let count = holders.entry((component, name, needed)).or_default();
            if *task < needed {
                *count += 1;
            }
        }
    }
    match holders.into_iter().find(|((.., needed), found)| found < needed) {
        Some(((component, name, _), _)) => Err(Error::config(format_args!(
            "only some tasks of `{component}` ask for the keyed state `{name}`, so keys would be lost; ask in every task, and stop all hosts for an upgrade that adds a state"
        ))),
        None => Ok(()),
    }
}

/// A list of what was saved and is not claimed, if there is any.
pub(super) fn unclaimed(saved: &[SavedState], claims: &[SavedState]) -> Option<String> {
    let claimed = names(claims.iter());
    let lost = &names(saved.iter().filter(|state| !state.files.is_empty())) - &claimed;
    let mut list = Vec::from_iter(lost.iter().take(MAX_LISTED).cloned());
    if lost.len() > MAX_LISTED {
        list.push(format!("{} more", lost.len() - MAX_LISTED));
    }
    (!list.is_empty()).then(|| list.join(", "))
}

fn names<'s>(states: impl Iterator<Item = &'s SavedState>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for state @ SavedState { component, name, .. } in states {
        if state.is_keyed() {
            names.insert(format!("the keyed state `{name}` of `{component}`"));
        }
        for partition in state.partitions() {
            names.insert(format!("the position of {partition:?} in `{name}` of `{component}`"));
        }
    }
    names
}
