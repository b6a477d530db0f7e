"""Serializers for confluent-kafka, and a schema store in a topic. Only the store needs that package."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Generic, TypeVar, final, overload

from tuplewire._schemas import M, Schemas, Type, schemas_for

__all__ = ["Deserializer", "Serializer", "TopicStore"]

T_co = TypeVar("T_co", covariant=True)


@final
class Serializer:
    """Writes keys or values as messages, and `None` as `None`.

    It fits `key.serializer` and `value.serializer`:

        producer = SerializingProducer({"bootstrap.servers": "localhost:9092", "value.serializer": Serializer(Order)})
        producer.produce("orders", value=order)
        producer.flush()
    """

    def __init__(self, type: Type | None = None, *, schemas: Schemas | None = None) -> None:
        """Without a type, it takes an instance of any generated class. `schemas` may have a store and limits."""
        self._type, self._schemas = type, schemas
        if type is not None:
            self._schemas = schemas_for(type, schemas)
            self._schemas._codec(type)

    def __call__(self, obj: Any, ctx: object = None) -> bytes | None:
        if obj is None:
            return None
        type = self._type or obj.__class__
        return schemas_for(type if hasattr(type, "__schemas__") else None, self._schemas).encode(type, obj)


@final
class Deserializer(Generic[T_co]):
    """Reads keys or values from messages, and `None` as `None`. It fits `key.deserializer` and `value.deserializer`.

    After an `Error` of the kind `UNAVAILABLE` the record is sound, so give it the same bytes again later.

        config = {"bootstrap.servers": "localhost:9092", "group.id": "billing"}
        consumer = DeserializingConsumer(config | {"value.deserializer": Deserializer(Order)})
        consumer.subscribe(["orders"])
        if (record := consumer.poll(10)) is not None:
            print(record.value().item)
    """

    @overload
    def __init__(self: Deserializer[M], type: type[M], *, schemas: Schemas | None = None) -> None: ...
    @overload
    def __init__(self: Deserializer[Any], type: str | None = None, *, schemas: Schemas) -> None: ...
    def __init__(self, type: Any = None, *, schemas: Schemas | None = None) -> None:
        """Without a type, it gives whichever a message holds. `schemas` may have a store and limits."""
        self._type, self._schemas = type, schemas_for(type, schemas)
        if type is not None:
            self._schemas._codec(type)

    def __call__(self, value: bytes | None, ctx: object = None) -> T_co | None:
        decoded: T_co | None = None if value is None else self._schemas.decode(value, self._type)
        return decoded


@final
class TopicStore:
    """A schema store in a compacted Kafka topic, which programs in all languages share.

    The first writer creates the topic. To a reader, a topic that is missing is a store that is down.

        store = TopicStore({"bootstrap.servers": "localhost:9092"}, "schemas")
        deserializer = Deserializer(Order, schemas=SCHEMAS.with_schema_store(store))
    """

    def __init__(self, config: Mapping[str, Any], topic: str, *, timeout: float = 10) -> None:
        """It connects when it is first used, and waits `timeout` seconds for each answer of the brokers.

        The configuration may be that of your producer or consumer. It takes what says how to reach the brokers.
        """
        from tuplewire._topic import Topic

        self._topic = Topic(config, topic, timeout)

    def get(self, key: str, /) -> str | None:
        """The text under the key, if there is one."""
        return self._topic.get(key)

    def put(self, key: str, text: str, /) -> None:
        """Keeps the text under the key."""
        self._topic.put(key, text)

    def close(self) -> None:
        """Closes its connections. It makes new ones if it is used again."""
        self._topic.close()
