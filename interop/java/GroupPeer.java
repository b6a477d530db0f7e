import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;

/** Java's client with our `client.properties`. It writes a transaction, or tells what groups have committed. */
public final class GroupPeer {
  private GroupPeer() {}

  /** Takes the file, and then `write` and a topic, or `offsets` and groups. */
  public static void main(String[] arguments) throws Exception {
    Properties properties = Utils.loadProps(arguments[0]);
    if (arguments[1].equals("write")) {
      write(properties, arguments[2]);
      return;
    }
    try (Admin admin = Admin.create(properties)) {
      for (int at = 2; at < arguments.length; at++) {
        for (OffsetAndMetadata place :
            admin.listConsumerGroupOffsets(arguments[at]).partitionsToOffsetAndMetadata().get().values()) {
          System.out.println(arguments[at] + " at " + place.offset() + " in epoch " + place.leaderEpoch().orElse(-1));
        }
      }
    }
  }

  private static void write(Properties properties, String topic) {
    properties.put("transactional.id", "peer");
    try (var producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(topic, 0, null, "one"));
      producer.send(new ProducerRecord<>(topic, 0, null, "two"));
      producer.commitTransaction();
    }
  }
}
