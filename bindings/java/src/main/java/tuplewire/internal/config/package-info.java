/** The configuration that the serializers for Kafka and for Kryo share. Not public API. */
package tuplewire.internal.config;
