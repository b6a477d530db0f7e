package tuplewire.internal.evolve;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import tuplewire.internal.evolve.Step.Fields;
import tuplewire.internal.evolve.Step.Move;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Body.Kind;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Field;
import tuplewire.internal.schema.Identity;
import tuplewire.internal.schema.Names;

/**
 * The rules for hand-written and fallback bodies. Such a body is never rewritten, so Rust's codec must read it as it
 * is.
 */
final class OpaqueRules {
  private OpaqueRules() {}

  /** {@code pass} passes over the body. */
  static Step step(Rules rules, Definition writer, Definition reader, Fields pass, String path) {
    Body was = writer.body();
    Body is = reader.body();
    String what = difference(rules, writer, reader);
    if (what != null) {
      return Fields.of(rules.breaking(path, what, "restore the codec, or raise its `version`"));
    }
    List<Move> moves = new ArrayList<>(pass.moves());
    if (is.kind() == Kind.HAND_WRITTEN) {
      Set<String> carried = is.fields().stream().map(Field::name).collect(Collectors.toSet());
      was.fields().stream().filter(field -> !carried.contains(field.name()))
          .forEach(field -> moves.add(Move.lose(rules.lossy(path + "." + field.name()))));
    }
    return new Fields(moves, null);
  }

  /** It is null if the reader's codec reads what the writer's wrote. */
  private static String difference(Rules rules, Definition writer, Definition reader) {
    Body was = writer.body();
    Body is = reader.body();
    if (!was.codec().equals(is.codec()) || (was.kind() == Kind.FALLBACK) != (is.kind() == Kind.FALLBACK)) {
      return "was written by `" + was.codec() + "`, is read by `" + is.codec() + "`";
    }
    if (was.version() != is.version()) {
      return was.version() < is.version() ? null : "`" + is.codec() + "` is older than the version that wrote it";
    }
    List<String> ours = Names.arguments(is.subject());
    List<String> theirs = Names.arguments(was.subject());
    if (ours.size() != theirs.size() || !IntStream.range(0, ours.size())
        .allMatch(at -> Identity.isSameArgument(writer, theirs.get(at), reader, ours.get(at)))) {
      return rules.wasAndIs("`" + was.subject() + "`", "`" + is.subject() + "`") + ", and the bytes do not say which";
    }
    boolean areGuarded = was.kind() == Kind.HAND_WRITTEN && is.kind() == Kind.HAND_WRITTEN;
    boolean differs = areGuarded && !carrySame(rules, was.fields(), is.fields());
    return differs ? "it carries other fields, with the same version" : null;
  }

  private static boolean carrySame(Rules rules, List<Field> was, List<Field> is) {
    IntPredicate isSame = at -> was.get(at).name().equals(is.get(at).name())
        && rules.writer.part(was.get(at).shape()).header().equals(rules.reader.part(is.get(at).shape()).header());
    return was.size() == is.size() && IntStream.range(0, is.size()).allMatch(isSame);
  }
}
