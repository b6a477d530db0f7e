"""Prints the public API of the Java and the Python package, a line for each declaration.

Run it with the Python of `bindings/install`. What may grow is taken apart, so that an addition loses no line.
"""

import dataclasses
import enum
import importlib
import inspect
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

CLASSES = Path(__file__).parent.parent / "bindings/java/target/classes"
PYTHON_MODULES = ["tuplewire", "tuplewire.generated", "tuplewire.kafka"]
SPECIAL_METHODS = {"__init__", "__call__", "__enter__", "__exit__", "__iter__", "__next__"}


def java() -> Iterator[str]:
    files = [path for path in CLASSES.rglob("*.class") if "internal" not in path.relative_to(CLASSES).parts]
    listing = subprocess.run(["javap", "-protected", *files], check=True, capture_output=True, text=True).stdout
    owner = None
    for line in listing.splitlines():
        if line.endswith("{"):
            name = next(word for word in line.split() if word.startswith("tuplewire."))
            owner = name.partition("<")[0] if line.startswith("public") else None
            if owner:
                yield f"java {owner}: {line.removesuffix(' {')}"
        elif owner and line.startswith(" ") and "tuplewire.internal" not in line:
            # Whether a method is synchronized is not part of its declaration.
            yield f"java {owner}: {line.strip().removesuffix(';').replace(' synchronized ', ' ')}"


def signature_of(function: Callable[..., object]) -> Iterator[str]:
    parameters = inspect.signature(function).parameters.values()
    variadic = {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}
    required = [it.name for it in parameters if it.default is it.empty and it.kind not in variadic]
    yield f"requires ({', '.join(required)})"
    for position, parameter in enumerate(parameters):
        place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
        yield f"takes {parameter.name}{place}, {parameter.kind.description}"


def members_of(cls: type) -> Iterator[str]:
    if issubclass(cls, enum.Enum):
        yield from (f".{member.name}: member" for member in cls)
        return
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    for name in {*vars(cls), *inspect.get_annotations(cls), *fields}:
        if name.startswith("_") and name not in SPECIAL_METHODS:
            continue
        member = getattr(cls, name, None)
        if not inspect.isfunction(member) and not inspect.ismethod(member):
            yield f".{name}: attribute"
        elif member.__module__ != "typing":  # A protocol's constructor is Python's own.
            yield from (f".{name}: {line}" for line in signature_of(member))


def python() -> Iterator[str]:
    for module in map(importlib.import_module, PYTHON_MODULES):
        for name in module.__all__:
            item = getattr(module, name)
            if inspect.isclass(item):
                lines = [": class", *members_of(item)]
            elif inspect.isfunction(item):
                lines = [f": {line}" for line in signature_of(item)]
            else:
                lines = [": type alias"]
            yield from (f"python {module.__name__}.{name}{line}" for line in lines)


if __name__ == "__main__":
    print("\n".join(sorted({*java(), *python()})))
