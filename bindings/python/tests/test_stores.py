import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import shop
from common import LATER_KEY, ORDER, fails

from tuplewire import DirectoryStore, ErrorKind, Schemas
from tuplewire.kafka import Deserializer, Serializer, TopicStore


class Store:
    def __init__(self, texts=()):
        self.texts, self.calls, self.failure = dict(texts), 0, None

    def get(self, key):
        self.call()
        return self.texts.get(key)

    def put(self, key, text):
        self.call()
        self.texts[key] = text

    def call(self):
        self.calls += 1
        if self.failure:
            raise self.failure


def test_a_later_version_is_asked_for_once(messages, later_text):
    store = Store({LATER_KEY: later_text})
    schemas = shop.SCHEMAS.with_schema_store(store)
    assert [schemas.decode(messages["later-order"], shop.Order) for _ in range(2)] == [ORDER, ORDER]
    assert store.calls == 1


def test_the_store_is_not_asked_for_what_the_original_has_learned_since(messages, lock, later_text):
    first, store = Schemas.from_lock(lock), Store()
    schemas = first.with_schema_store(store)
    first.learn(later_text)
    assert schemas.decode(messages["later-order"])["item"] == "tea"
    assert store.calls == 0


def test_without_a_lock_file_a_message_has_the_writers_version(messages, later_text):
    schemas = Schemas(schema_store=Store({LATER_KEY: later_text}))
    assert schemas.decode(messages["later-order"])["note"] == "rush"


def test_no_message_is_handed_out_before_its_schema_is_stored():
    store = Store()
    schemas = shop.SCHEMAS.with_schema_store(store)
    store.failure = OSError("no route")
    with fails(ErrorKind.UNAVAILABLE, "no route"):
        schemas.encode(shop.Order, ORDER)
    store.failure = None
    schemas.encode(shop.Envelope, shop.Envelope(shop.SCHEMAS.to_value(shop.Order, ORDER)))
    assert set(store.texts.values()) == {schemas.schema_text(shop.Order), schemas.schema_text(shop.Envelope)}


def test_an_interrupt_in_a_store_is_no_outage(messages):
    store = Store()
    store.failure = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        shop.SCHEMAS.with_schema_store(store).decode(messages["later-order"])


@pytest.mark.parametrize("method", ["get", "put"])
def test_threads_that_wait_for_a_slow_store_do_not_stop_it(messages, later_text, method):
    arrivals = threading.Semaphore(0)

    class SlowStore(Store):
        def call(self):
            assert all(arrivals.acquire(timeout=60) for _ in range(4))

    schemas = shop.SCHEMAS.with_schema_store(SlowStore({LATER_KEY: later_text}))

    def work(_):
        arrivals.release(4 if method == "put" else 1)
        return schemas.decode(messages["later-order"] if method == "get" else schemas.encode(shop.Order, ORDER))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [ORDER] * 4


def test_a_directory_has_one_file_for_each_key(tmp_path):
    store = DirectoryStore(tmp_path / "schemas")
    with pytest.raises(OSError, match="schemas"):
        store.get(LATER_KEY)
    store.put(LATER_KEY, "text")
    assert (tmp_path / "schemas" / f"{LATER_KEY}.lock").read_text() == store.get(LATER_KEY) == "text"
    assert store.get("0") is None


def test_the_kafka_callables_take_a_context_and_pass_none_on(messages, lock):
    for serializer in (Serializer(), Serializer(shop.Order)):
        assert [serializer(ORDER, object()), serializer(None)] == [messages["order"], None]
    for deserializer in (Deserializer(shop.Order), Deserializer(schemas=shop.SCHEMAS)):
        assert [deserializer(messages["order"], object()), deserializer(None)] == [ORDER, None]
    assert Serializer("Id", schemas=Schemas.from_lock(lock))(300) == messages["id"]
    with fails(ErrorKind.UNKNOWN_TYPE, "Ordre"):
        Deserializer("Ordre", schemas=shop.SCHEMAS)


def test_the_schema_topic_needs_brokers():
    with pytest.raises(ValueError, match=r"bootstrap\.servers"):
        TopicStore({"group.id": "billing"}, "schemas")
