//! Reads files so that worker processes see what their launcher saw, even in a pipe or after an edit.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The largest file in bytes.
pub const MAX_SIZE: usize = 4 << 20;

static READ: Mutex<BTreeMap<PathBuf, String>> = Mutex::new(BTreeMap::new());

/// The text of a file, or of its start if it is over the size limit.
///
/// # Errors
/// If it cannot be read as UTF-8.
pub fn read_file(path: &Path) -> io::Result<String> {
    if let Some(text) = tuplewire_core::internal::launchers_copy(path) {
        return Ok(text);
    }
    let text = io::read_to_string(File::open(path)?.take(MAX_SIZE as u64 + 1)).map_err(|why| match why.kind() {
        io::ErrorKind::InvalidData => io::Error::new(why.kind(), "it is not in UTF-8; save it in that encoding"),
        _ => why,
    })?;
    READ.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), text.clone());
    Ok(text)
}

/// The latest text of each file that this process has read.
pub fn files_read() -> BTreeMap<PathBuf, String> {
    READ.lock().unwrap_or_else(PoisonError::into_inner).clone()
}
