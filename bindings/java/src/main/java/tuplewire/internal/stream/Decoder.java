package tuplewire.internal.stream;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;
import tuplewire.generated.Input;
import tuplewire.internal.schema.Header;

/** Turns the blocks of a stream into records. */
public final class Decoder {
  /** One record, whose body lies between two positions of its block's content. */
  public record Record(Header header, byte[] content, int start, int end, long blockOffset) {}

  private final Scanner scanner;
  private final BiConsumer<Header, String> onSchema;
  private final List<Header> headers = new ArrayList<>();
  private byte[] content = {};
  private Input entries;
  private long offset;
  /** It is the answer to everything until it is skipped. */
  private CodecException damage;

  public Decoder(InputStream source, Limits limits, BiConsumer<Header, String> onSchema) {
    scanner = new Scanner(source, limits, 0);
    this.onSchema = onSchema;
    enter(content);
  }

  /** It is null at the end. */
  public Record next() throws IOException {
    while (damage == null) {
      try {
        if (entries.position() < content.length) {
          Record record = nextEntry();
          if (record != null) {
            return record;
          }
        } else if (!open(scanner.next())) {
          return null;
        }
      } catch (CodecException fault) {
        if (fault.kind() == ErrorKind.TRUNCATED || fault.kind() == ErrorKind.INCOMPATIBLE) {
          throw fault;
        }
        damage = fault;
        enter(new byte[0]);
      }
    }
    throw damage;
  }

  /** Says whether there was any damage to skip. */
  public boolean skipDamaged() {
    boolean wasDamaged = damage != null;
    damage = null;
    return wasDamaged;
  }

  /** It is null for an entry that lists a header. */
  private Record nextEntry() {
    try {
      if (content[entries.position()] == 0) {
        int start = entries.skip(1 + Header.LENGTH) + 1;
        headers.add(Header.read(content, start, content.length));
        return null;
      }
      long packed = entries.u64().bits() - 1;
      int bits = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(0, headers.size() - 1));
      Header header = headers.get((int) (packed & (1L << bits) - 1));
      int start = entries.skip(packed >>> bits);
      return new Record(header, content, start, entries.position(), offset);
    } catch (CodecException | IndexOutOfBoundsException malformed) {
      throw damaged("a block passes its checksum, and is not a list of records");
    }
  }

  /** It is false at the end. */
  private boolean open(Scanner.Block block) {
    if (block == null || block.head().kind() >= Head.FIRST_SKIPPABLE) {
      return block != null;
    }
    offset = block.offset();
    Head head = block.head();
    requireSupport(head);
    byte[] stored = head.stored(block.payload());
    if (stored == null) {
      throw damaged("a block is wrongly escaped");
    }
    byte[] plain;
    try {
      plain = Compressor.decompress(head.compression(), stored, (int) head.contentLength());
    } catch (IllegalArgumentException why) {
      throw damaged(why.getMessage());
    }
    if (head.kind() == Head.SCHEMA) {
      takeSchema(plain);
    } else {
      enter(plain);
    }
    return true;
  }

  /** A sound block that this program cannot read is no damage, which a reader might be set to skip. */
  private void requireSupport(Head head) {
    if (head.kind() > Head.SCHEMA || head.hasUnknownFlags()) {
      String reason = "a block is of a kind that this release does not know; upgrade tuplewire";
      throw new CodecException(ErrorKind.INCOMPATIBLE, reason).at(offset);
    }
    try {
      Compressor.require(head.compression());
    } catch (IllegalArgumentException lack) {
      throw new CodecException(ErrorKind.INCOMPATIBLE, lack.getMessage()).at(offset);
    }
  }

  private void takeSchema(byte[] plain) {
    try {
      Header header = Header.read(plain, 0, plain.length);
      ByteBuffer text = ByteBuffer.wrap(plain, Header.LENGTH, plain.length - Header.LENGTH);
      onSchema.accept(header, StandardCharsets.UTF_8.newDecoder().decode(text).toString());
    } catch (CodecException | IOException why) {
      boolean isLimit = why instanceof CodecException it && it.kind() == ErrorKind.LIMIT;
      String reason = "a schema in the stream cannot be used: " + why.getMessage();
      throw new CodecException(isLimit ? ErrorKind.LIMIT : ErrorKind.DAMAGED, reason).at(offset);
    }
  }

  private void enter(byte[] records) {
    content = records;
    entries = new Input(records, 0, records.length, Limits.DEFAULT, null);
    headers.clear();
  }

  private CodecException damaged(String reason) {
    return new CodecException(ErrorKind.DAMAGED, reason).at(offset);
  }
}
