package tuplewire.generated;

import tuplewire.core.CodecException;

/** Strict UTF-8. The JDK's quick methods put a substitute in place of what they cannot convert, and say nothing. */
final class Utf8 {
  private static final long TOP_BITS = 0x8080808080808080L;

  /** Text that is not ASCII is decoded here first, if it fits. A new array for each costs as much as decoding it. */
  private static final ThreadLocal<char[]> SCRATCH = ThreadLocal.withInitial(() -> new char[1024]);

  /** A bit for each 2,048 characters that three bytes must not stand for: those that need fewer, and surrogates. */
  private static final int INVALID = 1 | 1 << 27;

  private Utf8() {}

  /** An error has the position of the first bad byte. */
  @SuppressWarnings("deprecation") // This constructor is right for ASCII, and small enough to be inlined.
  static String decode(byte[] bytes, int start, int length) {
    return isAscii(bytes, start, start + length) ? new String(bytes, 0, start, length) : wide(bytes, start, length);
  }

  /** Returns the position after the text, for which there must be room. */
  static int encode(String text, byte[] bytes, int start) {
    int length = text.length();
    for (int index = 0; index < length; index++) {
      char c = text.charAt(index);
      if (c >= 0x80) {
        return encodeRest(text, index, bytes, start + index);
      }
      bytes[start + index] = (byte) c;
    }
    return start + length;
  }

  private static boolean isAscii(byte[] bytes, int start, int end) {
    int at = start;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      if (((long) LittleEndian.LONG.get(bytes, at) & TOP_BITS) != 0) {
        return false;
      }
    }
    if (at + Long.BYTES <= bytes.length) {
      return ((long) LittleEndian.LONG.get(bytes, at) & TOP_BITS & ~(-1L << 8 * (end - at))) == 0;
    }
    // At the end of the array, the word that ends with the text serves.
    if (end >= Long.BYTES) {
      return ((long) LittleEndian.LONG.get(bytes, end - Long.BYTES) & TOP_BITS & ~(-1L >>> 8 * (end - at))) == 0;
    }
    int all = 0;
    for (; at < end; at++) {
      all |= bytes[at];
    }
    return all >= 0;
  }

  private static String wide(byte[] bytes, int start, int length) {
    char[] scratch = SCRATCH.get();
    char[] chars = length <= scratch.length ? scratch : new char[length];
    int count = 0;
    int end = start + length;
    for (int at = start; at < end; ) {
      // The word starts one byte early, so that it ends inside the text. Before the text there is its length.
      int word = at + 2 < end ? (int) LittleEndian.INT.get(bytes, at - 1) : 0;
      int first = bytes[at];
      if ((word & 0xc0c0f000) == 0x8080e000) {
        int c = word << 4 & 0xf000 | word >> 10 & 0xfc0 | word >> 24 & 0x3f;
        if ((INVALID >>> (c >> 11) & 1) != 0) {
          throw malformed(at);
        }
        chars[count++] = (char) c;
        at += 3;
      } else if (first >= 0) {
        chars[count++] = (char) first;
        at++;
      } else if (first >> 5 == -2 && first >= (byte) 0xc2 && at + 1 < end && bytes[at + 1] < -64) {
        chars[count++] = (char) ((first & 0x1f) << 6 | bytes[at + 1] & 0x3f);
        at += 2;
      } else {
        count += Character.toChars(supplementary(bytes, at, end), chars, count);
        at += 4;
      }
    }
    return new String(chars, 0, count);
  }

  private static int supplementary(byte[] bytes, int at, int end) {
    int point = bytes[at] & 7;
    for (int next = at + 1; next < at + 4; next++) {
      if (next >= end || bytes[next] >= -64) {
        throw malformed(at);
      }
      point = point << 6 | bytes[next] & 0x3f;
    }
    if (bytes[at] >> 3 != -2 || !Character.isSupplementaryCodePoint(point)) {
      throw malformed(at);
    }
    return point;
  }

  private static int encodeRest(String text, int from, byte[] bytes, int start) {
    int at = start;
    int length = text.length();
    for (int index = from; index < length; index++) {
      char c = text.charAt(index);
      if (c < 0x80) {
        bytes[at++] = (byte) c;
      } else if (c < 0x800) {
        LittleEndian.SHORT.set(bytes, at, (short) (0x80c0 | c >> 6 | (c & 0x3f) << 8));
        at += 2;
      } else if (!Character.isSurrogate(c)) {
        LittleEndian.INT.set(bytes, at, 0x8080e0 | c >> 12 | (c >> 6 & 0x3f) << 8 | (c & 0x3f) << 16);
        at += 3;
      } else {
        at = encodeSurrogate(text, index, bytes, at);
      }
    }
    return at;
  }

  /** The first of a pair writes both. */
  private static int encodeSurrogate(String text, int index, byte[] bytes, int at) {
    int point = text.codePointAt(index);
    if (Character.isSupplementaryCodePoint(point)) {
      int groups = point >> 18 | (point >> 12 & 0x3f) << 8 | (point >> 6 & 0x3f) << 16 | (point & 0x3f) << 24;
      LittleEndian.INT.set(bytes, at, 0x808080f0 | groups);
      return at + 4;
    }
    if (index > 0 && Character.isSurrogatePair(text.charAt(index - 1), text.charAt(index))) {
      return at;
    }
    throw Budget.invalid(
        "the text has half a surrogate pair at index " + index + ", which is no character; cut text by code points");
  }

  private static CodecException malformed(int at) {
    return Budget.invalid("the text is not valid UTF-8").at(at);
  }
}
