package tuplewire.internal.evolve;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tuplewire.internal.evolve.Combinations.Candidate;
import tuplewire.internal.lock.Lineage;
import tuplewire.internal.lock.Version;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Names;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;
import tuplewire.internal.schema.Xxh3;

/** The schemas that a message of some roots may have been written with, found by its header. */
final class Roots {
  /** The most characters in the spellings of compositions by former names, beyond one spelling for each. */
  private static final int MAX_SPELLED = 1 << 20;

  /** A writer's schema, and the root whose version it is. That root is null for a named type. */
  record Found(Schema schema, Shape root) {}

  private record Composition(Shape root, Combinations spelling) {}

  private final List<Lineage> lineages;
  /** Gives the schema that a name in a root has now, or null. */
  private final Function<String, Schema> define;
  private final AtomicLong effort;
  private final Map<Header, Schema> named = new HashMap<>();
  /** By their ID. */
  private final Map<Integer, List<Composition>> composed = new HashMap<>();
  /** The versions of each type, in a list for each name that it has had. Today's name is first. */
  private final Map<String, List<List<Candidate>>> versions = new HashMap<>();
  private long spelled;

  Roots(Collection<Shape> roots, List<Lineage> lineages, Function<String, Schema> define, AtomicLong effort) {
    this.lineages = lineages;
    this.define = define;
    this.effort = effort;
    roots.forEach(this::add);
  }

  /** It is null if the header is that of no version. */
  Found find(Header header) {
    if (named.containsKey(header)) {
      return new Found(named.get(header), null);
    }
    for (Composition composition : composed.getOrDefault(header.id(), List.of())) {
      Schema schema = composition.spelling.find(header.fingerprint());
      if (schema != null) {
        return new Found(schema, composition.root);
      }
    }
    return null;
  }

  private void add(Shape root) {
    if (root.is(Shape.Kind.NAMED)) {
      versionsOf(root.name()).forEach(list -> list.forEach(it -> named.put(it.schema().header(), it.schema())));
    } else {
      compose(root, Map.of());
    }
    // A lock file has `Result<Person, Fault>` only if it was registered, so its versions are also made up.
    Map<String, Definition> generics = genericsIn(root);
    if (!generics.isEmpty()) {
      compose(root, generics);
    }
  }

  private Map<String, Definition> genericsIn(Shape root) {
    Map<String, Definition> generics = new HashMap<>();
    Deque<String> open = new ArrayDeque<>(root.names());
    while (!open.isEmpty()) {
      Schema schema = define.apply(open.pop());
      Definition definition = schema == null ? null : schema.rootDefinition();
      if (definition != null && definition.isBuiltInGeneric() && generics.put(definition.name(), definition) == null) {
        open.addAll(definition.uses());
      }
    }
    return generics;
  }

  /** Adds a spelling of the root for each choice of names for its parts. */
  private void compose(Shape root, Map<String, Definition> generics) {
    List<String> names =
        Stream.concat(root.names().stream(), generics.values().stream().flatMap(it -> it.uses().stream()))
            .filter(name -> !generics.containsKey(name))
            .distinct()
            .sorted(Names.ORDER)
            .toList();
    List<List<List<Candidate>>> all = names.stream().map(this::versionsOf).toList();
    long count = Combinations.count(all);
    for (long number = 0; number < count && (number == 0 || spelled <= MAX_SPELLED); number++) {
      int[] choice = Combinations.digits(number, all);
      List<List<Candidate>> parts = new ArrayList<>();
      Spelling spelling = new Spelling(new HashMap<>(), generics);
      for (int at = 0; at < choice.length; at++) {
        parts.add(all.get(at).get(choice[at]));
        spelling.former.put(names.get(at), parts.get(at).get(0).schema().root().name());
      }
      Shape shape = spelling.shape(root);
      spelled += number > 0 ? shape.toString().length() : 0;
      Combinations combinations =
          new Combinations(shape, generics.values().stream().map(spelling::definition).toList(), parts, effort);
      composed.computeIfAbsent((int) Xxh3.hash(shape.toString()), absent -> new ArrayList<>())
          .add(new Composition(root, combinations));
    }
  }

  private List<List<Candidate>> versionsOf(String name) {
    return versions.computeIfAbsent(name, absent -> {
      Schema own = define.apply(name);
      return own == null ? List.of() : versionsByName(own);
    });
  }

  private List<List<Candidate>> versionsByName(Schema own) {
    Comparator<String> todaysFirst = Comparator.comparing(name -> !name.equals(own.root().name()));
    SortedMap<String, SortedMap<Header, Candidate>> byName = new TreeMap<>(todaysFirst.thenComparing(Names.ORDER));
    Function<Schema, Candidate> add = schema -> byName.computeIfAbsent(schema.root().name(), absent -> new TreeMap<>())
        .computeIfAbsent(schema.header(), absent -> new Candidate(schema));
    for (int lock = 0; lock < lineages.size(); lock++) {
      for (Version version : lineages.get(lock).versions(own.rootDefinition())) {
        Candidate candidate = add.apply(version.schema());
        for (long release : version.releases()) {
          candidate.releases().add((long) lock << Integer.SIZE | release);
        }
      }
    }
    add.apply(own);
    return byName.values().stream().map(list -> List.copyOf(list.values())).toList();
  }

  /** One name for each part of a composition. */
  private record Spelling(Map<String, String> former, Map<String, Definition> generics) {
    Shape shape(Shape shape) {
      return shape.renamed(this::name);
    }

    Definition definition(Definition generic) {
      String name = name(generic.name());
      Body body = generic.body().withEachField(field -> field.withShape(shape(field.shape())));
      return new Definition(name, (int) Xxh3.hash(name), List.of(), Map.of(), false, body);
    }

    private String name(String name) {
      if (!generics.containsKey(name)) {
        return former.getOrDefault(name, name);
      }
      return Names.arguments(name).stream().map(argument -> shape(Shape.parseOrUnknown(argument)).toString())
          .collect(Collectors.joining(", ", Names.head(name) + "<", ">"));
    }
  }
}
