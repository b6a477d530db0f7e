package tuplewire.internal.evolve;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import tuplewire.internal.evolve.Losses.Loss;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Schema;

/**
 * What one walk over a writer's and a reader's schema has found so far. {@link ShapeRules}, {@link MemberRules} and
 * {@link OpaqueRules} make the walk. In them, {@code was} is what the writer has and {@code is} what the reader has.
 */
final class Rules {
  static final String UPGRADE = "generate the classes again from the newer lock file";

  /** A writer's type, and the reader's that it is read as. That is null if the type is only passed over. */
  record Pair(Definition was, Definition is) {}

  final Schema writer;
  final Schema reader;
  final boolean isOlder;
  /** Each named step's types, and its path. */
  final List<Pair> pairs = new ArrayList<>();
  final List<String> paths = new ArrayList<>();
  /** The changes that make a newer reader refuse every message. */
  final SortedSet<String> breaks = new TreeSet<>();
  private final Map<Pair, Integer> indexes = new HashMap<>();
  private final Losses losses;

  Rules(Schema writer, Schema reader, boolean isOlder, Losses losses) {
    this.writer = writer;
    this.reader = reader;
    this.isOlder = isOlder;
    this.losses = losses;
  }

  Step pair(Definition was, Definition is, String path) {
    return new Step.Named(indexes.computeIfAbsent(new Pair(was, is), pair -> {
      pairs.add(pair);
      paths.add(path);
      return pairs.size() - 1;
    }));
  }

  /** Forgets the pairs of an attempt that has failed. */
  void keepPairs(int count) {
    while (pairs.size() > count) {
      indexes.remove(pairs.remove(pairs.size() - 1));
      paths.remove(paths.size() - 1);
    }
  }

  /** {@code fix} is for the Rust type of a reader that is newer. */
  Step breaking(String path, String what, String fix) {
    String reason = what + "; " + (isOlder ? UPGRADE : "in Rust, " + fix);
    breaks.add(path + ": " + reason);
    return new Step.Refuse(reason);
  }

  Loss lossy(String path) {
    return losses.counter(path);
  }

  String wasAndIs(String written, String read) {
    return isOlder ? "is " + written + " in the newer version, and " + read + " in the older"
                   : "was " + written + ", is " + read;
  }
}
