//! Lets `?` pass an error on from a function that does I/O.

use std::io;

use crate::{Error, ErrorKind};

/// The result has the same text, and [`io::Error::downcast`] gives the original back.
///
/// | [`ErrorKind`] | [`io::ErrorKind`] |
/// |---|---|
/// | `Truncated` | `UnexpectedEof` |
/// | `Registration`, `Settings` | `InvalidInput` |
/// | Any other | `InvalidData` |
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Truncated => io::ErrorKind::UnexpectedEof,
            ErrorKind::Registration | ErrorKind::Settings => io::ErrorKind::InvalidInput,
            _ => io::ErrorKind::InvalidData,
        };
        Self::new(kind, error)
    }
}
