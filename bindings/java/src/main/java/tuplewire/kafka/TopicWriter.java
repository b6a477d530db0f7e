package tuplewire.kafka;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.StringSerializer;

/** Adds a text to the schema topic. That happens once for each type, so it keeps no connection. */
final class TopicWriter {
  private static final int MAX_RECORD = (4 << 20) + (64 << 10);

  private TopicWriter() {}

  static void put(Map<String, Object> connection, String topic, Duration timeout, String key, String text)
      throws IOException, InterruptedException, ExecutionException {
    int millis = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
    Map<String, Object> config = new HashMap<>(connection);
    config.put("request.timeout.ms", millis);
    prepare(config, topic, millis);
    config.putAll(Map.of("max.block.ms", millis, "delivery.timeout.ms", millis, "linger.ms", 0));
    // A text that is stored twice does no harm.
    config.putAll(Map.of("acks", "all", "enable.idempotence", false, "max.request.size", MAX_RECORD));
    try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>(topic, 0, key, text)).get();
    }
  }

  /** Sees to it that the topic exists, and keeps its records for good. */
  private static void prepare(Map<String, Object> connection, String topic, int millis)
      throws IOException, InterruptedException, ExecutionException {
    Map<String, Object> config = new HashMap<>(connection);
    config.put("default.api.timeout.ms", millis);
    try (Admin admin = Admin.create(config)) {
      try {
        Map<String, String> settings =
            Map.of("cleanup.policy", "compact", "max.message.bytes", String.valueOf(MAX_RECORD));
        admin.createTopics(List.of(new NewTopic(topic, Optional.of(1), Optional.empty()).configs(settings)))
            .all()
            .get();
      } catch (ExecutionException notCreated) {
        if (notCreated.getCause() instanceof TimeoutException) {
          throw notCreated;
        }
        // It exists, or this user may not create topics and somebody else must have.
        checkPolicy(admin, topic, notCreated.getCause());
      }
    }
  }

  private static void checkPolicy(Admin admin, String topic, Throwable refusal)
      throws IOException, InterruptedException {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try {
      String policy = admin.describeConfigs(List.of(resource)).all().get().get(resource).get("cleanup.policy").value();
      if (!policy.equals("compact")) {
        throw new IOException(
            "its `cleanup.policy` is `" + policy + "`, so old schemas would be deleted; set that to `compact`");
      }
    } catch (ExecutionException unreadable) {
      // The producer would have the brokers create one that is not compacted.
      if (unreadable.getCause() instanceof UnknownTopicOrPartitionException
          && !(refusal instanceof TopicExistsException)) {
        throw new IOException("it does not exist, and was not created: " + refusal.getMessage(), refusal);
      }
      System.getLogger("tuplewire")
          .log(
              System.Logger.Level.WARNING,
              "the settings of the schema topic \"" + topic
                  + "\" cannot be read; see that its `cleanup.policy` is `compact`");
    }
  }
}
