package tuplewire.internal.schema;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which definitions are versions of one type, and which of their members are the same field or variant. */
public final class Identity {
  private Identity() {}

  /** Whether two definitions are versions of one type: by name, or by either one's alias. */
  public static boolean isSameType(Definition a, Definition b) {
    String nameOfA = Names.head(a.body().subject());
    String nameOfB = Names.head(b.body().subject());
    boolean isLinked = nameOfA.equals(nameOfB) || a.aliases().contains(nameOfB) || b.aliases().contains(nameOfA);
    return isLinked && (a.body().isOpaque() || b.body().isOpaque() || hasSameMarkers(a, b));
  }

  /** A type argument that fields hold is judged there. Any other only tells types apart, as in {@code Id<User>}. */
  private static boolean hasSameMarkers(Definition a, Definition b) {
    List<String> ours = Names.arguments(a.name());
    List<String> theirs = Names.arguments(b.name());
    return IntStream.range(0, Math.min(ours.size(), theirs.size())).allMatch(
        at -> isSameArgument(a, ours.get(at), b, theirs.get(at)) || holds(a, ours.get(at)) && holds(b, theirs.get(at)));
  }

  private static boolean holds(Definition definition, String argument) {
    List<String> wanted = Names.words(argument);
    return definition.body().allFields()
        .anyMatch(field -> new HashSet<>(Names.words(field.shape().toString())).containsAll(wanted));
  }

  /** Whether two type arguments differ in nothing but the Rust names of types that have one codec name. */
  public static boolean isSameArgument(Definition a, String ours, Definition b, String theirs) {
    if (ours.equals(theirs)) {
      return true;
    }
    List<String> our = Names.words(ours);
    List<String> their = Names.words(theirs);
    return Names.punctuation(ours).equals(Names.punctuation(theirs))
        && IntStream.range(0, Math.min(our.size(), their.size())).allMatch(at -> our.get(at).equals(their.get(at))
            || !Collections.disjoint(a.namesOfArgument(our.get(at)), b.namesOfArgument(their.get(at))));
  }

  /**
   * For each of the reader's members, the position of the writer's member that it is, or -1.
   *
   * <p>Identities decide if a lock file has given them to both sides, and else names and aliases do. The first identity
   * wins over further ones, as a name does over an alias.
   */
  public static <M extends Member<M>> int[] match(List<M> writer, List<M> reader) {
    boolean hasHistory = Stream.concat(writer.stream(), reader.stream()).noneMatch(it -> it.identities().isEmpty());
    Map<String, Integer> byFirst = new HashMap<>();
    Map<String, Integer> byFurther = new HashMap<>();
    for (int position = 0; position < writer.size(); position++) {
      byFirst.put(first(writer.get(position), hasHistory), position);
      for (String label : further(writer.get(position), hasHistory)) {
        byFurther.put(label, position);
      }
    }
    boolean[] taken = new boolean[writer.size()];
    int[] sources = new int[reader.size()];
    Arrays.setAll(
        sources, at -> take(Collections.singletonList(byFirst.get(first(reader.get(at), hasHistory))), taken));
    for (int at = 0; at < sources.length; at++) {
      if (sources[at] < 0) {
        List<Integer> candidates = new ArrayList<>();
        further(reader.get(at), hasHistory).forEach(label -> candidates.add(byFirst.get(label)));
        candidates.add(byFurther.get(first(reader.get(at), hasHistory)));
        sources[at] = take(candidates, taken);
      }
    }
    return sources;
  }

  private static String first(Member<?> member, boolean hasHistory) {
    return hasHistory ? member.identity() : member.name();
  }

  private static List<String> further(Member<?> member, boolean hasHistory) {
    return hasHistory ? member.identities().subList(1, member.identities().size()) : member.aliases();
  }

  private static int take(List<Integer> candidates, boolean[] taken) {
    for (Integer position : candidates) {
      if (position != null && !taken[position]) {
        taken[position] = true;
        return position;
      }
    }
    return -1;
  }
}
