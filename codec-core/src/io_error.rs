//! Lets `?` pass an error on from a function that does I/O.

use std::io;

use crate::error::Cause;
use crate::{Error, ErrorKind};

/// The result has the same text, and [`io::Error::downcast`] gives the original back.
///
/// | [`ErrorKind`] | [`io::ErrorKind`] |
/// |---|---|
/// | `Truncated` | `UnexpectedEof` |
/// | `Registration`, `Settings` | `InvalidInput` |
/// | `Unavailable` | `ResourceBusy` |
/// | `Io` | That of the failure |
/// | Any other | `InvalidData` |
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Truncated => io::ErrorKind::UnexpectedEof,
            ErrorKind::Registration | ErrorKind::Settings => io::ErrorKind::InvalidInput,
            ErrorKind::Unavailable => io::ErrorKind::ResourceBusy,
            _ if let Some(Cause::Io(kind)) = error.cause() => kind,
            _ => io::ErrorKind::InvalidData,
        };
        Self::new(kind, error)
    }
}

/// A failure to read or write, with what was being done.
#[cold]
pub fn io_failure(doing: impl std::fmt::Display, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format_args!("cannot {doing}: {error}")).caused_by(Cause::Io(error.kind()))
}
