package tuplewire.internal.evolve;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import tuplewire.core.Limits;
import tuplewire.generated.Input;
import tuplewire.internal.schema.Schema;

/** The steps that turn a writer's body into a reader's. */
public final class Plan {
  final Step root;
  /** Indexed by {@link Step.Named}. */
  final List<Step> named;

  Plan(Step root, List<Step> named) {
    this.root = root;
    this.named = named;
  }

  /** The body between two positions, in the reader's version. An error has a position in {@code bytes}. */
  public Input rewrite(byte[] bytes, int start, int end, Limits limits, Schema reader) {
    return new Rewriter(this, bytes, start, end, limits).run(reader);
  }

  /** Whether every message comes to a refusal, whatever options, items and variants it holds. */
  boolean refusesAll() {
    boolean[] seen = new boolean[named.size()];
    Deque<Step> open = new ArrayDeque<>(List.of(root));
    while (!open.isEmpty()) {
      Step step = open.pop();
      if (step instanceof Step.Refuse) {
        return true;
      } else if (step instanceof Step.Option option && option.sides() != Step.Sides.BOTH) {
        open.push(option.inner());
      } else if (step instanceof Step.Items items && items.length() != 0) {
        open.push(items.item());
      } else if (step instanceof Step.All all) {
        open.addAll(all.steps());
      } else if (step instanceof Step.Fields fields) {
        fields.moves().stream().filter(it -> it.step() != null && !it.isDropped()).forEach(it -> open.push(it.step()));
      } else if (step instanceof Step.Named it && !seen[it.index()]) {
        seen[it.index()] = true;
        open.push(named.get(it.index()));
      }
    }
    return false;
  }
}
