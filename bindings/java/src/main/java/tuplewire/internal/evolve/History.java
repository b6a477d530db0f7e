package tuplewire.internal.evolve;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import tuplewire.internal.lock.Lineage;
import tuplewire.internal.lock.Lock;
import tuplewire.internal.lock.Translation;
import tuplewire.internal.lock.Version;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Names;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/** What the program's own lock file and some learned texts know of the writers of messages. Null means unknown. */
public final class History {
  /** How many digests it may hash to find the versions of compositions: enough for five types of 17 versions each. */
  private static final long MAX_DIGESTS = 1 << 24;

  /** Only the headers that the history knows get into {@code plans}, so input cannot fill it. */
  private record Writers(Roots own, Map<Header, Resolution> plans) {}

  /** The program's own comes first. */
  private final List<Lineage> lineages;
  private final Losses losses;
  private final Map<Header, Schema> versions = new HashMap<>();
  private final AtomicLong effort = new AtomicLong(MAX_DIGESTS);
  private final Map<Schema, Writers> writers = new ConcurrentHashMap<>();
  private final Map<Header, Schema> readers = new ConcurrentHashMap<>();
  private Roots compositions;

  public History(List<Lineage> lineages, Losses losses) {
    this.lineages = lineages;
    this.losses = losses;
    locks().forEach(lock -> versions.putAll(lock.messages()));
    locks().flatMap(Lock::versions).forEach(version -> versions.put(version.header(), version.schema()));
  }

  /** The program's own file, and these texts. */
  public History with(List<Lineage> learned) {
    return new History(Stream.concat(Stream.of(lineages.get(0)), learned.stream()).toList(), losses);
  }

  /** The schema that has this header, if it is a version of a type or a composition in the files. */
  public Schema schema(Header header) {
    Roots.Found found = versions.containsKey(header) ? null : compositions().find(header);
    return found == null ? versions.get(header) : found.schema();
  }

  /** How the reader gets the messages of a header that is a version of its type. */
  public Resolution resolve(Header header, Schema reader) {
    Writers known = writers.computeIfAbsent(reader, absent -> new Writers(
        new Roots(List.of(reader.root()), lineages, name -> definedBy(reader, name), effort),
        new ConcurrentHashMap<>()));
    Resolution resolution = known.plans.get(header);
    return resolution != null ? resolution
                              : known.plans.computeIfAbsent(header, absent -> compile(header, reader, known.own));
  }

  /**
   * The type that another version's messages belong to. Of several, it is the one with its ID, then the one that the
   * lock file names as its heir, then the one that is most like it.
   */
  public Schema readerOf(Header header, Collection<Schema> candidates) {
    Schema known = readers.get(header);
    return known != null ? known : readers.computeIfAbsent(header, absent -> {
      Schema writer = schema(header);
      List<Shape> heirs = writer == null ? List.of() : heirs(writer.root());
      return candidates.stream()
          .filter(it -> writer != null || it.rootDefinition() == null || !it.rootDefinition().isUserType())
          .filter(
              it -> (it.header().id() == header.id() || own().isRegistered(it.root())) && resolve(header, it) != null)
          .min(Comparator.<Schema, Boolean>comparing(it -> it.header().id() != header.id())
                   .thenComparing(it -> Integer.toUnsignedLong(heirs.indexOf(it.root())))
                   .thenComparing(it -> resolve(header, it).plan() == null)
                   .thenComparing(it -> writer == null ? 0 : Distance.between(writer.root(), it.root()))
                   .thenComparing(it -> it.root().toString(), Names.ORDER))
          .orElse(null);
    });
  }

  private Resolution compile(Header header, Schema reader, Roots own) {
    if (isNamesake(header, reader)) {
      return null;
    }
    Roots.Found found = own.find(header);
    Schema writer = found != null ? found.schema() : replacedComposition(header, reader);
    if (writer == null) {
      return null;
    }
    // The rules alone might read it too, and would give another value than Rust's.
    if (isMigrated(writer)) {
      String refusal = "the message holds a version of `" + writer.root() + "` (" + header
          + ") that needs a migration, "
          + "which only Rust can run; have a Rust program read it and write it again";
      return new Resolution(null, refusal, true);
    }
    return byTheRules(writer, reader, found != null);
  }

  /**
   * Identities mean nothing outside their file, so one file decides: the last of those that know most of both sides.
   */
  private Resolution byTheRules(Schema writer, Schema reader, boolean isOwnType) {
    Lineage own = lineages.get(0);
    Comparator<Lineage> rank =
        Comparator.<Lineage, Long>comparing(it -> it.known(writer)).thenComparing(it -> it.known(reader));
    Lineage best = lineages.stream().reduce((a, b) -> rank.compare(a, b) > 0 ? a : b).orElseThrow();
    // A writer on another branch, or without a lock file, lacks the reader's version.
    boolean lacksReader = own.known(reader) > best.known(reader);
    Schema written = lacksReader ? Translation.ofWriter(own, reader, best, writer) : best.asWriter(writer);
    Schema read = (lacksReader ? own : best).asReader(reader);
    boolean isOlder = !lacksReader && Age.isOlder(best, writer, reader);

    Resolution resolution = Resolution.of(written, read, isOlder, losses);
    boolean fits = isOwnType || resolution.rootsFit();
    // A schema that arrives at run time is most often the newer one, though no lock file says so.
    if ((!fits || resolution.plan() == null) && best != own && !isOlder) {
      Resolution asOlder = Resolution.of(written, read, true, losses);
      if (asOlder.plan() != null && (isOwnType || asOlder.rootsFit())) {
        return asOlder;
      }
    }
    return fits ? resolution : null;
  }

  /** A composition has no name to know it by, so the reader stands for any that is not in use beside it. */
  private Schema replacedComposition(Header header, Schema reader) {
    Roots.Found found = compositions().find(header);
    if (found == null || found.root() == null || own().isRegistered(found.root())) {
      return null;
    }
    boolean areBothCurrent =
        locks().anyMatch(it -> it.hasComposition(found.root()) && it.hasComposition(reader.root()));
    return areBothCurrent || crossesNamespaces(found.schema(), reader) ? null : found.schema();
  }

  /** Whether the writer holds a type that went on in another namespace than its namesakes in the reader. */
  private boolean crossesNamespaces(Schema writer, Schema reader) {
    return writer.definitions().stream().anyMatch(written -> {
      String plain = Names.head(written.name());
      return reader.definitions().stream().filter(namesake -> Lineage.hasMovedFrom(namesake, plain))
          .flatMap(namesake -> lineages.stream().filter(lineage -> lineage.recorded(written, writer) != null)
              .map(lineage -> lineage.cameLater(namesake, plain)))
          .reduce(Boolean::logicalAnd).orElse(false);
    });
  }

  /** Whether the message is of another type that has or had the reader's name. */
  private boolean isNamesake(Header header, Schema reader) {
    Definition definition = reader.rootDefinition();
    if (definition == null || !versions.containsKey(header) || !versions.get(header).root().equals(reader.root())) {
      return false;
    }
    String theirs = renamed(definition.name(), header);
    String ours = renamed(definition.name(), reader.header());
    return !Objects.equals(theirs, ours) && !definition.aliases().contains(Names.head(theirs != null ? theirs : ours));
  }

  private String renamed(String name, Header header) {
    return locks().map(lock -> lock.version(name, header)).filter(Objects::nonNull).map(Version::renamed)
        .filter(Objects::nonNull).findFirst().orElse(null);
  }

  /** Whether the program's own file says that a migration reads this schema, or a part of it. */
  private boolean isMigrated(Schema schema) {
    Deque<String> open = new ArrayDeque<>(schema.root().names());
    Set<String> seen = new HashSet<>();
    while (!open.isEmpty()) {
      Definition definition = schema.definition(open.pop());
      Version version = own().version(definition.name(), schema.part(Shape.named(definition.name())).header());
      if (version != null && version.isMigrated()) {
        return true;
      }
      // A mark on a recorded version would cover its parts.
      if (version == null || !definition.isUserType()) {
        definition.uses().stream().filter(seen::add).forEach(open::push);
      }
    }
    return false;
  }

  /** What replaced the root, then what replaced that, and so on. */
  private List<Shape> heirs(Shape root) {
    List<Shape> heirs = new ArrayList<>();
    Set<Shape> seen = new HashSet<>();
    for (Shape heir = heirOf(root); heir != null && seen.add(heir); heir = heirOf(heir)) {
      heirs.add(heir);
    }
    return heirs;
  }

  private Shape heirOf(Shape root) {
    return locks().map(lock -> lock.heirOf(root)).filter(Objects::nonNull).findFirst().orElse(null);
  }

  private synchronized Roots compositions() {
    if (compositions == null) {
      compositions = new Roots(locks().flatMap(Lock::roots).distinct().toList(), lineages, this::newest, effort);
    }
    return compositions;
  }

  private Schema definedBy(Schema reader, String name) {
    return reader.definition(name) != null ? reader.part(Shape.named(name)) : newest(name);
  }

  private Schema newest(String name) {
    return locks().flatMap(lock -> lock.versionsOf(name).stream()).findFirst().map(Version::schema).orElse(null);
  }

  private Lock own() {
    return lineages.get(0).lock();
  }

  private Stream<Lock> locks() {
    return lineages.stream().map(Lineage::lock);
  }
}
