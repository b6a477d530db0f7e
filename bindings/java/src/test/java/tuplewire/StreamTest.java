package tuplewire;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tuplewire.Fixtures.ORDER;
import static tuplewire.Fixtures.assertFails;
import static tuplewire.Fixtures.assertMentions;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import shop.CodecLock;
import shop.Envelope;
import shop.Line;
import shop.Order;
import shop.Status;
import shop.Tuple2;
import tuplewire.core.CodecException;
import tuplewire.core.Bytes;
import tuplewire.core.ErrorKind;
import tuplewire.core.U64;

class StreamTest {
  private static Order order(long id) {
    return new Order(U64.of(id), "tea ".repeat((int) id % 50), new Status.Open());
  }

  private static StreamReader reader(byte[] stream) {
    return new StreamReader(new ByteArrayInputStream(stream), CodecLock.SCHEMAS);
  }

  private static StreamReader stored(String name) throws IOException {
    return reader(Files.readAllBytes(Path.of("../../tests/compatibility/streams", name)));
  }

  private static List<Object> rest(StreamReader in) throws IOException {
    List<Object> records = new ArrayList<>();
    for (var record = in.read(); record.isPresent(); record = in.read()) {
      records.add(record.get());
    }
    return records;
  }

  private static byte[] written(Compression compression, List<Order> orders) throws IOException {
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    try (var out = new StreamWriter(sink, CodecLock.SCHEMAS).compression(compression)) {
      for (Order order : orders) {
        out.write(order);
      }
    }
    return sink.toByteArray();
  }

  /** Its `Order` has no status. */
  private static void assertFirstBlock(StreamReader in) throws IOException {
    assertEquals(order(1), Order.CODEC.fromValue(in.read(Envelope.CODEC).orElseThrow().content()));
    for (long id : List.of(0, 2, 40)) {
      assertEquals(order(id), in.read(Order.CODEC).orElseThrow());
    }
    assertEquals(Bytes.of(new byte[] {(byte) 0xb1, 'T', 'W', 'S'}), in.read().orElseThrow());
  }

  @Test
  void theStreamsThatRustHasStoredRead() throws IOException {
    for (String name : List.of("plain.tw", "lz4.tw", "zstd.tw", "torn.tw")) {
      StreamReader in = stored(name);
      if (name.equals("torn.tw")) {
        assertFirstBlock(in);
        assertFails(ErrorKind.TRUNCATED, "torn", in::read);
      }
      assertFirstBlock(in);
      assertEquals(List.of(new Tuple2<>("last", 7)), rest(in));
    }
  }

  @Test
  void aMissingLibraryIsNoDamageToSkip() throws Exception {
    URL[] onlyOurs = {Path.of("target/classes").toUri().toURL()};
    try (var loader = new URLClassLoader(onlyOurs, ClassLoader.getPlatformClassLoader());
        var file = Files.newInputStream(Path.of("../../tests/compatibility/streams/zstd.tw"))) {
      Class<?> limits = loader.loadClass("tuplewire.core.Limits");
      Class<?> type = loader.loadClass("tuplewire.internal.stream.Decoder");
      BiConsumer<Object, String> ignore = (header, text) -> {};
      Object decoder = type.getConstructors()[0].newInstance(file, limits.getField("DEFAULT").get(null), ignore);
      Throwable error = assertThrows(Exception.class, () -> type.getMethod("next").invoke(decoder)).getCause();
      assertTrue(error.getMessage().contains("aircompressor"), error.getMessage());
      assertEquals("INCOMPATIBLE", error.getClass().getMethod("kind").invoke(error).toString());
      assertEquals(false, type.getMethod("skipDamaged").invoke(decoder));
    }
  }

  @Test
  void manyBlocksComeBackWithEachCompression() throws IOException {
    List<Order> orders = LongStream.range(0, 5000).mapToObj(StreamTest::order).toList();
    int plain = written(Compression.NONE, orders).length;
    for (Compression compression : Compression.values()) {
      byte[] stream = written(compression, orders);
      assertEquals(orders, rest(reader(stream)));
      assertEquals(compression != Compression.NONE, stream.length < plain / 2);
    }
  }

  @Test
  void aRefusedValueCostsOnlyItself() throws IOException {
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    try (var out = new StreamWriter(sink, CodecLock.SCHEMAS)) {
      out.write(ORDER);
      assertFails(ErrorKind.INVALID, "Line.quantity", () -> out.write(new Line(256, 0)));
      out.write(CodecLock.VEC_OF_ORDER, List.of(ORDER));
    }
    assertEquals(List.of(ORDER, List.of(ORDER)), rest(reader(sink.toByteArray())));
  }

  @Test
  void aDamagedBlockFailsUntilItIsSkipped() throws IOException {
    byte[] stream = written(Compression.NONE, LongStream.range(0, 5000).mapToObj(StreamTest::order).toList());
    stream[stream.length / 2] ^= 1;
    StreamReader in = reader(stream);
    assertFalse(in.skipDamaged());
    assertFails(ErrorKind.DAMAGED, "byte", () -> rest(in));
    assertFails(ErrorKind.DAMAGED, "byte", in::read);
    assertTrue(in.skipDamaged());
    List<Object> rest = rest(in);
    assertEquals(order(4999), rest.get(rest.size() - 1));
  }

  @Test
  void appendingRemovesATearAndKeepsOthersOut(@TempDir Path directory) throws IOException {
    Path path = directory.resolve("orders.tw");
    for (long id = 1; id <= 2; id++) {
      try (var out = StreamWriter.append(path, CodecLock.SCHEMAS)) {
        assertTrue(out.removedTear().isEmpty());
        out.write(order(id));
      }
    }
    Files.write(path, Arrays.copyOf(Files.readAllBytes(path), (int) Files.size(path) - 3));
    try (var out = StreamWriter.append(path, CodecLock.SCHEMAS)) {
      assertTrue(out.removedTear().isPresent());
      assertMentions(assertThrows(IOException.class, () -> StreamWriter.append(path, CodecLock.SCHEMAS)), "another");
      out.write(order(3));
    }
    assertEquals(List.of(order(1), order(3)), rest(reader(Files.readAllBytes(path))));
  }

  @Test
  void aFileThatIsNoStreamIsNotAppendedTo(@TempDir Path directory) throws IOException {
    Path path = Files.writeString(directory.resolve("notes.txt"), "Buy tea.");
    assertMentions(assertThrows(IOException.class, () -> StreamWriter.append(path, CodecLock.SCHEMAS)), "notes.txt");
    assertEquals("Buy tea.", Files.readString(path));
  }

  @Test
  void anAppenderOverwritesNothingThatAnotherProgramHasAdded(@TempDir Path directory) throws IOException {
    Path path = directory.resolve("orders.tw");
    try (var out = StreamWriter.append(path, CodecLock.SCHEMAS)) {
      out.write(order(1));
      out.flush();
      try (var other = new StreamWriter(Files.newOutputStream(path, StandardOpenOption.APPEND), CodecLock.SCHEMAS)) {
        other.write(order(99));
      }
      out.write(order(2));
    }
    assertEquals(List.of(order(1), order(99), order(2)), rest(reader(Files.readAllBytes(path))));
  }

  @Test
  void threadsCanShareAWriter() throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new StreamWriter(bytes, CodecLock.SCHEMAS)) {
      LongStream.range(0, 40_000).parallel().forEach(id -> assertDoesNotThrow(() -> out.write(order(id))));
    }
    assertEquals(40_000, Set.copyOf(rest(reader(bytes.toByteArray()))).size());
  }

  @Test
  void aReaderThatHasPassedATearWhichIsThenRemovedIsTold(@TempDir Path directory) throws IOException {
    Path path = directory.resolve("orders.tw");
    try (var out = StreamWriter.append(path, CodecLock.SCHEMAS)) {
      out.write(order(0));
      out.flush();
      for (long id = 1; id < 100; id++) {
        out.write(order(id));
      }
    }
    Files.write(path, Arrays.copyOf(Files.readAllBytes(path), (int) Files.size(path) - 600));
    try (var in = new StreamReader(Files.newInputStream(path), CodecLock.SCHEMAS)) {
      in.read();
      assertMentions(assertThrows(CodecException.class, in::read), "torn");
      try (var next = StreamWriter.append(path, CodecLock.SCHEMAS)) {
        for (long id = 1000; id < 1500; id++) {
          next.write(order(id));
          next.flush();
        }
      }
      assertMentions(assertThrows(CodecException.class, in::read), "open the file again");
    }
  }
}
