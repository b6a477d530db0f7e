import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import shop.Order;
import shop.Status;
import tuplewire.core.U64;

/** Sends one order, and then prints each order of the topic until it is killed. All is chosen in the properties. */
public final class ShopPeer {
  private ShopPeer() {}

  /** Takes the broker's address. */
  public static void main(String[] arguments) throws Exception {
    Properties properties = new Properties();
    properties.put("bootstrap.servers", arguments[0]);
    properties.put("key.serializer", "org.apache.kafka.common.serialization.VoidSerializer");
    properties.put("value.serializer", "tuplewire.kafka.MessageSerializer");
    properties.put("tuplewire.schema_topic", "schemas-of-java");
    try (var producer = new KafkaProducer<Void, Order>(properties)) {
      Order order = new Order(U64.of(2), "咖啡", new Status.Shipped("Java", 2));
      producer.send(new ProducerRecord<>("orders", 0, null, order)).get();
    }

    properties.put("group.id", "java");
    properties.put("auto.offset.reset", "earliest");
    properties.put("key.deserializer", "org.apache.kafka.common.serialization.VoidDeserializer");
    properties.put("value.deserializer", "tuplewire.kafka.MessageDeserializer");
    properties.put("tuplewire.value_type", "shop.Order");
    properties.put("tuplewire.schema_topic", "schemas-of-rust");
    try (var consumer = new KafkaConsumer<Void, Order>(properties)) {
      consumer.subscribe(List.of("orders"));
      while (true) {
        consumer.poll(Duration.ofSeconds(1)).forEach(record -> print(record.value()));
      }
    }
  }

  private static void print(Order order) {
    Status.Shipped status = (Status.Shipped) order.status();
    List<Integer> item = order.item().codePoints().boxed().toList();
    System.out.println(order.id() + " " + item + " " + status.city() + " " + status.day());
  }
}
