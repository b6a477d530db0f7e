package tuplewire.core;

import java.math.BigInteger;

/** Rust's {@code u64} and {@code usize}. Half of its values would be negative in a {@code long}. */
public final class U64 implements Comparable<U64> {
  private final long bits;

  private U64(long bits) {
    this.bits = bits;
  }

  /**
   * The same number.
   *
   * @throws ArithmeticException if it is negative
   */
  public static U64 of(long number) {
    if (number < 0) {
      throw new ArithmeticException(number + " is no u64; if it is meant as unsigned, use U64.ofBits");
    }
    return new U64(number);
  }

  /**
   * The same number.
   *
   * @throws ArithmeticException if it is negative, or has more than 64 bits
   */
  public static U64 of(BigInteger number) {
    if (number.signum() < 0 || number.bitLength() > Long.SIZE) {
      throw new ArithmeticException(number + " is no u64");
    }
    return new U64(number.longValue());
  }

  /** The number that has these bits, so that -1 is the largest. */
  public static U64 ofBits(long bits) {
    return new U64(bits);
  }

  /** Its bits, for a hash or for methods such as {@link Long#divideUnsigned}. */
  public long bits() {
    return bits;
  }

  /**
   * The same number.
   *
   * @throws ArithmeticException if it is above {@link Long#MAX_VALUE}
   */
  public long toLong() {
    if (bits < 0) {
      throw new ArithmeticException(this + " does not fit a long; use toBigInteger or bits");
    }
    return bits;
  }

  /** The same number. */
  public BigInteger toBigInteger() {
    return bits >= 0 ? BigInteger.valueOf(bits) : BigInteger.valueOf(bits & Long.MAX_VALUE).setBit(Long.SIZE - 1);
  }

  @Override
  public int compareTo(U64 other) {
    return Long.compareUnsigned(bits, other.bits);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof U64 that && bits == that.bits;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(bits);
  }

  @Override
  public String toString() {
    return Long.toUnsignedString(bits);
  }
}
