package tuplewire.internal.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * How a value is laid out.
 *
 * @param kind which of the other components mean anything
 * @param size the bits of an integer, or the length of an array
 * @param signed whether an integer can be negative
 * @param parts the shapes directly inside this one
 * @param name that of a named type
 */
public record Shape(Kind kind, long size, boolean signed, List<Shape> parts, String name) {
  /** The most unnamed levels in one shape. */
  public static final int MAX_NESTING = 32;

  public static final Shape UNIT = of(Kind.TUPLE);

  /** {@code UNKNOWN} is a field that a hand-written codec carries somehow. */
  public enum Kind {
    BOOL, INT, FIXED, NON_ZERO, F32, F64, CHAR, TEXT, OPTION, SEQ, SET, MAP, TUPLE, ARRAY, NAMED, UNKNOWN
  }

  static Shape of(Kind kind, Shape... parts) {
    return new Shape(kind, 0, false, List.of(parts), "");
  }

  public static Shape named(String name) {
    return new Shape(Kind.NAMED, 0, false, List.of(), name);
  }

  /**
   * Reads a shape back from its text.
   *
   * @throws IllegalArgumentException if it is none
   */
  public static Shape parse(String text) {
    return new ShapeParser(text).whole();
  }

  public boolean is(Kind other) {
    return kind == other;
  }

  public boolean isInteger() {
    return kind == Kind.INT || kind == Kind.FIXED || kind == Kind.NON_ZERO;
  }

  public int bits() {
    return (int) size;
  }

  /** Whether every value of one integer type is a value of this one. */
  public boolean holds(Shape other) {
    return signed == other.signed ? size >= other.size : signed && size > other.size;
  }

  /** The first part. */
  public Shape item() {
    return parts.get(0);
  }

  /** The parts, or the type arguments of a name. */
  public List<Shape> arguments() {
    return is(Kind.NAMED) ? Names.arguments(name).stream().map(Shape::parseOrUnknown).toList() : parts;
  }

  /** The named types that it mentions. */
  public List<String> names() {
    List<String> names = new ArrayList<>();
    collectNames(names);
    return names;
  }

  public boolean hasUnknown() {
    return is(Kind.UNKNOWN) || parts.stream().anyMatch(Shape::hasUnknown);
  }

  public Shape renamed(UnaryOperator<String> rename) {
    if (is(Kind.NAMED)) {
      return named(rename.apply(name));
    }
    return new Shape(kind, size, signed, parts.stream().map(part -> part.renamed(rename)).toList(), name);
  }

  /** This text is part of the wire format: IDs and fingerprints are hashed from it. */
  @Override
  public String toString() {
    String inner = parts.stream().map(Shape::toString).collect(Collectors.joining(", "));
    return switch (kind) {
      case BOOL -> "bool";
      case INT -> integerName();
      case FIXED -> "Fixed<" + integerName() + ">";
      case NON_ZERO -> "NonZero<" + integerName() + ">";
      case F32 -> "f32";
      case F64 -> "f64";
      case CHAR -> "char";
      case TEXT -> "String";
      case OPTION -> "Option<" + inner + ">";
      case SEQ -> "Vec<" + inner + ">";
      case SET -> "Set<" + inner + ">";
      case MAP -> "Map<" + inner + ">";
      case TUPLE -> "(" + inner + (parts.size() == 1 ? ",)" : ")");
      case ARRAY -> "[" + inner + "; " + Long.toUnsignedString(size) + "]";
      case NAMED -> name;
      case UNKNOWN -> "?";
    };
  }

  /** The shape of a type argument, which may also be a number or a Rust name. */
  public static Shape parseOrUnknown(String text) {
    try {
      return parse(text);
    } catch (IllegalArgumentException notAShape) {
      return of(Kind.UNKNOWN);
    }
  }

  private String integerName() {
    return (signed ? "i" : "u") + size;
  }

  private void collectNames(List<String> names) {
    if (is(Kind.NAMED)) {
      names.add(name);
    }
    parts.forEach(part -> part.collectNames(names));
  }
}
