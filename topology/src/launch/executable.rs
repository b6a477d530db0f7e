//! The running program, even after its file has been replaced.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// The path that starts this build. Its own is preferred, because a process is listed under the name of its file.
/// Once that file is replaced, Linux gives its path with a suffix, under which nothing is found.
pub(super) fn path() -> io::Result<PathBuf> {
    let own = std::env::current_exe()?;
    Ok(if cfg!(target_os = "linux") && !own.exists() { "/proc/self/exe".into() } else { own })
}

/// Equal in all processes of this build on this machine.
pub(super) fn identity() -> io::Result<String> {
    path()?.metadata().map(|file| format!("{}:{}", file.dev(), file.ino()))
}
