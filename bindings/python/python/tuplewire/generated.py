"""What generated source calls. It stays compatible with that source, and is not meant for other code."""

from collections.abc import Mapping, Sequence

from tuplewire._schemas import Limits, Message, Schemas

__all__ = ["bind"]


def bind(lock: str, classes: Mapping[str, Sequence[type[Message]]]) -> Schemas:
    """Takes the text of a lock file, and for each type its class and then those of its variants."""
    schemas = object.__new__(Schemas)._start(lock, None, Limits(), classes)
    for name, (own, *_) in classes.items():
        own.__schemas__, own.__rust_name__ = schemas, name
    return schemas
