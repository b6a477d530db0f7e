package tuplewire.internal.evolve;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import tuplewire.core.Bytes;
import tuplewire.internal.evolve.Step.Fields;
import tuplewire.internal.evolve.Step.Move;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Field;
import tuplewire.internal.schema.Identity;
import tuplewire.internal.schema.Variant;

/** The rules for fields and variants. A {@code prefix} is empty, or a variant's step such as {@code ::Circle}. */
final class MemberRules {
  private static final Bytes NONE = Bytes.of(new byte[1]);

  private final Rules rules;
  private final ShapeRules shapes;

  MemberRules(Rules rules, ShapeRules shapes) {
    this.rules = rules;
    this.shapes = shapes;
  }

  Fields fields(List<Field> was, List<Field> is, String path, String prefix) {
    // Each move goes after the writer's field that it reads, or else after the move before it.
    record Placed(int position, int target, Move move) {}
    List<Placed> placed = new ArrayList<>();
    int[] sources = Identity.match(was, is);
    boolean[] isKept = new boolean[was.size()];
    boolean isInOrder = true;
    for (int target = 0, position = -1; target < is.size(); target++) {
      Field field = is.get(target);
      String label = prefix + "." + field.name();
      if (sources[target] < 0) {
        placed.add(new Placed(position, target, added(field, path + label, label)));
      } else {
        isInOrder &= sources[target] > position;
        position = sources[target];
        isKept[position] = true;
        Step step = shapes.value(was.get(position).shape(), field.shape(), path + label);
        placed.add(new Placed(position, target, Move.keep(step, label)));
      }
    }
    IntStream.range(0, was.size()).filter(position -> !isKept[position]).forEach(position -> {
      String label = prefix + "." + was.get(position).name();
      placed.add(new Placed(position, -1, removed(was.get(position), path + label, label)));
    });
    placed.sort(Comparator.comparing(Placed::position));
    int[] order = new int[is.size()];
    IntStream.range(0, placed.size())
        .filter(at -> placed.get(at).target >= 0)
        .forEach(at -> order[placed.get(at).target] = at);
    return new Fields(placed.stream().map(Placed::move).toList(), isInOrder ? null : order);
  }

  Step variants(List<Variant> was, List<Variant> is, String path) {
    int[] targets = new int[was.size()];
    Arrays.fill(targets, -1);
    int[] sources = Identity.match(was, is);
    IntStream.range(0, is.size())
        .filter(index -> sources[index] >= 0)
        .forEach(index -> targets[sources[index]] = index);
    int other = IntStream.range(0, is.size()).filter(index -> is.get(index).other()).findFirst().orElse(-1);
    List<Step.Variant> steps = new ArrayList<>();
    for (int position = 0; position < was.size(); position++) {
      Variant variant = was.get(position);
      String step = "::" + variant.name();
      if (targets[position] >= 0) {
        Variant target = is.get(targets[position]);
        steps.add(new Step.Variant(
            targets[position], fields(variant.fields(), target.fields(), path, "::" + target.name()), null));
      } else if (other >= 0) {
        steps.add(new Step.Variant(other, pass(variant.fields(), step, true), rules.lossy(path + step)));
      } else {
        String reason = "the message holds `" + path + step + "`, which this version lacks; " + Rules.UPGRADE
            + ", or give the Rust enum a `#[codec(other)]` variant";
        steps.add(new Step.Variant(position, Fields.of(new Step.Refuse(reason)), null));
      }
    }
    return new Step.Variants(steps);
  }

  /** Passes over one of the writer's named types, changing nothing. */
  Step pass(Body body) {
    return switch (body.kind()) {
      case STRUCT -> pass(body.fields(), "", false);
      case ENUM -> new Step.Variants(IntStream.range(0, body.variants().size()).mapToObj(index -> {
        Variant variant = body.variants().get(index);
        return new Step.Variant(index, pass(variant.fields(), "::" + variant.name(), false), null);
      }).toList());
      case FALLBACK -> Fields.of(Step.Plain.BLOB);
      default -> new Fields(List.of(Move.keep(Step.Plain.VARINT, ""), Move.keep(Step.Plain.BLOB, "")), null);
    };
  }

  private Fields pass(List<Field> fields, String prefix, boolean isDropped) {
    return new Fields(
        fields.stream()
            .map(it -> new Move(shapes.pass(it.shape()), isDropped, null, null, prefix + "." + it.name()))
            .toList(),
        null);
  }

  private Move added(Field field, String path, String label) {
    if (field.isPositional() && rules.isOlder) {
      String what = "the newer version has fewer fields, and unnamed fields do not say which one went";
      return Move.keep(rules.breaking(path, what, ""), label);
    }
    if (!field.isOptional()) {
      String fix = "give it `#[codec(default)]`, or an `alias` if it was renamed";
      return Move.keep(rules.breaking(path, "the writer lacks it, and it has no default", fix), label);
    }
    if (field.defaulted() && field.defaultBody() == null) {
      String reason =
          "the value of its default is not known; make it a constant, update the lock file, and generate again";
      return Move.keep(new Step.Refuse(reason), label);
    }
    return Move.insert(field.defaulted() ? field.defaultBody() : NONE);
  }

  private Move removed(Field field, String path, String label) {
    // A newer version's `default` says that the field went in at the end.
    if (field.isPositional() && !(rules.isOlder && field.defaulted())) {
      String what = "only the writer has it, and unnamed fields do not say which one differs";
      return Move.keep(rules.breaking(path, what, "restore it"), label);
    }
    return Move.drop(shapes.pass(field.shape()), rules.lossy(path), label);
  }
}
