//! The stream files that hold the state itself, under the user's registry.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::PathBuf;

use tuplewire_core::{Codec, DecodeOwned, Registry};
use tuplewire_stream::{Record, StreamReader, StreamWriter};

use super::directory::{Fault, failure};
use super::{Directory, StateFile};
use crate::{Error, ErrorKind};

/// Measures what passes through it.
struct Checksummed<W> {
    sink: W,
    bytes: u64,
    crc32: crc32fast::Hasher,
}

impl<W> Checksummed<W> {
    fn new(sink: W) -> Self {
        Self { sink, bytes: 0, crc32: crc32fast::Hasher::new() }
    }
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.sink.write(bytes)?;
        self.bytes += count as u64;
        self.crc32.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

/// Checks that a file is the one that its manifest lists, without decoding it.
pub(super) fn verify(directory: &Directory, file: &StateFile) -> Result<(), Fault> {
    let path = directory.path_of(file);
    let mut found = Checksummed::new(io::sink());
    let copied =
        File::open(&path).and_then(|input| io::copy(&mut BufReader::with_capacity(1 << 18, input), &mut found));
    match copied.map_err(|why| Fault::of_io(&path, &why))? {
        bytes if bytes != file.bytes => {
            Err(Fault::damaged(&path, format_args!("it has {bytes} bytes, not {}", file.bytes)))
        }
        _ if found.crc32.finalize() != file.crc32 => Err(Fault::damaged(&path, "it fails its checksum")),
        _ => Ok(()),
    }
}

pub(crate) struct StateWriter {
    out: StreamWriter<Checksummed<File>>,
    path: PathBuf,
    file: StateFile,
}

/// A file that is written, and may not be on the disk yet. A task leaves that wait to another thread.
pub(crate) struct Unsynced(File, PathBuf);

impl StateWriter {
    /// Writes the file that `fill` makes. Its removed keys must come before its entries.
    pub fn write(
        directory: &Directory,
        (epoch, task_id, number): (u64, u32, u32),
        registry: &Registry,
        fill: impl FnOnce(&mut Self) -> tuplewire_core::Result<()>,
    ) -> Result<(StateFile, Unsynced), Error> {
        let file = StateFile { epoch, task_id, number, removed: 0, entries: 0, bytes: 0, crc32: 0 };
        let path = directory.path_of(&file);
        let sink = File::create_new(&path).map_err(|why| failure("create", &path, why))?;
        let mut writer = Self { out: StreamWriter::new(Checksummed::new(sink), registry), path, file };
        let filled = fill(&mut writer);
        let Self { out, path, file } = writer;
        let Checksummed { sink, bytes, crc32 } =
            filled.and(out.finish()).map_err(|why| failure("write", &path, why))?;
        Ok((StateFile { bytes, crc32: crc32.finalize(), ..file }, Unsynced(sink, path)))
    }

    #[inline]
    pub fn add_removed(&mut self, key: &impl Codec) -> tuplewire_core::Result<()> {
        self.file.removed += 1;
        self.out.write(key)
    }

    #[inline]
    pub fn add_entry(&mut self, entry: &impl Codec) -> tuplewire_core::Result<()> {
        self.file.entries += 1;
        self.out.write(entry)
    }
}

impl Unsynced {
    pub fn sync(self) -> Result<(), Error> {
        self.0.sync_all().map_err(|why| failure("write", &self.1, why))
    }
}

pub(crate) struct StateReader(StreamReader<File>, PathBuf);

impl StateReader {
    pub fn open(directory: &Directory, file: &StateFile, registry: &Registry) -> Result<Self, Error> {
        let path = directory.path_of(file);
        match File::open(&path) {
            Ok(source) => Ok(Self(StreamReader::new(source, registry), path)),
            Err(why) => Err(unreadable(&path, why)),
        }
    }

    #[inline]
    pub fn read<T: DecodeOwned>(&mut self) -> Result<T, Error> {
        self.0.read().map_err(|why| unreadable(&self.1, why))?.ok_or_else(|| unreadable(&self.1, "it ends too early"))
    }

    /// Gives the next record to `read`, which need not decode it.
    pub fn with_record<T>(&mut self, read: impl FnOnce(Record<'_>) -> tuplewire_core::Result<T>) -> Result<T, Error> {
        let record = self.0.read_record().map_err(|why| unreadable(&self.1, why))?;
        read(record.ok_or_else(|| unreadable(&self.1, "it ends too early"))?).map_err(|why| unreadable(&self.1, why))
    }
}

#[cold]
fn unreadable(path: &std::path::Path, why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Config, format_args!("cannot read {}: {why}", path.display()))
}
