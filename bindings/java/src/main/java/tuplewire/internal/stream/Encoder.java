package tuplewire.internal.stream;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import tuplewire.core.Limits;
import tuplewire.core.U64;
import tuplewire.generated.Output;
import tuplewire.internal.schema.Header;

/** Turns messages into the blocks of a stream. */
public final class Encoder {
  private final OutputStream sink;
  private final Output content = new Output();
  /** The position of each header in the block's list. */
  private final Map<Header, Integer> listed = new HashMap<>();
  private final Set<Header> described = new HashSet<>();
  private int compression = Compressor.NONE;
  private int nextNumber;
  /** Whether the last block says that more follows. */
  private boolean isOpen;
  /** A sink does not say how much of a block it took before it failed, so nothing may follow. */
  private IOException failure;

  public Encoder(OutputStream sink) {
    this.sink = sink;
    content.begin(new byte[0], Limits.DEFAULT.withMaxSize(Integer.MAX_VALUE), null);
  }

  public void compress(int method) {
    Compressor.require(method);
    compression = method;
  }

  public boolean hasDescribed(Header header) {
    return described.contains(header);
  }

  public void describe(Header header, String text) throws IOException {
    byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
    byte[] schema = Arrays.copyOf(header.toBytes(), Header.LENGTH + utf8.length);
    System.arraycopy(utf8, 0, schema, Header.LENGTH, utf8.length);
    send(Head.SCHEMA, schema, true);
    described.add(header);
  }

  /** Adds the record whose body lies between two positions. */
  public void add(Header header, byte[] bytes, int start, int end) throws IOException {
    if (content.position() >= Scanner.BLOCK_SIZE || failure != null) {
      endBlock(true);
    }
    if (listed.putIfAbsent(header, listed.size()) == null) {
      content.u8(0);
      content.raw(header.toBytes(), 0, Header.LENGTH);
    }
    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(listed.size() - 1);
    content.u64(U64.of(((long) (end - start) << bits | listed.get(header)) + 1));
    content.raw(bytes, start, end);
  }

  /** Unless more follows, the stream may end after this block. */
  public void endBlock(boolean moreFollows) throws IOException {
    if (content.position() > 0 || nextNumber == 0 || isOpen != moreFollows || failure != null) {
      send(Head.RECORDS, Arrays.copyOf(content.array(), content.position()), moreFollows);
      content.truncate(0);
      listed.clear();
    }
  }

  private void send(int kind, byte[] plain, boolean moreFollows) throws IOException {
    if (failure != null) {
      throw new IOException("the stream is torn by an earlier failure; start a new writer", failure);
    }
    byte[] compressed = Compressor.compress(compression, plain);
    boolean isSmaller = compressed.length < plain.length;
    try {
      sink.write(Head.block(
          kind, nextNumber, moreFollows, isSmaller ? compression : Compressor.NONE, plain.length,
          isSmaller ? compressed : plain));
    } catch (IOException why) {
      failure = why;
      throw why;
    }
    nextNumber = Head.nextNumber(nextNumber);
    isOpen = moreFollows;
  }
}
