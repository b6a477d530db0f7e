//! The one error type of encoding, decoding and registration.

use std::borrow::Cow;
use std::fmt::{self, Write as _};

use crate::names::short_type_name;

/// The result of a codec or registry call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for code that reacts to errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input ends inside a value.
    Truncated,
    /// The input goes on after the value.
    TrailingBytes,
    /// The bytes are not a value of the type, or the value has no encoding.
    Invalid,
    /// One of the [`Limits`](crate::Limits) was passed.
    Limit,
    /// The registry does not know the type.
    UnknownType,
    /// The message holds another type than the one asked for.
    TypeMismatch,
    /// The message was written with a schema that the registry's history lacks.
    UnknownSchema,
    /// The writer's schema is known, and cannot be read as this one.
    Incompatible,
    /// The serde fallback is forbidden, or cannot carry the value unchanged.
    Fallback,
    /// A hand-written codec refused the value, or misread its own bytes.
    Custom,
    /// The registry cannot be built as asked.
    Registration,
    /// A lock file cannot be read.
    Lock,
    /// A setting cannot be read.
    Settings,
    /// The schema store cannot be reached now. Nothing is wrong with the value or the message, so try it again later.
    Unavailable,
    /// A block of a stream fails its checksum, or is missing.
    Damaged,
    /// The reader or writer under a stream has failed.
    Io,
}

/// An error that names the type, the field path, the byte offset and, where there is one, the fix.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    root: Option<String>,
    /// Innermost first, since steps are added while the error travels outwards.
    steps: Vec<Cow<'static, str>>,
    position: Position,
    cause: Option<Cause>,
}

/// What tuplewire's own code must know of an error beyond its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    DuplicateKey,
    /// The bytes are sound, and a conversion has no value for them, or no stand-in for a value.
    Refused,
    /// Under the check, a value has come back from its stand-in changed, or not at all.
    Changed,
    /// A hand-written codec has been named as a suspect.
    CodecReadTooMuch,
    Io(std::io::ErrorKind),
}

#[derive(Clone, Copy)]
enum Position {
    Unknown,
    /// Readers keep no offset, so an error notes the address and the entry point subtracts.
    Address(usize),
    Offset(usize),
}

/// A path of more steps than twice this shows only its two ends.
const SHOWN_STEPS: usize = 8;

impl Error {
    /// An error for a hand-written codec to return. The type, path and offset are added for you.
    pub fn custom(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Custom, message)
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The type and the way to the field, such as `Person.nicknames[2]`. Empty if no value is involved.
    pub fn path(&self) -> String {
        let mut path = self.0.root.clone().unwrap_or_default();
        let steps = &self.0.steps;
        for (depth, step) in steps.iter().rev().enumerate() {
            if depth < SHOWN_STEPS || depth + SHOWN_STEPS >= steps.len() {
                path.push_str(step);
            } else if depth == SHOWN_STEPS {
                let _ = write!(path, "<{} more>", steps.len() - 2 * SHOWN_STEPS);
            }
        }
        path
    }

    /// Where in the input decoding stopped, counted from the first byte that was passed in.
    pub fn offset(&self) -> Option<usize> {
        match self.0.position {
            Position::Offset(offset) => Some(offset),
            Position::Unknown | Position::Address(_) => None,
        }
    }

    #[doc(hidden)]
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            root: None,
            steps: Vec::new(),
            position: Position::Unknown,
            cause: None,
        }))
    }

    /// Adds a step such as `.age` or `::Circle.radius` to the front of the path.
    #[doc(hidden)]
    #[cold]
    #[inline(never)]
    pub fn within(mut self, step: impl Into<Cow<'static, str>>) -> Self {
        self.0.steps.push(step.into());
        self
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn within_item(self, index: usize) -> Self {
        self.within(format!("[{index}]"))
    }

    /// Places the error at the start of `rest`, unless it already has a place.
    #[cold]
    pub(crate) fn at(mut self, rest: &[u8]) -> Self {
        if let Position::Unknown = self.0.position {
            self.0.position = Position::Address(rest.as_ptr().addr());
        }
        self
    }

    /// Places the error at the start of `rest`, whatever place it had.
    #[cold]
    pub(crate) fn moved_to(mut self, rest: &[u8]) -> Self {
        self.0.position = Position::Unknown;
        self.at(rest)
    }

    /// Places the error at a byte of a stream.
    #[doc(hidden)]
    #[cold]
    pub fn at_offset(mut self, offset: u64) -> Self {
        self.0.position = usize::try_from(offset).map_or(Position::Unknown, Position::Offset);
        self
    }

    /// The memory that an error without a path takes.
    pub(crate) fn size(&self) -> usize {
        size_of::<Details>() + self.0.message.capacity()
    }

    /// Replaces the noted address by what `origin` makes of it.
    #[cold]
    pub(crate) fn relocated(mut self, origin: impl FnOnce(usize) -> usize) -> Self {
        if let Position::Address(address) = self.0.position {
            self.0.position = Position::Address(origin(address));
        }
        self
    }

    /// Turns the noted address into an offset, if it lies in `input`.
    #[cold]
    pub(crate) fn measured_from(mut self, input: &[u8]) -> Self {
        if let Position::Address(address) = self.0.position {
            let offset = address.wrapping_sub(input.as_ptr().addr());
            if offset <= input.len() {
                self.0.position = Position::Offset(offset);
            }
        }
        self
    }

    #[cold]
    pub(crate) fn in_type(mut self, name: impl fmt::Display) -> Self {
        self.0.root = Some(name.to_string());
        self
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn in_rust_type(self, type_name: &str) -> Self {
        self.in_type(short_type_name(type_name))
    }

    /// Finishes an error of reading `message` as a Rust type. One call keeps the callers small enough to be inlined.
    #[cold]
    #[inline(never)]
    pub(crate) fn in_message(self, message: &[u8], type_name: &str) -> Self {
        self.measured_from(message).in_rust_type(type_name)
    }

    #[cold]
    pub(crate) fn caused_by(mut self, cause: Cause) -> Self {
        self.0.cause = Some(cause);
        self
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn cause(&self) -> Option<Cause> {
        self.0.cause
    }

    /// Adds a remark to the end of the text.
    #[doc(hidden)]
    #[cold]
    pub fn noting(mut self, note: impl fmt::Display) -> Self {
        let _ = write!(self.0.message, "; {note}");
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path();
        match (path.is_empty(), self.offset()) {
            (false, Some(offset)) => write!(f, "{path}, at byte {offset}: ")?,
            (false, None) => write!(f, "{path}: ")?,
            (true, Some(offset)) => write!(f, "at byte {offset}: ")?,
            (true, None) => {}
        }
        f.write_str(&self.0.message)
    }
}

// `main` and `unwrap` print `Debug`, and the advice must be readable there.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    #[test]
    fn a_result_fits_in_a_register() {
        assert_eq!(size_of::<super::Result<()>>(), size_of::<usize>());
    }
}
