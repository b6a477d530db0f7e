//! What each version of the program does: it writes its message, and reads everybody's.

use std::error::Error;
use std::fmt::Debug;
use std::path::PathBuf;

use tuplewire::{DecodeOwned, Registry};

/// Read at run time, so that an old binary learns the versions that came after it.
const LOCK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/evolution/codec.lock");

pub fn run<P: DecodeOwned + Debug + Send + 'static>(version: &str, person: &P) -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let directory = paths.next().ok_or("give a directory for the messages, and perhaps a lock file")?;
    let registry = Registry::builder().register::<P>().history_file(paths.next().unwrap_or(LOCK.into())).build()?;
    std::fs::create_dir_all(&directory)?;
    std::fs::write(directory.join(version), registry.encode(person)?)?;
    for writer in ["v1", "v2", "v3"].into_iter().filter(|writer| directory.join(writer).exists()) {
        println!("{version} reads {writer}: {:?}", registry.decode::<P>(&std::fs::read(directory.join(writer))?)?);
    }
    Ok(())
}
