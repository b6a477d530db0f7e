package tuplewire.internal.lock;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Identity;
import tuplewire.internal.schema.Names;

/** What format 1 does not state, worked out from what it does. */
final class Format1 {
  /** The most names that are copied from one type's past to another's, which bounds the time for a whole file. */
  private static final int MAX_COPIED = 2_000_000;

  /** How many former names of a type are tried as the one that it had last. */
  private static final int MAX_PREDECESSORS = 64;

  /** A name that has no current version, and what its versions have had. */
  private record Retired(int order, Definition last, Past past) {}

  private final Map<String, Deque<Retired>> retired = new HashMap<>();
  /** The first instance of each version of a generic type. */
  private final Map<List<String>, Definition> instances = new HashMap<>();
  private long copied;

  private Format1() {}

  /** Goes through each type from its oldest version. */
  static void inferIdentities(Lock lock) {
    // A former name comes before the names that followed it, which have more aliases. Of the instances of a generic
    // type, the one that has seen most comes first.
    List<List<Version>> chains = new ArrayList<>(lock.types.values());
    chains.sort(Comparator.<List<Version>, Boolean>comparing(chain -> chain.get(0).isCurrent)
        .thenComparing(chain -> chain.get(0).definition.aliases().size())
        .thenComparing(chain -> -chain.size()));
    Format1 inference = new Format1();
    for (int order = 0; order < chains.size(); order++) {
      inference.identify(order, chains.get(order));
    }
  }

  /** A built-in generic type that nothing else holds is in the file because it was registered. */
  static void inferRoots(Lock lock) {
    List<Version> current = lock.versions().filter(version -> version.isCurrent).toList();
    Set<String> held = new HashSet<>();
    current.forEach(version -> held.addAll(version.uses.keySet()));
    lock.compositions.forEach(shape -> held.addAll(shape.names()));
    current.stream().filter(it -> it.definition.isBuiltInGeneric() && !held.contains(it.definition.name()))
        .forEach(version -> lock.compositions.add(version.schema.root()));
  }

  private void identify(int order, List<Version> newestFirst) {
    Past past = pastBefore(newestFirst.get(newestFirst.size() - 1).definition);
    copied += past.size();
    Words.require(copied <= MAX_COPIED, "the types were renamed more than any real ones are");
    for (int at = newestFirst.size() - 1; at >= 0; at--) {
      Definition definition = past.identify(newestFirst.get(at).definition);
      newestFirst.get(at).definition = definition;
      past.record(List.of(definition));
      if (!Names.head(definition.name()).equals(definition.name())) {
        instances.putIfAbsent(outline(definition), definition);
      }
    }
    Version newest = newestFirst.get(0);
    if (!newest.isCurrent) {
      retired.computeIfAbsent(Names.head(newest.definition.name()), absent -> new ArrayDeque<>())
          .push(new Retired(order, newest.definition, past));
    }
  }

  private Past pastBefore(Definition oldest) {
    Retired predecessor = oldest.knownAs().stream().filter(retired::containsKey)
        .flatMap(name -> retired.get(name).stream()).limit(MAX_PREDECESSORS)
        .filter(it -> Identity.isSameType(it.last, oldest)).max(Comparator.comparing(Retired::order)).orElse(null);
    if (predecessor != null) {
      return new Past(predecessor.past);
    }
    // An instance that was added late lacks the renames that the others went through.
    Past past = new Past();
    Definition sibling = instances.get(outline(oldest));
    if (sibling != null) {
      past.record(List.of(sibling));
    }
    return past;
  }

  /** What the instances of one version of a generic type have in common: its name, and those of its members. */
  private static List<String> outline(Definition definition) {
    List<String> names = new ArrayList<>(List.of(Names.head(definition.name())));
    definition.body().fields().forEach(field -> names.add("." + field.name()));
    definition.body().variants().forEach(variant -> {
      names.add(variant.name());
      variant.fields().forEach(field -> names.add("." + field.name()));
    });
    return names;
  }
}
