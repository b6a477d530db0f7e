//! The paths in a checkpoint directory, and its small files.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tuplewire_core::{Codec, DecodeOwned};
use tuplewire_stream::{StreamReader, StreamWriter};

use super::manifest::{FORMAT, REGISTRY};
use super::{Checkpoint, Part, StateFile};
use crate::{Error, ErrorKind};

const EPOCH_PREFIX: &str = "epoch-";

#[derive(Clone)]
pub(crate) struct Directory(pub PathBuf);

/// Why a file cannot be used.
pub(super) enum Fault {
    /// It is missing or damaged, so an earlier checkpoint may take its place.
    Lost(String),
    /// It may well be sound, and to pass over it would lose state.
    Refused(Error),
}

impl Fault {
    pub fn of_io(path: &Path, why: &io::Error) -> Self {
        match why.kind() {
            io::ErrorKind::NotFound => Self::Lost(format!("{} is missing", path.display())),
            _ => Self::Refused(failure("read", path, why)),
        }
    }

    pub fn damaged(path: &Path, why: impl Display) -> Self {
        Self::Lost(format!("{} is damaged: {why}", path.display()))
    }

    fn into_error(self) -> Error {
        match self {
            Self::Lost(why) => Error::new(
                ErrorKind::Damaged,
                format_args!("{why}; all hosts must see the same checkpoint directory, and nothing else may change it"),
            ),
            Self::Refused(error) => error,
        }
    }
}

pub(super) fn failure(verb: &str, path: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::Damaged, format_args!("the checkpoint has failed: cannot {verb} {}: {why}", path.display()))
}

/// Makes a directory's entries survive a power cut.
pub(crate) fn sync(directory: &Path) -> io::Result<()> {
    File::open(directory)?.sync_all()
}

impl Directory {
    pub(super) fn of_epoch(&self, epoch: u64) -> PathBuf {
        self.0.join(format!("{EPOCH_PREFIX}{epoch:010}"))
    }

    pub(super) fn manifest(&self, epoch: u64) -> PathBuf {
        self.of_epoch(epoch).join("checkpoint.tw")
    }

    pub fn has_manifest(&self, epoch: u64) -> bool {
        self.manifest(epoch).exists()
    }

    pub(super) fn latest(&self) -> PathBuf {
        self.0.join("latest.tw")
    }

    pub fn path_of(&self, file: &StateFile) -> PathBuf {
        self.of_epoch(file.epoch).join(format!("task-{}-state-{}.tw", file.task_id, file.number))
    }

    fn part(&self, epoch: u64, worker: usize) -> PathBuf {
        self.of_epoch(epoch).join(format!("worker-{worker}.tmp"))
    }

    /// The epochs that have a directory, in order.
    pub(super) fn epochs(&self) -> Result<Vec<u64>, Error> {
        let entries = self.0.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let epoch_of = |entry: &fs::DirEntry| {
            let epoch = entry.file_name().to_str()?.strip_prefix(EPOCH_PREFIX)?.parse().ok()?;
            (entry.path() == self.of_epoch(epoch) && epoch < 1 << 62).then_some(epoch)
        };
        let mut epochs =
            Vec::from_iter(entries.map_err(|why| failure("list", &self.0, why))?.iter().filter_map(epoch_of));
        epochs.sort_unstable();
        Ok(epochs)
    }

    /// When an epoch was committed, and the bytes that a restore from it reads.
    pub fn time_and_size(&self, epoch: u64) -> Option<(SystemTime, u64)> {
        let time = self.manifest(epoch).metadata().ok()?.modified().ok()?;
        let states = self.read_manifest(epoch).ok()?.states;
        Some((time, states.iter().flat_map(|state| &state.files).map(|file| file.bytes).fold(0, u64::saturating_add)))
    }

    /// The manifest that the first worker has chosen to resume from.
    pub fn read_manifest(&self, epoch: u64) -> Result<Checkpoint, Error> {
        read(&self.manifest(epoch)).map_err(Fault::into_error)
    }

    /// Call it when the part's files are synced.
    pub fn write_part(&self, epoch: u64, worker: usize, part: &Part) -> Result<(), Error> {
        let directory = self.of_epoch(epoch);
        if !part.states.is_empty() || !directory.exists() {
            sync(&directory).map_err(|why| Fault::of_io(&directory, &why).into_error())?;
        }
        write(&self.part(epoch, worker), part).map(drop)
    }

    /// The parts of all workers as one. Their files are removed.
    pub(super) fn take_parts(&self, epoch: u64, workers: usize) -> Result<Part, Error> {
        let mut all = Part::default();
        for path in (0..workers).map(|worker| self.part(epoch, worker)) {
            let part: Part = read(&path).map_err(Fault::into_error)?;
            all.states.extend(part.states);
            all.frontiers.extend(part.frontiers);
            all.has_emitted |= part.has_emitted;
            fs::remove_file(&path).map_err(|why| failure("remove", &path, why))?;
        }
        all.states.sort_by(|one, other| {
            (&one.component, &one.name, one.task).cmp(&(&other.component, &other.name, other.task))
        });
        Ok(all)
    }
}

fn write(path: &Path, value: &impl Codec) -> Result<File, Error> {
    let file = File::create(path).map_err(|why| failure("create", path, why))?;
    let mut out = StreamWriter::new(file, &REGISTRY);
    let written = out.write(&FORMAT).and_then(|()| out.write(value));
    written.and(out.finish()).map_err(|why| failure("write", path, why))
}

/// After a crash the file is there whole, or as it was before.
pub(super) fn write_atomically(path: &Path, value: &impl Codec) -> Result<(), Error> {
    let temporary = path.with_extension("tmp");
    let moved = write(&temporary, value)?.sync_all().and_then(|()| fs::rename(&temporary, path));
    moved.and_then(|()| sync(path.parent().unwrap_or(path))).map_err(|why| failure("write", path, why))
}

pub(super) fn read<T: DecodeOwned>(path: &Path) -> Result<T, Fault> {
    let bytes = fs::read(path).map_err(|why| Fault::of_io(path, &why))?;
    let mut input = StreamReader::new(&bytes[..], &REGISTRY);
    let ended = || Fault::damaged(path, "it ends too early");
    let format: u32 = input.read().map_err(|why| Fault::damaged(path, why))?.ok_or_else(ended)?;
    if format != FORMAT {
        return Err(Fault::Refused(Error::config(format_args!(
            "{} has the checkpoint format {format}, and this release knows only {FORMAT}; upgrade tuplewire",
            path.display()
        ))));
    }
    input.read().map_err(|why| Fault::damaged(path, why))?.ok_or_else(ended)
}
