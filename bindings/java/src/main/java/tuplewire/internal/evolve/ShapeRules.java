package tuplewire.internal.evolve;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import tuplewire.internal.evolve.Step.Sides;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Field;
import tuplewire.internal.schema.Identity;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;
import tuplewire.internal.schema.Shape.Kind;

/** The rules for the type of one field, or of a whole message. A method gives null if the two shapes do not fit. */
final class ShapeRules {
  /** Unrelated generic types can pair up in very many ways. Real versions pair up about once each. */
  private static final int MAX_PAIRS = 4 * Schema.MAX_DEFINITIONS;

  /** The most newtypes that one change puts on or takes off. */
  private static final int MAX_NEWTYPES = 8;

  private record Newtype(boolean isPutOn, Shape shape) {}

  private final Rules rules;
  private final Deque<Newtype> newtypes = new ArrayDeque<>();
  private boolean hasOtherRoot;

  ShapeRules(Rules rules) {
    this.rules = rules;
  }

  /** Whether the two roots are different types, though the one's values can be made of the other's. */
  boolean hasOtherRoot() {
    return hasOtherRoot;
  }

  /** It gives a refusal in place of null. */
  Step value(Shape was, Shape is, String path) {
    Step step = step(was, is, path);
    String fix =
        "restore the type and add a field of another name, or give the type an `alias` if it was renamed";
    return step != null ? step : rules.breaking(path, rules.wasAndIs("`" + was + "`", "`" + is + "`"), fix);
  }

  /** Passes over one of the writer's values, changing nothing. */
  Step pass(Shape shape) {
    List<Step> parts = shape.parts().stream().map(this::pass).toList();
    return switch (shape.kind()) {
      case BOOL -> new Step.Copy(1);
      case INT, NON_ZERO -> shape.bits() == Byte.SIZE ? new Step.Copy(1) : Step.Plain.VARINT;
      case FIXED -> new Step.Copy(shape.bits() / Byte.SIZE);
      case F32 -> new Step.Copy(Float.BYTES);
      case F64 -> new Step.Copy(Double.BYTES);
      case CHAR, TEXT -> Step.Plain.BLOB;
      case OPTION -> new Step.Option(parts.get(0), Sides.BOTH);
      case SEQ, SET -> counted(parts.get(0));
      case MAP -> counted(new Step.All(parts));
      case TUPLE, UNKNOWN -> new Step.All(parts);
      case ARRAY -> new Step.Items(parts.get(0), shape.size(), Sides.NEITHER);
      case NAMED -> rules.pair(rules.writer.definition(shape.name()), null, "");
    };
  }

  private Step step(Shape was, Shape is, String path) {
    boolean isOneType = was.is(Kind.NAMED) && is.is(Kind.NAMED) && isSameType(was.name(), is.name());
    Step byNewtype = isOneType ? null : newtype(was, is, path);
    hasOtherRoot |= byNewtype != null && was == rules.writer.root();
    return byNewtype != null ? byNewtype : byKind(was, is, path, isOneType);
  }

  private Step byKind(Shape was, Shape is, String path, boolean isOneType) {
    if (is.is(Kind.OPTION)) {
      Sides sides = was.is(Kind.OPTION) ? Sides.BOTH : Sides.READER;
      return wrap(step(sides == Sides.BOTH ? was.item() : was, is.item(), path), it -> new Step.Option(it, sides));
    }
    if (was.is(Kind.SET) && is.is(Kind.SET) || (was.is(Kind.SEQ) || was.is(Kind.SET)) && is.is(Kind.SEQ)) {
      return wrap(step(was.item(), is.item(), path), ShapeRules::counted);
    }
    if (was.is(Kind.ARRAY) && (is.is(Kind.SEQ) || is.is(Kind.ARRAY) && was.size() == is.size())) {
      Sides sides = is.is(Kind.SEQ) ? Sides.READER : Sides.NEITHER;
      return wrap(step(was.item(), is.item(), path), it -> new Step.Items(it, was.size(), sides));
    }
    if (was.is(is.kind()) && (is.is(Kind.MAP) || is.is(Kind.TUPLE)) && was.parts().size() == is.parts().size()) {
      return wrap(all(was.parts(), is.parts(), path), it -> is.is(Kind.MAP) ? counted(it) : it);
    }
    if (was.is(Kind.NAMED) && is.is(Kind.NAMED)) {
      Definition read = rules.reader.definition(is.name());
      return !isOneType || rules.pairs.size() > MAX_PAIRS
          ? null
          : rules.pair(rules.writer.definition(was.name()), read, read.isUserType() ? read.name() : path);
    }
    return leaf(was, is, path);
  }

  private Step leaf(Shape was, Shape is, String path) {
    if (was.equals(is) || was.is(Kind.CHAR) && is.is(Kind.TEXT)) {
      return pass(was);
    }
    // A byte, and a varint of the same sign at any width, keep their bytes.
    boolean keepsBytes = was.is(Kind.NON_ZERO) ? is.bits() == Byte.SIZE : was.is(Kind.INT) && was.bits() > Byte.SIZE;
    if (keepsBytes && is.is(Kind.INT) && was.signed() == is.signed() && is.holds(was)) {
      return pass(was);
    }
    if (Numbers.widens(was, is)) {
      return new Step.Convert(was, is);
    }
    return rules.isOlder ? narrowing(was, is, path) : null;
  }

  /** Undoes a widening, for the values that allow it. */
  private Step narrowing(Shape was, Shape is, String path) {
    if (was.is(Kind.OPTION)) {
      return wrap(step(was.item(), is, path), it -> new Step.Option(it, Sides.WRITER));
    }
    if (was.is(Kind.SEQ) && is.is(Kind.ARRAY)) {
      return wrap(step(was.item(), is.item(), path), it -> new Step.Items(it, is.size(), Sides.WRITER));
    }
    if (was.is(Kind.TEXT) && is.is(Kind.CHAR)) {
      return Step.Plain.ONE_CHARACTER;
    }
    return Numbers.widens(is, was) ? new Step.Convert(was, is) : null;
  }

  private Step all(List<Shape> was, List<Shape> is, String path) {
    List<Step> steps = new ArrayList<>();
    for (int at = 0; at < was.size(); at++) {
      Step step = step(was.get(at), is.get(at), path);
      if (step == null) {
        return null;
      }
      steps.add(step);
    }
    return new Step.All(steps);
  }

  /**
   * A newtype has the bytes of its field, so one can be put around a value, or taken off, unless both sides have it.
   */
  private Step newtype(Shape was, Shape is, String path) {
    Shape inner = content(rules.reader, is);
    boolean canPutOn = inner != null && was.names().stream().noneMatch(name -> isSameType(name, is.name()));
    Step step = canPutOn ? through(new Newtype(true, is), was, inner, path) : null;
    inner = content(rules.writer, was);
    boolean canTakeOff = inner != null && is.names().stream().noneMatch(name -> isSameType(was.name(), name));
    return step == null && canTakeOff ? through(new Newtype(false, was), inner, is, path) : step;
  }

  private Step through(Newtype change, Shape was, Shape is, String path) {
    // To do both would turn `Metres` into `Feet`.
    boolean goesOn = newtypes.stream().allMatch(open -> open.isPutOn == change.isPutOn && !open.equals(change));
    if (!goesOn || newtypes.size() == MAX_NEWTYPES) {
      return null;
    }
    int pairs = rules.pairs.size();
    newtypes.push(change);
    Step step = step(was, is, path);
    newtypes.pop();
    if (step == null) {
      rules.keepPairs(pairs);
    }
    return step;
  }

  private boolean isSameType(String written, String read) {
    return Identity.isSameType(rules.writer.definition(written), rules.reader.definition(read));
  }

  /** The shape of a user's tuple struct's only field, leaving aside markers such as {@code PhantomData}. */
  private static Shape content(Schema schema, Shape shape) {
    Definition definition = shape.is(Kind.NAMED) ? schema.definition(shape.name()) : null;
    if (definition == null || !definition.isUserType() || definition.body().kind() != Body.Kind.STRUCT) {
      return null;
    }
    List<Field> fields =
        definition.body().fields().stream().filter(it -> !it.shape().equals(Shape.UNIT)).limit(2).toList();
    return fields.size() == 1 && fields.get(0).isPositional() ? fields.get(0).shape() : null;
  }

  private static Step counted(Step item) {
    return new Step.Items(item, 0, Sides.BOTH);
  }

  private static Step wrap(Step inner, Function<Step, Step> outer) {
    return inner == null ? null : outer.apply(inner);
  }
}
