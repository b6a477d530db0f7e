package tuplewire.internal.lock;

import java.util.HexFormat;
import tuplewire.internal.schema.Names;
import tuplewire.internal.schema.Shape;

/**
 * A piece of a line, split after its first word. The methods throw {@link IllegalArgumentException} for bad text.
 *
 * @param first the first word
 * @param rest all after the spaces that follow it
 */
record Words(String first, String rest) {
  static Words of(String text) {
    int end = 0;
    while (end < text.length() && !Character.isWhitespace(text.charAt(end))) {
      end++;
    }
    return new Words(text.substring(0, end), text.substring(end).stripLeading());
  }

  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  static String memberName(String text) {
    require(Names.isName(text), quote(text) + " is not a name");
    return text;
  }

  static String typeName(String text) {
    Shape shape = Shape.parse(text);
    require(shape.is(Shape.Kind.NAMED), quote(text) + " is not a name");
    return shape.name();
  }

  static Shape knownLayout(Shape shape) {
    require(!shape.hasUnknown(), "`?` stands only for a field of a hand-written codec");
    return shape;
  }

  static long hex(String text, int digits) {
    boolean isHex = text.length() == digits && text.chars().allMatch(HexFormat::isHexDigit);
    require(isHex, "expected " + digits + " hex digits, not " + quote(text));
    return HexFormat.fromHexDigitsToLong(text);
  }

  /** A {@code u32}. */
  static long number(String text) {
    require(text.matches("[0-9]{1,10}") && Long.parseLong(text) >> 32 == 0, "expected a number, not " + quote(text));
    return Long.parseLong(text);
  }

  static String quote(String text) {
    return '"' + text.substring(0, Math.min(text.length(), 40)) + '"';
  }
}
