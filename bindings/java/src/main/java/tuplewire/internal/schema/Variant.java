package tuplewire.internal.schema;

import java.util.List;

/** A variant of an enum. {@code other} says that it stands in for those that this version lacks. */
public record Variant(String name, List<String> aliases, List<String> identities, boolean other, List<Field> fields)
    implements Member<Variant> {

  @Override
  public Variant withIdentities(List<String> others) {
    return new Variant(name, aliases, others, other, fields);
  }

  public Variant withFields(List<Field> others) {
    return new Variant(name, aliases, identities, other, others);
  }

  @Override
  public String toString() {
    return fields.isEmpty() ? name : name + Body.braced(fields);
  }
}
