package tuplewire.generated;

/**
 * Reads and writes the bodies of one type.
 *
 * @param <T> the type in Java
 */
public abstract class Binding<T> {
  private final String shape;
  private final Class<T> type;

  /** The class is null unless the type has one of its own. */
  protected Binding(String shape, Class<T> type) {
    this.shape = shape;
    this.type = type;
  }

  /** The type as the lock file writes it. */
  public final String shape() {
    return shape;
  }

  /** Its class, or null. */
  public final Class<T> type() {
    return type;
  }

  /** Takes a value off the input. */
  public abstract T decode(Input in);

  /** Appends a value. */
  public abstract void encode(Output out, T value);
}
