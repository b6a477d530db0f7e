package tuplewire.internal.schema;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** XXH3 with 64 bits and the seed 0, by its specification. IDs and fingerprints are made with it. */
public final class Xxh3 {
  private static final long PRIME32_1 = 0x9E3779B1L;
  private static final long PRIME32_2 = 0x85EBCA77L;
  private static final long PRIME32_3 = 0xC2B2AE3DL;
  private static final long PRIME64_1 = 0x9E3779B185EBCA87L;
  private static final long PRIME64_2 = 0xC2B2AE3D27D4EB4FL;
  private static final long PRIME64_3 = 0x165667B19E3779F9L;
  private static final long PRIME64_4 = 0x85EBCA77C2B2AE63L;
  private static final long PRIME64_5 = 0x27D4EB2F165667C5L;

  private static final ByteBuffer SECRET = littleEndian(HexFormat.of().parseHex(
      "b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671f"
          + "cb79e64eccc0e578825ad07dccff7221b8084674f743248ee03590e6813a264c"
          + "3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8"
          + "a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364"
          + "eac5ac8334d3ebc3c581a0fffa1363eb170ddd51b7f0da49d316552629d4689e"
          + "2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e"));

  private static final int STRIPE = 64;
  private static final int STRIPES_PER_BLOCK = 16;
  private static final int LAST_SECRET_STRIPE = 128;

  private Xxh3() {}

  public static long hash(String text) {
    return hash(text.getBytes(StandardCharsets.UTF_8));
  }

  public static long hash(byte[] bytes) {
    ByteBuffer input = littleEndian(bytes);
    int length = bytes.length;
    if (length <= 16) {
      return length > 8 ? upTo16(input, length) : length >= 4 ? upTo8(input, length) : upTo3(bytes);
    }
    return length <= 128 ? upTo128(input, length) : length <= 240 ? upTo240(input, length) : ofStripes(input, length);
  }

  private static long upTo3(byte[] bytes) {
    int length = bytes.length;
    long hash = SECRET.getLong(56) ^ SECRET.getLong(64);
    if (length > 0) {
      int combined = (bytes[0] & 0xff) << 16 | bytes[length / 2] << 24 | bytes[length - 1] & 0xff | length << 8;
      hash = Integer.toUnsignedLong(combined ^ SECRET.getInt(0) ^ SECRET.getInt(4));
    }
    hash = (hash ^ hash >>> 33) * PRIME64_2;
    hash = (hash ^ hash >>> 29) * PRIME64_3;
    return hash ^ hash >>> 32;
  }

  private static long upTo8(ByteBuffer input, int length) {
    long combined = Integer.toUnsignedLong(input.getInt(length - 4)) | (long) input.getInt(0) << 32;
    long hash = combined ^ SECRET.getLong(8) ^ SECRET.getLong(16);
    hash = (hash ^ Long.rotateLeft(hash, 49) ^ Long.rotateLeft(hash, 24)) * 0x9FB21C651E98DF25L;
    hash = (hash ^ (hash >>> 35) + length) * 0x9FB21C651E98DF25L;
    return hash ^ hash >>> 28;
  }

  private static long upTo16(ByteBuffer input, int length) {
    long low = input.getLong(0) ^ SECRET.getLong(24) ^ SECRET.getLong(32);
    long high = input.getLong(length - 8) ^ SECRET.getLong(40) ^ SECRET.getLong(48);
    return avalanche(length + Long.reverseBytes(low) + high + fold(low, high));
  }

  private static long upTo128(ByteBuffer input, int length) {
    long hash = length * PRIME64_1;
    for (int round = 0; round <= (length - 1) / 32; round++) {
      hash += mix(input, 16 * round, 32 * round) + mix(input, length - 16 * (round + 1), 32 * round + 16);
    }
    return avalanche(hash);
  }

  private static long upTo240(ByteBuffer input, int length) {
    long hash = length * PRIME64_1;
    for (int round = 0; round < 8; round++) {
      hash += mix(input, 16 * round, 16 * round);
    }
    hash = avalanche(hash);
    for (int round = 8; round < length / 16; round++) {
      hash += mix(input, 16 * round, 16 * (round - 8) + 3);
    }
    return avalanche(hash + mix(input, length - 16, 119));
  }

  private static long ofStripes(ByteBuffer input, int length) {
    long[] lanes = {PRIME32_3, PRIME64_1, PRIME64_2, PRIME64_3, PRIME64_4, PRIME32_2, PRIME64_5, PRIME32_1};
    for (int stripe = 0; stripe < (length - 1) / STRIPE; stripe++) {
      accumulate(lanes, input, stripe * STRIPE, stripe % STRIPES_PER_BLOCK * 8);
      if (stripe % STRIPES_PER_BLOCK == STRIPES_PER_BLOCK - 1) {
        for (int lane = 0; lane < 8; lane++) {
          lanes[lane] = (lanes[lane] ^ lanes[lane] >>> 47 ^ SECRET.getLong(LAST_SECRET_STRIPE + 8 * lane)) * PRIME32_1;
        }
      }
    }
    accumulate(lanes, input, length - STRIPE, LAST_SECRET_STRIPE - 7);
    long hash = length * PRIME64_1;
    for (int lane = 0; lane < 8; lane += 2) {
      hash += fold(lanes[lane] ^ SECRET.getLong(11 + 8 * lane), lanes[lane + 1] ^ SECRET.getLong(19 + 8 * lane));
    }
    return avalanche(hash);
  }

  private static void accumulate(long[] lanes, ByteBuffer input, int at, int secretAt) {
    for (int lane = 0; lane < 8; lane++) {
      long word = input.getLong(at + 8 * lane);
      long keyed = word ^ SECRET.getLong(secretAt + 8 * lane);
      lanes[lane ^ 1] += word;
      lanes[lane] += (keyed & 0xffffffffL) * (keyed >>> 32);
    }
  }

  private static long mix(ByteBuffer input, int at, int secretAt) {
    return fold(input.getLong(at) ^ SECRET.getLong(secretAt), input.getLong(at + 8) ^ SECRET.getLong(secretAt + 8));
  }

  /** The two halves of the unsigned product, XORed. */
  private static long fold(long a, long b) {
    return a * b ^ Math.multiplyHigh(a, b) + (a >> 63 & b) + (b >> 63 & a);
  }

  private static long avalanche(long hash) {
    long mixed = (hash ^ hash >>> 37) * 0x165667919E3779F9L;
    return mixed ^ mixed >>> 32;
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
