//! The error that serde code sees, on both sides. Postcard's own cannot hold a message.

use std::fmt;

use tuplewire_core::{Error, ErrorKind};

/// An error, and where in the value it arose.
#[derive(Debug)]
pub struct Failure(Box<Details>);

#[derive(Debug)]
struct Details {
    error: Error,
    /// The position of each field, item or entry on the way, innermost first.
    positions: Vec<usize>,
}

impl Failure {
    #[cold]
    pub fn invalid(message: impl fmt::Display) -> Self {
        Error::new(ErrorKind::Invalid, message).into()
    }

    /// Notes that it arose inside the part at `position`.
    #[cold]
    pub fn within(mut self, position: usize) -> Self {
        self.0.positions.push(position);
        self
    }

    /// The way to the place, outermost first.
    pub fn positions(&self) -> Vec<usize> {
        self.0.positions.iter().rev().copied().collect()
    }

    pub fn is_limit(&self) -> bool {
        self.0.error.kind() == ErrorKind::Limit
    }

    pub fn into_error(self) -> Error {
        self.0.error
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        Self(Box::new(Details { error, positions: Vec::new() }))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.error.fmt(f)
    }
}

impl std::error::Error for Failure {}

impl serde::ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Error::new(ErrorKind::Fallback, format_args!("serde refused the value: {message}")).into()
    }
}
