package tuplewire.internal.lock;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Variant;

/** The members that the versions of one type have had. It gives identities to those of the next version. */
final class Past {
  private final PastMembers fields;
  private final PastMembers variants;
  /** By the identity of the variant. */
  private final Map<String, PastMembers> variantFields = new HashMap<>();
  /** Counts the versions. Those that are recorded together count as one. */
  private int generation;

  Past() {
    fields = new PastMembers();
    variants = new PastMembers();
  }

  Past(Past other) {
    fields = new PastMembers(other.fields);
    variants = new PastMembers(other.variants);
    other.variantFields.forEach((identity, members) -> variantFields.put(identity, new PastMembers(members)));
    generation = other.generation;
  }

  /** Adds versions that have identities, and of which none follows another. The oldest come first. */
  void record(List<Definition> definitions) {
    generation++;
    for (Definition definition : definitions) {
      Body body = definition.body();
      if (body.kind() == Body.Kind.STRUCT) {
        fields.record(body.fields(), generation);
      } else if (body.kind() == Body.Kind.ENUM) {
        variants.record(body.variants(), generation);
        for (Variant variant : body.variants()) {
          variantFields.computeIfAbsent(variant.identity(), absent -> new PastMembers())
              .record(variant.fields(), generation);
        }
      }
    }
  }

  Definition identify(Definition definition) {
    Body body = definition.body();
    if (body.isOpaque()) {
      return definition;
    }
    PastMembers none = new PastMembers();
    List<Variant> identified = variants.identify(body.variants()).stream()
        .map(it -> it.withFields(variantFields.getOrDefault(it.identity(), none).identify(it.fields()))).toList();
    return definition.withBody(body.withMembers(fields.identify(body.fields()), identified));
  }

  /** About how many names it holds. */
  int size() {
    return fields.size() + variants.size() + variantFields.values().stream().mapToInt(PastMembers::size).sum();
  }
}
