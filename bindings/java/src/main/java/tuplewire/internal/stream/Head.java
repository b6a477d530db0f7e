package tuplewire.internal.stream;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * What a block says of its payload. No payload holds the marker, so the next marker after damage starts a real block.
 */
public record Head(
    int kind, int compression, int flags, int number, long contentLength, long payloadLength, int payloadChecksum) {
  public static final int RECORDS = 0;
  public static final int SCHEMA = 1;
  /** A reader passes over the kinds from here on if it does not know them. */
  static final int FIRST_SKIPPABLE = 0x80;

  static final int LENGTH = 27;
  static final byte[] MARKER = {(byte) 0xb1, 'T', 'W', 'S'};

  /** A payload has a zero byte after each occurrence of so many bytes of the marker. */
  private static final int ESCAPED = 3;
  private static final int CHECKED = LENGTH - Integer.BYTES;
  private static final int MORE_FOLLOWS = 1;
  private static final int IS_ESCAPED = 2;
  private static final byte LAST_BYTE = '\n';

  /** The head at a position, or null unless it is whole and passes its checksum. */
  static Head parse(byte[] bytes, int start, int end) {
    if (end - start < LENGTH || !startsLikeMarker(bytes, start, start + MARKER.length)) {
      return null;
    }
    ByteBuffer head = ByteBuffer.wrap(bytes, start, LENGTH).slice().order(ByteOrder.LITTLE_ENDIAN);
    return checksum(bytes, start, CHECKED) != head.getInt(CHECKED) ? null : new Head(
        head.get(4) & 0xff, head.get(5) & 0xff, head.get(6) & 0xff, head.getInt(7),
        Integer.toUnsignedLong(head.getInt(11)), Integer.toUnsignedLong(head.getInt(15)), head.getInt(19));
  }

  /** A whole block. {@code stored} is the content after compression. */
  static byte[] block(int kind, int number, boolean moreFollows, int compression, int contentLength, byte[] stored) {
    byte[] payload = escaped(stored);
    ByteBuffer block = ByteBuffer.allocate(LENGTH + payload.length + 1).order(ByteOrder.LITTLE_ENDIAN);
    int flags = (moreFollows ? MORE_FOLLOWS : 0) | (payload.length > stored.length ? IS_ESCAPED : 0);
    block.put(MARKER).put((byte) kind).put((byte) compression).put((byte) flags);
    block.putInt(number).putInt(contentLength).putInt(payload.length).putInt(checksum(payload, 0, payload.length));
    return block.putInt(checksum(block.array(), 0, CHECKED)).put(payload).put(LAST_BYTE).array();
  }

  /** It is never 0, which starts another writer's blocks. */
  static int nextNumber(int number) {
    return number == -1 ? 1 : number + 1;
  }

  /** Whether the bytes are the marker, or its start, or start with it. */
  static boolean startsLikeMarker(byte[] bytes, int start, int end) {
    int length = Math.min(end - start, MARKER.length);
    return Arrays.equals(bytes, start, start + length, MARKER, 0, length);
  }

  /** The position of the first marker between two positions, or -1. */
  static int findMarker(byte[] bytes, int start, int end) {
    return find(bytes, start, end, MARKER.length);
  }

  boolean moreFollows() {
    return (flags & MORE_FOLLOWS) != 0;
  }

  boolean hasUnknownFlags() {
    return (flags & ~(MORE_FOLLOWS | IS_ESCAPED)) != 0;
  }

  long blockLength() {
    return LENGTH + payloadLength + 1;
  }

  /** The payload of the block at a position, or null unless it is whole and passes its checksum. */
  byte[] payload(byte[] bytes, int start, int end) {
    if (end - start < blockLength()) {
      return null;
    }
    int last = start + (int) blockLength() - 1;
    boolean isSound =
        bytes[last] == LAST_BYTE && checksum(bytes, start + LENGTH, (int) payloadLength) == payloadChecksum;
    return isSound ? Arrays.copyOfRange(bytes, start + LENGTH, last) : null;
  }

  /** The payload without the bytes that escape the marker, or null if one of those is missing. */
  byte[] stored(byte[] payload) {
    if ((flags & IS_ESCAPED) == 0) {
      return payload;
    }
    ByteArrayOutputStream stored = new ByteArrayOutputStream(payload.length);
    int from = 0;
    for (int found; (found = find(payload, from, payload.length, ESCAPED)) >= 0; from = found + ESCAPED + 1) {
      if (found + ESCAPED == payload.length || payload[found + ESCAPED] != 0) {
        return null;
      }
      stored.write(payload, from, found + ESCAPED - from);
    }
    stored.write(payload, from, payload.length - from);
    return stored.toByteArray();
  }

  private static byte[] escaped(byte[] stored) {
    ByteArrayOutputStream payload = new ByteArrayOutputStream(stored.length);
    int from = 0;
    for (int found; (found = find(stored, from, stored.length, ESCAPED)) >= 0; from = found + ESCAPED) {
      payload.write(stored, from, found + ESCAPED - from);
      payload.write(0);
    }
    payload.write(stored, from, stored.length - from);
    return payload.toByteArray();
  }

  private static int find(byte[] bytes, int start, int end, int length) {
    for (int at = start; at <= end - length; at++) {
      if (bytes[at] == MARKER[0] && startsLikeMarker(bytes, at, at + length)) {
        return at;
      }
    }
    return -1;
  }

  private static int checksum(byte[] bytes, int start, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, start, length);
    return (int) crc.getValue();
  }
}
