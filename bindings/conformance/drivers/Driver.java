package tuplewire;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import java.util.stream.Collectors;
import tuplewire.core.Bytes;
import tuplewire.core.CodecException;
import tuplewire.core.Limits;
import tuplewire.core.SchemaStore;
import tuplewire.core.Unit;
import tuplewire.core.Value;
import tuplewire.generated.Binding;

/** Follows the script of the conformance run. It is in the library's package, to make a package's types afresh. */
public final class Driver implements SchemaStore {
  private static final HexFormat HEX = HexFormat.of();

  private final Map<String, String> store = new HashMap<>();
  private final List<Binding<?>> bindings;
  private Schemas schemas;

  private Driver(String release, Limits limits) throws ReflectiveOperationException {
    Class<?> index = Class.forName(release + ".CodecLock");
    Method text = index.getDeclaredMethod("text");
    text.setAccessible(true);
    bindings = List.copyOf(((Schemas) index.getField("SCHEMAS").get(null)).catalog.bindings.values());
    schemas = Schemas.generated((String) text.invoke(null), bindings.toArray(new Binding<?>[0])).withLimits(limits);
  }

  public static void main(String[] arguments) throws Exception {
    LogManager.getLogManager().reset();
    try (BufferedReader script = Files.newBufferedReader(Path.of(arguments[0]));
        Writer out = new BufferedWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8))) {
      Driver driver = null;
      for (String line; (line = script.readLine()) != null; ) {
        String[] words = line.split(" ", -1);
        if (words[0].equals("start")) {
          Limits limits =
              Limits.DEFAULT.withMaxDepth(Integer.parseInt(words[2])).withMaxSize(Integer.parseInt(words[3]));
          driver = new Driver(words[1], limits);
        } else {
          out.write(driver.follow(words));
        }
      }
    }
  }

  @Override
  public Optional<String> get(String key) {
    return Optional.ofNullable(store.get(key));
  }

  @Override
  public void put(String key, String text) {}

  private String follow(String[] words) throws Exception {
    switch (words[0]) {
      case "store" -> {
        schemas = store.isEmpty() ? schemas.withSchemaStore(this) : schemas;
        store.put(words[1], text(words[2]));
      }
      case "learn" -> schemas.learn(text(words[1]));
      case "decode" -> {
        byte[] message = HEX.parseHex(words[2]);
        Codec<?> codec = words[1].equals("-") ? null : codec(text(words[1]));
        return answer(() -> Optional.of(codec == null ? schemas.decode(message) : codec.decode(message)), codec) + "\n";
      }
      case "read" -> {
        return read(HEX.parseHex(words[1])) + "\n";
      }
      default -> {
        return '"' + write(words[1], Arrays.asList(words).subList(2, words.length)) + "\"\n";
      }
    }
    return "";
  }

  private String read(byte[] stream) throws Exception {
    List<String> answers = new ArrayList<>();
    try (StreamReader reader = new StreamReader(new ByteArrayInputStream(stream), schemas)) {
      for (String answer; (answer = answer(reader::read, null)) != null; reader.skipDamaged()) {
        answers.add(answer);
      }
    }
    return answers.toString();
  }

  private String write(String compression, List<String> messages) throws IOException {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    try (StreamWriter writer = new StreamWriter(stream, schemas)) {
      writer.compression(Compression.valueOf(compression.toUpperCase(Locale.ROOT)));
      for (String message : messages) {
        Codec<?> codec = codecs().stream().filter(it -> message.startsWith(HEX.formatHex(it.schema.header().toBytes())))
            .findFirst().orElseThrow();
        copy(codec, HEX.parseHex(message), writer);
      }
    }
    return HEX.formatHex(stream.toByteArray());
  }

  private static <T> void copy(Codec<T> codec, byte[] message, StreamWriter writer) throws IOException {
    try {
      writer.write(codec, codec.decode(message));
    } catch (CodecException refusal) {
      if (!refusal.getMessage().contains("--exact-times")) {
        throw refusal;
      }
    }
  }

  /** It is null at the end of a stream. A composition of an unknown type is written as each type that takes it. */
  @SuppressWarnings("unchecked")
  private String answer(Callable<Optional<?>> decode, Codec<?> known) throws Exception {
    Object value;
    try {
      value = decode.call().orElse(null);
    } catch (CodecException error) {
      String steps = bindings.stream().filter(it -> error.path().startsWith(it.shape()))
          .map(it -> error.path().substring(it.shape().length())).min(Comparator.comparing(String::length)).orElse("");
      return "{\"kind\":\"%s\",\"steps\":%s,\"offset\":%d,\"text\":%s}"
          .formatted(error.kind(), quote(steps), error.offset().orElse(-1), quote(error.getMessage()));
    }
    if (value == null) {
      return null;
    }
    List<String> written = new ArrayList<>();
    Codec<?> own = known == null && value instanceof Message message ? message.codec() : known;
    for (Codec<?> codec : own != null ? List.of(own) : codecs()) {
      try {
        written.add(quote(HEX.formatHex(((Codec<Object>) codec).encode(value))));
      } catch (CodecException | ClassCastException ofAnotherType) {
        continue;
      }
    }
    return "{\"value\":" + render(value) + ",\"bytes\":" + written + "}";
  }

  /** Reflection has the variants in no particular order, so this goes by the source. */
  private static int variantIndex(Class<?> outer, Class<?> variant) {
    try {
      String source = Files.readString(Path.of(outer.getName().replace('.', '/') + ".java"));
      String before = source.substring(0, source.indexOf("\n  record " + variant.getSimpleName() + "("));
      return before.split("\n  record ").length - 1;
    } catch (IOException why) {
      throw new UncheckedIOException(why);
    }
  }

  private List<? extends Codec<?>> codecs() {
    return bindings.stream().map(binding -> schemas.codec(binding)).toList();
  }

  private Codec<?> codec(String name) {
    return schemas.codec(bindings.stream().filter(it -> it.shape().equals(name)).findFirst().orElseThrow());
  }

  private static String render(Object value) {
    if (value instanceof Optional<?> option) {
      String inner = option.map(Driver::render).orElse(null);
      boolean needsMark = inner != null && (inner.equals("null") || inner.startsWith("{\"some\""));
      return needsMark ? "{\"some\":" + inner + "}" : "" + inner;
    } else if (value instanceof Collection<?> items) {
      return items.stream().map(Driver::render).collect(Collectors.joining(",", "[", "]"));
    } else if (value instanceof Map<?, ?> map) {
      return render(map.entrySet().stream().map(entry -> List.of(entry.getKey(), entry.getValue())).toList());
    } else if (value instanceof Record record) {
      Class<?> outer = record.getClass().getDeclaringClass();
      String fields =
          render(Arrays.stream(record.getClass().getRecordComponents()).map(it -> get(it, record)).toList());
      return outer == null ? fields : variant(variantIndex(outer, record.getClass()), fields);
    } else if (value instanceof Enum<?> constant) {
      return value == Unit.UNIT ? "[]" : variant(constant.ordinal(), "[]");
    } else if (value instanceof Float || value instanceof Double) {
      double number = ((Number) value).doubleValue();
      return quote(Double.isNaN(number) ? "nan" : "f" + HEX.toHexDigits(Double.doubleToLongBits(number)));
    } else if (value instanceof String text) {
      return quote("t" + HEX.formatHex(text.getBytes(StandardCharsets.UTF_8)));
    } else if (value instanceof Bytes) {
      return quote("b" + value);
    } else if (value instanceof BigDecimal decimal) {
      return quote(decimal.toPlainString());
    }
    Object parts = parts(value);
    return parts != null ? render(parts) : value instanceof Boolean ? value.toString() : quote(value.toString());
  }

  /** What stands for a built-in type, or null. */
  private static Object parts(Object value) {
    if (value instanceof Value it) {
      return it.message();
    } else if (value instanceof InetAddress it) {
      return Bytes.of(it.getAddress());
    } else if (value instanceof InetSocketAddress it) {
      return List.of(it.getAddress(), it.getPort());
    } else if (value instanceof Instant it) {
      return List.of(it.getEpochSecond(), it.getNano());
    } else if (value instanceof Duration it) {
      return List.of(it.getSeconds(), it.getNano());
    } else if (value instanceof LocalDate it) {
      return List.of(it.getYear(), it.getMonthValue(), it.getDayOfMonth());
    } else if (value instanceof LocalTime it) {
      return List.of(it.getHour(), it.getMinute(), it.getSecond(), it.getNano());
    } else if (value instanceof LocalDateTime it) {
      return List.of(it.toLocalDate(), it.toLocalTime());
    } else if (value instanceof OffsetDateTime it) {
      return List.of(it.toInstant(), it.getOffset());
    }
    return value instanceof ZoneOffset it ? (Object) it.getTotalSeconds() : null;
  }

  private static Object get(RecordComponent component, Record record) {
    try {
      return component.getAccessor().invoke(record);
    } catch (ReflectiveOperationException why) {
      throw new AssertionError(why);
    }
  }

  private static String variant(int index, String fields) {
    return "{\"variant\":" + index + ",\"fields\":" + fields + "}";
  }

  private static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
  }

  private static String text(String hex) {
    return new String(HEX.parseHex(hex), StandardCharsets.UTF_8);
  }
}
