package tuplewire.core;

import java.io.IOException;
import java.util.Optional;

/**
 * A place where programs leave the schemas of their messages for one another.
 *
 * <p>A key names one version of one type, as in {@code dc01d1bf-05f07e229a}. The caller verifies each text, keeps the
 * answers and pauses after a failure, so a store need do none of that. Both methods may block, and should give up after
 * some seconds.
 */
public interface SchemaStore {
  /** The text under the key. It is empty only if no {@link #put} of that key has succeeded before this call. */
  Optional<String> get(String key) throws IOException;

  /** Keeps the text under the key for good, in place of any earlier text. */
  void put(String key, String text) throws IOException;
}
