package tuplewire.generated;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import tuplewire.core.Bytes;
import tuplewire.core.CodecException;
import tuplewire.core.Limits;
import tuplewire.core.U64;
import tuplewire.core.Unit;
import tuplewire.core.Value;
import tuplewire.internal.schema.Schema;

/** A body that is being written. Each method that is named after a shape appends one value, if Rust's type has it. */
public final class Output extends Budget {
  private static final int MAX_VARINT = 10;
  private static final int MAX_ARRAY = Integer.MAX_VALUE - 16;

  /** A UTF-16 unit takes at most so many bytes. */
  private static final int WIDEST_CHAR = 3;

  private byte[] bytes = new byte[256];
  private int position;
  /** Where the body starts. */
  private int start;
  private Limits limits;
  private Schema schema;
  private List<Value> values;

  /** An output that must be {@linkplain #begin begun} before each body. */
  public Output() {}

  /**
   * For the library only, and not API. Drops all that it holds, and starts a body after the prefix. The schema is
   * needed only for {@link #keys}.
   *
   * @hidden
   */
  public void begin(byte[] prefix, Limits newLimits, Schema newSchema) {
    // Storing a reference costs a barrier, and these seldom change.
    if (limits != newLimits || schema != newSchema || values != null) {
      limits = newLimits;
      schema = newSchema;
      values = null;
    }
    renew(newLimits);
    System.arraycopy(prefix, 0, bytes, 0, prefix.length);
    position = prefix.length;
    start = position;
  }

  /** Refuses a body that is over the size limit. */
  public void finish() {
    if (position - start > limits.maxSize()) {
      throw tooLarge(limits);
    }
  }

  /** Its own array, which holds {@link #position} bytes. */
  public byte[] array() {
    return bytes;
  }

  public int position() {
    return position;
  }

  /** Drops the bytes from a position on. */
  public void truncate(int end) {
    position = end;
  }

  /** The {@code Value}s in the body, whose schemas its readers need too. */
  public List<Value> values() {
    return values == null ? List.of() : values;
  }

  /** Makes an error of what writing a field has thrown, unless the value is not to blame. */
  public CodecException failure(RuntimeException thrown) {
    if (thrown instanceof CodecException failure) {
      return failure;
    }
    if (thrown instanceof NullPointerException) {
      return invalid("null has no encoding; give a value, or `Optional.empty()` for an `Option`");
    }
    throw thrown;
  }

  /** Pays for a record, which must not be null. */
  public void record(Object value, int fields) {
    Objects.requireNonNull(value);
    record(fields);
  }

  public void unit(Unit value) {
    Objects.requireNonNull(value);
  }

  public void bool(boolean value) {
    i8((byte) (value ? 1 : 0));
  }

  /** Writes the tag of an option, and returns whether its value must follow. */
  public boolean isSome(Optional<?> value) {
    bool(value.isPresent());
    return value.isPresent();
  }

  public void u8(int value) {
    i8((byte) unsigned(value, Byte.SIZE));
  }

  public void i8(byte value) {
    int at = claim(1);
    bytes[at] = value;
  }

  public void u16(int value) {
    varint(unsigned(value, Short.SIZE));
  }

  public void i16(short value) {
    i64(value);
  }

  public void u32(long value) {
    varint(unsigned(value, Integer.SIZE));
  }

  public void i32(int value) {
    i64(value);
  }

  public void u64(U64 value) {
    varint(value.bits());
  }

  public void i64(long value) {
    varint(value << 1 ^ value >> 63);
  }

  public void u128(BigInteger value) {
    long high = wide(value, false).shiftRight(Long.SIZE).longValue();
    long low = value.longValue();
    for (; high != 0; high >>>= 7) {
      i8((byte) (low | 0x80));
      low = low >>> 7 | high << Long.SIZE - 7;
    }
    varint(low);
  }

  public void i128(BigInteger value) {
    BigInteger doubled = wide(value, true).shiftLeft(1);
    u128(value.signum() < 0 ? doubled.not() : doubled);
  }

  public void fixedU16(int value) {
    fixedI16((short) unsigned(value, Short.SIZE));
  }

  public void fixedI16(short value) {
    int at = claim(Short.BYTES);
    LittleEndian.SHORT.set(bytes, at, value);
  }

  public void fixedU32(long value) {
    fixedI32((int) unsigned(value, Integer.SIZE));
  }

  public void fixedI32(int value) {
    int at = claim(Integer.BYTES);
    LittleEndian.INT.set(bytes, at, value);
  }

  public void fixedU64(U64 value) {
    fixedI64(value.bits());
  }

  public void fixedI64(long value) {
    int at = claim(Long.BYTES);
    LittleEndian.LONG.set(bytes, at, value);
  }

  public void fixedU128(BigInteger value) {
    fixedI64(wide(value, false).longValue());
    fixedI64(value.shiftRight(Long.SIZE).longValue());
  }

  public void fixedI128(BigInteger value) {
    fixedI64(wide(value, true).longValue());
    fixedI64(value.shiftRight(Long.SIZE).longValue());
  }

  public void f32(float value) {
    fixedI32(Float.floatToRawIntBits(value));
  }

  public void f64(double value) {
    fixedI64(Double.doubleToRawLongBits(value));
  }

  public void text(String value) {
    int length = value.length();
    if (length * (long) WIDEST_CHAR >= 0x80) {
      longText(value);
      return;
    }
    reserve(length * WIDEST_CHAR + 2, length);
    int at = position;
    position = Utf8.encode(value, bytes, at + 1);
    bytes[at] = (byte) (position - at - 1);
  }

  public void character(String value) {
    if (value.codePointCount(0, value.length()) != 1) {
      throw invalid("a `char` must be exactly one character");
    }
    text(value);
  }

  public void bytes(Bytes value) {
    varint(value.size());
    bytes(value, value.size());
  }

  /** An array of bytes. */
  public void bytes(Bytes value, int length) {
    int at = claim(exactly(value.size(), length));
    value.copyTo(bytes, at);
  }

  /** Bytes as they are. */
  public void raw(byte[] source, int from, int to) {
    int at = claim(to - from);
    System.arraycopy(source, from, bytes, at, to - from);
  }

  /** The version of a hand-written body. */
  public void version(long version, long newest, String codec) {
    if (version < 1 || version > newest) {
      throw invalid("`" + codec + "` reads versions 1 to " + newest + ", and not " + version);
    }
    varint(version);
  }

  /** What a hand-written codec or the fallback reads. */
  public void payload(Bytes payload) {
    enter();
    leave();
    bytes(payload);
  }

  public void variant(int index) {
    varint(index);
  }

  /** Writes the count of a collection, and returns it. */
  public int count(int count, Cost cost) {
    items(count, cost);
    varint(count);
    return count;
  }

  /** Pays for an array, whose list must have this length, and returns that. */
  public int array(int count, int length, Cost cost) {
    items(exactly(count, length), cost);
    return length;
  }

  /** Refuses a collection that gave another number of items than its size. */
  public void counted(int count, int written) {
    if (count != written) {
      throw invalid("the collection changed while it was written; send a copy");
    }
  }

  /** For the keys of one collection, which have this shape. */
  public Keys keys(String shape) {
    return new Keys(schema, shape, this::array, this::position);
  }

  public CodecException repeatedKey() {
    return invalid("Rust takes this key for an earlier one, as it does 1.50 for 1.5, or -0.0 for 0.0; send only one");
  }

  void note(Value value) {
    if (values == null) {
      values = new ArrayList<>();
    }
    values.add(value);
  }

  private void varint(long value) {
    reserve(MAX_VARINT, 1);
    position = varint(value, position);
  }

  /** Returns the position after it. */
  private int varint(long value, int from) {
    int at = from;
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      bytes[at++] = (byte) (rest | 0x80);
    }
    bytes[at] = (byte) rest;
    return at + 1;
  }

  /** The text moves if its length takes more bytes than it would in ASCII. */
  private void longText(String value) {
    int length = value.length();
    reserve((long) length * WIDEST_CHAR + MAX_VARINT, length);
    int from = position + width(length);
    int size = Utf8.encode(value, bytes, from) - from;
    if (width(size) > width(length)) {
      System.arraycopy(bytes, from, bytes, position + width(size), size);
    }
    position = varint(size, position) + size;
  }

  /** Returns where the bytes go. It may replace the array. */
  private int claim(int length) {
    reserve(length, length);
    position += length;
    return position - length;
  }

  private void reserve(long most, int least) {
    if (most > bytes.length - position) {
      grow(most, least);
    }
  }

  private void grow(long most, int least) {
    if ((long) position - start + least > limits.maxSize() || position + most > MAX_ARRAY) {
      throw tooLarge(limits);
    }
    bytes = Arrays.copyOf(bytes, (int) Math.max(position + most, Math.min(2L * bytes.length, MAX_ARRAY)));
  }

  private static int width(int length) {
    return (Integer.SIZE + 6 - Integer.numberOfLeadingZeros(length | 1)) / 7;
  }

  private static int exactly(int count, int length) {
    if (count != length) {
      throw invalid("the array must have " + length + " items, not " + count);
    }
    return length;
  }

  private static long unsigned(long value, int bits) {
    if (value >>> bits != 0) {
      throw invalid(value + " does not fit `u" + bits + "`; give a number from 0 to " + ((1L << bits) - 1));
    }
    return value;
  }

  private static BigInteger wide(BigInteger value, boolean signed) {
    if (value.bitLength() > (signed ? 127 : 128) || value.signum() < 0 && !signed) {
      throw invalid("the number does not fit `" + (signed ? "i128" : "u128") + "`; give one within its 128 bits");
    }
    return value;
  }
}
