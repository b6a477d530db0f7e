package tuplewire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static tuplewire.Fixtures.assertFails;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import net.openhft.hashing.LongHashFunction;
import org.junit.jupiter.api.Test;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;
import tuplewire.generated.Input;
import tuplewire.generated.Output;
import tuplewire.internal.schema.Xxh3;

/** Our UTF-8 and our hash, beside implementations that others wrote. */
class TextTest {
  private static final int[] EDGES = {0, 0x7f, 0x80, 0xff, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xfffd, 0x10000, 0x10ffff};
  private static final int ROUNDS = 100_000;

  private final Random random = new Random(1);

  /** Runs of one width are what the quick paths are for. */
  private String text() {
    StringBuilder text = new StringBuilder();
    for (int runs = random.nextInt(5); runs > 0; runs--) {
      int point = random.nextBoolean() ? EDGES[random.nextInt(EDGES.length)] : random.nextBoolean() ? 'a' : '茶';
      text.append(Character.toString(point).repeat(random.nextInt(random.nextInt(20) == 0 ? 200 : 12)));
    }
    return text.toString();
  }

  private static byte[] encoded(String text) {
    Output out = new Output();
    out.begin(new byte[0], Limits.DEFAULT, null);
    out.text(text);
    return Arrays.copyOf(out.array(), out.position());
  }

  private static Input input(byte[] body) {
    return new Input(body, 0, body.length, Limits.DEFAULT, null);
  }

  @Test
  void textIsWrittenAndReadAsByTheJdk() {
    for (int round = 0; round < ROUNDS; round++) {
      String text = text();
      assertArrayEquals(text.getBytes(StandardCharsets.UTF_8), input(encoded(text)).bytes().toArray());
      assertEquals(text, input(Arrays.copyOf(encoded(text), encoded(text).length + random.nextInt(9))).text());
    }
  }

  @Test
  void damagedTextIsRefusedWhereTheJdkRefusesIt() {
    for (int round = 0; round < ROUNDS / 4; round++) {
      byte[] body = encoded(text() + "aa");
      body[random.nextInt(2, body.length)] = (byte) random.nextInt();
      ByteBuffer text = ByteBuffer.wrap(input(body).bytes().toArray());
      try {
        assertEquals(StandardCharsets.UTF_8.newDecoder().decode(text).toString(), input(body).text());
      } catch (CharacterCodingException refusal) {
        var error = assertFails(ErrorKind.INVALID, "UTF-8", () -> input(body).text());
        assertEquals(body.length - text.remaining(), error.offset().getAsLong());
      }
    }
  }

  @Test
  void halfASurrogatePairIsRefusedAnywhere() {
    for (int round = 0; round < ROUNDS / 100; round++) {
      String text = text() + (random.nextBoolean() ? '\ud800' : '\udfff') + text();
      assertFails(ErrorKind.INVALID, "surrogate", () -> encoded(text));
    }
  }

  @Test
  void theHashIsXxh3AtEveryLength() {
    for (int length = 0; length < 2200; length++) {
      byte[] bytes = new byte[length];
      random.nextBytes(bytes);
      assertEquals(LongHashFunction.xx3().hashBytes(bytes), Xxh3.hash(bytes), "at the length " + length);
    }
  }
}
