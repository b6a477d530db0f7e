"""The one exception of encoding and decoding."""

from enum import Enum


class ErrorKind(Enum):
    """What went wrong, for code that reacts to errors.

    A later release may add kinds. The name and the value of a kind never change, so either may be stored.
    """

    TRUNCATED = "Truncated"
    """The input ends inside a value, or a stream is torn."""
    TRAILING_BYTES = "TrailingBytes"
    """The input goes on after the value."""
    INVALID = "Invalid"
    """The bytes are not a value of the type, or the value does not fit its Rust type."""
    LIMIT = "Limit"
    """One of the `Limits` was passed."""
    UNKNOWN_TYPE = "UnknownType"
    """The type is not known, or no class was generated for it."""
    TYPE_MISMATCH = "TypeMismatch"
    """The message holds another type than the one asked for."""
    UNKNOWN_SCHEMA = "UnknownSchema"
    """The message holds a version whose schema is not known."""
    INCOMPATIBLE = "Incompatible"
    """The writer's schema is known, and the message cannot be read as this version."""
    LOCK = "Lock"
    """A lock file or a schema text cannot be read."""
    UNAVAILABLE = "Unavailable"
    """The schema store cannot be reached now. Nothing is wrong with the message, so try it again later."""
    DAMAGED = "Damaged"
    """A block of a stream fails its checksum, or is missing."""


class Error(Exception):
    """An error that names the type, the path of the field, the byte offset and, where there is one, the fix."""

    kind: ErrorKind
    """The class of the error."""
    path: str
    """The type and the way to the field by their Rust names, such as `Person.nicknames[2]`. It may be empty."""
    offset: int | None
    """Where in the message or the stream decoding stopped."""

    def __init__(self, message: str, kind: ErrorKind, path: str = "", offset: int | None = None) -> None:
        # With all of them in `args`, the error can be pickled.
        super().__init__(message, kind, path, offset)
        self.kind, self.path, self.offset = kind, path, offset

    def __str__(self) -> str:
        return str(self.args[0])
