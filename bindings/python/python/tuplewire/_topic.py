"""The schema topic, through confluent-kafka. Its records are in partition 0, and have the key and the text in UTF-8."""

import logging
import re
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource, ResourceType  # type: ignore[attr-defined]
from confluent_kafka.cimpl import NewTopic

# With these, the offsets take at most some tens of megabytes.
_MAX_KEYS, _MAX_KEY_LENGTH = 200_000, 64
_MAX_RECORD = (4 << 20) + (64 << 10)
_CONNECTION = re.compile(
    r"(bootstrap|broker|client\.dns|enable\.s|metadata\.broker|oauth_cb|sasl|security|socket|ssl).*"
)
_MISSING = (KafkaError.UNKNOWN_TOPIC_OR_PART, KafkaError._UNKNOWN_TOPIC, KafkaError._UNKNOWN_PARTITION)


class Topic:
    """The topic is read once, and only the offset of each key is kept.

    Every answer comes after a look at the topic's end, so "not there" is never out of date.
    """

    def __init__(self, config: Mapping[str, Any], name: str, timeout: float) -> None:
        if not re.fullmatch(r"[a-zA-Z0-9._-]+", name):
            raise ValueError(f"{name!r} is no name for a topic; use letters, digits, `.`, `_` and `-`")
        self._config = {key: value for key, value in config.items() if _CONNECTION.fullmatch(key)}
        if not self._config.keys() & {"bootstrap.servers", "metadata.broker.list"}:
            raise ValueError("the schema topic needs `bootstrap.servers`")
        self._name, self._timeout = name, timeout
        self._lock = threading.Lock()
        self._consumer: Consumer | None = None
        self._offsets: dict[bytes, int] = {}
        self._next = 0

    def get(self, key: str) -> str | None:
        with self._lock:
            self._consumer = consumer = self._consumer if self._consumer is not None else self._connect()
            end = self._end(consumer)
            # The topic has been made anew, or has lost records.
            if end < self._next:
                self._offsets, self._next = {}, 0
            for offset, record in self._read(consumer, self._next, end):
                self._note(offset, record)
            self._next = max(self._next, end)
            if (found := self._offsets.get(key.encode())) is None:
                return None
            for _, record in list(self._read(consumer, found, found + 1)):
                if record.key() == key.encode() and (text := record.value()) is not None:
                    # One bad record is no outage of the whole store, so the caller gets to judge its text.
                    return text.decode(errors="replace")
            self._offsets, self._next = {}, 0
            raise self._failure("a record has gone since it was read")

    def put(self, key: str, text: str) -> None:
        """That happens once for each type, so it keeps no connection."""
        self._prepare()
        # A text that is stored twice does no harm.
        settings = {"acks": "all", "linger.ms": 0, "message.max.bytes": _MAX_RECORD, "allow.auto.create.topics": False}
        producer = Producer(self._config | settings | {"delivery.timeout.ms": int(self._timeout * 1000)})
        outcomes: list[KafkaError | None] = []
        producer.produce(
            self._name, text.encode(), key.encode(), partition=0, on_delivery=lambda error, _: outcomes.append(error)
        )
        producer.flush()
        if outcomes != [None]:
            raise self._failure(f"the text was not stored: {outcomes}")

    def close(self) -> None:
        with self._lock:
            if self._consumer is not None:
                self._consumer.close()
                self._consumer = None

    def _connect(self) -> Consumer:
        settings = {
            # Librdkafka wants a group even for a consumer that never joins it.
            "group.id": "tuplewire-schemas",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "earliest",
            "isolation.level": "read_uncommitted",
            # A topic that a broker creates by itself is not compacted.
            "allow.auto.create.topics": False,
            "check.crcs": True,
            "fetch.wait.max.ms": 10,
            "fetch.queue.backoff.ms": 10,
            "queued.max.messages.kbytes": 8192,
        }
        return Consumer(self._config | settings)

    def _end(self, consumer: Consumer) -> int:
        # Only a poll runs the callbacks that a login may need.
        consumer.poll(0)
        try:
            return consumer.get_watermark_offsets(TopicPartition(self._name, 0), self._timeout)[1]
        except KafkaException as why:
            advice = "it does not exist; check its name, and that the writers have this store too"
            raise self._failure(advice if why.args[0].code() in _MISSING else why.args[0].str()) from why

    def _read(self, consumer: Consumer, start: int, end: int) -> Iterator[tuple[int, Message]]:
        """Compaction leaves gaps among the offsets."""
        if start >= end:
            return
        consumer.assign([TopicPartition(self._name, 0, start)])
        deadline = time.monotonic() + self._timeout
        try:
            while start < end:
                if (record := consumer.poll(max(0, deadline - time.monotonic()))) is None:
                    raise self._failure("the brokers do not answer in time")
                if (error := record.error()) is None:
                    start = (record.offset() or 0) + 1
                    if start <= end:
                        yield start - 1, record
                elif error.code() == KafkaError._PARTITION_EOF:
                    return
                elif error.code() != KafkaError.GROUP_AUTHORIZATION_FAILED:
                    raise self._failure(error.str())
        finally:
            # Or librdkafka would go on fetching.
            consumer.unassign()

    def _note(self, offset: int, record: Message) -> None:
        key = record.key() or b""
        if record.value() is None:
            self._offsets.pop(key, None)
        elif len(key) <= _MAX_KEY_LENGTH:
            if len(self._offsets) == _MAX_KEYS and key not in self._offsets:
                raise self._failure(f"it has more than {_MAX_KEYS} keys; use a topic that has only schemas")
            self._offsets[key] = offset
        self._next = offset + 1

    def _prepare(self) -> None:
        """Sees to it that the topic exists, and keeps its records for good."""
        admin = AdminClient(self._config)
        admin.poll(0)
        config = {"cleanup.policy": "compact", "max.message.bytes": str(_MAX_RECORD)}
        created = admin.create_topics([NewTopic(self._name, 1, config=config)], request_timeout=self._timeout)
        if (refusal := created[self._name].exception()) is None:
            return
        if refusal.args[0].code() == KafkaError._TIMED_OUT:
            raise self._failure("no broker answers; see to `bootstrap.servers`") from refusal
        # It exists, or this user may not create topics and somebody else must have.
        resource = ConfigResource(ResourceType.TOPIC, self._name)
        described = admin.describe_configs([resource], request_timeout=self._timeout)[resource]
        if described.exception() is not None:
            logging.getLogger("tuplewire").warning(
                "the schema topic %r was not created (%s), and its settings cannot be read; "
                "see that it exists, and that its `cleanup.policy` is `compact`",
                self._name,
                refusal.args[0].str(),
            )
        elif (policy := described.result()["cleanup.policy"].value) != "compact":
            raise self._failure(
                f"its `cleanup.policy` is `{policy}`, so old schemas would be deleted; make it `compact`"
            )

    def _failure(self, why: str) -> OSError:
        return OSError(f"topic {self._name!r}: {why}")
