"""The types of a lock file, and the base of the classes that are generated for them."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, final, overload
from weakref import WeakSet

from tuplewire import _native
from tuplewire._errors import Error, ErrorKind
from tuplewire._stores import SchemaStore
from tuplewire._values import Value

Buffer: TypeAlias = bytes | bytearray | memoryview


@final
@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on one message. They hold on encode as on decode, so the sender learns first. The defaults are Rust's."""

    max_size: int = 64 << 20
    """The most bytes in a body."""
    max_depth: int = 128
    """The most structs and enums inside one another."""
    max_allocation: int = 1 << 30
    """The most memory for the items of collections and for objects."""

    def __post_init__(self) -> None:
        for name in ("max_size", "max_depth", "max_allocation"):
            value = getattr(self, name)
            if type(value) is not int or value < 0:
                raise ValueError(f"`{name}` must be a whole number from 0 up, not {value!r}")


class Message:
    """The base of every generated class.

    Each has `encode` and `decode`:

        message = Order(id=7, item="tea", status=StatusShipped("Oslo", 3)).encode()
        order = Order.decode(message)
    """

    __slots__ = ()
    __schemas__: ClassVar[Schemas]
    __rust_name__: ClassVar[str]

    @classmethod
    def decode(cls, message: Buffer, /) -> Self:
        """Decodes a message of this type, in any version that the module's `SCHEMAS` knows."""
        value: Self = cls.__schemas__.decode(message, cls)
        # From now on the native method is called directly. A variant would inherit it, and so would skip its own check.
        if Message in cls.__bases__ and not cls.__subclasses__():
            cls.decode = cls.__schemas__._codec(cls).decode  # type: ignore[method-assign]
        return value

    def encode(self) -> bytes:
        """Encodes this as a message. It raises an `Error` if a field does not fit its Rust type."""
        return self.__schemas__._codec(self.__rust_name__).encode(self)


M = TypeVar("M", bound=Message)
Type: TypeAlias = str | type[Message]


class _Family:
    """A `Schemas` and all that are made from it. Each has its own registry, so each must be given every text."""

    def __init__(self) -> None:
        self._mutex = threading.Lock()
        self._members: WeakSet[Schemas] = WeakSet()
        self._texts: dict[str, None] = {}

    def add(self, member: Schemas) -> None:
        with self._mutex:
            for text in self._texts:
                member._registry.learn(text)
            self._members.add(member)

    def learn(self, text: str) -> None:
        # All have learned the same texts, so the first refuses whatever another would.
        with self._mutex:
            for member in self._members:
                member._registry.learn(text)
            self._texts[text] = None


@final
class Schemas:
    """The types of a lock file, with limits and perhaps a schema store. Any number of threads may use it.

    It corresponds to Rust's `Registry`.

    Its values are dicts and lists, unless it is the `SCHEMAS` of a generated module or is made from that. A type is a
    generated class or a Rust name, which may be a composition such as `Vec<Order>`. The methods raise `Error`.

        schemas = Schemas.from_lock("codec.lock", schema_store=DirectoryStore("schemas"))
        message = schemas.encode("Order", {"id": 7, "item": "tea", "status": "Open"})
        assert schemas.decode(message)["item"] == "tea"
    """

    def __init__(
        self, lock_text: str = "", *, schema_store: SchemaStore | None = None, limits: Limits | None = None
    ) -> None:
        """Takes the text of a lock file. Without one, each message is read in the version that it was written with."""
        self._start(lock_text, schema_store, limits or Limits(), None)

    @staticmethod
    def from_lock(
        path: str | os.PathLike[str], *, schema_store: SchemaStore | None = None, limits: Limits | None = None
    ) -> Schemas:
        """Reads a lock file."""
        try:
            return Schemas(Path(path).read_text(encoding="utf-8"), schema_store=schema_store, limits=limits)
        except UnicodeDecodeError as why:
            raise Error(f"{path}: a lock file must be UTF-8", ErrorKind.LOCK) from why
        except Error as why:
            raise Error(f"{path}: {why}", why.kind) from None

    @property
    def limits(self) -> Limits:
        """The limits of its messages."""
        return self._limits

    def with_schema_store(self, store: SchemaStore) -> Schemas:
        """The same types, with a store.

        A type's schema goes there before its first message is handed out, and the store is asked for an unknown header.
        """
        return self._copy(store, self._limits)

    def with_limits(self, limits: Limits) -> Schemas:
        """The same types, with other limits."""
        return self._copy(self._store, limits)

    def encode(self, type: Type, value: object) -> bytes:
        """Encodes a value in the current version of a type. It refuses one that does not fit the Rust type."""
        return self._codec(type).encode(value)

    @overload
    def decode(self, message: Buffer | Value, type: type[M]) -> M: ...
    @overload
    def decode(self, message: Buffer | Value, type: str | None = None) -> Any: ...
    def decode(self, message: Buffer | Value, type: Type | None = None) -> Any:
        """Decodes a message, or the one in a `Value`, as the given type or else as whichever it holds.

        The value has the lock file's current version. If that lacks the type, it has the writer's version.
        """
        if isinstance(message, Value):
            parts = message.message, message.schema_texts
            value = self._registry.decode(*parts) if type is None else self._codec(type).open(*parts)
        else:
            value = self._registry.decode(message) if type is None else self._codec(type).decode(message)
        return value if type is None or isinstance(type, str) else of_class(value, type)

    def to_value(self, type: Type, value: object) -> Value:
        """Makes a value of a `Value` field, which takes its schema along."""
        return Value(*self._codec(type).wrap(value))

    def learn(self, text: str) -> None:
        """Learns other versions of the types, and further types, from a schema text or a whole lock file.

        From now on that holds for every `Schemas` that `with_schema_store` and `with_limits` connect to this one,
        including the one that it was made from. To learn a text again changes nothing.
        """
        self._family.learn(text)

    def schema_text(self, type: Type) -> str:
        """The text that describes a type's messages, for another program's `learn`."""
        return self._codec(type).schema_text()

    def dropped_fields(self) -> dict[str, int]:
        """How often reading another version has dropped each field, or replaced each unknown variant.

        It counts only what this `Schemas` has read, and not what those that are made from it have.
        """
        return self._registry.dropped_fields()

    def _start(
        self,
        lock: str,
        store: SchemaStore | None,
        limits: Limits,
        classes: Mapping[str, Sequence[type]] | None,
        family: _Family | None = None,
    ) -> Self:
        self._lock, self._store, self._limits, self._classes = lock, store, limits, classes
        self._registry = _native.Registry(lock, astuple(limits), store, classes)
        self._codecs: dict[Type, _native.Codec] = {}
        self._family = family or _Family()
        self._family.add(self)
        return self

    def _copy(self, store: SchemaStore | None, limits: Limits) -> Schemas:
        return object.__new__(Schemas)._start(self._lock, store, limits, self._classes, self._family)

    def _codec(self, type: Type) -> _native.Codec:
        try:
            return self._codecs[type]
        except KeyError:
            codec = self._codecs[type] = _native.Codec(self._registry, self._name(type))
            return codec

    def _name(self, type: Type) -> str:
        if isinstance(type, str):
            return type
        if self._classes is None or getattr(getattr(type, "__schemas__", None), "_classes", None) is not self._classes:
            message = (
                f"{type!r} is no class of these schemas; give a Rust name as the first argument, "
                "or use the `SCHEMAS` of its module"
            )
            raise Error(message, ErrorKind.UNKNOWN_TYPE)
        return type.__rust_name__


def of_class(value: object, wanted: type[M]) -> M:
    """The class of a variant was asked for, and the message may hold another."""
    if not isinstance(value, wanted):
        message = f"the message holds `{type(value).__name__}`, not `{wanted.__name__}`; decode it as the whole enum"
        raise Error(message, ErrorKind.TYPE_MISMATCH)
    return value


def schemas_for(type: Type | None, schemas: Schemas | None) -> Schemas:
    """A generated class knows its own."""
    if schemas is not None:
        return schemas
    return Schemas() if type is None or isinstance(type, str) else type.__schemas__
