package tuplewire.internal.lock;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tuplewire.internal.lock.Pairing.Members;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Member;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Variant;

/**
 * Gives the members in a writer's file the identities that they have in ours, since one means nothing outside its
 * file.
 */
public final class Translation {
  /** One version. {@code twin} is the other file's record of it, or null. */
  private record Entry(Body body, Body twin, boolean isOpen) {}

  private final Pairing fields;
  private final Pairing variants;
  /** By our identity of the variant. */
  private final Map<String, Pairing> variantFields = new HashMap<>();

  /** Translates one family, whose versions come newest first. */
  private Translation(List<Entry> ours, List<Entry> theirs) {
    fields = new Pairing(members(ours, Body::fields), members(theirs, Body::fields));
    variants = new Pairing(members(ours, Body::variants), members(theirs, Body::variants));
    Map<String, List<Members>> ourFields = fieldsByVariant(ours, identity -> identity);
    fieldsByVariant(theirs, variants::translate).forEach((variant, theirFields) ->
        variantFields.put(variant, new Pairing(ourFields.getOrDefault(variant, List.of()), theirFields)));
  }

  /** The writer's schema, which {@code learned} records, with the identities of {@code own}. */
  public static Schema ofWriter(Lineage own, Schema reader, Lineage learned, Schema writer) {
    Lock ours = Excerpt.of(own, reader);
    Lock theirs = Excerpt.of(learned, writer);
    Families families = new Families(ours, theirs);
    Map<String, List<Entry>> ourFamilies = byFamily(ours, theirs, families);
    Map<String, Translation> translations = new HashMap<>();
    byFamily(theirs, ours, families).forEach((family, entries) -> {
      if (ourFamilies.containsKey(family)) {
        translations.put(family, new Translation(ourFamilies.get(family), entries));
      }
    });
    return learned.asWriter(writer).map(definition -> {
      Translation translation = translations.get(families.of(definition.name()));
      return translation == null || definition.body().isOpaque() ? definition : translation.translate(definition);
    });
  }

  private Definition translate(Definition theirs) {
    Pairing none = new Pairing(List.of(), List.of());
    List<Variant> translated = theirs.body().variants().stream().map(variants::translate).map(variant -> {
      Pairing pairing = variantFields.getOrDefault(variant.identity(), none);
      return variant.withFields(variant.fields().stream().map(pairing::translate).toList());
    }).toList();
    return theirs.withBody(
        theirs.body().withMembers(theirs.body().fields().stream().map(fields::translate).toList(), translated));
  }

  private static Map<String, List<Entry>> byFamily(Lock lock, Lock other, Families families) {
    Comparator<Version> newestFirst = Comparator.<Version, Boolean>comparing(it -> !it.isTip())
        .thenComparing(it -> it.isMerged).thenComparing(it -> -it.lastRelease());
    Map<String, List<Entry>> grouped = new HashMap<>();
    lock.versions().sorted(newestFirst).forEach(version -> {
      Definition own = version.definition;
      Version found = other.version(own.name(), version.header);
      // A header alone can be forged.
      Body twin = found != null && found.definition.toString().equals(own.toString()) ? found.definition.body() : null;
      grouped.computeIfAbsent(families.of(own.name()), absent -> new ArrayList<>())
          .add(new Entry(own.body(), twin, twin == null && version.isTip()));
    });
    // After a shared version, a member that a side has removed stays removed. Without one, names are all there is.
    grouped.values().stream().filter(entries -> entries.stream().allMatch(entry -> entry.twin == null))
        .forEach(entries -> entries.replaceAll(entry -> new Entry(entry.body, null, true)));
    return grouped;
  }

  private static List<Members> members(List<Entry> entries, Function<Body, List<? extends Member<?>>> of) {
    return entries.stream().filter(it -> !it.body.isOpaque())
        .map(it -> new Members(of.apply(it.body), it.twin == null ? null : of.apply(it.twin), it.isOpen)).toList();
  }

  private static Map<String, List<Members>> fieldsByVariant(List<Entry> entries, UnaryOperator<String> ourIdentity) {
    Map<String, List<Members>> lists = new HashMap<>();
    for (Entry entry : entries) {
      for (int index = 0; index < entry.body.variants().size(); index++) {
        Variant variant = entry.body.variants().get(index);
        String identity = ourIdentity.apply(variant.identity());
        Variant twin = entry.twin == null ? null : entry.twin.variants().get(index);
        boolean isShared = twin != null && twin.identity().equals(identity);
        lists.computeIfAbsent(identity, absent -> new ArrayList<>())
            .add(new Members(variant.fields(), isShared ? twin.fields() : null, entry.isOpen));
      }
    }
    return lists;
  }
}
