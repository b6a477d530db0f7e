package tuplewire.core;

/** Bounds on one message. They hold on encode as on decode, so the sender learns first. */
public final class Limits {
  /** 64 MiB of body, 128 levels, and 1 GiB of memory. These are Rust's defaults too. */
  public static final Limits DEFAULT = new Limits(64 << 20, 128, 1L << 30);

  private final int size;
  private final int depth;
  private final long allocation;

  private Limits(int size, int depth, long allocation) {
    if (size < 0 || depth < 0 || allocation < 0) {
      throw new IllegalArgumentException("a limit cannot be negative");
    }
    this.size = size;
    this.depth = depth;
    this.allocation = allocation;
  }

  /** These limits with another number of bytes in a body. */
  public Limits withMaxSize(int bytes) {
    return new Limits(bytes, depth, allocation);
  }

  /** These limits with another number of structs and enums inside one another. */
  public Limits withMaxDepth(int levels) {
    return new Limits(size, levels, allocation);
  }

  /** These limits with another number of bytes for the items of collections and for records. */
  public Limits withMaxAllocation(long bytes) {
    return new Limits(size, depth, bytes);
  }

  /** The most bytes in a body. */
  public int maxSize() {
    return size;
  }

  /** The most structs and enums inside one another. */
  public int maxDepth() {
    return depth;
  }

  /** The most memory for the items of collections and for records. */
  public long maxAllocation() {
    return allocation;
  }

  @Override
  public String toString() {
    return "Limits[maxSize=" + size + ", maxDepth=" + depth + ", maxAllocation=" + allocation + "]";
  }
}
