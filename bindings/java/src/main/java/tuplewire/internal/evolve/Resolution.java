package tuplewire.internal.evolve;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Schema;

/**
 * How a reader gets a writer's messages. It has a plan or a refusal.
 *
 * @param plan null if every message is refused
 * @param refusal why that is
 * @param rootsFit whether the roots fit, leaving aside what is inside named types
 */
public record Resolution(Plan plan, String refusal, boolean rootsFit) {
  /** Both schemas must have the identities of one lock file. */
  static Resolution of(Schema writer, Schema reader, boolean isOlder, Losses losses) {
    Rules rules = new Rules(writer, reader, isOlder, losses);
    ShapeRules shapes = new ShapeRules(rules);
    MemberRules members = new MemberRules(rules, shapes);
    Step root = shapes.value(writer.root(), reader.root(), reader.root().toString());
    boolean rootsFit = !(root instanceof Step.Refuse) && !shapes.hasOtherRoot();
    List<Step> named = new ArrayList<>();
    while (named.size() < rules.pairs.size()) {
      named.add(named(rules, members, rules.pairs.get(named.size()), rules.paths.get(named.size())));
    }
    Plan plan = new Plan(root, named);
    // A reader that can still be mended refuses a breaking change at once, and not only when a message reaches it.
    if (isOlder ? !plan.refusesAll() : rules.breaks.isEmpty()) {
      return new Resolution(plan, null, rootsFit);
    }
    String refusal =
        "the message has the fingerprint %s, a version of `%s` that this program (%s) cannot read:%s".formatted(
            writer.header().fingerprintText(), writer.root(), reader.header().fingerprintText(),
            rules.breaks.isEmpty()
                ? " it lacks a field whose default is not known"
                : rules.breaks.stream().map(change -> "\n- " + change).collect(Collectors.joining()));
    return new Resolution(null, refusal, rootsFit);
  }

  private static Step named(Rules rules, MemberRules members, Rules.Pair pair, String path) {
    Body was = pair.was().body();
    if (pair.is() == null) {
      return members.pass(was);
    }
    Body is = pair.is().body();
    if (was.isOpaque() && is.isOpaque()) {
      return OpaqueRules.step(rules, pair.was(), pair.is(), (Step.Fields) members.pass(was), path);
    }
    if (was.kind() != is.kind()) {
      return Step.Fields.of(rules.breaking(path, rules.wasAndIs(kind(was), kind(is)), "restore it"));
    }
    return is.kind() == Body.Kind.STRUCT
        ? members.fields(was.fields(), is.fields(), path, "")
        : members.variants(was.variants(), is.variants(), path);
  }

  private static String kind(Body body) {
    if (body.isOpaque()) {
      return "carried by `" + body.codec() + "`";
    }
    return body.kind() == Body.Kind.STRUCT ? "a struct" : "an enum";
  }
}
