"""Decodes each record of `person` and `order` to objects, with each library in turn, and prints the medians."""

import io
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import fastavro
import msgspec
import sets
import sets_pb2

ROUNDS = 31


class Peer(NamedTuple):
    encode: Callable[[dict[str, Any]], bytes]
    decode: Callable[[bytes], object]


class Student(msgspec.Struct, array_like=True):
    name: str


Words = list[str]


class Person(msgspec.Struct, array_like=True):
    age: int
    student: Student
    list: Words
    linked: Words


class Shipped(msgspec.Struct, array_like=True):
    city: str
    day: int


class Order(msgspec.Struct, array_like=True):
    id: int
    customer: str
    status: Shipped | str | None
    note: str | None
    discount: int | None
    items: dict[str, int]


def plain(record: sets.Person | sets.Order) -> dict[str, Any]:
    """An order's status is `None` while it is open, and the reason if it was cancelled."""
    fields = msgspec.to_builtins(record)
    if isinstance(record, sets.Order):
        fields["status"] = fields["status"].get("value", fields["status"] or None)
    return dict(fields)


def with_msgspec(name: str) -> Peer:
    """MessagePack without field names, into typed structs."""

    def encode(fields: dict[str, Any]) -> bytes:
        is_struct = {"student", "status"}
        values = [list(it.values()) if key in is_struct and isinstance(it, dict) else it for key, it in fields.items()]
        return msgspec.msgpack.encode(values)

    return Peer(encode, msgspec.msgpack.Decoder(Person if name == "person" else Order).decode)


def with_fastavro(name: str) -> Peer:
    """Records without a container, and a schema that is parsed once."""
    schema = fastavro.parse_schema(json.loads(Path(f"schemas/{name}.avsc").read_text()))
    read, buffer = fastavro.schemaless_reader, io.BytesIO

    def encode(fields: dict[str, Any]) -> bytes:
        fastavro.schemaless_writer(out := io.BytesIO(), schema, fields)
        return out.getvalue()

    return Peer(encode, lambda message: read(buffer(message), schema, None))


def with_protobuf(name: str) -> Peer:
    """It makes an object of a field only when that is read, so each is read once."""
    parse_person, parse_order = sets_pb2.Person.FromString, sets_pb2.Order.FromString

    def encode(fields: dict[str, Any]) -> bytes:
        if name == "person":
            return bytes(sets_pb2.Person(**fields).SerializeToString())
        fields = dict(fields)
        status = fields.pop("status")
        fields["shipped" if isinstance(status, dict) else "cancelled"] = status
        return bytes(sets_pb2.Order(**fields).SerializeToString())

    def person(message: bytes) -> object:
        it = parse_person(message)
        return it.age, it.student.name, it.list[:], it.linked[:]

    def order(message: bytes) -> object:
        it = parse_order(message)
        status = ((shipped := it.shipped).city, shipped.day) if it.HasField("shipped") else it.cancelled
        items = it.items
        return it.id, it.customer, status, it.note, it.discount, {key: items[key] for key in items}

    return Peer(encode, person if name == "person" else order)


def nanoseconds_each(decode: Callable[[bytes], object], messages: list[bytes]) -> float:
    start = time.perf_counter_ns()
    for message in messages:
        decode(message)
    return (time.perf_counter_ns() - start) / len(messages)


def compare(name: str, generated: type[sets.Person] | type[sets.Order]) -> None:
    ours = [bytes.fromhex(line) for line in Path(f"target/{name}.hex").read_text().split()]
    records = [plain(generated.decode(message)) for message in ours]
    entrants: dict[str, tuple[Callable[[bytes], object], list[bytes]]] = {"tuplewire": (generated.decode, ours)}
    for library, make in {"msgspec": with_msgspec, "protobuf": with_protobuf, "fastavro": with_fastavro}.items():
        peer = make(name)
        entrants[library] = peer.decode, [peer.encode(fields) for fields in records]
    rounds = [{library: nanoseconds_each(*entrant) for library, entrant in entrants.items()} for _ in range(ROUNDS)]
    medians = {library: statistics.median(times[library] for times in rounds) for library in entrants}
    for library, median in medians.items():
        size = statistics.mean(map(len, entrants[library][1]))
        print(f"| {name} | {library} | {size:.0f} | {median:.0f} | {medians['tuplewire'] / median:.2f} |")


if __name__ == "__main__":
    print("| Set | Library | Bytes | Decode, ns | Our time over its time |\n|---|---|--:|--:|--:|")
    compare("person", sets.Person)
    compare("order", sets.Order)
