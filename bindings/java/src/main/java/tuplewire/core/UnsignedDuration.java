package tuplewire.core;

import java.time.Duration;
import java.util.Objects;

/**
 * Rust's {@code std::time::Duration}. Its largest value, which programs use for "never", is twice Java's.
 *
 * @param seconds the whole seconds
 * @param nanos the nanoseconds after them, below a billion
 */
public record UnsignedDuration(U64 seconds, int nanos) {
  /** Rust's {@code Duration::MAX}. */
  public static final UnsignedDuration MAX = new UnsignedDuration(U64.ofBits(-1), 999_999_999);

  /** Refuses nanoseconds that are out of range. */
  public UnsignedDuration {
    Objects.requireNonNull(seconds);
    if (nanos < 0 || nanos > 999_999_999) {
      throw new IllegalArgumentException("the nanoseconds must be from 0 to 999,999,999, not " + nanos);
    }
  }

  /**
   * The same length of time.
   *
   * @throws ArithmeticException if it is negative
   */
  public static UnsignedDuration of(Duration duration) {
    if (duration.isNegative()) {
      throw new ArithmeticException("Rust's Duration cannot be negative, as " + duration + " is");
    }
    return new UnsignedDuration(U64.of(duration.getSeconds()), duration.getNano());
  }

  /**
   * The same length of time.
   *
   * @throws ArithmeticException if it has more than {@link Long#MAX_VALUE} seconds
   */
  public Duration toDuration() {
    return Duration.ofSeconds(seconds.toLong(), nanos);
  }
}
