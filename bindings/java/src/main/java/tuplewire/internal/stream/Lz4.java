package tuplewire.internal.stream;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * LZ4's block format. Rust writes it with no feature, so this library reads it with no dependency.
 *
 * <p>A block is a series of sequences. Each has a token with two lengths, literal bytes, and the distance of earlier
 * output to repeat. The last ends after its literals.
 */
final class Lz4 {
  private static final int MIN_MATCH = 4;
  private static final int MAX_DISTANCE = 0xffff;
  /** A length of this much in a token goes on in the bytes after it. */
  private static final int LONG = 15;
  /** The format wants the last bytes to be literals, and no match to start close to the end. */
  private static final int LAST_LITERALS = 5;
  private static final int NO_MATCH_WITHIN = 12;
  private static final int HASH_BITS = 13;
  private static final int MAX_RATIO = 255;

  private Lz4() {}

  static byte[] compress(byte[] content) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(content.length);
    ByteBuffer words = ByteBuffer.wrap(content);
    int[] lastSeen = new int[1 << HASH_BITS];
    int literals = 0;
    for (int at = 1; at < content.length - NO_MATCH_WITHIN; ) {
      int hash = words.getInt(at) * 0x9E3779B1 >>> Integer.SIZE - HASH_BITS;
      int earlier = lastSeen[hash];
      lastSeen[hash] = at;
      if (at - earlier > MAX_DISTANCE || words.getInt(earlier) != words.getInt(at)) {
        at++;
        continue;
      }
      int most = content.length - LAST_LITERALS - at;
      int length = Arrays.mismatch(content, earlier, earlier + most, content, at, at + most);
      length = length < 0 ? most : length;
      writeLiterals(out, content, literals, at, length - MIN_MATCH);
      out.write(at - earlier);
      out.write(at - earlier >> Byte.SIZE);
      writeRestOfLength(out, length - MIN_MATCH);
      at += length;
      literals = at;
    }
    writeLiterals(out, content, literals, content.length, 0);
    return out.toByteArray();
  }

  /**
   * The content, which has at most so many bytes.
   *
   * @throws RuntimeException if the block is damaged
   */
  static byte[] decompress(byte[] stored, int length) {
    ByteBuffer in = ByteBuffer.wrap(stored);
    byte[] content = new byte[(int) Math.min(length, (long) stored.length * MAX_RATIO)];
    int filled = 0;
    while (true) {
      int token = in.get() & 0xff;
      int literals = readLength(in, token >> 4);
      in.get(content, filled, literals);
      filled += literals;
      if (!in.hasRemaining()) {
        return filled == content.length ? content : Arrays.copyOf(content, filled);
      }
      int distance = in.get() & 0xff | (in.get() & 0xff) << Byte.SIZE;
      if (distance == 0) {
        throw new IllegalArgumentException("a match has no distance");
      }
      // A match may overlap what it writes, so it is copied byte by byte.
      for (int left = Math.addExact(readLength(in, token & LONG), MIN_MATCH); left > 0; left--, filled++) {
        content[filled] = content[filled - distance];
      }
    }
  }

  private static void writeLiterals(ByteArrayOutputStream out, byte[] content, int from, int to, int matchLength) {
    out.write(Math.min(to - from, LONG) << 4 | Math.min(matchLength, LONG));
    writeRestOfLength(out, to - from);
    out.write(content, from, to - from);
  }

  private static void writeRestOfLength(ByteArrayOutputStream out, int length) {
    for (int rest = length - LONG; rest >= 0; rest -= 0xff) {
      out.write(Math.min(rest, 0xff));
    }
  }

  private static int readLength(ByteBuffer in, int start) {
    int length = start;
    for (int next = start == LONG ? 0xff : 0; next == 0xff; ) {
      next = in.get() & 0xff;
      length = Math.addExact(length, next);
    }
    return length;
  }
}
