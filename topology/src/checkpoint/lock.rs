//! Keeps a second run out of a checkpoint directory.

use std::fs::{self, File, TryLockError};
use std::time::{Duration, Instant};

use super::Directory;
use crate::Error;

/// A run that has just been killed holds its locks for a moment longer.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// The first host's launcher holds this one, through all restarts.
pub(crate) fn for_run(directory: &Directory) -> Result<File, Error> {
    lock(directory, "run.lock")
}

/// The first worker holds this one, since it can outlive its launcher by a commit.
pub(super) fn for_commits(directory: &Directory) -> Result<File, Error> {
    lock(directory, "commit.lock")
}

fn lock(Directory(directory): &Directory, name: &str) -> Result<File, Error> {
    let unusable = |why| Error::config(format_args!("cannot use {} for checkpoints: {why}", directory.display()));
    fs::create_dir_all(directory).map_err(unusable)?;
    let file = File::options().create(true).append(true).open(directory.join(name)).map_err(unusable)?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(why)) => return Err(unusable(why)),
            Err(TryLockError::WouldBlock) if start.elapsed() < LOCK_PATIENCE => std::thread::sleep(LOCK_PATIENCE / 100),
            Err(TryLockError::WouldBlock) => {
                return Err(Error::config(format_args!(
                    "another run is using the checkpoint directory {}; stop it, or give this run a directory of its own",
                    directory.display()
                )));
            }
        }
    }
}
