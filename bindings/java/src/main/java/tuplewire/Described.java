package tuplewire;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.internal.lock.Lock;
import tuplewire.internal.lock.Version;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;

/** One header whose schema has arrived as a text. The parsed text is not kept, since it is many times larger. */
final class Described {
  /** The most memory for what is kept of a store's schemas, and by default for those of one stream. */
  static final long MAX_MEMORY = 64 << 20;

  static final int MAX_TEXT = 4 << 20;
  private static final int PER_SCHEMA = 2048;
  private static final int PER_MEMBER = 512;
  private static final int PER_CHARACTER = 16;

  final Header header;
  final String text;
  /** An upper estimate of the bytes that it takes, with one plan. */
  final long memory;
  /** By the reader's schema, or by the catalog if any of its types will do. */
  private final Map<Object, Conversion> conversions = new ConcurrentHashMap<>();

  Described(Schema schema, String text) {
    header = schema.header();
    this.text = text;
    memory = text.length() + memoryOf(schema);
  }

  /** Checks that the text describes the schema that has this header. */
  static Described verified(Header header, String text) {
    Lock lock = Lock.parse(checkSize(text));
    Schema schema = lock.messages().containsKey(header)
        ? lock.messages().get(header)
        : lock.versions().filter(it -> it.header().equals(header)).findFirst().map(Version::schema).orElseThrow(
            () -> new CodecException(ErrorKind.LOCK, "the text describes another schema than that of " + header));
    return new Described(schema, text);
  }

  static String checkSize(String text) {
    if (text.length() > MAX_TEXT || text.getBytes(StandardCharsets.UTF_8).length > MAX_TEXT) {
      throw new CodecException(ErrorKind.LIMIT, "the text of the schema is larger than 4 MiB; split the type");
    }
    return text;
  }

  static long memoryOf(Schema schema) {
    return PER_SCHEMA + schema.definitions().stream().mapToLong(Described::memoryOf).sum();
  }

  /** It is null if the reader has not asked before. */
  Conversion earlier(Object reader) {
    return conversions.get(reader);
  }

  Conversion conversion(Object reader, Supplier<Conversion> workOut) {
    return conversions.computeIfAbsent(reader, absent -> workOut.get());
  }

  private static long memoryOf(Definition definition) {
    long members = 1 + definition.body().variants().size() + definition.body().allFields().count();
    return members * (PER_MEMBER + definition.name().length()) + (long) definition.textLength() * PER_CHARACTER;
  }
}
