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
import tuplewire.internal.schema.Names;

/**
 * Which types of two lock files have their identities in common: a type under all its names, with all its instances.
 */
final class Families {
  /** For each name without type arguments, the one that stands for its family. */
  private final Map<String, String> families = new HashMap<>();

  Families(Lock ours, Lock theirs) {
    Map<String, List<String>> relatives = new HashMap<>();
    List<Lock> both = List.of(ours, theirs);
    both.forEach(lock -> lock.types.keySet().forEach(name -> relatives.put(Names.head(name), new ArrayList<>())));
    Set<String> moved = new HashSet<>();
    both.stream().flatMap(lock -> lock.versions().sorted(Comparator.comparing(Version::firstRelease))).forEach(it -> {
      String name = Names.head(it.definition.name());
      for (String alias : it.definition.aliases()) {
        // A plain name belongs to the first type that moved from it into a namespace.
        if (relatives.containsKey(alias) && (!Names.isInNamespace(name, alias) || moved.add(alias))) {
          relatives.get(name).add(alias);
          relatives.get(alias).add(name);
        }
      }
    });
    for (String first : relatives.keySet()) {
      Deque<String> open = new ArrayDeque<>(List.of(first));
      while (!open.isEmpty()) {
        String name = open.pop();
        if (families.putIfAbsent(name, first) == null) {
          open.addAll(relatives.get(name));
        }
      }
    }
  }

  /** It is null if neither file has the type. */
  String of(String typeName) {
    return families.get(Names.head(typeName));
  }
}
