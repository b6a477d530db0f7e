import contextlib
import gc
import pickle
import sys
import threading
import weakref
from dataclasses import replace
from uuid import UUID

import pytest
import shop
from common import ORDER, fails

from tuplewire import Error, ErrorKind, Instant, Limits, Schemas, Some

BASKET = shop.Basket(
    UUID(int=7),
    Instant(1_700_000_000, 1),
    [shop.Line(255, 0.5)],
    {"a", "茶"},
    {shop.Place(1): -1},
    "𝄞",
    b"\x01\x02",
    Some(None),
    class_=3,
    total=2**64 - 1,
    pin=shop.DigitsOfU16(1, b"\x0242"),
)
PLAIN_ORDER = {"id": 7, "item": "tea", "status": {"Shipped": {"city": "Oslo", "day": 3}}}


def chain(levels):
    tree = shop.Tree([])
    for _ in range(levels - 1):
        tree = shop.Tree([tree])
    return tree


def test_values_and_bytes_are_those_of_rust(messages):
    assert shop.Basket.decode(messages["basket"]) == BASKET
    assert BASKET.encode() == messages["basket"]
    assert shop.SCHEMAS.encode("Id", 300) == messages["id"]
    for buffer in (bytes, bytearray, memoryview):
        assert shop.Order.decode(buffer(messages["order"])) == ORDER


def test_a_lock_file_alone_gives_dicts(messages, lock):
    schemas = Schemas.from_lock(lock)
    assert schemas.decode(messages["order"]) == PLAIN_ORDER
    assert schemas.encode("Order", PLAIN_ORDER) == messages["order"]
    assert schemas.encode("Basket", schemas.decode(messages["basket"])) == messages["basket"]


@pytest.mark.parametrize(
    ("changes", "path"),
    [
        ({"key": "7"}, "key"),
        ({"at": Instant(-1)}, "at"),
        ({"at": Instant(0, 10**9)}, "at"),
        ({"lines": [shop.Line(1, 0), shop.Line(256, 0)]}, "lines[1].quantity"),
        ({"lines": [shop.Line(True, 0)]}, "lines[0].quantity"),
        ({"lines": [shop.Line(1.0, 0)]}, "lines[0].quantity"),
        ({"lines": [shop.Line(1, 1e39)]}, "lines[0].weight"),
        ({"lines": [shop.Place(1)]}, "lines[0]"),
        ({"tags": "ab"}, "tags"),
        ({"tags": {"\ud800"}}, "tags[0]"),
        ({"stock": {shop.Place(1): 128}}, "stock[0]"),
        ({"letter": "ab"}, "letter"),
        ({"code": b"abc"}, "code"),
        ({"change": 1}, "change"),
        ({"class_": 0}, "class"),
        ({"total": 2**64}, "total"),
        ({"total": None}, "total"),
        ({"pin": shop.DigitsOfU16(2, b"")}, "pin"),
    ],
)
def test_the_sender_refuses_what_does_not_fit_the_rust_type(changes, path):
    with fails(ErrorKind.INVALID, f"Basket.{path}"):
        replace(BASKET, **changes).encode()


def test_a_dict_must_have_exactly_the_fields(lock):
    schemas = Schemas.from_lock(lock)
    with fails(ErrorKind.INVALID, "itme"):
        schemas.encode("Order", PLAIN_ORDER | {"itme": "tea"})
    with fails(ErrorKind.INVALID, "item"):
        schemas.encode("Order", {"id": 7, "status": "Open"})
    with fails(ErrorKind.INVALID, "Shiped"):
        schemas.encode("Order", PLAIN_ORDER | {"status": "Shiped"})
    with fails(ErrorKind.UNKNOWN_TYPE, "Ordre"):
        schemas.encode("Ordre", PLAIN_ORDER)


def test_an_error_of_decoding_has_the_path_and_the_offset_and_can_be_pickled(messages):
    damaged = bytearray(messages["order"])
    damaged[18] = 0xFF
    with fails(ErrorKind.INVALID, "UTF-8") as caught:
        shop.Order.decode(damaged)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.path, error.offset, str(error)) == ("Order.status::Shipped.city", 18, str(caught.value))


def test_another_type_or_variant_is_refused(messages):
    with fails(ErrorKind.TYPE_MISMATCH, "Order"):
        shop.Basket.decode(messages["order"])
    message = shop.StatusOpen().encode()
    assert shop.Status.decode(message) == shop.StatusOpen()
    with fails(ErrorKind.TYPE_MISMATCH, "StatusOpen"):
        shop.StatusShipped.decode(message)


@pytest.mark.parametrize("limit", [{"max_size": 9}, {"max_depth": 9}, {"max_allocation": 100}])
def test_each_limit_holds_for_the_sender_and_the_receiver(limit):
    schemas = shop.SCHEMAS.with_limits(Limits(**limit))
    with fails(ErrorKind.LIMIT, next(iter(limit))):
        schemas.encode(shop.Tree, chain(10))
    with fails(ErrorKind.LIMIT, next(iter(limit))):
        schemas.decode(chain(10).encode())


@pytest.mark.parametrize("value", [-1, 1e6, True])
def test_a_limit_that_is_no_whole_number_is_named(value):
    with pytest.raises(ValueError, match="`max_size` must be a whole number"):
        Limits(max_size=value)


def test_a_cycle_or_a_depth_that_the_stack_cannot_take_is_an_error():
    schemas = shop.SCHEMAS.with_limits(Limits(max_depth=2**31))
    cycle = shop.Tree([])
    cycle.children.append(cycle)
    with fails(ErrorKind.LIMIT, "stack"):
        schemas.encode(shop.Tree, cycle)
    with fails(ErrorKind.LIMIT, "stack"):
        schemas.decode(chain(1).encode()[:10] + b"\x01" * 1_000_000 + b"\x00")


def test_a_value_field_holds_any_type():
    envelope = shop.Envelope.decode(shop.Envelope(shop.SCHEMAS.to_value(shop.Order, ORDER)).encode())
    assert shop.SCHEMAS.decode(envelope.content) == ORDER


def test_a_later_version_reads_once_it_is_learned(messages, lock, later_text):
    schemas = Schemas.from_lock(lock)
    with fails(ErrorKind.UNKNOWN_SCHEMA, "learn"):
        schemas.decode(messages["later-order"])
    schemas.learn(later_text)
    assert schemas.decode(messages["later-order"]) == PLAIN_ORDER
    assert schemas.dropped_fields() == {"Order.note": 1}


@pytest.mark.parametrize("learner", range(3))
def test_what_one_learns_holds_for_all_that_are_made_from_the_same_schemas(messages, lock, later_text, learner):
    first, unrelated = Schemas.from_lock(lock), Schemas.from_lock(lock)
    family = [first, first.with_limits(Limits(max_depth=9)), first.with_limits(Limits()).with_limits(Limits())]
    for schemas in family:
        with fails(ErrorKind.UNKNOWN_SCHEMA, "learn"):
            schemas.decode(messages["later-order"])
    family[learner].learn(later_text)
    for schemas in [*family, first.with_limits(Limits())]:
        assert schemas.decode(messages["later-order"]) == PLAIN_ORDER
    with fails(ErrorKind.UNKNOWN_SCHEMA, "learn"):
        unrelated.decode(messages["later-order"])


def test_a_copy_is_freed_while_its_original_lives(lock):
    first = Schemas.from_lock(lock)
    copy = weakref.ref(first.with_limits(Limits()))
    assert copy() is None


def test_a_version_that_needs_a_migration_is_refused(messages):
    with fails(ErrorKind.INCOMPATIBLE, "migration"):
        shop.Price.decode(messages["former-price"])


def test_the_kinds_of_errors_keep_their_names_and_values():
    assert {kind.name: kind.value for kind in ErrorKind} == {
        "TRUNCATED": "Truncated",
        "TRAILING_BYTES": "TrailingBytes",
        "INVALID": "Invalid",
        "LIMIT": "Limit",
        "UNKNOWN_TYPE": "UnknownType",
        "TYPE_MISMATCH": "TypeMismatch",
        "UNKNOWN_SCHEMA": "UnknownSchema",
        "INCOMPATIBLE": "Incompatible",
        "LOCK": "Lock",
        "UNAVAILABLE": "Unavailable",
        "DAMAGED": "Damaged",
    }


def test_neither_a_value_nor_a_failure_leaks(messages):
    def work(rounds):
        for _ in range(rounds):
            for end in range(len(messages["basket"]) + 1):
                with contextlib.suppress(Error):
                    shop.Basket.decode(messages["basket"][:end]).encode()
        gc.collect()
        # It holds on to the names of attributes that were looked up.
        sys._clear_type_cache()
        return sys.getallocatedblocks(), sys.getrefcount(shop.Line)

    before, after = work(10), work(300)
    assert after[0] - before[0] < 150
    assert after[1] == before[1]


def test_a_decoded_object_that_gets_into_a_cycle_is_collected():
    collected = threading.Event()

    class Witness:
        def __del__(self):
            collected.set()

    line = shop.Line.decode(shop.Line(1, 1).encode())
    line.quantity = [line, Witness()]
    del line
    gc.collect()
    assert collected.is_set()
