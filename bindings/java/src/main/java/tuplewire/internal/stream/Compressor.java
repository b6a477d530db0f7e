package tuplewire.internal.stream;

import io.airlift.compress.zstd.ZstdCompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.util.Arrays;

/** Compresses a block's content, by the number that its head has for the method. */
public final class Compressor {
  public static final int NONE = 0;
  public static final int LZ4 = 1;
  public static final int ZSTD = 2;

  private static final String LACKS_ZSTD = "Zstandard needs `io.airlift:aircompressor` 2 on the class path";

  private Compressor() {}

  /**
   * Refuses a method that is unknown, or whose library is missing.
   *
   * @throws IllegalArgumentException if so
   */
  public static void require(int method) {
    if (method > ZSTD) {
      throw new IllegalArgumentException("a block has the unknown compression " + method + "; upgrade tuplewire");
    }
    try {
      if (method == ZSTD) {
        Class.forName("io.airlift.compress.zstd.ZstdCompressor");
      }
    } catch (ClassNotFoundException missing) {
      throw new IllegalArgumentException(LACKS_ZSTD, missing);
    }
  }

  static byte[] compress(int method, byte[] content) {
    return method == LZ4 ? Lz4.compress(content) : method == ZSTD ? Zstd.compress(content) : content;
  }

  /**
   * The content, which must have so many bytes.
   *
   * @throws IllegalArgumentException with the reason why it cannot be had
   */
  static byte[] decompress(int method, byte[] stored, int length) {
    byte[] content;
    try {
      content = switch (method) {
        case LZ4 -> Lz4.decompress(stored, length);
        case ZSTD -> Zstd.decompress(stored, length);
        default -> stored;
      };
    } catch (RuntimeException damage) {
      throw new IllegalArgumentException("a block cannot be decompressed", damage);
    }
    if (content.length != length) {
      throw new IllegalArgumentException("a block's content has another length than it states");
    }
    return content;
  }

  /** A class of its own, so that the library is loaded only when it is used. */
  private static final class Zstd {
    static byte[] compress(byte[] content) {
      ZstdCompressor compressor = new ZstdCompressor();
      byte[] stored = new byte[compressor.maxCompressedLength(content.length)];
      return Arrays.copyOf(stored, compressor.compress(content, 0, content.length, stored, 0, stored.length));
    }

    static byte[] decompress(byte[] stored, int length) {
      byte[] content = new byte[length];
      int filled = new ZstdDecompressor().decompress(stored, 0, stored.length, content, 0, length);
      return filled == length ? content : Arrays.copyOf(content, filled);
    }
  }
}
