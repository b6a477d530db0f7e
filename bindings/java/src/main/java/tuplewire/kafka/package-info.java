/** Serializers for Kafka, and a schema store in a topic. They need {@code kafka-clients}. */
package tuplewire.kafka;
