package tuplewire;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.stream.Decoder;

/**
 * Reads the records of a stream, in whatever versions they were written. It has a buffer of its own.
 *
 * <p>The kind of a {@link CodecException} says what the next call does. After {@code TRUNCATED} for a tear, it reads
 * what was appended, or finds the end. After {@code DAMAGED}, or {@code LIMIT} for a block, it fails again until
 * {@link #skipDamaged}. After {@code UNAVAILABLE} it tries the same record again. After any other, it reads the next.
 *
 * <pre>{@code
 * try (var in = new StreamReader(Files.newInputStream(path), CodecLock.SCHEMAS)) {
 *   for (var order = in.read(Order.CODEC); order.isPresent(); order = in.read(Order.CODEC)) {
 *     System.out.println(order.get());
 *   }
 * }
 * }</pre>
 */
public final class StreamReader implements Closeable {
  private final InputStream source;
  private final Schemas schemas;
  private final Decoder decoder;
  /** What the stream says of its schemas holds for this reader alone. */
  private final Map<Header, Described> described = new HashMap<>();
  /** The {@code Value}s that are read share it. */
  private final Map<String, String> texts = new ConcurrentHashMap<>();
  private long memory;
  /** The record that could not be read while the store was down. */
  private Decoder.Record pending;

  /** Reads with the types, the limits and the store of {@code schemas}. */
  public StreamReader(InputStream source, Schemas schemas) {
    this.source = source;
    this.schemas = schemas;
    decoder = new Decoder(source, schemas.limits(), this::describe);
  }

  /** Reads the next record as this type. It is empty at the end of the stream. */
  @SuppressWarnings("unchecked") // The reader is that type.
  public <T> Optional<T> read(Codec<T> codec) throws IOException {
    return (Optional<T>) next(schemas.codec(codec).schema);
  }

  /** Reads the next record as whichever of the types it holds. It is empty at the end of the stream. */
  public Optional<Object> read() throws IOException {
    return next(null);
  }

  /** Gives up the block that the last error was about. It is false, and does nothing, if there is none. */
  public boolean skipDamaged() {
    return decoder.skipDamaged();
  }

  /** Closes the source. */
  @Override
  public void close() throws IOException {
    source.close();
  }

  private Optional<Object> next(Schema reader) throws IOException {
    Decoder.Record record = pending != null ? pending : decoder.next();
    pending = null;
    if (record == null) {
      return Optional.empty();
    }
    try {
      Conversion conversion = schemas.search(record.header(), reader, described.get(record.header()));
      Codec<?> codec = schemas.codecOf(conversion);
      return Optional.of(
          codec.read(conversion.plan(), record.content(), record.start(), record.end(), record.start(), texts));
    } catch (CodecException error) {
      pending = error.kind() == ErrorKind.UNAVAILABLE ? record : null;
      throw error.noting("the record is in the stream's block at byte " + record.blockOffset());
    }
  }

  private void describe(Header header, String text) {
    if (described.containsKey(header)) {
      return;
    }
    Described schema = Described.verified(header, text);
    long limit = Math.max(Described.MAX_MEMORY, schemas.limits().maxSize());
    if (memory + schema.memory > limit) {
      String reason =
          "the stream's schemas would take more than %d MiB; if you trust it, raise the size limit above that";
      throw new CodecException(ErrorKind.LIMIT, reason.formatted(limit >> 20));
    }
    memory += schema.memory;
    described.put(header, schema);
    texts.put(header.key(), text);
  }
}
