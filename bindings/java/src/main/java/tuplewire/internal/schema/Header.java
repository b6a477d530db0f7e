package tuplewire.internal.schema;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;

/**
 * The ten bytes in front of a message.
 *
 * @param id which type
 * @param fingerprint which version of it, in 40 bits
 */
public record Header(int id, long fingerprint) implements Comparable<Header> {
  public static final int LENGTH = 10;

  /** Its low four bits are the format version. */
  private static final int MARKER = 0xa1;

  public Header {
    fingerprint &= 0xff_ffff_ffffL;
  }

  /** The header of the message between two positions. */
  public static Header read(byte[] bytes, int start, int end) {
    if (end - start < LENGTH || (bytes[start] & 0xff) != MARKER) {
      throw notAHeader(bytes, start, end).at(0);
    }
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    return new Header(buffer.getInt(start + 1), buffer.getLong(start + 2));
  }

  /** The header that has this key in a schema store. */
  public static Header ofKey(String key) {
    if (!key.matches("[0-9a-f]{8}-[0-9a-f]{10}")) {
      throw new CodecException(ErrorKind.INVALID, "a schema text has a key that is not an ID and a fingerprint");
    }
    return new Header(HexFormat.fromHexDigits(key, 0, 8), HexFormat.fromHexDigitsToLong(key, 9, key.length()));
  }

  public byte[] toBytes() {
    return ByteBuffer.allocate(LENGTH).putLong(2, fingerprint).putInt(1, id).put(0, (byte) MARKER).array();
  }

  /** Its key in a schema store. */
  public String key() {
    return idText() + "-" + fingerprintText();
  }

  public String idText() {
    return HexFormat.of().toHexDigits(id);
  }

  public String fingerprintText() {
    return HexFormat.of().toHexDigits(fingerprint, 10);
  }

  @Override
  public int compareTo(Header other) {
    return id == other.id ? Long.compare(fingerprint, other.fingerprint) : Integer.compareUnsigned(id, other.id);
  }

  @Override
  public String toString() {
    return "ID " + idText() + ", fingerprint " + fingerprintText();
  }

  private static CodecException notAHeader(byte[] bytes, int start, int end) {
    int first = start < end ? bytes[start] & 0xff : MARKER;
    if (first == MARKER) {
      String reason = "the input ends early: a message starts with a header of 10 bytes, and it has " + (end - start);
      return new CodecException(ErrorKind.TRUNCATED, reason);
    }
    String reason = "not a tuplewire message: it starts with 0x" + HexFormat.of().toHexDigits((byte) first);
    if (first >> 4 == MARKER >> 4 && first > MARKER) {
      reason = "the message has format version " + (first & 15) + ", and this is version 1; upgrade tuplewire";
    } else if (end - start >= 4 && ByteBuffer.wrap(bytes).getInt(start) == 0xb1545753) {
      reason = "this is a stream and not one message; read it with `StreamReader`";
    }
    return new CodecException(ErrorKind.INVALID, reason);
  }
}
