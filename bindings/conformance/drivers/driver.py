"""Follows the script of the conformance run, once with generated classes and once with plain values."""

import contextlib
import dataclasses
import datetime
import decimal
import enum
import importlib
import io
import ipaddress
import json
import logging
import math
import struct
import sys
import uuid
from pathlib import Path

import tuplewire
from tuplewire.generated import bind


class Store(dict):
    def put(self, key, text):
        pass


def render(value):
    match value:
        case None | bool():
            return value
        case enum.Enum():
            return {"variant": list(type(value)).index(value), "fields": []}
        case int():
            return str(value)
        case float():
            return "nan" if math.isnan(value) else "f" + struct.pack(">d", value).hex()
        case str():
            return "t" + value.encode().hex()
        case bytes():
            return "b" + value.hex()
        case list() | tuple():
            return [render(item) for item in value]
        case set():
            return {"set": render(list(value))}
        case dict():
            return render(list(value.items()))
        case tuplewire.Some():
            inner = render(value.value)
            return {"some": inner} if inner is None or (isinstance(inner, dict) and "some" in inner) else inner
        case tuplewire.Value():
            return render(value.message)
        case uuid.UUID():
            return str(value)
        case decimal.Decimal():
            return f"{value:f}"
        case ipaddress.IPv4Interface() | ipaddress.IPv6Interface():
            return render([value.packed, value.network.prefixlen])
        case ipaddress.IPv4Address() | ipaddress.IPv6Address():
            return render(value.packed)
        case datetime.date():
            return render([value.year, value.month, value.day])
        case datetime.timedelta():
            return render(int(value.total_seconds()))
    fields = [render(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, tuplewire.Message) and tuplewire.Message not in type(value).__bases__:
        return {"variant": value.__schemas__._classes[value.__rust_name__].index(type(value)) - 1, "fields": fields}
    return fields


def roots_of(module):
    lines = module._LOCK.splitlines()
    compositions = [line.removeprefix("composition ") for line in lines if line.startswith("composition ")]
    return [*module.SCHEMAS._classes, *compositions]


def answers(schemas, roots, decode, name=None):
    """Without a name, the value is written as each type that takes it, and Rust's must be among those."""
    try:
        value = decode()
    except tuplewire.Error as error:
        steps = min((error.path.removeprefix(root) for root in roots), key=len)
        return {"kind": error.kind.name, "steps": steps, "offset": error.offset, "text": str(error)}
    if name is None and isinstance(value, tuplewire.Message):
        name = value.__rust_name__
    written = []
    for root in [name] if name else roots:
        with contextlib.suppress(tuplewire.Error):
            written.append(schemas.encode(root, value).hex())
    return {"value": render(value), "bytes": written}


def read(schemas, roots, stream):
    reader, found = tuplewire.read(io.BytesIO(stream), schemas=schemas), []
    with contextlib.suppress(StopIteration):
        while True:
            found.append(answers(schemas, roots, reader.__next__))
            reader.skip_damaged()
    return found


def write(schemas, roots, compression, messages):
    by_header = {schemas.schema_text(root).splitlines()[1].split()[1]: root for root in roots}
    file = io.BytesIO()
    with tuplewire.StreamWriter(file, schemas, compression=None if compression == "none" else compression) as out:
        for message in messages:
            out.write(by_header[message[10:20]], schemas.decode(bytes.fromhex(message)))
    return file.getvalue().hex()


def answer(schemas, roots, words):
    match words:
        case ["decode", name, *message]:
            name = None if name == "-" else bytes.fromhex(name).decode()
            return answers(schemas, roots, lambda: schemas.decode(bytes.fromhex("".join(message)), name), name)
        case ["read", *stream]:
            return read(schemas, roots, bytes.fromhex("".join(stream)))
        case ["write", compression, *messages]:
            return write(schemas, roots, compression, messages)


def main():
    logging.getLogger("tuplewire").setLevel(logging.ERROR)
    sys.path.insert(0, ".")
    for line in Path(sys.argv[1]).read_text().splitlines():
        match line.split():
            case ["start", release, depth, size]:
                module, store = importlib.import_module(release), Store()
                limits, roots = tuplewire.Limits(max_depth=int(depth), max_size=int(size)), roots_of(module)
                both = [
                    # The module's own `SCHEMAS` would keep what it has learned for the next start.
                    bind(module.SCHEMAS._lock, module.SCHEMAS._classes).with_limits(limits),
                    tuplewire.Schemas.from_lock(f"{release}.lock", limits=limits),
                ]
            case ["store", key, text]:
                both = both if store else [schemas.with_schema_store(store) for schemas in both]
                store[key] = bytes.fromhex(text).decode()
            case ["learn", text]:
                for schemas in both:
                    schemas.learn(bytes.fromhex(text).decode())
            case words:
                for schemas in both:
                    print(json.dumps(answer(schemas, roots, words)))


main()
