package tuplewire.internal.evolve;

import java.util.Arrays;
import java.util.List;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;
import tuplewire.core.U64;
import tuplewire.generated.Budget;
import tuplewire.generated.Cost;
import tuplewire.generated.Input;
import tuplewire.generated.Output;
import tuplewire.internal.evolve.Losses.Loss;
import tuplewire.internal.evolve.Step.Move;
import tuplewire.internal.evolve.Step.Sides;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/** Runs a plan on one body. Stretches that do not change are copied in one piece. */
final class Rewriter {
  /** Shapes add levels that the depth limit does not count. */
  private static final int SHAPES_PER_LEVEL = 5;

  /** So much of what a body gains does not count against the allocation limit. */
  private static final int FREE_BYTES = 64 << 10;

  /** A byte that the body gains is in a buffer that doubles, and then in the decoded value. */
  private static final int COST_OF_GROWTH = 3;

  private static final byte[] NO_PREFIX = {};

  private final Plan plan;
  private final byte[] bytes;
  private final Limits limits;
  private final Input in;
  private final Output out = new Output();
  private final long mostWritten;
  /** The input from here to its position is still to be copied. */
  private int copied;
  private long levels;
  private boolean isLossy;

  Rewriter(Plan plan, byte[] bytes, int start, int end, Limits limits) {
    this.plan = plan;
    this.bytes = bytes;
    this.limits = limits;
    in = new Input(bytes, start, end, limits, null);
    out.begin(NO_PREFIX, limits.withMaxSize(Integer.MAX_VALUE), null);
    mostWritten = end - start + (FREE_BYTES / COST_OF_GROWTH + limits.maxAllocation() / COST_OF_GROWTH);
    copied = start;
    levels = (long) limits.maxDepth() * SHAPES_PER_LEVEL + Shape.MAX_NESTING;
  }

  Input run(Schema reader) {
    try {
      step(plan.root);
      flush();
      in.finish();
    } catch (CodecException error) {
      throw error.offset().isPresent() ? error : error.at(in.position());
    }
    Input rewritten = new Input(out.array(), 0, out.position(), limits, reader);
    if (isLossy) {
      rewritten.markLossy();
    }
    return rewritten;
  }

  private void step(Step step) {
    if (step == Step.Plain.VARINT) {
      in.skipVarint();
    } else if (step == Step.Plain.BLOB) {
      in.blob();
    } else if (step instanceof Step.Copy copy) {
      in.skip(copy.length());
    } else {
      int before = in.position();
      if (--levels < 0) {
        throw Budget.tooDeep();
      }
      compound(step instanceof Step.Named named ? plan.named.get(named.index()) : step);
      levels++;
      if (in.position() == before) {
        in.items(1, Cost.EMPTY);
      }
      if (out.position() > mostWritten) {
        throw Budget.tooMany();
      }
    }
  }

  private void compound(Step step) {
    if (step instanceof Step.Fields fields) {
      fields(fields);
    } else if (step instanceof Step.Variants variants) {
      variant(variants.variants());
    } else if (step instanceof Step.Option option) {
      option(option);
    } else if (step instanceof Step.Items items) {
      repeat(items.item(), count(items));
    } else if (step instanceof Step.All all) {
      all.steps().forEach(this::step);
    } else if (step instanceof Step.Convert convert) {
      flush();
      Numbers.convert(in, convert.from(), out, convert.to());
      copied = in.position();
    } else if (step instanceof Step.Refuse refusal) {
      throw new CodecException(ErrorKind.INCOMPATIBLE, refusal.reason());
    } else if (in.text().codePoints().count() != 1) {
      throw Numbers.notInOlderType("text that is not one character", "`char`");
    }
  }

  private void option(Step.Option option) {
    if (option.sides() != Sides.BOTH) {
      flush();
    }
    if (option.sides() == Sides.READER) {
      out.bool(true);
    } else if (!in.isSome()) {
      if (option.sides() == Sides.WRITER) {
        throw Numbers.notInOlderType("`None`", "no `Option`");
      }
      return;
    } else if (option.sides() == Sides.WRITER) {
      copied = in.position();
    }
    step(option.inner());
  }

  /** It is unsigned. */
  private long count(Step.Items items) {
    if (items.sides() == Sides.BOTH) {
      return in.u64().bits();
    }
    flush();
    if (items.sides() == Sides.READER) {
      out.u64(U64.ofBits(items.length()));
    } else if (items.sides() == Sides.WRITER) {
      U64 found = in.u64();
      copied = in.position();
      if (found.bits() != items.length()) {
        throw Numbers.notInOlderType(found + " items", "an array of " + items.length());
      }
    }
    return items.length();
  }

  private void repeat(Step item, long count) {
    if (item instanceof Step.Copy copy) {
      in.skip(count >>> Integer.SIZE == 0 ? count * copy.length() : -1);
      return;
    }
    for (long index = 0; index != count; index++) {
      try {
        step(item);
      } catch (CodecException error) {
        throw error.within(index);
      }
    }
  }

  private void variant(List<Step.Variant> variants) {
    flush();
    Step.Variant variant = variants.get(in.variant(variants.size()));
    copied = in.position();
    out.variant(variant.index());
    lose(variant.loss());
    fields(variant.fields());
  }

  private void fields(Step.Fields fields) {
    List<Move> moves = fields.moves();
    if (fields.order() == null) {
      moves.forEach(this::move);
      return;
    }
    flush();
    int[] starts = new int[moves.size() + 1];
    starts[0] = out.position();
    for (int index = 0; index < moves.size(); index++) {
      move(moves.get(index));
      flush();
      starts[index + 1] = out.position();
    }
    byte[] written = Arrays.copyOfRange(out.array(), starts[0], out.position());
    out.truncate(starts[0]);
    for (int index : fields.order()) {
      out.raw(written, starts[index] - starts[0], starts[index + 1] - starts[0]);
    }
  }

  private void move(Move move) {
    if (move.isDropped() || move.inserted() != null) {
      flush();
    }
    int start = out.position();
    try {
      if (move.step() != null) {
        step(move.step());
      }
    } catch (CodecException error) {
      throw error.within(move.label());
    }
    if (move.isDropped()) {
      out.truncate(start);
      copied = in.position();
    } else if (move.inserted() != null) {
      out.bytes(move.inserted(), move.inserted().size());
    }
    lose(move.loss());
  }

  private void lose(Loss loss) {
    if (loss != null) {
      loss.record();
      isLossy = true;
    }
  }

  private void flush() {
    out.raw(bytes, copied, in.position());
    copied = in.position();
  }
}
