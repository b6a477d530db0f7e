"""Many records in a file, a pipe or a socket, with their schemas."""

from __future__ import annotations

import os
import threading
from types import TracebackType
from typing import IO, Any, Generic, Literal, Self, TypeAlias, TypeVar, final, overload

from tuplewire import _native
from tuplewire._schemas import M, Message, Schemas, Type, of_class, schemas_for

T_co = TypeVar("T_co", covariant=True)
File: TypeAlias = str | os.PathLike[str] | IO[bytes]


@final
class StreamReader(Generic[T_co]):
    """An iterator over the records of a stream. `read` makes one.

    The kind of an `Error` says what `next` does after it. After `TRUNCATED` for a tear, it reads what was appended, or
    finds the end. After `DAMAGED`, or `LIMIT` for a block, it fails again until `skip_damaged`. After `UNAVAILABLE` it
    tries the same record again. After any other, it reads the next record.
    """

    # `__del__` needs it even if `__init__` has refused its arguments.
    _own: IO[bytes] | None = None

    @overload
    def __init__(self: StreamReader[M], source: File, type: type[M], *, schemas: Schemas | None = None) -> None: ...
    @overload
    def __init__(
        self: StreamReader[Any], source: File, type: str | None = None, *, schemas: Schemas | None = None
    ) -> None: ...
    def __init__(self, source: File, type: Any = None, *, schemas: Schemas | None = None) -> None:
        """Takes the same arguments as `read`, and does the same."""
        # `learn` reaches a registry only while its `Schemas` is alive.
        self._schemas = schemas = schemas_for(type, schemas)
        self._class: Any = None if isinstance(type, str) else type
        codec = None if type is None else schemas._codec(type)
        if isinstance(source, str | os.PathLike):
            source = self._own = open(source, "rb")  # noqa: SIM115 - the end of the stream closes it
        # `read` would wait until a pipe has filled the whole buffer.
        self._reader: _native.Reader | None = _native.Reader(
            getattr(source, "read1", source.read), schemas._registry, codec
        )

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T_co:
        if self._reader is None:
            raise StopIteration
        try:
            value: T_co = next(self._reader)
        except StopIteration:
            if self._own is not None:
                self.close()
            raise
        if self._class is not None:
            of_class(value, self._class)
        return value

    def skip_damaged(self) -> bool:
        """Gives up the block that the last error was about. It is false, and does nothing, if there is none."""
        return self._reader is not None and self._reader.skip_damaged()

    def close(self) -> None:
        """Ends the iteration, and closes the file if the reader has opened it."""
        self._reader = None
        if self._own is not None:
            self._own.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()


@overload
def read(source: File, type: type[M], *, schemas: Schemas | None = None) -> StreamReader[M]: ...
@overload
def read(source: File, type: str | None = None, *, schemas: Schemas | None = None) -> StreamReader[Any]: ...
def read(source: File, type: Type | None = None, *, schemas: Schemas | None = None) -> StreamReader[Any]:
    """Reads a stream from a path or a binary file, as the given type or else as whichever each record holds.

    Without `schemas` or a generated class, each record is dicts and lists in the version that it was written with.

        for order in tuplewire.read("orders.tw", Order):
            print(order.item)
    """
    return StreamReader(source, type, schemas=schemas)


@final
class StreamWriter:
    """Writes values of any types, and the schema of each before its first record. Use it in a `with`, or `close` it.

    If a value is refused, the stream lacks that record and keeps all earlier ones. An exception that leaves the `with`
    marks the stream as torn after its last record, so that a reader learns that it is not complete.
    Threads may share it.

        with StreamWriter("orders.tw", SCHEMAS, compression="zstd") as out:
            out.write(order)
            out.write("Vec<Order>", [order, order])
    """

    def __init__(
        self,
        sink: File,
        schemas: Schemas,
        *,
        compression: Literal["lz4", "zstd"] | None = None,
        append: bool = False,
    ) -> None:
        """Starts a stream in a binary file, or replaces the file at a path.

        With `append`, it locks that file, removes a torn block at its end with a warning, and writes after the rest.
        """
        self._schemas = schemas
        self._lock = threading.RLock()
        self._own: IO[bytes] | None = None
        if compression not in (None, "lz4", "zstd"):
            raise ValueError(f'the compression must be "lz4", "zstd" or None, not {compression!r}')
        if not isinstance(sink, str | os.PathLike):
            if append:
                raise ValueError("`append` needs a path; to a file that is open, a writer adds anyway")
            self._writer = _native.Writer(sink, schemas._registry, compression)
        elif append:
            self._writer = _native.Writer.append(sink, schemas._registry, compression)
        else:
            self._own = open(sink, "wb")  # noqa: SIM115 - `close` closes it
            self._writer = _native.Writer(self._own, schemas._registry, compression)

    @property
    def removed_tear(self) -> int | None:
        """The offset of the tear that `append` has removed, if there was one."""
        with self._lock:
            return self._writer.removed_tear

    @overload
    def write(self, value: Message, /) -> None: ...
    @overload
    def write(self, type: Type, value: object, /) -> None: ...
    def write(self, first: Any, /, *rest: object) -> None:
        """Adds a record: an instance of a generated class, or a type and a value."""
        (value,) = rest or (first,)
        with self._lock:
            self._writer.write(self._schemas._codec(first if rest else first.__class__), value)

    def flush(self) -> None:
        """Ends the block, and flushes the file. A reader then gets every record so far, and the stream may end here."""
        with self._lock:
            self._writer.flush()

    def close(self) -> None:
        """Flushes, and closes the file if the writer has opened it."""
        self.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None) -> None:
        try:
            with self._lock:
                self._writer.close(kind is None)
        finally:
            if self._own is not None:
                self._own.close()

    def __del__(self) -> None:
        # The file may be closed before the native writer is dropped, and the last records with it.
        if hasattr(self, "_writer"):
            self.close()
