//! Fills a task's table from the shares that were saved, whatever tasks and types they were saved by.

use std::hash::Hash;

use tuplewire_core::internal::{Datum, Entry, RawRegistry, Schema};
use tuplewire_core::{DecodeOwned, Registry};
use tuplewire_stream::Record;

use super::placement::Placement;
use super::table::{Lookup, Table};
use crate::Error;
use crate::checkpoint::{Content, Directory, SavedState, StateFile, StateReader};
use crate::graph::quoted;

pub(super) struct Restore<'a, K, V> {
    pub directory: &'a Directory,
    pub registry: &'a Registry,
    pub placement: &'a Placement,
    /// As the state would be saved now.
    pub content: &'a Content,
    /// That of `(K, V)`.
    pub entry: &'a Entry,
    pub may_drop_fields: bool,
    pub table: &'a mut Table<K, V>,
}

impl<K: DecodeOwned + Hash + Eq, V: DecodeOwned> Restore<'_, K, V> {
    /// Returns the files that later epochs can add to, which are none unless nothing has changed about the state.
    pub fn run<'s>(mut self, shares: impl Iterator<Item = &'s SavedState>) -> Result<Vec<StateFile>, Error> {
        let mut own_files = Vec::new();
        for share in shares.filter(|share| share.is_keyed()) {
            if !self.may_have_own_keys(share) {
                continue;
            }
            if share.content != *self.content {
                self.refuse_loss(share)?;
                self.convert(share)?;
            } else if share.tasks as usize == self.placement.tasks {
                let whole = share.files.first().map_or(0, |whole| whole.entries.min(whole.bytes));
                self.table.reserve(whole as usize);
                self.replay(share, |_| Ok(true))?;
                self.table.forget_changes();
                own_files.clone_from(&share.files);
            } else {
                let placement = self.placement;
                self.replay(share, |key| Ok(placement.task_of(key)? == placement.index))?;
            }
        }
        Ok(own_files)
    }

    /// Each task has one range of hashes, so keys that hash as they did can come only from ranges that meet ours.
    fn may_have_own_keys(&self, share: &SavedState) -> bool {
        let hashing = |content: &Content| match content {
            Content::Keyed { key_fields, key_header, .. } => Some((*key_fields, key_header.clone())),
            Content::Positions { .. } => None,
        };
        let [task, tasks] = [self.placement.index, self.placement.tasks].map(|number| number as u64);
        let [old_task, old_tasks] = [share.task, share.tasks].map(u64::from);
        if self.placement.key_fields() == 0 {
            return task == 0 && !share.files.is_empty();
        }
        hashing(&share.content) != hashing(self.content)
            || (old_task * tasks < (task + 1) * old_tasks && task * old_tasks < (old_task + 1) * tasks)
    }

    /// Applies the files of today's types, the oldest first.
    fn replay(&mut self, share: &SavedState, is_own: impl Fn(&K) -> Result<bool, Error>) -> Result<(), Error> {
        for (position, file) in share.files.iter().enumerate() {
            let mut input = StateReader::open(self.directory, file, self.registry)?;
            for _ in 0..file.removed {
                if let Lookup::Found(bucket) = self.table.look_up(&input.read::<K>()?) {
                    self.table.remove(bucket);
                }
            }
            for _ in 0..file.entries {
                let (key, value) = input.read::<(K, V)>()?;
                if !is_own(&key)? {
                    continue;
                }
                match self.table.look_up(&key) {
                    Lookup::Absent(hash) => _ = self.table.add(hash, key, value),
                    Lookup::Found(_) if position == 0 => return Err(self.collision(file)),
                    Lookup::Found(bucket) => *self.table.value_mut(bucket) = value,
                }
            }
        }
        Ok(())
    }

    /// The next checkpoints would lack a dropped field for good, so a warning is not enough.
    fn refuse_loss(&self, share: &SavedState) -> Result<(), Error> {
        let Some(whole) = share.files.first().filter(|whole| whole.entries > 0 && !self.may_drop_fields) else {
            return Ok(());
        };
        let dropped = StateReader::open(self.directory, whole, self.registry)?.with_record(|record| {
            let Some(text) = record.schema_text() else { return Ok(Vec::new()) };
            RawRegistry(self.registry).dropped_by(self.entry, record.header(), text)
        })?;
        if dropped.is_empty() {
            return Ok(());
        }
        Err(Error::config(format_args!(
            "this program lacks {}, which the checkpoint has. Put that back, or set `tuplewire.allow_state_loss` to drop it",
            quoted(dropped.iter()),
        )))
    }

    /// Reads files of other types, the newest first. Keys are compared as they were written, so that a later value of
    /// one key is not mistaken for a second key that has become equal to it. Outdated values are never converted.
    fn convert(&mut self, share: &SavedState) -> Result<(), Error> {
        let mut outdated = foldhash::HashSet::<Datum>::default();
        for (position, file) in share.files.iter().enumerate().rev() {
            let mut input = StateReader::open(self.directory, file, self.registry)?;
            let removed = (0..file.removed).map(|_| input.with_record(|record| written_key(&record, false)));
            let removed = removed.collect::<Result<Vec<_>, _>>()?;
            for _ in 0..file.entries {
                let entry = input.with_record(|record| {
                    let is_current = match position {
                        0 => outdated.is_empty() || !outdated.contains(&written_key(&record, true)?),
                        _ => outdated.insert(written_key(&record, true)?),
                    };
                    is_current.then(|| record.decode::<(K, V)>()).transpose()
                })?;
                if let Some((key, value)) = entry
                    && self.placement.task_of(&key)? == self.placement.index
                {
                    let Lookup::Absent(hash) = self.table.look_up(&key) else { return Err(self.collision(file)) };
                    self.table.add(hash, key, value);
                }
            }
            outdated.extend(removed);
        }
        Ok(())
    }

    fn collision(&self, file: &StateFile) -> Error {
        Error::config(format_args!(
            "two saved keys of {} would become one `{}`, and one of their values would be lost. The second is in {}. \
             Keep what tells them apart in the key's type",
            self.placement.state(),
            tuplewire_core::internal::short_type_name(std::any::type_name::<K>()),
            self.directory.path_of(file).display(),
        ))
    }
}

/// The key of an entry or a removed key, in a form that is equal for keys that were equal to their writer.
fn written_key(record: &Record<'_>, is_entry: bool) -> tuplewire_core::Result<Datum> {
    let schema: &Schema = &*record.schema(record.header())?;
    let mut key = Datum::decode(schema, record.body(), 0, record.registry().limits(), None)?;
    let mut shape = &schema.root;
    if is_entry && let (Datum::Items(pair), Some(first)) = (&mut key, shape.children().first()) {
        (key, shape) = (pair.swap_remove(0), first);
    }
    key.canonicalize(schema, shape).map(|()| key)
}
