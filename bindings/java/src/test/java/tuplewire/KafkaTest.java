package tuplewire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static tuplewire.Fixtures.LATER_KEY;
import static tuplewire.Fixtures.ORDER;
import static tuplewire.Fixtures.assertMentions;
import static tuplewire.Fixtures.message;
import static tuplewire.Fixtures.text;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SerializationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import shop.Line;
import shop.Order;
import tuplewire.kafka.MessageSerde;

/** All that needs no broker. `interop/run` has the rest. */
class KafkaTest {
  private static final String TYPE = MessageSerde.VALUE_TYPE;

  private static MessageSerde<Object> serde(Map<String, ?> properties) {
    MessageSerde<Object> serde = new MessageSerde<>();
    serde.configure(properties, false);
    return serde;
  }

  private static void assertRefuses(Map<String, ?> properties, String part) {
    assertMentions(assertThrows(ConfigException.class, () -> serde(properties)), part);
  }

  @Test
  void theTypeIsANameAClassOrAWholePackage() {
    for (Object type : List.of(" shop.Order ", Order.class, "shop.CodecLock")) {
      var serde = serde(Map.of(TYPE, type, MessageSerde.KEY_TYPE, "shop.Line"));
      assertArrayEquals(message("order"), serde.serializer().serialize("topic", ORDER));
      assertEquals(ORDER, serde.deserializer().deserialize("topic", message("order")));
      assertNull(serde.deserializer().deserialize("topic", serde.serializer().serialize("topic", null)));
    }
  }

  @Test
  void aKeyMayBeAComposition() {
    MessageSerde<Long> serde = new MessageSerde<>();
    serde.configure(Map.of(MessageSerde.KEY_TYPE, "shop.CodecLock#ID", TYPE, "shop.Order"), true);
    assertArrayEquals(message("id"), serde.serializer().serialize("topic", 300L));
  }

  @Test
  void aMistakeInThePropertiesIsNamed() {
    assertRefuses(Map.of(), TYPE);
    assertRefuses(Map.of(TYPE, "shop.Ordre"), "shop.Ordre");
    assertRefuses(Map.of(TYPE, "java.lang.String"), "tuplewire generate");
    assertRefuses(Map.of(TYPE, "shop.Order", "tuplewire.max_sise", 1), "max_sise");
    assertRefuses(Map.of(TYPE, "shop.Order", ConfigKeys.MAX_SIZE, "1 MB"), "whole number");
    assertRefuses(Map.of(TYPE, "shop.Order", MessageSerde.SCHEMA_TOPIC, "schemas"), "bootstrap.servers");
  }

  @Test
  void aBadValueOrMessageIsASerializationException() {
    var serde = serde(Map.of(TYPE, "shop.Order", ConfigKeys.MAX_SIZE, "5"));
    assertMentions(assertThrows(SerializationException.class, () -> serde.serializer().serialize("", ORDER)), "size");
    assertThrows(SerializationException.class, () -> serde.serializer().serialize("", new Line(1, 1)));
    assertThrows(SerializationException.class, () -> serde.deserializer().deserialize("", message("basket")));
  }

  @Test
  void aStoreThatIsDownIsRetriable(@TempDir Path parent) throws IOException {
    Path directory = parent.resolve("schemas");
    var in = serde(Map.of(TYPE, "shop.Order", ConfigKeys.SCHEMA_DIRECTORY, directory.toString())).deserializer();
    assertThrows(RetriableException.class, () -> in.deserialize("topic", message("later-order")));
    new DirectoryStore(directory).put(LATER_KEY, text("later.lock"));
    assertEquals(ORDER, in.deserialize("topic", message("later-order")));
  }
}
