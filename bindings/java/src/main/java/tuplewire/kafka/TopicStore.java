package tuplewire.kafka;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.errors.InterruptException;
import tuplewire.core.SchemaStore;

/**
 * A schema store in a compacted Kafka topic, which programs in all languages share.
 *
 * <p>The first writer creates the topic. To a reader, a topic that is missing is a store that is down.
 *
 * <pre>{@code
 * try (var store = new TopicStore(Map.of("bootstrap.servers", "localhost:9092"), "schemas")) {
 *   Order read = CodecLock.SCHEMAS.withSchemaStore(store).codec(Order.class).decode(message);
 * }
 * }</pre>
 */
public final class TopicStore implements SchemaStore, Closeable {
  private final Map<String, Object> connection = new HashMap<>();
  private final String topic;
  private final Duration timeout;
  private TopicReader reader;

  /** As the other constructor, and waits 10 s for each answer of the brokers. */
  public TopicStore(Map<?, ?> properties, String topic) {
    this(properties, topic, Duration.ofSeconds(10));
  }

  /**
   * Names the topic. It connects when it is first used. The properties may be those of your producer or consumer, of
   * which it takes the ones that say how to reach the brokers.
   *
   * @throws IllegalArgumentException if {@code bootstrap.servers} is missing, or the topic's name is none
   */
  public TopicStore(Map<?, ?> properties, String topic, Duration timeout) {
    if (!topic.matches("[a-zA-Z0-9._-]+")) {
      throw new IllegalArgumentException(
          "\"" + topic + "\" is no name for a topic; use letters, digits, `.`, `_` and `-`");
    }
    properties.forEach((key, value) -> {
      if (key instanceof String name
          && name.matches("(bootstrap|client\\.dns|config\\.providers|sasl|security|ssl)\\b.*")) {
        connection.put(name, value);
      }
    });
    if (connection.get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG) == null) {
      throw new IllegalArgumentException("the schema topic needs `bootstrap.servers`");
    }
    this.topic = topic;
    this.timeout = timeout;
  }

  @Override
  public synchronized Optional<String> get(String key) throws IOException {
    return attempt(() -> {
      reader = reader == null ? new TopicReader(connection, topic, timeout) : reader;
      return reader.get(key);
    });
  }

  @Override
  public void put(String key, String text) throws IOException {
    attempt(() -> {
      TopicWriter.put(connection, topic, timeout, key, text);
      return null;
    });
  }

  /** Closes its connections. It makes new ones if it is used again. */
  @Override
  public synchronized void close() {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  private <T> T attempt(Callable<T> work) throws IOException {
    try {
      return work.call();
    } catch (InterruptedException | InterruptException interruption) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("topic \"" + topic + "\": the thread was interrupted");
    } catch (Exception why) {
      Throwable cause = why instanceof ExecutionException ? why.getCause() : why;
      throw new IOException("topic \"" + topic + "\": " + cause.getMessage(), cause);
    }
  }
}
