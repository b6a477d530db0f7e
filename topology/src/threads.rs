//! Starts the runtime's threads.

use std::thread::{Builder, JoinHandle};

use crate::{Error, ErrorKind};

pub(crate) fn spawn<T: Send + 'static>(
    name: impl Into<String>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>, Error> {
    let spawned = Builder::new().name(name.into()).spawn(work);
    spawned.map_err(|why| Error::new(ErrorKind::Launch, format_args!("cannot start a thread: {why}")))
}
