package tuplewire.internal.schema;

import java.util.List;
import tuplewire.core.Bytes;

/** A field of a struct or a variant. {@code defaultBody} is null unless its default is a known constant. */
public record Field(
    String name, Shape shape, List<String> aliases, List<String> identities, boolean defaulted, Bytes defaultBody)
    implements Member<Field> {

  @Override
  public Field withIdentities(List<String> others) {
    return new Field(name, shape, aliases, others, defaulted, defaultBody);
  }

  public Field withShape(Shape other) {
    return new Field(name, other, aliases, identities, defaulted, defaultBody);
  }

  public boolean isPositional() {
    return name.charAt(0) >= '0' && name.charAt(0) <= '9';
  }

  /** Whether a message that was written without it can be read. */
  public boolean isOptional() {
    return defaulted || shape.is(Shape.Kind.OPTION) && !isPositional();
  }

  @Override
  public String toString() {
    return name + ": " + shape;
  }
}
