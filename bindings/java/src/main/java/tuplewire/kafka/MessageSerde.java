package tuplewire.kafka;

import java.util.Map;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import tuplewire.Codec;

/**
 * A {@link MessageSerializer} and a {@link MessageDeserializer}, for Kafka Streams. All three take the properties
 * below, and those of {@link tuplewire.ConfigKeys}.
 *
 * <pre>{@code
 * Serde<Order> serde = new MessageSerde<>(Order.CODEC);
 * KStream<String, Order> orders = builder.stream("orders", Consumed.with(Serdes.String(), serde));
 * }</pre>
 *
 * @param <T> the type of the keys or the values
 */
public final class MessageSerde<T> implements Serde<T> {
  /**
   * The type of the values: a generated class, {@code CodecLock} for any type of its package, or a composition such as
   * {@code com.example.CodecLock#VEC_OF_ORDER}. A serializer needs it only for a composition.
   */
  public static final String VALUE_TYPE = "tuplewire.value_type";

  /** As {@link #VALUE_TYPE}, for the keys. */
  public static final String KEY_TYPE = "tuplewire.key_type";

  /** The name of the topic that is the {@link TopicStore}. */
  public static final String SCHEMA_TOPIC = "tuplewire.schema_topic";

  private final MessageSerializer<T> serializer;
  private final MessageDeserializer<T> deserializer;

  /** One that gets its type from the properties. */
  public MessageSerde() {
    serializer = new MessageSerializer<>();
    deserializer = new MessageDeserializer<>();
  }

  /** One with the type, the limits and the store of a codec. */
  public MessageSerde(Codec<T> codec) {
    serializer = new MessageSerializer<>(codec);
    deserializer = new MessageDeserializer<>(codec);
  }

  @Override
  public void configure(Map<String, ?> properties, boolean isKey) {
    serializer.configure(properties, isKey);
    deserializer.configure(properties, isKey);
  }

  @Override
  public Serializer<T> serializer() {
    return serializer;
  }

  @Override
  public Deserializer<T> deserializer() {
    return deserializer;
  }

  @Override
  public void close() {
    serializer.close();
    deserializer.close();
  }
}
