package tuplewire.kafka;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Finds a key in the schema topic. The topic is read once, and only the offset of each key is kept. Every answer comes
 * after a look at the topic's end, so "not there" is never out of date.
 */
final class TopicReader {
  /** With these, the offsets take at most some tens of megabytes. */
  private static final int MAX_KEYS = 200_000;
  private static final int MAX_KEY_LENGTH = 64;

  private final KafkaConsumer<String, String> client;
  private final TopicPartition partition;
  private final Duration timeout;
  /** That of the last record of each key. */
  private final Map<String, Long> offsets = new HashMap<>();
  /** The first offset that has not been read. */
  private long next;

  TopicReader(Map<String, Object> connection, String topic, Duration timeout) {
    Map<String, Object> config = new HashMap<>(connection);
    // A topic that a broker creates by itself is not compacted.
    config.putAll(Map.of("allow.auto.create.topics", false, "auto.offset.reset", "earliest", "fetch.max.wait.ms", 10));
    client = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    partition = new TopicPartition(topic, 0);
    this.timeout = timeout;
  }

  Optional<String> get(String key) throws IOException {
    if (client.partitionsFor(partition.topic(), timeout).isEmpty()) {
      throw new IOException("it does not exist; check its name, and that the writers have this store too");
    }
    long end = client.endOffsets(List.of(partition), timeout).get(partition);
    if (end < next) {
      startOver();
    }
    read(next, end, this::note);
    next = Math.max(next, end);
    if (!offsets.containsKey(key)) {
      return Optional.empty();
    }
    Map<String, String> found = new HashMap<>();
    read(offsets.get(key), offsets.get(key) + 1, record -> found.put(record.key(), record.value()));
    if (found.get(key) == null) {
      startOver();
      throw new IOException("a record has gone since it was read");
    }
    return Optional.of(found.get(key));
  }

  void close() {
    client.close();
  }

  /** For a topic that has been made anew, or has lost records. */
  private void startOver() {
    offsets.clear();
    next = 0;
  }

  private void note(ConsumerRecord<String, String> record) {
    if (record.value() == null) {
      offsets.remove(record.key());
    } else if (record.key() != null && record.key().length() <= MAX_KEY_LENGTH) {
      if (offsets.size() == MAX_KEYS && !offsets.containsKey(record.key())) {
        throw new IllegalStateException("it has more than " + MAX_KEYS + " keys; use a topic that has only schemas");
      }
      offsets.put(record.key(), record.offset());
    }
    next = record.offset() + 1;
  }

  /** Compaction leaves gaps among the offsets. */
  private void read(long from, long to, Consumer<ConsumerRecord<String, String>> visit) throws IOException {
    client.assign(List.of(partition));
    client.seek(partition, from);
    long start = System.nanoTime();
    while (client.position(partition, timeout) < to) {
      if (System.nanoTime() - start > timeout.toNanos()) {
        throw new IOException("the brokers do not answer in time");
      }
      client.poll(Duration.ofMillis(100)).records(partition).stream().filter(it -> it.offset() < to).forEach(visit);
    }
  }
}
