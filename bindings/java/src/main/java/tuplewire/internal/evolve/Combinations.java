package tuplewire.internal.evolve;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Names;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/**
 * Finds which versions of its parts a composition was written with.
 *
 * <p>A lock file has the versions of {@code A} and of {@code B}, and a message of {@code (A, B)} has one fingerprint
 * for both. The versions that were current at the same update are tried first, and only then are all combinations
 * hashed.
 */
final class Combinations {
  /** The bits of an index entry that number the combination. The other 40 are its fingerprint. */
  private static final int NUMBER_BITS = 24;

  /** One version of a part. Each of its releases is a lock file's position in the high half, and an update's number. */
  record Candidate(Schema schema, SortedSet<Long> releases) {
    Candidate(Schema schema) {
      this(schema, new TreeSet<>());
    }
  }

  private final Shape root;
  /** The built-in generic types in it, which no lock file needs to have. */
  private final List<Definition> generics;
  private final List<List<Candidate>> parts;
  /** What is left of the digests that one history may hash. */
  private final AtomicLong effort;
  private final long size;
  private Map<Long, int[]> released;
  private long[] all;

  Combinations(Shape root, List<Definition> generics, List<List<Candidate>> parts, AtomicLong effort) {
    this.root = root;
    this.generics = generics;
    this.parts = parts;
    this.effort = effort;
    size = generics.size() + parts.stream()
        .mapToLong(list -> list.stream().mapToInt(it -> it.schema.definitions().size()).max().orElse(0)).sum();
  }

  /** It is null if no combination has the fingerprint, or there are too many to tell. */
  synchronized Schema find(long fingerprint) {
    released = released == null ? indexReleased() : released;
    int[] choice = released.get(fingerprint);
    if (choice == null) {
      all = all == null ? indexAll() : all;
      int found = Arrays.binarySearch(all, fingerprint << NUMBER_BITS);
      int at = found < 0 ? -found - 1 : found;
      if (at == all.length || all[at] >>> NUMBER_BITS != fingerprint) {
        return null;
      }
      choice = digits(all[at] & (1 << NUMBER_BITS) - 1, parts);
    }
    return Schema.gather(root, definitions(choice)::get);
  }

  /** The number in a system where each digit has the size of one list as its base. */
  static int[] digits(long number, List<? extends List<?>> lists) {
    int[] digits = new int[lists.size()];
    long rest = number;
    for (int at = 0; at < digits.length; at++) {
      digits[at] = (int) (rest % lists.get(at).size());
      rest /= lists.get(at).size();
    }
    return digits;
  }

  /** How many such numbers there are, or more than any index holds. */
  static long count(List<? extends List<?>> lists) {
    return lists.stream().mapToLong(List::size).reduce(1, (product, size) -> Math.min(product * size, 1L << 32));
  }

  private Map<Long, int[]> indexReleased() {
    SortedMap<Long, List<int[]>> becameCurrent = new TreeMap<>();
    for (int part = 0; part < parts.size(); part++) {
      for (int position = 0; position < parts.get(part).size(); position++) {
        for (long release : parts.get(part).get(position).releases) {
          becameCurrent.computeIfAbsent(release, absent -> new ArrayList<>()).add(new int[] {part, position});
        }
      }
    }
    Map<Long, int[]> index = new HashMap<>();
    int[] choice = new int[parts.size()];
    becameCurrent.values().stream().takeWhile(changed -> spend(size)).forEach(changed -> {
      changed.forEach(it -> choice[it[0]] = it[1]);
      index.put(fingerprint(choice), choice.clone());
    });
    return index;
  }

  private long[] indexAll() {
    long count = count(parts);
    if (count > 1 && !spend(count * size)) {
      return new long[0];
    }
    long[] index = new long[(int) count];
    int filled = 0;
    for (int number = 0; number < count; number++) {
      long fingerprint = fingerprint(digits(number, parts));
      if (fingerprint >= 0) {
        index[filled++] = fingerprint << NUMBER_BITS | number;
      }
    }
    return Arrays.stream(index, 0, filled).sorted().toArray();
  }

  /** It is -1 if two parts hold different versions of one type. */
  private long fingerprint(int[] choice) {
    SortedMap<String, Definition> definitions = definitions(choice);
    return definitions == null ? -1 : Schema.fingerprint(root.toString(), definitions.values());
  }

  private SortedMap<String, Definition> definitions(int[] choice) {
    SortedMap<String, Definition> definitions = new TreeMap<>(Names.ORDER);
    generics.forEach(generic -> definitions.put(generic.name(), generic));
    for (int part = 0; part < choice.length; part++) {
      for (Definition definition : parts.get(part).get(choice[part]).schema.definitions()) {
        Definition other = definitions.put(definition.name(), definition);
        if (other != null && other.digest() != definition.digest()) {
          return null;
        }
      }
    }
    return definitions;
  }

  private boolean spend(long digests) {
    return effort.getAndUpdate(left -> left >= digests ? left - digests : left) >= digests;
  }
}
