package tuplewire.generated;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.UUID;
import tuplewire.core.Bytes;
import tuplewire.core.CodecException;
import tuplewire.core.Value;
import tuplewire.internal.schema.Header;

/** Reads and writes paths, UUIDs, decimals, and the messages in {@code Value} fields. */
public final class Others {
  private static final int MAX_SCALE = 28;
  private static final int MANTISSA_BITS = 96;

  /** Rust brings a larger scale down by one division, and an {@code i128} has no larger power of ten. */
  private static final int MOST_DROPPED = 38;

  private Others() {}

  public static String readPath(Input in) {
    return in.text();
  }

  public static void writePath(Output out, String value) {
    out.text(value);
  }

  public static UUID readUuid(Input in) {
    return new UUID(Long.reverseBytes(in.fixedI64()), Long.reverseBytes(in.fixedI64()));
  }

  public static void writeUuid(Output out, UUID value) {
    out.fixedI64(Long.reverseBytes(value.getMostSignificantBits()));
    out.fixedI64(Long.reverseBytes(value.getLeastSignificantBits()));
  }

  public static BigDecimal readDecimal(Input in) {
    BigDecimal value = new BigDecimal(in.i128(), in.u8());
    if (value.scale() > MAX_SCALE && value.scale() <= MAX_SCALE + MOST_DROPPED) {
      value = value.setScale(Math.max(MAX_SCALE, value.stripTrailingZeros().scale()));
    }
    Valid.require(fits(value), "rust_decimal.Decimal");
    return value;
  }

  /** It keeps as many of the final zeros as fit. */
  public static void writeDecimal(Output out, BigDecimal value) {
    BigDecimal fitted = fits(value) ? value : withAnotherScale(value);
    out.i128(fitted.unscaledValue());
    out.u8(fitted.scale());
  }

  public static Value readValue(Input in) {
    Bytes message = in.bytes();
    checkHeader(message, in);
    return new Value(message, in.schemaTexts());
  }

  public static void writeValue(Output out, Value value) {
    checkHeader(value.message(), out);
    out.bytes(value.message());
    out.note(value);
  }

  private static void checkHeader(Bytes message, Budget budget) {
    budget.enter();
    budget.leave();
    ByteBuffer start = message.asBuffer();
    byte[] header = new byte[Math.min(Header.LENGTH, message.size())];
    start.get(header);
    try {
      Header.read(header, 0, header.length);
    } catch (CodecException error) {
      throw error.at(-1);
    }
  }

  private static boolean fits(BigDecimal value) {
    BigInteger mantissa = value.unscaledValue();
    return value.scale() >= 0 && value.scale() <= MAX_SCALE && mantissa.abs().bitLength() <= MANTISSA_BITS;
  }

  private static BigDecimal withAnotherScale(BigDecimal value) {
    // The digits before the point are counted first, since an exponent can stand for billions of them.
    if (value.signum() == 0 || (long) value.precision() - value.scale() <= MAX_SCALE + 1) {
      BigDecimal shortest = value.stripTrailingZeros();
      for (int scale = Math.max(0, Math.min(value.scale(), MAX_SCALE)); scale >= Math.max(0, shortest.scale());
           scale--) {
        if (fits(shortest.setScale(scale))) {
          return shortest.setScale(scale);
        }
      }
    }
    throw Budget.invalid("a `Decimal` has at most 96 bits of digits, and 28 places; round the number");
  }
}
