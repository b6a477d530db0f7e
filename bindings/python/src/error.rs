//! Errors between the core and Python.

use std::cell::Cell;
use std::fmt::Display;
use std::io;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use tuplewire_core::{Error, ErrorKind, Result};

thread_local! {
    /// The exception behind an error that is on its way through the core, which knows nothing of Python.
    static CAUSE: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// The core's fixes name Rust's API.
const WORDS: [(&str, &str); 8] = [
    ("this binary", "this program"),
    ("restore the type", "in Rust, restore the type"),
    ("`Limits::", "`Limits."),
    ("; read a bare body with `from_slice`", ""),
    ("`StreamReader`", "`tuplewire.read`"),
    ("`Registry::decode`", "`Schemas.decode`"),
    ("a `.schema_store(..)`", "a schema store"),
    ("upgrade the reader", "generate the classes again from the newer lock file"),
];

#[cold]
pub fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

#[cold]
pub fn unexpected(value: &Bound<'_, PyAny>, wanted: impl Display) -> Error {
    let found = value.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    invalid(format_args!("expected {wanted}, not `{found}`"))
}

/// For a call into Python whose exception is to reach the user as it is.
pub trait Passed<T> {
    fn passed(self) -> Result<T>;
}

impl<T> Passed<T> for PyResult<T> {
    #[inline]
    fn passed(self) -> Result<T> {
        self.map_err(|exception| Error::custom(as_io_error(exception)))
    }
}

#[cold]
pub fn as_io_error(exception: PyErr) -> io::Error {
    let error = io::Error::other(exception.to_string());
    CAUSE.set(Some(exception));
    error
}

/// The exception for an error: a `tuplewire.Error`, unless Python has raised one of its own.
#[cold]
pub fn raise(error: Error) -> PyErr {
    Python::attach(|py| match (CAUSE.take(), error.kind()) {
        (Some(cause), ErrorKind::Custom | ErrorKind::Io) => cause,
        (Some(interruption), _) if !interruption.is_instance_of::<PyException>(py) => interruption,
        (_, ErrorKind::Io) => pyo3::exceptions::PyOSError::new_err(error.to_string()),
        (cause, kind) => {
            let exception = exception(py, &error).map_or_else(|failure| failure, PyErr::from_value);
            exception.set_cause(py, cause.filter(|_| kind == ErrorKind::Unavailable));
            exception
        }
    })
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let message = WORDS.iter().fold(error.to_string(), |text, (rust, python)| text.replace(rust, python));
    let errors = py.import("tuplewire._errors")?;
    let kind = errors.getattr("ErrorKind")?.getattr(member(error.kind()))?;
    errors.getattr("Error")?.call1((message, kind, error.path(), error.offset()))
}

/// The member of Python's `ErrorKind`, which has fewer kinds than the core.
fn member(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Truncated => "TRUNCATED",
        ErrorKind::TrailingBytes => "TRAILING_BYTES",
        ErrorKind::Limit => "LIMIT",
        ErrorKind::UnknownType => "UNKNOWN_TYPE",
        ErrorKind::TypeMismatch => "TYPE_MISMATCH",
        ErrorKind::UnknownSchema => "UNKNOWN_SCHEMA",
        ErrorKind::Incompatible => "INCOMPATIBLE",
        ErrorKind::Lock | ErrorKind::Registration => "LOCK",
        ErrorKind::Unavailable => "UNAVAILABLE",
        ErrorKind::Damaged => "DAMAGED",
        _ => "INVALID",
    }
}
