package tuplewire.internal.schema;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A named type. */
public final class Definition {
  private final String name;
  private final int id;
  private final List<String> aliases;
  private final Map<String, List<String>> markers;
  private final boolean isUserType;
  private final Body body;
  private final List<String> uses;
  private final long digest;
  private final int textLength;

  /** {@code isUserType} says that it is a user's type, and not built in or made for one field's codec. */
  public Definition(
      String name, int id, List<String> aliases, Map<String, List<String>> markers, boolean isUserType, Body body) {
    this.name = name;
    this.id = id;
    this.aliases = aliases;
    this.markers = markers;
    this.isUserType = isUserType;
    this.body = body;
    uses = body.allFields().flatMap(field -> field.shape().names().stream()).distinct().toList();
    String text = toString();
    digest = Xxh3.hash(text);
    textLength = text.length();
  }

  public Definition withBody(Body other) {
    return new Definition(name, id, aliases, markers, isUserType, other);
  }

  /** A copy whose members are matched by their names and aliases. */
  public Definition withoutIdentities() {
    Body bare = body.withEachField(field -> field.withIdentities(List.of()));
    List<Variant> variants = bare.variants().stream().map(variant -> variant.withIdentities(List.of())).toList();
    return withBody(bare.withMembers(bare.fields(), variants));
  }

  public String name() {
    return name;
  }

  public int id() {
    return id;
  }

  public List<String> aliases() {
    return aliases;
  }

  /** The codec name and the aliases of a type that its name mentions by a Rust name. */
  List<String> namesOfArgument(String word) {
    return markers.getOrDefault(word, List.of(word));
  }

  public boolean isUserType() {
    return isUserType;
  }

  public Body body() {
    return body;
  }

  /** The named types that its fields mention. */
  public List<String> uses() {
    return uses;
  }

  /** A hash of all that decides its bytes, apart from the types that it uses. */
  public long digest() {
    return digest;
  }

  public int textLength() {
    return textLength;
  }

  /** Its name without type arguments, and its aliases. */
  public List<String> knownAs() {
    return Stream.concat(Stream.of(Names.head(name)), aliases.stream()).toList();
  }

  /** Whether it is a built-in type with type arguments, such as {@code std.Result<T, E>}. */
  public boolean isBuiltInGeneric() {
    return !isUserType && !body.isOpaque() && name.contains("<");
  }

  @Override
  public String toString() {
    return body.text(name);
  }
}
