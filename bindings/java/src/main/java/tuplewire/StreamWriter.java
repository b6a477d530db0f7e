package tuplewire;

import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.OptionalLong;
import tuplewire.core.Value;
import tuplewire.generated.Output;
import tuplewire.internal.schema.Header;
import tuplewire.internal.stream.Encoder;
import tuplewire.internal.stream.Tail;

/**
 * Writes values of any generated types, and the schema of each before its first record. It collects records into blocks
 * of 64 KiB. If a value is refused, the stream lacks that record and keeps all earlier ones. Threads may share it.
 *
 * <pre>{@code
 * try (var out = new StreamWriter(Files.newOutputStream(path), CodecLock.SCHEMAS)) {
 *   out.write(order);
 * }
 * }</pre>
 */
public final class StreamWriter implements Closeable, Flushable {
  private final OutputStream sink;
  private final Schemas schemas;
  private final Encoder encoder;
  private final Output message = new Output();
  private long removedTear = -1;
  private boolean isClosed;

  /** Starts a stream with the types and the limits of {@code schemas}. */
  public StreamWriter(OutputStream sink, Schemas schemas) {
    this.sink = sink;
    this.schemas = schemas;
    encoder = new Encoder(sink);
  }

  /**
   * Opens or creates a file, and writes after what it holds. A torn block at its end is removed with a warning. The
   * file is locked against other Java programs until it is closed. The system gives that lock up when this program
   * closes the file anywhere else, as a reader does. The blocks of two writers may then alternate, and look damaged.
   */
  public static StreamWriter append(Path path, Schemas schemas) throws IOException {
    FileChannel file =
        FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.CREATE);
    try {
      lock(file);
      Tail tail = Tail.mend(file, schemas.limits());
      if (tail.tear() >= 0) {
        warn(path + " was torn at byte " + tail.tear() + ", so its last records are lost");
      }
      if (tail.damage() >= 0) {
        warn(path + " is damaged at byte " + tail.damage() + "; a reader must skip that to get the new records");
      }
      StreamWriter writer = new StreamWriter(appender(path, file), schemas);
      writer.removedTear = tail.tear();
      return writer;
    } catch (IOException why) {
      file.close();
      throw new IOException("cannot append to " + path + ": " + why.getMessage(), why);
    }
  }

  /** Compresses the blocks from here on, and returns this. */
  public synchronized StreamWriter compression(Compression compression) {
    encoder.compress(compression.number);
    return this;
  }

  /** The offset of the tear that {@link #append} has removed, if there was one. */
  public OptionalLong removedTear() {
    return removedTear < 0 ? OptionalLong.empty() : OptionalLong.of(removedTear);
  }

  /** Adds a record of a generated class. */
  public synchronized void write(Message value) throws IOException {
    Codec<?> codec = schemas.codec(value.codec());
    codec.writeAny(value, message);
    add(codec);
  }

  /** Adds a record of any of the types, such as a composition. */
  public synchronized <T> void write(Codec<T> codec, T value) throws IOException {
    schemas.codec(codec).write(value, message);
    add(codec);
  }

  /** Ends the block, and flushes the sink. A reader then gets every record so far, and the stream may end here. */
  @Override
  public synchronized void flush() throws IOException {
    encoder.endBlock(false);
    sink.flush();
  }

  /** Flushes, and closes the sink. */
  @Override
  public synchronized void close() throws IOException {
    if (!isClosed) {
      isClosed = true;
      try (sink) {
        flush();
      }
    }
  }

  private void add(Codec<?> codec) throws IOException {
    if (isClosed) {
      throw new IOException("the stream is closed");
    }
    Header header = codec.schema.header();
    if (!encoder.hasDescribed(header)) {
      encoder.describe(header, Described.checkSize(codec.schemaText()));
    }
    for (Value value : message.values()) {
      for (Map.Entry<Header, String> text : schemas.textsOf(value).entrySet()) {
        if (!encoder.hasDescribed(text.getKey())) {
          encoder.describe(text.getKey(), Described.verified(text.getKey(), text.getValue()).text);
        }
      }
    }
    encoder.add(header, message.array(), Header.LENGTH, message.position());
  }

  /** Writes at the file's end, whoever has moved that. A channel that can also read and truncate cannot do so. */
  private static OutputStream appender(Path path, FileChannel locked) throws IOException {
    return new FilterOutputStream(Files.newOutputStream(path, StandardOpenOption.APPEND)) {
      @Override
      public void write(byte[] bytes, int start, int length) throws IOException {
        out.write(bytes, start, length);
      }

      @Override
      public void close() throws IOException {
        try (locked) {
          super.close();
        }
      }
    };
  }

  private static void lock(FileChannel file) throws IOException {
    String busy = "another writer has it open; give each writer a file of its own";
    try {
      // It locks a byte beyond any data, since on Windows a lock also keeps out the appender and all readers.
      if (file.tryLock(Long.MAX_VALUE - 1, 1, false) == null) {
        throw new IOException(busy);
      }
    } catch (OverlappingFileLockException inThisProcess) {
      throw new IOException(busy, inThisProcess);
    }
  }

  private static void warn(String warning) {
    System.getLogger("tuplewire").log(System.Logger.Level.WARNING, warning);
  }
}
