package tuplewire.internal.evolve;

import java.util.List;
import java.util.stream.IntStream;
import tuplewire.internal.schema.Names;
import tuplewire.internal.schema.Shape;
import tuplewire.internal.schema.Shape.Kind;

/**
 * How large an edit leads from one shape to another. Of several types that fit, the nearest is taken to be the heir.
 */
final class Distance {
  private static final int OTHER_KIND = 8;
  private static final int UNRELATED = 32;

  private Distance() {}

  static int between(Shape a, Shape b) {
    int kinds = a.is(b.kind()) ? 0 : OTHER_KIND;
    if (a.equals(b)) {
      return 0;
    }
    if (a.isInteger() && b.isInteger()) {
      int widths = Math.abs(Integer.numberOfTrailingZeros(a.bits()) - Integer.numberOfTrailingZeros(b.bits()));
      return kinds + widths + (a.signed() == b.signed() ? 0 : OTHER_KIND);
    }
    if (kinds > 0 && (a.is(Kind.OPTION) || b.is(Kind.OPTION))) {
      return kinds + (a.is(Kind.OPTION) ? between(a.item(), b) : between(b.item(), a));
    }
    if (a.is(Kind.NAMED) && b.is(Kind.NAMED)) {
      return (Names.head(a.name()).equals(Names.head(b.name())) ? 0 : 1) + ofParts(a.arguments(), b.arguments());
    }
    return a.parts().isEmpty() || b.parts().isEmpty() ? UNRELATED : kinds + ofParts(a.parts(), b.parts());
  }

  private static int ofParts(List<Shape> a, List<Shape> b) {
    return IntStream.range(0, Math.min(a.size(), b.size())).map(at -> between(a.get(at), b.get(at))).sum();
  }
}
