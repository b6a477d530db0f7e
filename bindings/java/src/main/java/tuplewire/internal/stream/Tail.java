package tuplewire.internal.stream;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;

/**
 * What was wrong at the end of a file that is about to be appended to. The blocks before the last are not read.
 *
 * @param tear the offset from which the file was cut, or -1
 * @param damage the offset of damage that stays, or -1
 */
public record Tail(long tear, long damage) {
  /** Removes a torn block, and the zeros that a power cut can leave. It leaves the file's position at the end. */
  public static Tail mend(FileChannel file, Limits limits) throws IOException {
    long end = startOfLastZeros(file);
    long start = lastBlock(file, end);
    Scanner scanner = new Scanner(between(file, start, end), limits, start);
    long tear = -1;
    long damage = -1;
    Head last = null;
    for (boolean hasMore = true; hasMore; ) {
      try {
        Scanner.Block block = scanner.next();
        hasMore = block != null;
        tear = hasMore ? -1 : tear;
        last = hasMore ? block.head() : last;
      } catch (CodecException fault) {
        long offset = fault.offset().orElseThrow();
        boolean isTear = fault.kind() == ErrorKind.TRUNCATED;
        // Of several tears in a row, the first is where the whole blocks end.
        tear = !isTear ? -1 : tear < 0 ? offset : tear;
        damage = isTear || damage >= 0 ? damage : offset;
        last = isTear ? last : null;
      }
    }
    tear = tear < 0 && end < file.size() ? end : tear;
    if (tear >= 0) {
      file.truncate(tear);
    }
    file.position(file.size());
    if (tear >= 0 && last != null && last.moreFollows()) {
      byte[] ending = Head.block(Head.RECORDS, Head.nextNumber(last.number()), false, Compressor.NONE, 0, new byte[0]);
      for (ByteBuffer rest = ByteBuffer.wrap(ending); rest.hasRemaining(); ) {
        file.write(rest);
      }
    }
    return new Tail(tear, damage);
  }

  /** No block ends in a zero byte. */
  private static long startOfLastZeros(FileChannel file) throws IOException {
    for (long end = file.size(); end > 0; end -= 4096) {
      long start = Math.max(0, end - 4096);
      byte[] piece = between(file, start, end).readAllBytes();
      for (int at = piece.length - 1; at >= 0; at--) {
        if (piece[at] != 0) {
          return start + at + 1;
        }
      }
    }
    return 0;
  }

  /** It goes from head to head, without reading the payloads. */
  private static long lastBlock(FileChannel file, long end) throws IOException {
    long last = 0;
    for (long offset = 0; ; ) {
      byte[] bytes = between(file, offset, offset + Head.LENGTH).readNBytes(Head.LENGTH);
      if (offset == 0 && !startsAStream(bytes)) {
        throw new IOException("it is not a tuplewire stream; choose another file");
      }
      Head head = Head.parse(bytes, 0, bytes.length);
      if (head == null || offset + head.blockLength() > end) {
        return last;
      }
      last = offset;
      offset += head.blockLength();
    }
  }

  /** The first writer may have got no further than part of its marker, before another appended. */
  private static boolean startsAStream(byte[] bytes) {
    int marker = Head.findMarker(bytes, 0, bytes.length);
    return Head.startsLikeMarker(bytes, 0, marker > 0 ? marker : bytes.length);
  }

  private static InputStream between(FileChannel file, long start, long end) {
    return new InputStream() {
      private long position = start;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] array, int offset, int length) throws IOException {
        ByteBuffer room = ByteBuffer.wrap(array, offset, (int) Math.min(length, end - position));
        int count = position < end ? file.read(room, position) : -1;
        position += Math.max(count, 0);
        return count;
      }
    };
  }
}
