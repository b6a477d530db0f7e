"""The forms that values have where Python lacks one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeAlias, TypeVar, final

T_co = TypeVar("T_co", covariant=True)

Json: TypeAlias = bool | int | float | str | list["Json"] | dict[str, "Json"] | None
"""Rust's `serde_json::Value`."""


@final
@dataclass(frozen=True, slots=True)
class Some(Generic[T_co]):
    """Holds the value of an `Option` where that value can be `None` itself, as in `Option<Option<T>>`."""

    value: T_co


@final
@dataclass(frozen=True, slots=True)
class Value:
    """Rust's `tuplewire::Value`: a field that holds a whole message of any type.

    `Schemas.to_value` makes one, and `Schemas.decode` reads it. A program that does not know the type can pass it on.
    """

    message: bytes
    """The message, with its header."""
    schema_texts: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """Texts by their keys in a store. They go into any stream or store that the message does."""
