//! The files of one task's keyed state: a whole copy, and then the changes of each epoch.
//!
//! A new whole copy replaces them before they hold twice what the state does. So a restore takes time in proportion to
//! the state, and each change is written about twice at most.

use tuplewire_core::Codec;

use super::table::Table;
use crate::checkpoint::{StateFile, StateWriter};

/// Every manifest lists all files, so few changes to a large state must not pile up without end.
const MAX_FILES: usize = 128;

/// What an epoch adds to the files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Addition {
    Nothing,
    Changes,
    /// It replaces them.
    Whole,
}

pub(super) fn addition<K, V>(files: &[StateFile], table: &Table<K, V>) -> Addition {
    let ([whole, changes @ ..], false) = (files, table.is_all_changed()) else { return Addition::Whole };
    let more = table.change_count() as u64;
    let records = more + files.iter().map(|file| file.removed + file.entries).sum::<u64>();
    let changed_bytes: u64 = changes.iter().map(|file| file.bytes).sum();
    if more == 0 {
        Addition::Nothing
    } else if records >= 2 * table.len() as u64 || changed_bytes >= whole.bytes || files.len() >= MAX_FILES {
        Addition::Whole
    } else {
        Addition::Changes
    }
}

pub(super) fn write<K: Codec, V: Codec>(
    addition: Addition,
    table: &Table<K, V>,
    out: &mut StateWriter,
) -> tuplewire_core::Result<()> {
    if addition == Addition::Whole {
        return table.iter().try_for_each(|entry| out.add_entry(entry));
    }
    for key in table.take_removed().iter() {
        out.add_removed(key)?;
    }
    table.changed().try_for_each(|entry| out.add_entry(entry))
}
