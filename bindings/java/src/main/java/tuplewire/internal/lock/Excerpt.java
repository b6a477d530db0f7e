package tuplewire.internal.lock;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/**
 * The part of a lock file that concerns one schema. It keeps the other versions of each type, among which a reader
 * finds its own, and so learns which of the writer's fields are its own under new names.
 */
public final class Excerpt {
  private Excerpt() {}

  /** The schema text of a version in a file of format 2. It is null for an earlier version of a composition. */
  public static String text(Lineage lineage, Schema schema) {
    Lock excerpt = of(lineage, schema);
    Header header = schema.header();
    StringBuilder text = new StringBuilder("tuplewire-lock 2\n");
    Schema current = excerpt.schemaOf(schema.root());
    // A reader finds an earlier version of a named type by its own line.
    if (current != null && current.header().equals(header)) {
      text.append("message %s id %s %s\n".formatted(header.fingerprintText(), header.idText(), schema.root()));
    } else if (excerpt.version(schema.root().name(), header) == null) {
      return null;
    }
    excerpt.compositions.forEach(shape -> text.append("\ncomposition ").append(shape).append('\n'));
    excerpt.earlierCompositions.forEach(shape -> text.append("\nearlier composition ").append(shape).append('\n'));
    excerpt.replaced.forEach((old, heir) -> text.append("\nreplaced %s | by %s\n".formatted(old, heir)));
    excerpt.transparent.forEach((name, shapes) -> {
      text.append("\ntransparent ").append(name).append('\n');
      shapes.current().forEach(shape -> text.append("  current ").append(shape).append('\n'));
      shapes.earlier().forEach(shape -> text.append("  earlier ").append(shape).append('\n'));
    });
    excerpt.types.forEach((name, versions) -> {
      boolean isUserType = versions.stream().anyMatch(version -> version.definition.isUserType());
      text.append(isUserType ? "\ntype " : "\npart ").append(name).append('\n');
      versions.forEach(version -> version.lines.forEach(line -> text.append(line).append('\n')));
    });
    return text.toString();
  }

  /** All versions of the types in the schema, with all that they reach. */
  static Lock of(Lineage lineage, Schema schema) {
    Lock whole = lineage.lock();
    Lock excerpt = new Lock();
    whole.transparent.forEach((name, shapes) -> {
      if (shapes.current().contains(schema.root())) {
        excerpt.transparent.put(name, shapes);
      }
    });
    copyCompositions(whole, schema.root(), excerpt);
    Deque<String> wanted = new ArrayDeque<>();
    schema.definitions().forEach(it -> lineage.versions(it).forEach(version -> wanted.add(version.definition.name())));
    Stream.concat(excerpt.roots(), excerpt.replaced.keySet().stream()).forEach(root -> wanted.addAll(root.names()));
    while (!wanted.isEmpty()) {
      String name = wanted.pop();
      List<Version> versions = whole.versionsOf(name);
      if (!versions.isEmpty() && excerpt.types.putIfAbsent(name, versions) == null) {
        versions.forEach(version -> wanted.addAll(version.uses.keySet()));
      }
    }
    return excerpt;
  }

  /**
   * Copies what the root has replaced, and the compositions beside it, which a reader must not take for its versions.
   */
  private static void copyCompositions(Lock whole, Shape root, Lock excerpt) {
    if (whole.compositions.contains(root)) {
      excerpt.compositions.addAll(whole.compositions);
    }
    Deque<Shape> heirs = new ArrayDeque<>(List.of(root));
    while (!heirs.isEmpty()) {
      Shape heir = heirs.pop();
      whole.replaced.forEach((replaced, by) -> {
        if (by.equals(heir) && excerpt.replaced.putIfAbsent(replaced, heir) == null) {
          if (whole.earlierCompositions.contains(replaced)) {
            excerpt.earlierCompositions.add(replaced);
          }
          heirs.push(replaced);
        }
      });
    }
  }
}
