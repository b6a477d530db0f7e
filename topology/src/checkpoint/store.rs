//! The first worker's hold on a checkpoint directory: it chooses where to resume, commits, and removes what is old.
//!
//! An epoch's directory is made before the epoch begins, and the highest is never removed. So no number is used twice,
//! and nothing that a failed attempt has left, here or in a sink, can be taken for part of a later checkpoint.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;

use super::directory::{Fault, failure, read, write_atomically};
use super::state_file::verify;
use super::{Checkpoint, Directory, claims, lock, sync};
use crate::graph::Plan;
use crate::{Error, ErrorKind};

pub(crate) struct Store {
    directory: Directory,
    _lock: File,
    /// The one that was committed or resumed last.
    pub newest: Option<Checkpoint>,
    pub first_epoch: u64,
}

impl Store {
    pub fn open(directory: Directory, warn: impl Fn(String)) -> Result<Self, Error> {
        let lock = lock::for_commits(&directory)?;
        let epochs = directory.epochs()?;
        let mut committed = BTreeSet::from_iter(epochs.iter().copied().filter(|&it| directory.has_manifest(it)));
        // Without this note, a manifest that has gone would look like a checkpoint that was never finished.
        match read::<u64>(&directory.latest()) {
            Ok(0) => {}
            Ok(latest) => {
                committed.insert(latest);
            }
            Err(Fault::Lost(_)) if epochs.is_empty() && !directory.latest().exists() => {
                write_atomically(&directory.latest(), &0u64)?
            }
            Err(Fault::Lost(why)) if committed.is_empty() => return Err(nothing_usable(&directory, &[why])),
            Err(Fault::Lost(why)) => warn(format!("{why}; resuming from the newest checkpoint that is there")),
            Err(Fault::Refused(error)) => return Err(error),
        }
        let newest = newest_usable(&directory, &committed, warn)?;
        let last_committed = committed.last().copied().unwrap_or(0);
        let first_epoch = last_committed.max(epochs.last().copied().unwrap_or(0)) + 1;
        let store = Self { directory, _lock: lock, newest, first_epoch };
        // They may be what has filled the disk.
        for &unfinished in epochs.iter().filter(|&&epoch| epoch > last_committed) {
            store.remove_files_of(unfinished, &BTreeSet::new())?;
        }
        store.begin(first_epoch)?;
        Ok(store)
    }

    pub fn begin(&self, epoch: u64) -> Result<(), Error> {
        let path = self.directory.of_epoch(epoch);
        fs::create_dir(&path).and_then(|()| sync(&self.directory.0)).map_err(|why| failure("create", &path, why))
    }

    /// Call it when every worker has written what its tasks claim, as its part of the first epoch.
    pub fn check_claims(&self, plan: &Plan, warn: impl Fn(String)) -> Result<(), Error> {
        let claimed = self.directory.take_parts(self.first_epoch, plan.workers())?.states;
        claims::check(&claimed)?;
        let Some(saved) = &self.newest else { return Ok(()) };
        let Some(lost) = claims::unclaimed(&saved.states, &claimed) else { return Ok(()) };
        let found = format!("{} has state that no task claims: {lost}", self.directory.manifest(saved.epoch).display());
        if !plan.options().allow_state_loss {
            return Err(Error::config(format_args!(
                "{found}. Give the components, states and partitions their former names, or set \
                 `tuplewire.allow_state_loss` to drop it"
            )));
        }
        warn(format!("{found}. It is dropped, as `allow_state_loss` allows"));
        Ok(())
    }

    /// Call it when every worker has written its part. It is false if the epoch is given up, which is when it only
    /// repeats a `finish` that is committed already.
    pub fn commit(&mut self, plan: &Plan, epoch: u64, is_last: bool, is_drained: bool) -> Result<bool, Error> {
        let parts = self.directory.take_parts(epoch, plan.workers())?;
        claims::check(&parts.states)?;
        let was_finished = self.newest.as_ref().is_some_and(|newest| newest.is_finished) && !parts.has_emitted;
        if is_last && was_finished {
            return self.remove_files_of(epoch, &BTreeSet::new()).map(|()| false);
        }
        let is_finished = was_finished || (is_last && !is_drained);
        let mut frontiers = BTreeMap::new();
        for (bolt, frontier) in parts.frontiers {
            frontiers.entry(bolt).and_modify(|least| *least = frontier.min(*least)).or_insert(frontier);
        }
        let checkpoint =
            Checkpoint { topology: plan.graph.name.clone(), epoch, is_finished, states: parts.states, frontiers };
        write_atomically(&self.directory.manifest(epoch), &checkpoint)?;
        write_atomically(&self.directory.latest(), &epoch)?;
        let previous = self.newest.replace(checkpoint);
        self.keep_only(&Vec::from_iter(previous.iter().chain(&self.newest)), epoch).map(|()| true)
    }

    /// Removes all else from the epochs below `newest`.
    fn keep_only(&self, checkpoints: &[&Checkpoint], newest: u64) -> Result<(), Error> {
        let files = checkpoints.iter().flat_map(|checkpoint| checkpoint.files()).map(|it| self.directory.path_of(it));
        let manifests = checkpoints.iter().map(|checkpoint| self.directory.manifest(checkpoint.epoch));
        let kept = BTreeSet::from_iter(files.chain(manifests));
        for epoch in self.directory.epochs()?.into_iter().filter(|&epoch| epoch < newest) {
            self.remove_files_of(epoch, &kept)?;
            // It fails for a directory that still has files, as it should.
            let _ = fs::remove_dir(self.directory.of_epoch(epoch));
        }
        Ok(())
    }

    fn remove_files_of(&self, epoch: u64, kept: &BTreeSet<std::path::PathBuf>) -> Result<(), Error> {
        let directory = self.directory.of_epoch(epoch);
        let remove = |entry: io::Result<fs::DirEntry>| {
            let path = entry?.path();
            let is_ours = path.extension().is_some_and(|extension| extension == "tw" || extension == "tmp");
            if is_ours && !kept.contains(&path) { fs::remove_file(path) } else { Ok(()) }
        };
        let removed = directory.read_dir().and_then(|mut entries| entries.try_for_each(remove));
        removed.map_err(|why| failure("remove the old files in", &directory, why))
    }
}

fn newest_usable(
    directory: &Directory,
    committed: &BTreeSet<u64>,
    warn: impl Fn(String),
) -> Result<Option<Checkpoint>, Error> {
    let mut faults = Vec::new();
    for &epoch in committed.iter().rev() {
        match read_and_verify(directory, epoch) {
            Ok(checkpoint) => {
                if !faults.is_empty() {
                    let faults = faults.join("; ");
                    warn(format!("{faults}. Resuming from the earlier checkpoint of epoch {epoch} instead"));
                }
                return Ok(Some(checkpoint));
            }
            Err(Fault::Lost(why)) => faults.push(why),
            Err(Fault::Refused(error)) => return Err(error),
        }
    }
    faults.dedup();
    if faults.is_empty() { Ok(None) } else { Err(nothing_usable(directory, &faults)) }
}

fn read_and_verify(directory: &Directory, epoch: u64) -> Result<Checkpoint, Fault> {
    let path = directory.manifest(epoch);
    let checkpoint: Checkpoint = read(&path)?;
    if checkpoint.epoch != epoch {
        return Err(Fault::damaged(&path, format_args!("it is the manifest of epoch {}", checkpoint.epoch)));
    }
    for file in checkpoint.files() {
        verify(directory, file)?;
    }
    Ok(checkpoint)
}

fn nothing_usable(directory: &Directory, faults: &[String]) -> Error {
    let message = format_args!(
        "no checkpoint is complete: {}. Restore the files, or remove {} to start from nothing",
        faults.join("; "),
        directory.0.display()
    );
    Error::new(ErrorKind::Damaged, message)
}
