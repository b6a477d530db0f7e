package tuplewire.internal.lock;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Identity;
import tuplewire.internal.schema.Names;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/** Finds all versions of one type in a lock file, under whatever names it has had. */
public final class Lineage {
  private final Lock lock;
  /** The names of the types, under each name without type arguments and under each alias. */
  private final Map<String, Set<String>> names = new HashMap<>();

  public Lineage(Lock lock) {
    this.lock = lock;
    lock.versions().map(Version::definition).forEach(definition -> definition.knownAs()
        .forEach(knownAs -> names.computeIfAbsent(knownAs, absent -> new LinkedHashSet<>()).add(definition.name())));
  }

  public Lock lock() {
    return lock;
  }

  /** The versions of the type that the definition is a version of, newest first. */
  public List<Version> versions(Definition definition) {
    record Ranked(long release, boolean isRetired, boolean isOtherName, int aliases, int position, Version version) {}
    List<Ranked> ranked = new ArrayList<>();
    definition.knownAs().stream().flatMap(this::typesKnownAs).distinct().sorted(Names.ORDER)
        .filter(name -> !isOfAnotherNamespace(name, definition)).forEach(name -> {
          List<Version> all = lock.types.get(name);
          boolean isRetired = !all.get(0).isCurrent;
          boolean isOtherName = !isRetired && !name.equals(definition.name());
          // Without release numbers, the name that came later is the one with more aliases.
          int aliases = all.get(0).definition.aliases().size();
          for (int position = 0; position < all.size(); position++) {
            Version it = all.get(position);
            if (Identity.isSameType(it.definition, definition)) {
              long release = it.isCurrent ? Long.MAX_VALUE : it.lastRelease();
              ranked.add(new Ranked(release, isRetired, isOtherName, aliases, position, it));
            }
          }
        });
    ranked.sort(Comparator.comparing(Ranked::release).reversed().thenComparing(Ranked::isRetired)
        .thenComparing(Ranked::isOtherName).thenComparing(it -> -it.aliases).thenComparing(Ranked::position));
    return ranked.stream().map(Ranked::version).toList();
  }

  /** The record of a definition that occurs in the schema, or null. */
  public Version recorded(Definition definition, Schema schema) {
    String name = definition.name();
    List<Version> alike =
        lock.versionsOf(name).stream().filter(it -> it.definition.digest() == definition.digest()).toList();
    Version exact = alike.size() > 1 ? lock.version(name, schema.part(Shape.named(name)).header()) : null;
    return exact != null || alike.isEmpty() ? exact : alike.get(0);
  }

  /** How many of the types in the schema the file has in that version. */
  public long known(Schema schema) {
    return schema.definitions().stream().filter(definition -> recorded(definition, schema) != null).count();
  }

  /** A reader's schema with the identities that this file gives it, whether or not it records that version. */
  public Schema asReader(Schema schema) {
    return schema.map(definition -> identify(definition, recorded(definition, schema)));
  }

  /** A writer's schema with the identities that this file records, and with none where it has no record. */
  public Schema asWriter(Schema schema) {
    return schema.map(definition -> {
      Version version = recorded(definition, schema);
      return version == null ? definition.withoutIdentities() : version.definition;
    });
  }

  /** Whether the definition has moved from the name {@code plain} into a namespace, after another type had. */
  public boolean cameLater(Definition definition, String plain) {
    if (!hasMovedFrom(definition, plain)) {
      return false;
    }
    List<String> own = definition.knownAs();
    Comparator<Version> byAge = Comparator.comparing(Version::firstRelease);
    return typesKnownAs(plain).flatMap(name -> lock.types.get(name).stream())
        .filter(version -> hasMovedFrom(version.definition, plain))
        .min(byAge.thenComparing(version -> !own.contains(Names.head(version.definition.name()))))
        .filter(first -> !own.contains(Names.head(first.definition.name()))).isPresent();
  }

  /** Whether it is the type of this name in a namespace, and says by an alias that it had the name without one. */
  public static boolean hasMovedFrom(Definition definition, String plain) {
    return Names.isInNamespace(Names.head(definition.name()), plain) && definition.aliases().contains(plain);
  }

  /** Each crate's {@code Created} has the alias {@code Created}. This file's belongs to the one that came first. */
  private boolean isOfAnotherNamespace(String name, Definition definition) {
    return cameLater(definition, Names.head(name))
        || lock.types.get(name).stream().anyMatch(it -> cameLater(it.definition, Names.head(definition.name())));
  }

  private Stream<String> typesKnownAs(String name) {
    return names.getOrDefault(name, Set.of()).stream();
  }

  private Definition identify(Definition definition, Version own) {
    List<Version> oldestFirst = new ArrayList<>(versions(definition));
    Collections.reverse(oldestFirst);
    boolean isForked = oldestFirst.stream().anyMatch(version -> version.isMerged);
    Past past = new Past();
    List<Definition> tips = new ArrayList<>();
    for (Version version : oldestFirst) {
      if (isForked && version.isTip()) {
        tips.add(version.definition);
      } else {
        past.record(List.of(version.definition));
      }
    }
    past.record(tips);
    if (own != null) {
      past.record(List.of(own.definition));
    }
    return past.identify(definition);
  }
}
