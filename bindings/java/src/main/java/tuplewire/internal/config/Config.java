package tuplewire.internal.config;

import java.nio.file.Path;
import java.util.Map;
import tuplewire.ConfigKeys;
import tuplewire.DirectoryStore;
import tuplewire.Schemas;
import tuplewire.core.Limits;

/** Reads the values of the {@link ConfigKeys}. */
public final class Config {
  private Config() {}

  /**
   * The same types, with the limits and the store that the configuration has. Other keys mean nothing here.
   *
   * @throws IllegalArgumentException if a value cannot be used
   */
  public static Schemas apply(Schemas schemas, Map<String, ?> config) {
    Limits limits = schemas.limits();
    Schemas limited = schemas.withLimits(limits
        .withMaxSize((int) number(config, ConfigKeys.MAX_SIZE, limits.maxSize(), Integer.MAX_VALUE))
        .withMaxDepth((int) number(config, ConfigKeys.MAX_DEPTH, limits.maxDepth(), Integer.MAX_VALUE))
        .withMaxAllocation(number(config, ConfigKeys.MAX_ALLOCATION, limits.maxAllocation(), Long.MAX_VALUE)));
    Object directory = config.get(ConfigKeys.SCHEMA_DIRECTORY);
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
