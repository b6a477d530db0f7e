package tuplewire.internal.lock;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Names;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/** The contents of a lock file or a schema text. Only the parser and the linker change it. */
public final class Lock {
  /** For each name: the current version if there is one, and then the others, newest first. */
  final SortedMap<String, List<Version>> types = new TreeMap<>(Names.ORDER);
  final Set<Shape> compositions = new LinkedHashSet<>();
  final Set<Shape> earlierCompositions = new LinkedHashSet<>();
  /** The heir of each composition or instance of a generic type that has one. */
  final Map<Shape, Shape> replaced = new LinkedHashMap<>();
  final Map<String, Transparent> transparent = new LinkedHashMap<>();
  /** The schemas that a schema text was written to describe. */
  final Map<Header, Schema> messages = new HashMap<>();

  /** What the transparent types of one name travel as, and what they travelled as before. */
  record Transparent(Set<Shape> current, Set<Shape> earlier) {}

  Lock() {}

  public static Lock parse(String text) {
    try {
      return new LockParser().parse(text);
    } catch (IllegalArgumentException why) {
      throw new CodecException(ErrorKind.LOCK, "cannot read the lock file: " + why.getMessage());
    }
  }

  public Map<Header, Schema> messages() {
    return messages;
  }

  public Stream<Version> versions() {
    return types.values().stream().flatMap(List::stream);
  }

  /** It is null if the file lacks the version. */
  public Version version(String name, Header header) {
    return versionsOf(name).stream().filter(version -> version.header.equals(header)).findFirst().orElse(null);
  }

  public List<Version> versionsOf(String name) {
    return types.getOrDefault(name, List.of());
  }

  /** The schema of a shape, by the newest versions of the types in it. It is null if the file lacks one. */
  public Schema schemaOf(Shape shape) {
    return Schema.gather(shape, name -> types.containsKey(name) ? types.get(name).get(0).definition : null);
  }

  /** Every root of a message that it lists besides its types. */
  public Stream<Shape> roots() {
    Stream<Shape> shapes = transparent.values().stream()
        .flatMap(it -> Stream.concat(it.current.stream(), it.earlier.stream()));
    return Stream.concat(Stream.concat(compositions.stream(), earlierCompositions.stream()), shapes);
  }

  public boolean hasComposition(Shape root) {
    return compositions.contains(root);
  }

  /** Whether the program that the file belongs to has a type with this root. */
  public boolean isRegistered(Shape root) {
    List<Version> versions = versionsOf(root.name());
    return compositions.contains(root)
        || transparent.values().stream().anyMatch(it -> it.current.contains(root))
        || !versions.isEmpty() && versions.get(0).isCurrent && versions.get(0).definition.isUserType();
  }

  /** It is null if nothing has replaced the root. */
  public Shape heirOf(Shape root) {
    return replaced.get(root);
  }

  /** Whether {@code root} is what a composition, or a transparent type in it, was before it became {@code other}. */
  public boolean hasRetired(Shape root, Shape other) {
    return earlierCompositions.contains(root) || hasRetiredPart(root, other);
  }

  private boolean hasRetiredPart(Shape part, Shape other) {
    if (part.equals(other)) {
      return false;
    }
    List<Shape> ours = part.arguments();
    List<Shape> theirs = other.arguments();
    return transparent.values().stream()
            .anyMatch(it -> it.earlier.contains(part) && (it.current.contains(other) || it.earlier.contains(other)))
        || IntStream.range(0, Math.min(ours.size(), theirs.size()))
            .anyMatch(at -> hasRetiredPart(ours.get(at), theirs.get(at)));
  }
}
