package tuplewire.internal.evolve;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import tuplewire.internal.lock.Lineage;
import tuplewire.internal.lock.Version;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;

/** Whether a reader's version is the older one. Such a reader cannot be mended, so it takes every value that it can. */
final class Age {
  private Age() {}

  static boolean isOlder(Lineage lineage, Schema writer, Schema reader) {
    Set<Header> written = writer.definitions().stream().map(definition -> lineage.recorded(definition, writer))
        .filter(Objects::nonNull).map(Version::header).collect(Collectors.toSet());
    // The answer for each type. Those whose versions took turns count only if no other does.
    Set<Boolean> answers = new HashSet<>();
    Set<Boolean> latestAnswers = new HashSet<>();
    for (Definition definition : reader.definitions().stream().filter(Definition::isUserType).toList()) {
      Version ours = lineage.recorded(definition, reader);
      if (ours == null) {
        return false;
      }
      List<Version> newestFirst = lineage.versions(definition);
      Version theirs = newestFirst.stream().filter(it -> written.contains(it.header())).findFirst().orElse(null);
      if (theirs != null && newestFirst.contains(ours) && !written.contains(ours.header())) {
        if (ours.isSiblingOf(theirs)) {
          return false;
        }
        boolean tookTurns = ours.hasPreceded(theirs) && theirs.hasPreceded(ours);
        (tookTurns ? latestAnswers : answers).add(newestFirst.indexOf(ours) > newestFirst.indexOf(theirs));
      }
    }
    Set<Boolean> counted = answers.isEmpty() ? latestAnswers : answers;
    return counted.isEmpty() ? lineage.lock().hasRetired(reader.root(), writer.root()) : !counted.contains(false);
  }
}
