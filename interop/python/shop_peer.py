"""Sends one order, and then prints each order of the topic until it is killed. It takes the broker's address."""

import sys

from confluent_kafka import DeserializingConsumer, SerializingProducer
from shop import SCHEMAS, Order, StatusShipped

from tuplewire.kafka import Deserializer, Serializer, TopicStore


def main(address: str) -> None:
    config = {"bootstrap.servers": address}
    serializer = Serializer(schemas=SCHEMAS.with_schema_store(TopicStore(config, "schemas-of-python")))
    producer = SerializingProducer(config | {"value.serializer": serializer})
    producer.produce("orders", value=Order(3, "🍵", StatusShipped("Python", 3)), partition=0)
    producer.flush()

    deserializer = Deserializer(Order, schemas=SCHEMAS.with_schema_store(TopicStore(config, "schemas-of-rust")))
    group = {"group.id": "python", "auto.offset.reset": "earliest"}
    consumer = DeserializingConsumer(config | group | {"value.deserializer": deserializer})
    consumer.subscribe(["orders"])
    while True:
        if (record := consumer.poll(1)) is not None:
            show(record.value())


def show(order: object) -> None:
    assert isinstance(order, Order) and isinstance(order.status, StatusShipped)
    print(order.id, list(map(ord, order.item)), order.status.city, order.status.day, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
