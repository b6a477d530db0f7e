package tuplewire.internal.schema;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a named type holds.
 *
 * @param kind which of the other components mean anything
 * @param fields those of a struct, or those that a hand-written codec carries
 * @param variants those of an enum
 * @param subject the name of the type whose values it describes
 * @param codec the codec of an opaque body
 * @param version that of a hand-written codec
 */
public record Body(Kind kind, List<Field> fields, List<Variant> variants, String subject, String codec, long version) {
  /** {@code UNGUARDED} is hand-written, with no list of fields. */
  public enum Kind { STRUCT, ENUM, FALLBACK, HAND_WRITTEN, UNGUARDED }

  public boolean isOpaque() {
    return kind != Kind.STRUCT && kind != Kind.ENUM;
  }

  /** Every field, in whatever variant. */
  public Stream<Field> allFields() {
    return Stream.concat(fields.stream(), variants.stream().flatMap(variant -> variant.fields().stream()));
  }

  public Body withMembers(List<Field> otherFields, List<Variant> otherVariants) {
    return new Body(kind, otherFields, otherVariants, subject, codec, version);
  }

  public Body withEachField(UnaryOperator<Field> change) {
    UnaryOperator<List<Field>> all = list -> list.stream().map(change).toList();
    return withMembers(all.apply(fields), variants.stream().map(it -> it.withFields(all.apply(it.fields()))).toList());
  }

  /** This text is part of the wire format: fingerprints are hashed from it. */
  String text(String name) {
    return switch (kind) {
      case STRUCT -> "struct " + name + braced(fields);
      case ENUM -> "enum " + name + braced(variants);
      case FALLBACK -> "fallback " + name + " by " + codec;
      case HAND_WRITTEN -> "hand-written " + name + " by " + codec + " version " + version + braced(fields);
      case UNGUARDED -> "hand-written " + name + " by " + codec + " version " + version;
    };
  }

  static String braced(List<?> items) {
    return items.stream().map(item -> " " + item).collect(Collectors.joining(",", " {", " }"));
  }
}
