package tuplewire.internal.evolve;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the data that lossy changes drop, and warns once of each field or variant. */
public final class Losses {
  /** A learned schema can name any number of fields. Those beyond this many share one counter. */
  private static final int MAX_COUNTERS = 4096;

  private final Map<String, Loss> counters = new ConcurrentHashMap<>();

  record Loss(String path, AtomicLong count) {
    void record() {
      if (count.getAndIncrement() == 0) {
        String warning = "dropping `" + path + "`, which a message has and this program lacks";
        System.getLogger("tuplewire").log(System.Logger.Level.WARNING, warning);
      }
    }
  }

  public SortedMap<String, Long> counts() {
    SortedMap<String, Long> counts = new TreeMap<>();
    counters.values().stream().filter(it -> it.count.get() > 0).forEach(it -> counts.put(it.path, it.count.get()));
    return counts;
  }

  Loss counter(String path) {
    boolean hasRoom = counters.size() < MAX_COUNTERS || counters.containsKey(path);
    return counters.computeIfAbsent(hasRoom ? path : "<further fields>", it -> new Loss(it, new AtomicLong()));
  }
}
