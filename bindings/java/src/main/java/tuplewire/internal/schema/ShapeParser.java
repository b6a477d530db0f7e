package tuplewire.internal.schema;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tuplewire.internal.schema.Shape.Kind;

/** Reads a shape back from its text. */
final class ShapeParser {
  private static final Pattern INTEGER = Pattern.compile("[ui](8|16|32|64|128)");
  private static final Map<String, Kind> PRIMITIVES =
      Map.of("bool", Kind.BOOL, "f32", Kind.F32, "f64", Kind.F64, "char", Kind.CHAR, "String", Kind.TEXT);
  private static final Map<String, Kind> COMPOSITIONS = Map.of(
      "Option", Kind.OPTION, "Vec", Kind.SEQ, "Set", Kind.SET, "Map", Kind.MAP,
      "Fixed", Kind.FIXED, "NonZero", Kind.NON_ZERO);

  private final String text;
  private int at;

  ShapeParser(String text) {
    this.text = text;
  }

  Shape whole() {
    Shape shape = shape(0);
    skipSpaces();
    if (at < text.length()) {
      throw expected("the end of the type");
    }
    return shape;
  }

  private Shape shape(int nesting) {
    if (nesting > Shape.MAX_NESTING) {
      throw new IllegalArgumentException("the type is nested more than " + Shape.MAX_NESTING + " levels deep");
    }
    if (eat('?')) {
      return Shape.of(Kind.UNKNOWN);
    }
    if (eat('(')) {
      return new Shape(Kind.TUPLE, 0, false, list(')', nesting), "");
    }
    if (eat('[')) {
      Shape item = shape(nesting + 1);
      require(';');
      long length = Long.parseUnsignedLong(word());
      require(']');
      return new Shape(Kind.ARRAY, length, false, List.of(item), "");
    }
    int start = at;
    String head = word();
    if (head.isEmpty()) {
      throw expected("a type");
    }
    if (!text.startsWith("<", at)) {
      return primitiveOrName(head);
    }
    if (COMPOSITIONS.containsKey(head)) {
      return composition(head, nesting);
    }
    skipArguments();
    return named(text.substring(start, at));
  }

  private static Shape primitiveOrName(String word) {
    if (INTEGER.matcher(word).matches()) {
      return new Shape(Kind.INT, Integer.parseInt(word.substring(1)), word.startsWith("i"), List.of(), "");
    }
    return PRIMITIVES.containsKey(word) ? Shape.of(PRIMITIVES.get(word)) : named(word);
  }

  private static Shape named(String name) {
    if (name.getBytes(StandardCharsets.UTF_8).length > Names.MAX_LENGTH) {
      throw new IllegalArgumentException("a type's name is longer than " + Names.MAX_LENGTH + " bytes");
    }
    return Shape.named(name);
  }

  private Shape composition(String head, int nesting) {
    require('<');
    Kind kind = COMPOSITIONS.get(head);
    List<Shape> parts = list('>', nesting);
    boolean isInteger = kind == Kind.FIXED || kind == Kind.NON_ZERO;
    if (parts.size() != (kind == Kind.MAP ? 2 : 1) || isInteger && !parts.get(0).is(Kind.INT)) {
      throw new IllegalArgumentException("`" + head + "` has the wrong type arguments");
    }
    return isInteger
        ? new Shape(kind, parts.get(0).size(), parts.get(0).signed(), List.of(), "")
        : new Shape(kind, 0, false, parts, "");
  }

  private List<Shape> list(char close, int nesting) {
    List<Shape> items = new ArrayList<>();
    while (!eat(close)) {
      items.add(shape(nesting + 1));
      if (!eat(',')) {
        require(close);
        break;
      }
    }
    return List.copyOf(items);
  }

  /** A named type's arguments are only part of its name. */
  private void skipArguments() {
    int open = 0;
    while (at < text.length()) {
      char c = text.charAt(at++);
      open += c == '<' ? 1 : c == '>' ? -1 : 0;
      if (open == 0) {
        return;
      }
    }
    throw new IllegalArgumentException("a `<` is never closed");
  }

  private String word() {
    skipSpaces();
    int start = at;
    while (at < text.length() && (Names.isLetter(text.charAt(at)) || text.charAt(at) == '#')) {
      at++;
    }
    return text.substring(start, at);
  }

  private boolean eat(char symbol) {
    skipSpaces();
    boolean isThere = at < text.length() && text.charAt(at) == symbol;
    at += isThere ? 1 : 0;
    return isThere;
  }

  private void require(char symbol) {
    if (!eat(symbol)) {
      throw expected("`" + symbol + "`");
    }
  }

  private void skipSpaces() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private IllegalArgumentException expected(String what) {
    String rest = text.substring(at, Math.min(text.length(), at + 24));
    return new IllegalArgumentException("expected " + what + " before \"" + rest + "\"");
  }
}
