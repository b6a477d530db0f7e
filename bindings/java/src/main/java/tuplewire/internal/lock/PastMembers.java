package tuplewire.internal.lock;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tuplewire.internal.schema.Member;

/**
 * The fields that one struct or variant has had, or the variants of one enum. A member of the next version takes its
 * identity by the first of these that applies:
 *
 * <ol>
 *   <li>The last version has a member of its name.
 *   <li>The last version has a member that one of its aliases names, or one that has its name as an alias.
 *   <li>One of its aliases names a member that was removed earlier.
 *   <li>It has the name of a member that was removed earlier.
 *   <li>It is new.
 * </ol>
 */
final class PastMembers {
  private int lastGeneration;
  /** The identities of the last version's members, by name. After a merge, a name has those of each branch. */
  private Map<String, List<List<String>>> lastNames = new HashMap<>();
  private Map<String, List<String>> lastAliases = new HashMap<>();
  /** The identities of the newest member of each name. */
  private final Map<String, List<String>> newest = new HashMap<>();
  /** Each is an identity, a space and a name. */
  private final Set<String> namesOfIdentities = new HashSet<>();
  /** Each with the generation that first had it. */
  private final Map<String, Integer> identities = new HashMap<>();

  PastMembers() {}

  /** The last version's maps are shared, since the next generation replaces them. */
  PastMembers(PastMembers other) {
    lastGeneration = other.lastGeneration;
    lastNames = other.lastNames;
    lastAliases = other.lastAliases;
    newest.putAll(other.newest);
    namesOfIdentities.addAll(other.namesOfIdentities);
    identities.putAll(other.identities);
  }

  int size() {
    return 1 + namesOfIdentities.size();
  }

  void record(List<? extends Member<?>> members, int generation) {
    if (lastGeneration != generation) {
      lastGeneration = generation;
      lastNames = new HashMap<>();
      lastAliases = new HashMap<>();
    }
    for (Member<?> member : members) {
      lastNames.computeIfAbsent(member.name(), absent -> new ArrayList<>()).add(member.identities());
      newest.put(member.name(), member.identities());
      namesOfIdentities.add(member.identity() + " " + member.name());
      member.identities().forEach(identity -> identities.putIfAbsent(identity, generation));
      member.aliases().forEach(alias -> lastAliases.put(alias, member.identities()));
    }
  }

  <M extends Member<M>> List<M> identify(List<M> members) {
    Set<String> taken = new HashSet<>();
    List<List<String>> found = new ArrayList<>();
    members.forEach(member -> found.add(claim(lastWithName(member.name()), taken)));
    for (int at = 0; at < members.size(); at++) {
      if (found.get(at).isEmpty()) {
        Stream<List<String>> renamed = members.get(at).aliases().stream().flatMap(this::lastWithName);
        found.set(at, claim(Stream.concat(renamed, Stream.ofNullable(lastAliases.get(members.get(at).name()))), taken));
      }
    }
    for (int at = 0; at < members.size(); at++) {
      for (String alias : members.get(at).aliases()) {
        if (!explains(found.get(at), alias)) {
          found.get(at).addAll(claim(Stream.ofNullable(newest.get(alias)), taken));
        }
      }
    }
    List<M> identified = new ArrayList<>();
    for (int at = 0; at < members.size(); at++) {
      String name = members.get(at).name();
      List<String> own = found.get(at).isEmpty() ? claim(Stream.ofNullable(newest.get(name)), taken) : found.get(at);
      identified.add(members.get(at).withIdentities(own.isEmpty() ? List.of(unused(name)) : own));
    }
    return identified;
  }

  /** A branch that gave the name to a new member comes first. */
  private Stream<List<String>> lastWithName(String name) {
    Comparator<List<String>> byAge = Comparator.comparing(it -> it.isEmpty() ? 0 : identities.get(it.get(0)));
    return lastNames.getOrDefault(name, List.of()).stream().sorted(byAge.thenComparing(List::size).reversed());
  }

  /** Whether the member with these identities is already known to have had this name. */
  private boolean explains(List<String> own, String alias) {
    List<String> last = lastAliases.getOrDefault(alias, List.of());
    return own.stream().anyMatch(it -> namesOfIdentities.contains(it + " " + alias) || last.indexOf(it) == 0);
  }

  private String unused(String name) {
    return IntStream.iterate(1, number -> number + 1).mapToObj(number -> number == 1 ? name : name + "#" + number)
        .filter(identity -> !identities.containsKey(identity)).findFirst().orElseThrow();
  }

  /** Takes the identities of the first candidate that no member continues yet. It is empty if there is none. */
  private static List<String> claim(Stream<List<String>> candidates, Set<String> taken) {
    List<String> claimed = new ArrayList<>();
    for (String identity :
         candidates.filter(it -> !it.isEmpty() && !taken.contains(it.get(0))).findFirst().orElse(claimed)) {
      if (taken.add(identity)) {
        claimed.add(identity);
      }
    }
    return claimed;
  }
}
