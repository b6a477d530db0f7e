package tuplewire.internal.evolve;

import java.math.BigInteger;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.generated.Input;
import tuplewire.generated.Output;
import tuplewire.generated.Valid;
import tuplewire.internal.schema.Shape;
import tuplewire.internal.schema.Shape.Kind;

/** Moves a number from one type to another that has exactly that number. */
final class Numbers {
  private Numbers() {}

  /** Whether every number of one shape is exactly one of the other. */
  static boolean widens(Shape from, Shape to) {
    if (!from.isInteger()) {
      return from.is(Kind.F32) && to.is(Kind.F64);
    }
    return switch (to.kind()) {
      case INT, FIXED -> to.holds(from);
      case NON_ZERO -> from.is(Kind.NON_ZERO) && to.holds(from);
      case F32 -> from.bits() <= 16;
      case F64 -> from.bits() <= 32;
      default -> false;
    };
  }

  static void convert(Input in, Shape from, Output out, Shape to) {
    if (from.isInteger()) {
      BigInteger number = read(in, from);
      if (to.isInteger()) {
        write(out, to, number);
      } else {
        // The rules let only such integers become floats as these hold exactly.
        write(out, to, number.doubleValue());
      }
      return;
    }
    double number = from.is(Kind.F32) ? in.f32() : in.f64();
    // By the bits, since no integer is a negative zero.
    boolean isWhole = Double.doubleToRawLongBits((double) (long) number) == Double.doubleToRawLongBits(number);
    if (!to.isInteger()) {
      write(out, to, number);
    } else if (isWhole) {
      write(out, to, BigInteger.valueOf((long) number));
    } else {
      throw notInOlderType("`" + number + "`", "`" + to + "`");
    }
  }

  static CodecException notInOlderType(String value, String olderType) {
    String reason = "a newer version wrote " + value + ", and this one has " + olderType + " there; " + Rules.UPGRADE;
    return new CodecException(ErrorKind.INCOMPATIBLE, reason);
  }

  private static BigInteger read(Input in, Shape shape) {
    BigInteger number;
    if (isFullWidth(shape)) {
      byte[] bigEndian = new byte[shape.bits() / Byte.SIZE];
      for (int at = bigEndian.length - 1; at >= 0; at--) {
        bigEndian[at] = in.i8();
      }
      number = shape.signed() ? new BigInteger(bigEndian) : new BigInteger(1, bigEndian);
    } else {
      BigInteger raw = switch (shape.bits()) {
        case 16 -> BigInteger.valueOf(in.u16());
        case 32 -> BigInteger.valueOf(in.u32());
        case 64 -> in.u64().toBigInteger();
        default -> in.u128();
      };
      number = !shape.signed() ? raw : raw.testBit(0) ? raw.shiftRight(1).not() : raw.shiftRight(1);
    }
    return shape.is(Kind.NON_ZERO) ? Valid.nonZero(number) : number;
  }

  private static void write(Output out, Shape shape, BigInteger number) {
    boolean fits =
        shape.signed() ? number.bitLength() < shape.bits() : number.signum() >= 0 && number.bitLength() <= shape.bits();
    if (!fits || shape.is(Kind.NON_ZERO) && number.signum() == 0) {
      throw notInOlderType("`" + number + "`", "`" + shape + "`");
    }
    if (isFullWidth(shape)) {
      for (int shift = 0; shift < shape.bits(); shift += Byte.SIZE) {
        out.i8(number.shiftRight(shift).byteValue());
      }
    } else if (shape.signed()) {
      out.i128(number);
    } else {
      out.u128(number);
    }
  }

  private static void write(Output out, Shape shape, double number) {
    if (shape.is(Kind.F64)) {
      out.f64(number);
    } else if (Double.isNaN(number) || (float) number == number) {
      out.f32((float) number);
    } else {
      throw notInOlderType("`" + number + "`", "`" + shape + "`");
    }
  }

  private static boolean isFullWidth(Shape shape) {
    return shape.is(Kind.FIXED) || shape.bits() == Byte.SIZE;
  }
}
