import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;

/** Java's side: it reads what tuplewire wrote for each case, and writes the cases and the keys itself. */
public final class Peer {
  private static final String PACKAGE = "org.apache.kafka.common.serialization.";

  private Peer() {}

  /** One line of the cases: the serde, a list's inner serde, the encoding, and the value as neutral text. */
  private record Case(String serde, String inner, String encoding, String text) {
    Map<String, Object> config() {
      return Map.of(
          "serializer.encoding", encoding,
          "deserializer.encoding", encoding,
          "default.list.value.serde.type", "java.util.ArrayList",
          "default.list.value.serde.inner", PACKAGE + "Serdes$" + inner + "Serde");
    }

    @SuppressWarnings("unchecked")
    byte[] write() throws ReflectiveOperationException {
      Serializer<Object> serializer = (Serializer<Object>) make("Serializer");
      serializer.configure(config(), false);
      return serializer.serialize("topic", parse(serde, text));
    }

    boolean isValueOf(byte[] bytes) throws ReflectiveOperationException {
      Deserializer<?> deserializer = (Deserializer<?>) make("Deserializer");
      deserializer.configure(config(), false);
      return Arrays.deepEquals(elements(deserializer.deserialize("topic", bytes)), elements(parse(serde, text)));
    }

    private Object make(String direction) throws ReflectiveOperationException {
      return Class.forName(PACKAGE + serde + direction).getConstructor().newInstance();
    }

    private static Object[] elements(Object value) {
      return value instanceof List<?> list ? list.toArray() : new Object[] {value};
    }

    private Object parse(String type, String value) {
      if ("null".equals(value)) {
        return null;
      }
      return switch (type) {
        case "Short" -> Short.valueOf(value);
        case "Integer" -> Integer.valueOf(value);
        case "Long" -> Long.valueOf(value);
        case "Float" -> Float.valueOf(Float.intBitsToFloat(Integer.parseUnsignedInt(value)));
        case "Double" -> Double.valueOf(Double.longBitsToDouble(Long.parseUnsignedLong(value)));
        case "Boolean" -> Boolean.valueOf(value);
        case "UUID" -> UUID.fromString(value);
        case "String" -> new String(bytes(value), StandardCharsets.UTF_8);
        case "ByteArray" -> bytes(value);
        case "ByteBuffer" -> ByteBuffer.wrap(bytes(value));
        case "Bytes" -> Bytes.wrap(bytes(value));
        case "List" -> new ArrayList<>(Arrays.stream(value.split(",")).skip(1).map(it -> parse(inner, it)).toList());
        default -> throw new IllegalArgumentException(type);
      };
    }
  }

  private static byte[] bytes(String text) {
    return HexFormat.of().parseHex(text.substring(1));
  }

  /** Takes the broker's address, the file of cases and the file of keys. */
  public static void main(String[] arguments) throws Exception {
    Map<String, Object> config = Map.of("bootstrap.servers", arguments[0]);
    List<Case> cases = Files.readAllLines(Path.of(arguments[1])).stream()
        .map(line -> line.split(" "))
        .map(words -> new Case(words[0], words[1], words[2], words[3]))
        .toList();
    try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(new TopicPartition("from-rust", 0)));
      consumer.seekToBeginning(List.of());
      for (Iterator<Case> expected = cases.iterator(); expected.hasNext();) {
        var records = consumer.poll(Duration.ofSeconds(60));
        require(!records.isEmpty(), "records are missing");
        for (ConsumerRecord<byte[], byte[]> record : records) {
          Case next = expected.next();
          // Java cannot read its own bytes of a list that ends with an empty element.
          boolean isUnreadable = next.text().endsWith(",x");
          require(isUnreadable || next.isValueOf(record.value()), "Java reads another value: " + next);
          require(Arrays.equals(next.write(), record.value()), "Java writes other bytes: " + next);
        }
      }
    }
    try (var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (Case each : cases) {
        producer.send(new ProducerRecord<>("from-java", 0, null, each.write()));
      }
      for (String key : Files.readAllLines(Path.of(arguments[2]))) {
        producer.send(new ProducerRecord<>("keys", bytes(key), null));
      }
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
