package tuplewire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tuplewire.Fixtures.LATER_KEY;
import static tuplewire.Fixtures.ORDER;
import static tuplewire.Fixtures.assertFails;
import static tuplewire.Fixtures.message;
import static tuplewire.Fixtures.text;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import shop.CodecLock;
import shop.Envelope;
import shop.Order;
import tuplewire.core.ErrorKind;
import tuplewire.core.SchemaStore;
import tuplewire.internal.schema.Header;

class StoreTest implements SchemaStore {
  private static final Header LATER = Header.ofKey(LATER_KEY);
  private static final long SECOND = 1_000_000_000;

  private final Map<String, String> texts = new HashMap<>();
  private final Schemas schemas = CodecLock.SCHEMAS.withSchemaStore(this);
  private long now;
  private final Store store = new Store(this, () -> now);
  private boolean isDown;
  private int calls;

  @Override
  public Optional<String> get(String key) throws IOException {
    call();
    return Optional.ofNullable(texts.get(key));
  }

  @Override
  public void put(String key, String text) throws IOException {
    call();
    texts.put(key, text);
  }

  private void call() throws IOException {
    calls++;
    if (isDown) {
      throw new IOException("no route");
    }
  }

  @Test
  void aLaterVersionIsAskedForOnceAndItsDroppedFieldIsCounted() {
    texts.put(LATER_KEY, text("later.lock"));
    long before = schemas.droppedFields().getOrDefault("Order.note", 0L);
    assertEquals(ORDER, schemas.codec(Order.class).decode(message("later-order")));
    assertEquals(ORDER, schemas.decode(message("later-order")));
    assertEquals(1, calls);
    assertEquals(before + 2, schemas.droppedFields().get("Order.note"));
  }

  @Test
  void noMessageIsHandedOutBeforeItsSchemaIsStored() {
    isDown = true;
    assertFails(ErrorKind.UNAVAILABLE, "no route", () -> schemas.encode(ORDER));
    isDown = false;
    schemas.encode(new Envelope(Order.CODEC.toValue(ORDER)));
    schemas.encode(ORDER);
    assertEquals(3, calls);
    assertTrue(texts.containsValue(Order.CODEC.schemaText()) && texts.containsValue(Envelope.CODEC.schemaText()));
  }

  @Test
  void aStoreThatIsDownGetsPausesAndIsTriedAgain() {
    texts.put(LATER_KEY, text("later.lock"));
    isDown = true;
    for (int attempt = 0; attempt < 10; attempt++) {
      assertFails(ErrorKind.UNAVAILABLE, "try it again", () -> store.fetch(LATER));
    }
    assertEquals(2, calls);
    isDown = false;
    now += 2 * SECOND;
    assertNotNull(store.fetch(LATER));
  }

  @Test
  void unknownHeadersCannotFloodTheStore() {
    for (int id = 0; id < 100; id++) {
      assertNull(store.fetch(new Header(id, 0)));
    }
    assertFails(ErrorKind.UNAVAILABLE, "too many unknown headers", () -> store.fetch(LATER));
    now += SECOND;
    assertNull(store.fetch(LATER));
  }

  @Test
  void aTextThatIsNotWhatItsKeySaysIsNoReasonToSkipTheMessage() {
    texts.put(LATER_KEY, Order.CODEC.schemaText());
    assertFails(ErrorKind.UNAVAILABLE, "cannot be used", () -> schemas.decode(message("later-order")));
  }

  @Test
  void aDirectoryHasOneFileForEachKey(@TempDir Path parent) throws IOException {
    Path directory = parent.resolve("schemas");
    DirectoryStore files = new DirectoryStore(directory);
    assertThrows(IOException.class, () -> files.get(LATER_KEY));
    files.put(LATER_KEY, "text");
    assertEquals("text", Files.readString(directory.resolve(LATER_KEY + ".lock")));
    assertEquals(Optional.of("text"), files.get(LATER_KEY));
    assertEquals(Optional.empty(), files.get("0"));
    assertThrows(IOException.class, () -> files.put("../outside", "text"));
  }
}
