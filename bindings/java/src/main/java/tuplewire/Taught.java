package tuplewire;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.internal.evolve.History;
import tuplewire.internal.lock.Lineage;
import tuplewire.internal.lock.Lock;
import tuplewire.internal.lock.Version;
import tuplewire.internal.schema.Header;

/** What was given to {@link Schemas#learn}. */
final class Taught {
  /** None of it can be forgotten. */
  private static final long MAX_MEMORY = 256 << 20;

  /** A parsed text takes up to this many times its size, apart from its schemas. */
  private static final int PARSED_PER_CHARACTER = 16;

  private final History own;
  private final Set<String> texts = new HashSet<>();
  private final List<Lineage> lineages = new ArrayList<>();
  /** The schemas that the texts were written to describe. */
  private final Map<Header, Described> described = new ConcurrentHashMap<>();
  /** It is made when a header needs it. */
  private volatile History all;
  private long memory;

  Taught(History own) {
    this.own = own;
    all = own;
  }

  synchronized void learn(String text) {
    if (texts.contains(text)) {
      return;
    }
    Lock lock = Lock.parse(text);
    long needed = (long) text.length() * PARSED_PER_CHARACTER
        + Stream.concat(lock.versions().map(Version::schema), lock.messages().values().stream())
            .mapToLong(Described::memoryOf).sum();
    if (memory + needed > MAX_MEMORY) {
      String reason =
          "no more than 256 MiB of schemas can be learned; use a schema store, whose answers can be forgotten";
      throw new CodecException(ErrorKind.LIMIT, reason);
    }
    memory += needed;
    texts.add(text);
    lineages.add(new Lineage(lock));
    lock.messages().forEach((header, schema) -> described.put(header, new Described(schema, text)));
    all = null;
  }

  /** It is null unless a text was written for just this header. */
  Described described(Header header) {
    return described.get(header);
  }

  /** The program's own history, with all the texts. */
  History history() {
    History known = all;
    return known != null ? known : make();
  }

  private synchronized History make() {
    if (all == null) {
      all = own.with(lineages);
    }
    return all;
  }
}
