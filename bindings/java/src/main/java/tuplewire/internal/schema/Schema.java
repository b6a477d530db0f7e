package tuplewire.internal.schema;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A shape and every named type that it reaches. References go by name, so recursion stays finite. */
public final class Schema {
  public static final int MAX_DEFINITIONS = 4096;

  private final Shape root;
  private final SortedMap<String, Definition> definitions;
  private final Header header;

  private Schema(Shape root, SortedMap<String, Definition> definitions) {
    this.root = root;
    this.definitions = definitions;
    String text = root.toString();
    int id = root.is(Shape.Kind.NAMED) ? definitions.get(root.name()).id() : (int) Xxh3.hash(text);
    header = new Header(id, fingerprint(text, definitions.values()));
  }

  /** Gathers what the root reaches. It is null if {@code find} gives null for a name, or there are too many. */
  public static Schema gather(Shape root, Function<String, Definition> find) {
    SortedMap<String, Definition> definitions = new TreeMap<>(Names.ORDER);
    Deque<String> wanted = new ArrayDeque<>(root.names());
    while (!wanted.isEmpty()) {
      String name = wanted.pop();
      if (!definitions.containsKey(name)) {
        Definition definition = find.apply(name);
        if (definition == null || definitions.size() == MAX_DEFINITIONS) {
          return null;
        }
        definitions.put(name, definition);
        wanted.addAll(definition.uses());
      }
    }
    return new Schema(root, definitions);
  }

  /** The hash of a root's text and of the digests of all that it reaches, in the order of their names. */
  public static long fingerprint(String root, Collection<Definition> definitions) {
    byte[] text = (root + "\n").getBytes(StandardCharsets.UTF_8);
    ByteBuffer buffer = ByteBuffer.allocate(text.length + Long.BYTES * definitions.size()).put(text);
    definitions.forEach(definition -> buffer.putLong(definition.digest()));
    return new Header(0, Xxh3.hash(buffer.array())).fingerprint();
  }

  public Shape root() {
    return root;
  }

  public Header header() {
    return header;
  }

  /** It is null if the name does not occur. */
  public Definition definition(String name) {
    return definitions.get(name);
  }

  /** It is null for a composition or a primitive. */
  public Definition rootDefinition() {
    return root.is(Shape.Kind.NAMED) ? definitions.get(root.name()) : null;
  }

  public Collection<Definition> definitions() {
    return definitions.values();
  }

  /** The schema of a shape that occurs in this one. */
  public Schema part(Shape shape) {
    return gather(shape, definitions::get);
  }

  /** This schema with each definition replaced by one of the same name and bytes. */
  public Schema map(UnaryOperator<Definition> replace) {
    SortedMap<String, Definition> replaced = new TreeMap<>(definitions);
    for (Map.Entry<String, Definition> entry : replaced.entrySet()) {
      entry.setValue(replace.apply(entry.getValue()));
    }
    return new Schema(root, replaced);
  }
}
