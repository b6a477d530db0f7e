package tuplewire.generated;

import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;

/** What is left of the limits while one message is written or read. */
public abstract sealed class Budget permits Input, Output {
  private static final int PER_RECORD = 32;
  private static final int PER_FIELD = 16;

  private int depth;
  private long allocation;

  Budget() {}

  /** Goes into a struct or an enum. */
  public final void enter() {
    if (--depth < 0) {
      throw tooDeep();
    }
  }

  /** Comes back from {@link #enter}. */
  public final void leave() {
    depth++;
  }

  /** Pays for a record or a tuple with so many fields. */
  public final void record(int fields) {
    charge(PER_RECORD + PER_FIELD * fields);
  }

  /** Pays for some items. */
  public final void items(long count, Cost cost) {
    if (count >>> Integer.SIZE - 1 != 0) {
      throw tooMany();
    }
    charge(count * cost.bytes);
  }

  /** The error for a value that has more levels than the limit or the thread's stack allows. */
  public static CodecException tooDeep() {
    return new CodecException(
        ErrorKind.LIMIT, "nested past the depth limit; flatten the value, or raise `Limits.withMaxDepth`");
  }

  /** The error for a body that is over the size limit. */
  public static CodecException tooLarge(Limits limits) {
    return new CodecException(
        ErrorKind.LIMIT,
        "the body is over the size limit of " + limits.maxSize() + " bytes; send less, or raise `Limits.withMaxSize`");
  }

  /** The error for a value that would take too much memory. */
  public static CodecException tooMany() {
    return new CodecException(
        ErrorKind.LIMIT, "the value passes the allocation limit; send less, or raise `Limits.withMaxAllocation`");
  }

  static CodecException invalid(String reason) {
    return new CodecException(ErrorKind.INVALID, reason);
  }

  final void renew(Limits limits) {
    depth = limits.maxDepth();
    allocation = limits.maxAllocation();
  }

  private void charge(long bytes) {
    allocation -= bytes;
    if (allocation < 0) {
      throw tooMany();
    }
  }
}
