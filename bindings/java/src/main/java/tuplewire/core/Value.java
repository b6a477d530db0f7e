package tuplewire.core;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;

/**
 * Rust's {@code tuplewire::Value}: a field that holds a whole message of any type. {@code Codec.toValue} makes one, and
 * {@code Codec.fromValue} reads it. A program that does not know the type can pass it on.
 */
public final class Value {
  private final Bytes message;
  private final Map<String, String> schemaTexts;

  /** Holds a message whose schema its readers know, or can get from their store. */
  public Value(Bytes message) {
    this(message, Map.of());
  }

  /** Holds a message, and texts by their keys in a store. They go into any stream or store that the message does. */
  public Value(Bytes message, Map<String, String> schemaTexts) {
    this.message = Objects.requireNonNull(message);
    this.schemaTexts = Collections.unmodifiableMap(schemaTexts);
  }

  /** The message, with its header. */
  public Bytes message() {
    return message;
  }

  /** The schema texts that have come with the message. They are no part of its equality. */
  public Map<String, String> schemaTexts() {
    return schemaTexts;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Value that && message.equals(that.message);
  }

  @Override
  public int hashCode() {
    return message.hashCode();
  }

  @Override
  public String toString() {
    return "Value[" + message + "]";
  }
}
