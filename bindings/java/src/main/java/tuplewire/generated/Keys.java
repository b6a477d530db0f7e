package tuplewire.generated;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import tuplewire.core.Bytes;
import tuplewire.core.Limits;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Field;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/**
 * The keys of one set or map, for a type of which Rust calls more values equal than Java does. It writes each key again
 * in a form that equal values share. The keys have been read or written, so they are valid and within the limits.
 */
public final class Keys {
  private static final Limits NONE = Limits.DEFAULT.withMaxSize(Integer.MAX_VALUE);

  private final Schema schema;
  private final String shapeText;
  private final Supplier<byte[]> array;
  private final IntSupplier position;
  private final Set<Bytes> seen = new HashSet<>();
  private Shape keyShape;
  private Input in;
  private Output out;

  Keys(Schema schema, String shapeText, Supplier<byte[]> array, IntSupplier position) {
    this.schema = schema;
    this.shapeText = shapeText;
    this.array = array;
    this.position = position;
  }

  /** Adds the key from {@code start} to the present position, and returns whether it is new. */
  public boolean add(int start) {
    if (out == null) {
      keyShape = Shape.parse(shapeText);
      out = new Output();
    }
    in = new Input(array.get(), start, position.getAsInt(), NONE, schema);
    out.begin(new byte[0], NONE, schema);
    value(keyShape);
    return seen.add(cut(0));
  }

  private void value(Shape shape) {
    switch (shape.kind()) {
      // Adding zero takes the sign off a zero, and these conversions make all NaNs one.
      case F32 -> out.fixedI32(Float.floatToIntBits(in.f32() + 0.0f));
      case F64 -> out.fixedI64(Double.doubleToLongBits(in.f64() + 0.0));
      case CHAR, TEXT -> out.bytes(in.bytes());
      case OPTION, SEQ -> repeat(shape.item(), count());
      case ARRAY -> repeat(shape.item(), shape.size());
      case SET, MAP -> sorted(shape.parts());
      case TUPLE -> shape.parts().forEach(this::value);
      case NAMED -> named(schema.definition(shape.name()));
      default -> {
        if (shape.size() <= Byte.SIZE || shape.is(Shape.Kind.FIXED)) {
          out.bytes(in.bytes(Math.max(1, shape.bits() / Byte.SIZE)));
        } else {
          out.u128(in.u128());
        }
      }
    }
  }

  /** A count, an option's tag or a variant's index. */
  private int count() {
    long count = in.u64().bits();
    out.u32(count);
    return (int) count;
  }

  private void repeat(Shape item, long count) {
    for (long index = 0; index < count; index++) {
      value(item);
    }
  }

  private void sorted(List<Shape> parts) {
    int start = out.position();
    List<Bytes> entries = new ArrayList<>();
    for (long left = in.u64().bits(); left > 0; left--) {
      parts.forEach(this::value);
      entries.add(cut(start));
    }
    Collections.sort(entries);
    // A lossy change may have made two items of a set equal.
    List<Bytes> distinct = entries.stream().distinct().toList();
    out.u32(distinct.size());
    distinct.forEach(out::bytes);
  }

  private void named(Definition definition) {
    Body body = definition.body();
    if (body.isOpaque()) {
      out.u32(body.kind() == Body.Kind.FALLBACK ? 0 : in.u32());
      out.bytes(in.bytes());
    } else if (definition.isUserType() || !builtIn(definition.name())) {
      List<Field> fields = body.kind() == Body.Kind.STRUCT ? body.fields() : body.variants().get(count()).fields();
      fields.forEach(field -> value(field.shape()));
    }
  }

  /** It is false if the type's equality is that of its fields. */
  private boolean builtIn(String name) {
    switch (name) {
      case "rust_decimal.Decimal" -> out.text(new BigDecimal(in.i128(), in.u8()).stripTrailingZeros().toString());
      case "std.Path" -> out.text(components(in.text()));
      case "chrono.DateTimeOffset" -> {
        out.i64(in.i64());
        out.u32(in.u32());
        in.i32();
      }
      case "jiff.ZonedDateTime" -> {
        out.i128(in.i128());
        in.blob();
      }
      case "time.OffsetDateTime" -> {
        long seconds =
            LocalDate.of(in.i32(), in.u8(), in.u8()).atTime(in.u8(), in.u8(), in.u8()).toEpochSecond(Valid.UTC);
        out.u32(in.u32());
        out.i64(seconds - in.i32());
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  /** Rust compares paths without repeated slashes, and without a dot other than at the start. */
  private static String components(String path) {
    String start = path.startsWith("/") ? "/" : path.equals(".") || path.startsWith("./") ? "./" : "";
    return start + String.join("/", Arrays.stream(path.split("/")).filter(it -> !it.matches("\\.?")).toList());
  }

  private Bytes cut(int start) {
    Bytes taken = Bytes.of(out.array(), start, out.position() - start);
    out.truncate(start);
    return taken;
  }
}
