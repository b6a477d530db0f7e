package tuplewire.internal.lock;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;

/** One version of a type in a lock file. Only the parser and the linker change it. */
public final class Version {
  final int line;
  final Header header;
  final boolean isCurrent;
  /** The fingerprint of each type that its fields mention. */
  final Map<String, Long> uses = new HashMap<>();
  /** The numbers of the updates at which it became current. */
  final SortedSet<Long> releases = new TreeSet<>();
  /** Its lines as a schema text has them. */
  final List<String> lines = new ArrayList<>();
  Definition definition;
  Schema schema;
  String renamed;
  boolean isMigrated;
  /** Whether a merge has put it beside another branch's version. */
  boolean isMerged;

  Version(int line, Header header, boolean isCurrent) {
    this.line = line;
    this.header = header;
    this.isCurrent = isCurrent;
  }

  public Header header() {
    return header;
  }

  public Definition definition() {
    return definition;
  }

  /** The type and all that it reached at the time. */
  public Schema schema() {
    return schema;
  }

  public SortedSet<Long> releases() {
    return releases;
  }

  /** The name that its type went on under, if another type has taken this one. It is null otherwise. */
  public String renamed() {
    return renamed;
  }

  /** Whether Rust reads it, or a type in it, by a migration. */
  public boolean isMigrated() {
    return isMigrated;
  }

  /** Whether it is in use: current, or merged in from a branch. */
  boolean isTip() {
    return isCurrent || isMerged;
  }

  /** Whether the two come from two branches, so that neither is the older. */
  public boolean isSiblingOf(Version other) {
    return (isMerged || other.isMerged) && isTip() && other.isTip();
  }

  /** It is -1 if the file has no numbers. */
  long firstRelease() {
    return releases.isEmpty() ? -1 : releases.first();
  }

  long lastRelease() {
    return releases.isEmpty() ? -1 : releases.last();
  }

  /** Whether it was current at some time before the other one was. */
  public boolean hasPreceded(Version other) {
    return !releases.isEmpty() && firstRelease() < other.lastRelease();
  }
}
