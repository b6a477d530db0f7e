package tuplewire.kafka;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.utils.Utils;
import tuplewire.Codec;
import tuplewire.ConfigKeys;
import tuplewire.Schemas;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.internal.config.Config;

/** What the properties say to one serializer or deserializer. */
final class Setup {
  private static final Set<String> KEYS = Set.of(
      MessageSerde.KEY_TYPE, MessageSerde.VALUE_TYPE, MessageSerde.SCHEMA_TOPIC,
      ConfigKeys.SCHEMA_DIRECTORY, ConfigKeys.MAX_SIZE, ConfigKeys.MAX_DEPTH, ConfigKeys.MAX_ALLOCATION);

  /** The package that the type is in, or null if none was given. */
  final Schemas schemas;
  /** It is null if any type will do. */
  final Codec<?> codec;
  private final Map<String, Object> settings = new HashMap<>();
  private final TopicStore store;
  private final Map<Schemas, Schemas> configured = new ConcurrentHashMap<>();

  /** The codec may be null. */
  Setup(Codec<?> given, Map<String, ?> properties, boolean isKey) {
    // Kafka warns of the properties that nobody has got.
    properties.keySet().stream().filter(key -> key.startsWith("tuplewire.")).forEach(key -> {
      if (!KEYS.contains(key)) {
        throw new ConfigException(key + " is no property of tuplewire; it has " + KEYS.stream().sorted().toList());
      }
      settings.put(key, properties.get(key));
    });
    Object topic = settings.get(MessageSerde.SCHEMA_TOPIC);
    if (topic != null && settings.get(ConfigKeys.SCHEMA_DIRECTORY) != null) {
      throw new ConfigException("there is one schema store; remove " + ConfigKeys.SCHEMA_DIRECTORY + " or the topic");
    }
    try {
      store = topic == null ? null : new TopicStore(properties, topic.toString().strip());
      Object type = given != null ? given : named(typeKey(isKey));
      Schemas generated = type instanceof Codec<?> it ? it.schemas() : (Schemas) type;
      schemas = generated == null ? null : configure(generated);
      codec = type instanceof Codec<?> it ? schemas.codec(it) : null;
    } catch (IllegalArgumentException why) {
      throw new ConfigException(why.getMessage());
    }
  }

  static String typeKey(boolean isKey) {
    return isKey ? MessageSerde.KEY_TYPE : MessageSerde.VALUE_TYPE;
  }

  /** A store that is down gives an exception that Kafka calls retriable, since the record is not to blame. */
  static <T> T translating(Supplier<T> work) {
    try {
      return work.get();
    } catch (CodecException why) {
      throw why.kind() == ErrorKind.UNAVAILABLE
          ? new TimeoutException(why.getMessage(), why)
          : new SerializationException(why.getMessage(), why);
    }
  }

  /** A package's types, with the limits and the store of the properties. */
  Schemas configure(Schemas generated) {
    return settings.isEmpty() ? generated : configured.computeIfAbsent(generated, absent -> {
      Schemas limited = Config.apply(generated, settings);
      return store == null ? limited : limited.withSchemaStore(store);
    });
  }

  void close() {
    if (store != null) {
      store.close();
    }
  }

  /** A codec, a package's schemas, or null if the property is not set. */
  private Object named(String key) {
    Object value = settings.get(key);
    if (value == null) {
      return null;
    }
    String[] parts = value.toString().strip().split("#", 2);
    try {
      Class<?> type =
          value instanceof Class<?> it ? it : Class.forName(parts[0], true, Utils.getContextOrKafkaClassLoader());
      String constant = parts.length > 1 ? parts[1] : type.getSimpleName().equals("CodecLock") ? "SCHEMAS" : "CODEC";
      Object found = type.getField(constant).get(null);
      if (found instanceof Codec<?> || found instanceof Schemas) {
        return found;
      }
      throw new NoSuchFieldException(constant);
    } catch (ReflectiveOperationException why) {
      String rule = "it must be the full name of a class that `tuplewire generate` wrote, or of a codec in one";
      throw new ConfigException(key, value, rule + " (" + why + ")");
    }
  }
}
