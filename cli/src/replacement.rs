//! Replaces a file in one step, so that a run which fails leaves it as it was.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The next content of a file, which need not exist yet. To drop it changes nothing.
pub struct Replacement {
    content: NamedTempFile,
    path: PathBuf,
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        // A symbolic link must stay one.
        let not_yet_there = |_| std::path::absolute(path.read_link().map_or(path.into(), |to| path.with_file_name(to)));
        let path = path.canonicalize().or_else(not_yet_there)?;
        // `NamedTempFile::new_in` would make a file that other users cannot read.
        let content = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |it| {
            File::options().read(true).write(true).create_new(true).open(it)
        })?;
        if let Ok(old) = path.metadata() {
            content.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { content, path })
    }

    pub fn file(&self) -> &File {
        self.content.as_file()
    }

    pub fn commit(self) -> io::Result<()> {
        self.file().sync_all()?;
        self.content.persist(self.path).map(drop).map_err(|failure| failure.error)
    }
}
