package tuplewire.kafka;

import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Deserializer;
import tuplewire.Codec;

/**
 * Reads keys or values from messages of any known version, and null as null. {@link MessageSerde} has its properties.
 *
 * <p>While the schema store is down it throws Kafka's {@code TimeoutException}. The record is sound then, so poll
 * again.
 *
 * <pre>{@code
 * Map<String, Object> properties = Map.of("bootstrap.servers", "localhost:9092", "group.id", "billing");
 * var values = new MessageDeserializer<>(Order.CODEC);
 * try (var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), values)) {
 *   consumer.subscribe(List.of("orders"));
 *   consumer.poll(Duration.ofSeconds(10)).forEach(record -> System.out.println(record.value().item()));
 * }
 * }</pre>
 *
 * @param <T> the type of the keys or the values
 */
public final class MessageDeserializer<T> implements Deserializer<T> {
  private final Codec<T> given;
  private volatile Setup setup;

  /** One for the type that the properties name. */
  public MessageDeserializer() {
    given = null;
    setup = new Setup(null, Map.of(), false);
  }

  /** One with the type, the limits and the store of a codec. */
  public MessageDeserializer(Codec<T> codec) {
    given = Objects.requireNonNull(codec);
    setup = new Setup(codec, Map.of(), false);
  }

  @Override
  public void configure(Map<String, ?> properties, boolean isKey) {
    setup.close();
    setup = requireType(new Setup(given, properties, isKey), isKey);
  }

  @Override
  @SuppressWarnings("unchecked") // The properties cannot say what `T` is.
  public T deserialize(String topic, byte[] message) {
    Setup current = requireType(setup, false);
    return message == null
        ? null
        : (T) Setup.translating(
              () -> current.codec != null ? current.codec.decode(message) : current.schemas.decode(message));
  }

  @Override
  public void close() {
    setup.close();
  }

  private static Setup requireType(Setup setup, boolean isKey) {
    if (setup.schemas == null) {
      throw new ConfigException(
          Setup.typeKey(isKey) + " must name the generated class to read, as in com.example.Order");
    }
    return setup;
  }
}
