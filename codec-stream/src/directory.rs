//! A schema store in a directory.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tuplewire_core::SchemaStore;
use tuplewire_core::internal::MAX_SCHEMA_TEXT;

/// A [`SchemaStore`] with one file for each schema, in a directory that all the programs see.
///
/// The first writer creates the directory. To a reader, a directory that is missing is a store that is down, since it may
/// be on a disk that is not mounted yet.
///
/// ```
/// # use tuplewire_core::Registry;
/// # use tuplewire_stream::DirectoryStore;
/// # let directory = tempfile::tempdir()?;
/// let registry = Registry::builder().schema_store(DirectoryStore::new(directory.path())).build()?;
/// registry.encode(&("word", 1u32))?;
/// assert_eq!(directory.path().read_dir()?.count(), 1);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DirectoryStore {
    directory: PathBuf,
}

impl DirectoryStore {
    /// Names the directory, and does not touch it yet.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self { directory: directory.into() }
    }

    fn path(&self, key: &str) -> io::Result<PathBuf> {
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_hexdigit() || c == '-') {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, format!("{key:?} is not the key of a schema")));
        }
        Ok(self.directory.join(format!("{key}.lock")))
    }

    /// In one step, so that no reader sees half a file.
    fn replace(&self, path: &Path, text: &str) -> io::Result<()> {
        fs::create_dir_all(&self.directory)?;
        // `NamedTempFile::new` would make a file that other users cannot read.
        let mut file = tempfile::Builder::new().make_in(&self.directory, |temporary| File::create_new(temporary))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        if cfg!(unix) { File::open(&self.directory)?.sync_all() } else { Ok(()) }
    }
}

impl SchemaStore for DirectoryStore {
    fn get(&self, key: &str) -> io::Result<Option<String>> {
        let path = self.path(key)?;
        let mut bytes = Vec::new();
        // Read one byte beyond the limit, so that the registry refuses a text that is too large.
        match File::open(&path).and_then(|file| file.take(MAX_SCHEMA_TEXT as u64 + 1).read_to_end(&mut bytes)) {
            // One bad file is no outage of the whole store, so the registry gets to judge it.
            Ok(_) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.directory.is_dir() => Ok(None),
            Err(error) => Err(about(&path, &error)),
        }
    }

    fn put(&self, key: &str, text: &str) -> io::Result<()> {
        let path = self.path(key)?;
        // A directory that was filled beforehand may be read-only.
        if self.get(key).is_ok_and(|stored| stored.as_deref() == Some(text)) {
            return Ok(());
        }
        self.replace(&path, text).map_err(|error| about(&path, &error))
    }
}

fn about(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
