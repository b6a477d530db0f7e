package tuplewire;

import java.nio.file.Path;
import java.util.Map;
import tuplewire.core.Limits;

/** The settings that the serializers for Kafka and for Kryo take from their configuration. */
public final class Settings {
  /** The most bytes in a body. */
  public static final String MAX_SIZE = "tuplewire.max_size";

  /** The most structs and enums inside one another. */
  public static final String MAX_DEPTH = "tuplewire.max_depth";

  /** The most bytes of memory for the items of collections and for records. */
  public static final String MAX_ALLOCATION = "tuplewire.max_allocation";

  /** The directory of a {@link DirectoryStore}. */
  public static final String SCHEMA_DIRECTORY = "tuplewire.schema_directory";

  private Settings() {}

  /**
   * The same types, with the limits and the store that the configuration has. Other keys mean nothing here.
   *
   * @throws IllegalArgumentException if a value cannot be used
   */
  public static Schemas apply(Schemas schemas, Map<String, ?> config) {
    Limits limits = schemas.limits();
    Schemas limited = schemas.withLimits(limits
        .withMaxSize((int) number(config, MAX_SIZE, limits.maxSize(), Integer.MAX_VALUE))
        .withMaxDepth((int) number(config, MAX_DEPTH, limits.maxDepth(), Integer.MAX_VALUE))
        .withMaxAllocation(number(config, MAX_ALLOCATION, limits.maxAllocation(), Long.MAX_VALUE)));
    Object directory = config.get(SCHEMA_DIRECTORY);
    return directory == null
        ? limited
        : limited.withSchemaStore(new DirectoryStore(Path.of(directory.toString().strip())));
  }

  private static long number(Map<String, ?> config, String key, long otherwise, long most) {
    String text = String.valueOf(config.get(key) == null ? otherwise : config.get(key)).strip();
    try {
      long number = Long.parseLong(text);
      if (number >= 0 && number <= most) {
        return number;
      }
    } catch (NumberFormatException notANumber) {
      throw new IllegalArgumentException(key + " must be a whole number, not \"" + text + "\"", notANumber);
    }
    throw new IllegalArgumentException(key + " must be from 0 to " + most + ", not " + text);
  }
}
