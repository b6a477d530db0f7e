package tuplewire.internal.lock;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import tuplewire.internal.schema.Member;

/**
 * Which of our identities each of another file's is, among the fields of one struct or variant, or the variants of one
 * enum. An identity of theirs becomes the first of these that applies:
 *
 * <ol>
 *   <li>Ours for that member in a version that both files have.
 *   <li>That of a member that only we have, and that has its name or is linked to it by an alias.
 *   <li>One that we do not use.
 * </ol>
 */
final class Pairing {
  /**
   * The members that one version has.
   *
   * @param members those in its own file
   * @param twins the same members in the other file, or null if that lacks the version
   * @param isOpen whether they may be paired by their names
   */
  record Members(List<? extends Member<?>> members, List<? extends Member<?>> twins, boolean isOpen) {}

  /** Where one of their identities occurs, and ours for it in each shared version, oldest first. */
  private record Occurrences(List<Integer> versions, List<String> twins) {}

  private final Map<String, String> pairs = new HashMap<>();

  /** The versions come newest first. */
  Pairing(List<Members> ours, List<Members> theirs) {
    bySharedVersions(oldestFirst(theirs));
    byNames(open(ours), open(theirs));
  }

  /** No identity in a lock file has a space. */
  String translate(String theirs) {
    return pairs.getOrDefault(theirs, "their " + theirs);
  }

  <M extends Member<M>> M translate(M member) {
    return member.withIdentities(member.identities().stream().map(this::translate).toList());
  }

  private static Map<String, Occurrences> oldestFirst(List<Members> theirs) {
    Map<String, Occurrences> identities = new LinkedHashMap<>();
    for (int number = theirs.size() - 1; number >= 0; number--) {
      Members version = theirs.get(number);
      for (int index = 0; index < version.members.size(); index++) {
        Member<?> member = version.members.get(index);
        for (String identity : member.identities()) {
          Occurrences found =
              identities.computeIfAbsent(identity, absent -> new Occurrences(new ArrayList<>(), new ArrayList<>()));
          found.versions.add(number);
          if (version.twins != null && identity.equals(member.identity())) {
            found.twins.add(version.twins.get(index).identity());
          }
        }
      }
    }
    return identities;
  }

  /** If the files disagree, the newest shared version decides, unless two members of one version would become one. */
  private void bySharedVersions(Map<String, Occurrences> identities) {
    Set<String> taken = new HashSet<>();
    identities.forEach((identity, found) -> {
      List<String> twins = found.twins;
      for (String ours : twins.isEmpty() ? twins : List.of(twins.get(twins.size() - 1), twins.get(0))) {
        List<String> places = found.versions.stream().map(version -> version + " " + ours).toList();
        if (places.stream().noneMatch(taken::contains)) {
          taken.addAll(places);
          pairs.put(identity, ours);
          return;
        }
      }
    });
  }

  private void byNames(List<Member<?>> ours, List<Member<?>> theirs) {
    Map<String, String> names = new HashMap<>();
    Map<String, String> aliases = new HashMap<>();
    for (Member<?> member : ours) {
      names.putIfAbsent(member.name(), member.identity());
      member.aliases().forEach(alias -> aliases.putIfAbsent(alias, member.identity()));
    }
    Set<String> taken = new HashSet<>(pairs.values());
    BiConsumer<Member<?>, String> pair = (member, identity) -> {
      if (identity != null && !pairs.containsKey(member.identity()) && taken.add(identity)) {
        pairs.put(member.identity(), identity);
      }
    };
    theirs.forEach(member -> pair.accept(member, names.get(member.name())));
    for (Member<?> member : theirs) {
      member.aliases().forEach(alias -> pair.accept(member, names.get(alias)));
      pair.accept(member, aliases.get(member.name()));
    }
  }

  private static List<Member<?>> open(List<Members> versions) {
    List<Member<?>> members = new ArrayList<>();
    versions.stream().filter(Members::isOpen).forEach(version -> members.addAll(version.members));
    return members;
  }
}
