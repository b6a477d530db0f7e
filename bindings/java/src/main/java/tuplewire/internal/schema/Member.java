package tuplewire.internal.schema;

import java.util.List;

/**
 * A field or a variant.
 *
 * @param <M> which of the two
 */
public interface Member<M> {
  String name();

  List<String> aliases();

  /** What it is called throughout its history. It is empty until a lock file has said so. */
  List<String> identities();

  M withIdentities(List<String> identities);

  default String identity() {
    return identities().isEmpty() ? name() : identities().get(0);
  }
}
