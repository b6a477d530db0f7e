package tuplewire.generated;

/** What one item of a collection counts as against the allocation limit. Python has the same figures. */
public enum Cost {
  /** An item of a list. */
  ITEM(32),
  /** An item of a set, or a key and its value. */
  ENTRY(96),
  /** An item that takes no bytes. This bounds the time that a few bytes can demand. */
  EMPTY(1024);

  final int bytes;

  Cost(int bytes) {
    this.bytes = bytes;
  }
}
