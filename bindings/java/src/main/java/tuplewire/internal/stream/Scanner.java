package tuplewire.internal.stream;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;

/**
 * Finds the whole blocks in a stream, and tells a tear from damage.
 *
 * <p>A block is torn if the input ends inside it, or the marker of another block comes inside it. A block that fails a
 * checksum in any other way is damaged. After either, scanning goes on at the next marker.
 */
final class Scanner {
  static final int MAX_SCHEMA_TEXT = 4 << 20;
  static final int BLOCK_SIZE = 64 << 10;

  private static final int MAX_FRAMING = 32;
  private static final int MAX_ARRAY = Integer.MAX_VALUE - 64;
  private static final int MARKER_LENGTH = Head.MARKER.length;
  private static final String SKIP = "restore the file, or skip the damage to read what follows";
  private static final String REWRITTEN =
      "what has come since this block was found torn does not go on from it. If `append` has removed the tear, open "
      + "the file again, or its first new records are missed";

  record Block(Head head, byte[] payload, long offset) {}

  private final InputStream source;
  private final long maxContent;
  /** What has been read and not consumed lies from {@code start} to {@code end}. */
  private byte[] bytes = new byte[2 * BLOCK_SIZE];
  private int start;
  private int end;
  /** That of the byte at {@code start}. */
  private long offset;
  /** The number that goes on from the last block. After a fault it is null, and any may come. */
  private Integer expected;
  /** Whether the last block says that more follows. */
  private boolean isOpen;
  private boolean isSeekingMarker;
  /** After a fault, a block is searched for a marker before it is summed. Many heads would else take quadratic time. */
  private boolean isWary;
  private long reportedTear = -1;
  /** The offset of a block inside which the input has ended, and how many of its bytes had come by then. */
  private long cutBlock = -1;
  private int cutLength;

  /** The offset is that of the source's first byte, where a block must start. */
  Scanner(InputStream source, Limits limits, long offset) {
    this.source = source;
    this.offset = offset;
    expected = offset == 0 ? Integer.valueOf(0) : null;
    maxContent = (long) Math.max(limits.maxSize(), MAX_SCHEMA_TEXT) + BLOCK_SIZE + MAX_FRAMING;
  }

  /**
   * It is null at the end. A tear is thrown once as {@code TRUNCATED}, and damage as {@code DAMAGED} or {@code LIMIT}.
   */
  Block next() throws IOException {
    while (!isSeekingMarker || seek()) {
      fill(Head.LENGTH);
      Head head = Head.parse(bytes, start, end);
      if (head != null && isTooLarge(head)) {
        throw damaged(ErrorKind.LIMIT, "a block is larger than the size limit allows; raise `Limits.withMaxSize`");
      }
      int length = head == null ? Head.LENGTH : (int) head.blockLength();
      fill(length);
      byte[] payload =
          head == null || isWary && innerMarker(head, length) >= 0 ? null : head.payload(bytes, start, end);
      if (payload != null) {
        return whole(head, payload);
      }
      // A marker may start inside the block, and end after it.
      while (mayCutAMarker(length) && fill(end - start + 1)) {
        continue;
      }
      int next = innerMarker(head, length);
      if (next >= 0 && Head.startsLikeMarker(bytes, start, next)) {
        // A writer that only adds to a torn stream starts where that ended. One that removes the tear starts before.
        if (cutBlock == offset && next - start > cutLength) {
          throw damaged(ErrorKind.DAMAGED, REWRITTEN);
        }
        long torn = offset;
        consume(next - start);
        losePlace();
        reportTear(torn);
      } else if (next < 0 && end - start < length && Head.startsLikeMarker(bytes, start, end)) {
        cutBlock = start < end ? offset : -1;
        cutLength = end - start;
        if (start < end || isOpen) {
          reportTear(offset);
        }
        return null;
      } else {
        throw damaged(ErrorKind.DAMAGED, whyUnreadable());
      }
    }
    return null;
  }

  private Block whole(Head head, byte[] payload) {
    if (head.number() == 0 && isOpen) {
      isOpen = false;
      reportTear(offset);
    }
    if (expected != null && head.number() != 0 && head.number() != expected) {
      String reason =
          "block %s of a writer comes where block %s should, so blocks are missing, or two programs have written "
          + "at once; %s";
      reason = reason.formatted(Integer.toUnsignedString(head.number()), Integer.toUnsignedString(expected), SKIP);
      losePlace();
      throw new CodecException(ErrorKind.DAMAGED, reason).at(offset);
    }
    Block block = new Block(head, payload, offset);
    consume((int) head.blockLength());
    expected = Head.nextNumber(head.number());
    isOpen = head.moreFollows();
    return block;
  }

  private boolean isTooLarge(Head head) {
    return head.contentLength() > maxContent || head.blockLength() / 2 > maxContent
        || Math.max(head.contentLength(), head.blockLength()) > MAX_ARRAY;
  }

  /** A marker in a sound head is chance, unless it goes on past the head's end. */
  private int innerMarker(Head head, int length) {
    int from = start + (head != null ? Head.LENGTH - MARKER_LENGTH + 1 : 1);
    return Head.findMarker(bytes, from, start + Math.min(end - start, length + MARKER_LENGTH - 1));
  }

  private boolean mayCutAMarker(int length) {
    for (int part = 1; part < MARKER_LENGTH && part <= end - start; part++) {
      if (end - start - part < length && Head.startsLikeMarker(bytes, end - part, end)) {
        return true;
      }
    }
    return false;
  }

  /** It is false if the input ends first. */
  private boolean seek() throws IOException {
    int found;
    while ((found = Head.findMarker(bytes, start, end)) < 0) {
      consume(Math.max(0, end - start - MARKER_LENGTH + 1));
      if (!fill(end - start + 1)) {
        return false;
      }
    }
    consume(found - start);
    isSeekingMarker = false;
    return true;
  }

  /** Reads until so many bytes are at hand. The array grows only with what arrives, not with what a head claims. */
  private boolean fill(int wanted) throws IOException {
    while (end - start < wanted) {
      if (end == bytes.length) {
        int size = (int) Math.min(Math.max(2L * (end - start), 2 * BLOCK_SIZE), MAX_ARRAY + MARKER_LENGTH);
        bytes = Arrays.copyOfRange(bytes, start, start + size);
        end -= start;
        start = 0;
      }
      int count = source.read(bytes, end, bytes.length - end);
      if (count < 0) {
        return false;
      }
      end += count;
    }
    return true;
  }

  private String whyUnreadable() {
    if (offset > 0 || end - start >= MARKER_LENGTH && Head.startsLikeMarker(bytes, start, end)) {
      return "a block is damaged; " + SKIP;
    }
    return bytes[start] == (byte) 0xa1
        ? "this is one message and not a stream; read it with `decode`"
        : "this is not a tuplewire stream, or its start is damaged";
  }

  private void reportTear(long at) {
    if (reportedTear != at) {
      reportedTear = at;
      String reason = "the stream is torn here, since its writer was stopped or it was cut short; every record before "
          + "this point has been read, and any that were appended later can be read next";
      throw new CodecException(ErrorKind.TRUNCATED, reason).at(at);
    }
  }

  private CodecException damaged(ErrorKind kind, String reason) {
    CodecException damage = new CodecException(kind, reason).at(offset);
    consume(1);
    losePlace();
    isSeekingMarker = true;
    return damage;
  }

  private void losePlace() {
    expected = null;
    isOpen = false;
    isWary = true;
  }

  private void consume(int count) {
    start += count;
    offset += count;
  }
}
