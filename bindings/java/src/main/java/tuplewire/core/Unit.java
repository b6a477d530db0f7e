package tuplewire.core;

/** Rust's {@code ()}. */
public enum Unit {
  /** The only value. */
  UNIT
}
