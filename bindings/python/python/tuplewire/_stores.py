"""Places where programs leave the schemas of their messages for one another."""

import os
from typing import Protocol

from tuplewire import _native


class SchemaStore(Protocol):
    """What `Schemas` needs of a store. A key names one version of one type, as in `dc01d1bf-05f07e229a`.

    The caller verifies each text, keeps the answers and pauses after a failure, so a store need do none of that. Both
    methods may block, and should raise an exception after some seconds.
    """

    def get(self, key: str, /) -> str | None:
        """The text under the key. It is `None` only if no `put` of that key has succeeded before this call."""

    def put(self, key: str, text: str, /) -> None:
        """Keeps the text under the key for good, in place of any earlier text."""


class DirectoryStore:
    """A store with one file for each schema, in a directory that all the programs see.

    The first writer creates the directory. To a reader, a directory that is missing is a store that is down.
    """

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self._directory = _native.Directory(directory)

    def get(self, key: str, /) -> str | None:
        """The text under the key, if there is one."""
        return self._directory.get(key)

    def put(self, key: str, text: str, /) -> None:
        """Keeps the text under the key."""
        self._directory.put(key, text)
