package tuplewire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.function.Executable;
import shop.Order;
import shop.Status;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.U64;

/** What Rust has written. No test lets the package learn `later.lock`, since that would hold for all the others. */
final class Fixtures {
  static final Order ORDER = new Order(U64.of(7), "tea", new Status.Shipped("Oslo", 3));
  static final String LATER_KEY = "a07a44bd-34db2d4131";

  private Fixtures() {}

  static String text(String name) {
    try {
      return Files.readString(Path.of("../shop", name));
    } catch (IOException why) {
      throw new UncheckedIOException(why);
    }
  }

  static byte[] message(String name) {
    String line = text("messages.hex").lines().filter(it -> it.startsWith(name + " ")).findFirst().orElseThrow();
    return HexFormat.of().parseHex(line.substring(name.length() + 1));
  }

  static CodecException assertFails(ErrorKind kind, String part, Executable work) {
    CodecException error = assertThrows(CodecException.class, work);
    assertEquals(kind, error.kind(), error.getMessage());
    assertMentions(error, part);
    return error;
  }

  static void assertMentions(Throwable error, String part) {
    assertTrue(error.getMessage().contains(part), error.getMessage());
  }
}
