package tuplewire.internal.evolve;

import java.util.List;
import tuplewire.core.Bytes;
import tuplewire.internal.evolve.Losses.Loss;
import tuplewire.internal.schema.Shape;

/** Consumes one of the writer's values, and gives the reader's. {@link Rewriter} runs it. */
sealed interface Step {
  /** Passes over so many bytes. */
  record Copy(int length) implements Step {}

  /** The first two pass over bytes that stay as they are, and the third over text that must be one character. */
  enum Plain implements Step { VARINT, BLOB, ONE_CHARACTER }

  /** Refuses a number that {@code to} does not have. */
  record Convert(Shape from, Shape to) implements Step {}

  /** An {@code Option} on either side. It refuses {@code None} if the reader has none. */
  record Option(Step inner, Sides sides) implements Step {}

  /** A list, a set or a map. {@code sides} says who has a count; the other has an array of that length. */
  record Items(Step item, long length, Sides sides) implements Step {}

  record All(List<Step> steps) implements Step {}

  /** The index of a step in the plan, so that recursive types stay finite. */
  record Named(int index) implements Step {}

  /** The reader has no such value. */
  record Refuse(String reason) implements Step {}

  /**
   * The fields of a struct or a variant.
   *
   * @param moves in the writer's order
   * @param order the moves that write something, in the reader's order; null if that is the writer's
   */
  record Fields(List<Move> moves, int[] order) implements Step {
    static Fields of(Step step) {
      return new Fields(List.of(Move.keep(step, "")), null);
    }
  }

  record Variants(List<Variant> variants) implements Step {}

  /** The reader's index for one of the writer's variants. The loss is null unless it reads as {@code other}. */
  record Variant(int index, Fields fields, Loss loss) {}

  /** What becomes of one field. It has a step to run or bytes to insert, or only counts a loss. */
  record Move(Step step, boolean isDropped, Bytes inserted, Loss loss, String label) {
    static Move keep(Step step, String label) {
      return new Move(step, false, null, null, label);
    }

    static Move drop(Step step, Loss loss, String label) {
      return new Move(step, true, null, loss, label);
    }

    static Move insert(Bytes body) {
      return new Move(null, false, body, null, "");
    }

    static Move lose(Loss loss) {
      return new Move(null, false, null, loss, "");
    }
  }

  /** Who has the tag or the count in front of a value. */
  enum Sides { BOTH, WRITER, READER, NEITHER }
}
