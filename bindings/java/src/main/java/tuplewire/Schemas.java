package tuplewire;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;
import tuplewire.core.SchemaStore;
import tuplewire.core.Value;
import tuplewire.generated.Binding;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/**
 * The types of one generated package, with limits and perhaps a schema store. It corresponds to Rust's
 * {@code Registry}. Each package has one, which is {@code CodecLock.SCHEMAS}. Any number of threads may use it. Its
 * methods throw {@link CodecException}.
 *
 * <pre>{@code
 * Schemas schemas = CodecLock.SCHEMAS.withSchemaStore(new DirectoryStore(Path.of("schemas")));
 * Order order = schemas.codec(Order.class).decode(message);
 * }</pre>
 */
public final class Schemas {
  final Catalog catalog;
  private final Limits limits;
  /** It is null if there is none. */
  private final Store store;
  private final Map<Schema, Codec<?>> codecs = new HashMap<>();
  private final Map<Class<?>, Codec<?>> byClass = new HashMap<>();

  private Schemas(Catalog catalog, Limits limits, Store store) {
    this.catalog = catalog;
    this.limits = limits;
    this.store = store;
    catalog.bindings.forEach((schema, binding) -> {
      Codec<?> codec = new Codec<>(this, schema, binding);
      codecs.put(schema, codec);
      byClass.put(binding.type(), codec);
    });
  }

  /**
   * For generated source only.
   *
   * @hidden
   */
  public static Schemas generated(String lock, Binding<?>... bindings) {
    return new Schemas(new Catalog(lock, bindings), Limits.DEFAULT, null);
  }

  /** The same types, with other limits. */
  public Schemas withLimits(Limits other) {
    return new Schemas(catalog, Objects.requireNonNull(other), store);
  }

  /**
   * The same types, with a store. A type's schema goes there before its first message is handed out, and the store is
   * asked for any header that is not known.
   */
  public Schemas withSchemaStore(SchemaStore other) {
    return new Schemas(catalog, limits, new Store(Objects.requireNonNull(other), System::nanoTime));
  }

  /** The limits of its messages. */
  public Limits limits() {
    return limits;
  }

  /** The codec of a generated class, with these limits and this store. */
  public <T extends Message> Codec<T> codec(Class<T> type) {
    return cast(byClass.get(Objects.requireNonNull(type)), type.getName());
  }

  /**
   * A codec of the same package, such as that of a composition in {@code CodecLock}, with these limits and this store.
   */
  public <T> Codec<T> codec(Codec<T> other) {
    return cast(codecs.get(other.schema), other.toString());
  }

  /**
   * For generated source only.
   *
   * @hidden
   */
  public <T> Codec<T> codec(Binding<T> binding) {
    return cast(codecs.get(catalog.schemaOf(Shape.parse(binding.shape()))), binding.shape());
  }

  /** Encodes a value of any of the generated classes. */
  public byte[] encode(Message value) {
    return codec(value.codec()).encodeAny(value);
  }

  /** Decodes a message as whichever of the types it holds. */
  public Object decode(byte[] message) {
    Conversion conversion = search(Header.read(message, 0, message.length), null, null);
    return codecOf(conversion).read(conversion.plan(), message, Header.LENGTH, message.length, 0, Map.of());
  }

  /** Decodes the message in a {@code Value} field as whichever of the types it holds. */
  public Object decode(Value value) {
    return open(value, null);
  }

  /**
   * Learns other versions of the types from a schema text or a whole lock file. That holds for every {@code Schemas}
   * and codec of the package, from now on. To learn a text again changes nothing.
   */
  public void learn(String text) {
    catalog.taught.learn(text);
  }

  /** How often reading another version has dropped each field or replaced each variant, in the whole package. */
  public SortedMap<String, Long> droppedFields() {
    return catalog.losses.counts();
  }

  /** {@code reader} and {@code inStream} may be null. */
  Conversion search(Header header, Schema reader, Described inStream) {
    return new Search(catalog, store, header, reader).run(inStream);
  }

  Codec<?> codecOf(Conversion conversion) {
    return codecs.get(conversion.reader());
  }

  /** {@code reader} may be null. */
  Object open(Value value, Schema reader) {
    byte[] message = value.message().toArray();
    Header header = Header.read(message, 0, message.length);
    Conversion conversion = search(header, reader, catalog.cameWith(header, value.schemaTexts().get(header.key())));
    return codecOf(conversion).read(conversion.plan(), message, Header.LENGTH, message.length, 0, value.schemaTexts());
  }

  String text(Header header) {
    return catalog.text(header);
  }

  /** The texts that a reader needs for a {@code Value}, as far as they are known. */
  Map<Header, String> textsOf(Value value) {
    byte[] start = new byte[Header.LENGTH];
    value.message().asBuffer().get(start);
    Header header = Header.read(start, 0, start.length);
    String text = value.schemaTexts().containsKey(header.key()) ? value.schemaTexts().get(header.key()) : text(header);
    if (text == null && store != null) {
      Described fetched = store.fetch(header);
      text = fetched == null ? null : fetched.text;
    }
    Map<Header, String> texts = new HashMap<>();
    // The message is not opened, so any text that came along may be that of a `Value` inside it.
    if (text == null || Catalog.mayHoldValues(text)) {
      value.schemaTexts().forEach((key, other) -> texts.put(Header.ofKey(key), other));
    }
    if (text != null) {
      texts.put(header, text);
    }
    return texts;
  }

  boolean hasStore() {
    return store != null;
  }

  /** Comes before a message of the header is handed out. There must be a store. */
  void publish(Header header, String text) {
    if (!store.hasPublished(header)) {
      store.publish(header, text);
    }
  }

  @SuppressWarnings("unchecked") // Each way to find a codec goes by the type that it is for.
  private static <T> Codec<T> cast(Codec<?> codec, String name) {
    if (codec == null) {
      throw new CodecException(
          ErrorKind.UNKNOWN_TYPE,
          "`" + name + "` is not a type of this package; use the `CodecLock.SCHEMAS` beside it");
    }
    return (Codec<T>) codec;
  }
}
