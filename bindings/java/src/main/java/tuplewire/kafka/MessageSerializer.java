package tuplewire.kafka;

import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serializer;
import tuplewire.Codec;
import tuplewire.Message;

/**
 * Writes keys or values as messages, and null as null. {@link MessageSerde} has its properties.
 *
 * <pre>{@code
 * Map<String, Object> properties = Map.of("bootstrap.servers", "localhost:9092");
 * try (var producer = new KafkaProducer<>(properties, new StringSerializer(), new MessageSerializer<Order>())) {
 *   producer.send(new ProducerRecord<>("orders", order));
 * }
 * }</pre>
 *
 * @param <T> the type of the keys or the values
 */
public final class MessageSerializer<T> implements Serializer<T> {
  private final Codec<T> given;
  private volatile Setup setup;

  /** One for any generated class, or for the type that the properties name. */
  public MessageSerializer() {
    given = null;
    setup = new Setup(null, Map.of(), false);
  }

  /** One with the type, the limits and the store of a codec. */
  public MessageSerializer(Codec<T> codec) {
    given = Objects.requireNonNull(codec);
    setup = new Setup(codec, Map.of(), false);
  }

  @Override
  public void configure(Map<String, ?> properties, boolean isKey) {
    setup.close();
    setup = new Setup(given, properties, isKey);
  }

  @Override
  @SuppressWarnings("unchecked") // The properties cannot say what `T` is, so a wrong class is caught below.
  public byte[] serialize(String topic, T value) {
    Setup current = setup;
    if (value == null) {
      return null;
    }
    if (current.codec == null && value instanceof Message message) {
      return Setup.translating(() -> current.configure(message.codec().schemas()).encode(message));
    }
    if (current.codec == null) {
      throw new SerializationException(
          value.getClass() + " is not generated; for a composition, set " + MessageSerde.VALUE_TYPE);
    }
    try {
      return Setup.translating(() -> ((Codec<T>) current.codec).encode(value));
    } catch (ClassCastException why) {
      throw new SerializationException("the value is not `" + current.codec + "`: " + why.getMessage(), why);
    }
  }

  @Override
  public void close() {
    setup.close();
  }
}
