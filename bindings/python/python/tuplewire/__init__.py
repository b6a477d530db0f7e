"""Reads and writes tuplewire's messages and streams.

With only a lock file, values are dicts and lists:

    schemas = tuplewire.Schemas.from_lock("codec.lock")
    order = schemas.decode(message)
    message = schemas.encode("Order", order)

`tuplewire generate --python shop.py` writes typed classes, which have `decode` and `encode`.
"""

from tuplewire._errors import Error, ErrorKind
from tuplewire._schemas import Limits, Message, Schemas
from tuplewire._stores import DirectoryStore, SchemaStore
from tuplewire._streams import StreamReader, StreamWriter, read
from tuplewire._times import Duration, FarDate, Instant, LocalDateTime, LocalTime, OffsetDateTime, ZonedDateTime
from tuplewire._values import Json, Some, Value

__all__ = [
    "DirectoryStore",
    "Duration",
    "Error",
    "ErrorKind",
    "FarDate",
    "Instant",
    "Json",
    "Limits",
    "LocalDateTime",
    "LocalTime",
    "Message",
    "OffsetDateTime",
    "SchemaStore",
    "Schemas",
    "Some",
    "StreamReader",
    "StreamWriter",
    "Value",
    "ZonedDateTime",
    "read",
]
