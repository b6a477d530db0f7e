package tuplewire.internal.lock;

import static tuplewire.internal.lock.Words.require;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/** Follows the references between versions, and checks each fingerprint against what it covers. */
final class Linker {
  /** These bound the time and the memory for a whole file. */
  private static final int MAX_REFERENCES = 2_000_000;
  private static final int MAX_NAME_BYTES = 64 << 20;

  private static final String RESTORE = "; the file was edited or badly merged, so restore it from version control";

  private final Lock lock;
  private final List<Version> versions;
  /** By name and fingerprint. */
  private final Map<String, Map<Long, Version>> index = new HashMap<>();
  private int references;
  private int nameBytes;

  Linker(Lock lock, List<Version> versions) {
    this.lock = lock;
    this.versions = versions;
  }

  void link(boolean isFormat1, Map<Header, Shape> messages) {
    versions.forEach(version -> LockParser.atLine(version.line, () -> add(version)));
    if (isFormat1) {
      Format1.inferIdentities(lock);
    }
    versions.forEach(version -> LockParser.atLine(version.line, () -> version.schema = schema(version)));
    if (isFormat1) {
      Format1.inferRoots(lock);
    }
    messages.forEach((header, root) -> {
      Schema schema = lock.schemaOf(root);
      require(
          schema != null && schema.header().equals(header), "`" + root + "` does not match its fingerprint" + RESTORE);
      schema.definitions().forEach(definition -> definition.uses().forEach(this::count));
      lock.messages.put(header, schema);
    });
  }

  private void add(Version version) {
    String name = version.definition.name();
    index.computeIfAbsent(name, absent -> new HashMap<>()).put(version.header.fingerprint(), version);
    List<Version> all = lock.types.computeIfAbsent(name, absent -> new ArrayList<>());
    require(!version.isCurrent || all.isEmpty() || !all.get(0).isCurrent, "`" + name + "` has two current versions");
    all.add(version.isCurrent ? 0 : all.size(), version);
  }

  private Schema schema(Version root) {
    String name = root.definition.name();
    Map<String, Definition> reached = new HashMap<>(Map.of(name, root.definition));
    Deque<Version> open = new ArrayDeque<>(List.of(root));
    while (!open.isEmpty()) {
      open.pop().uses.forEach((used, fingerprint) -> {
        count(used);
        if (!reached.containsKey(used)) {
          Version found = index.getOrDefault(used, Map.of()).get(fingerprint);
          if (found == null) {
            throw new IllegalArgumentException(
                "`" + name + "` needs a version of `" + used + "` that is missing" + RESTORE);
          }
          reached.put(used, found.definition);
          open.push(found);
        }
      });
    }
    Schema schema = Schema.gather(Shape.named(name), reached::get);
    boolean matches = schema != null && schema.header().equals(root.header);
    require(matches, "this version of `" + name + "` does not match its fingerprint" + RESTORE);
    return schema;
  }

  private void count(String used) {
    nameBytes += used.length();
    boolean isModest = ++references <= MAX_REFERENCES && nameBytes <= MAX_NAME_BYTES;
    require(isModest, "the types refer to one another more than any real ones do");
  }
}
