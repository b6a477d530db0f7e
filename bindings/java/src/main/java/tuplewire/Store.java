package tuplewire;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.SchemaStore;
import tuplewire.internal.schema.Header;

/** A schema store, and how it is spared. One thread asks at a time, and one publishes. */
final class Store {
  /** The most headers for which it is remembered that the store lacked them, or that it has been given them. */
  private static final int MAX_REMEMBERED = 4096;

  /** Damaged messages can each have another header. */
  private static final int MISSES_PER_SECOND = 100;

  private static final long SECOND = 1_000_000_000;
  private static final long FIRST_PAUSE = SECOND / 50;
  private static final long LONGEST_PAUSE = 2 * SECOND;

  private final SchemaStore store;
  /** In nanoseconds. */
  private final LongSupplier clock;
  private final Backoff asking = new Backoff();
  private final Backoff publishing = new Backoff();
  private final Set<Header> published = ConcurrentHashMap.newKeySet();
  private final Map<Header, Backoff> misses = new HashMap<>();
  /** The oldest answers make room, since the store can be asked again. */
  private final Map<Header, Described> fetched = new ConcurrentHashMap<>();
  private final Deque<Described> oldestFirst = new ArrayDeque<>();
  private long memory;
  private int recentMisses;
  private long startOfSecond;

  Store(SchemaStore store, LongSupplier clock) {
    this.store = store;
    this.clock = clock;
  }

  /** It is null unless the store has answered for this header. */
  Described fetched(Header header) {
    return fetched.get(header);
  }

  /** It is null if the store lacks the header. */
  Described fetch(Header header) {
    synchronized (asking) {
      Backoff miss = misses.get(header);
      if (!fetched.containsKey(header) && (miss == null || !miss.isPausing())) {
        miss = ask(header);
      }
      if (miss != null && miss.cause != null) {
        // The message itself may be sound, so this must not look like a reason to skip it.
        throw unavailable("the schema store has a text under `" + header.key() + "` that cannot be used: "
            + miss.cause.getMessage() + "; restore it, or restart the writer, which stores it again", null);
      }
      return fetched.get(header);
    }
  }

  boolean hasPublished(Header header) {
    return published.contains(header);
  }

  /** A text that came with a {@code Value} may be anything, and would replace a good one. */
  void publish(Header header, String text) {
    synchronized (publishing) {
      if (published.contains(header)) {
        return;
      }
      Described.verified(header, text);
      publishing.call("the schema store must have a schema before its first message", () -> {
        store.put(header.key(), text);
        return null;
      });
      if (published.size() == MAX_REMEMBERED) {
        published.clear();
      }
      published.add(header);
    }
  }

  /** Keeps the answer and gives null, or gives what is noted of the miss. */
  private Backoff ask(Header header) {
    String need = "the schema store is needed for a message (" + header + ")";
    if (recentMisses >= MISSES_PER_SECOND && clock.getAsLong() - startOfSecond < SECOND) {
      throw unavailable(
          need + ", and has been asked for too many unknown headers in this second; try again later", null);
    }
    Optional<String> text = asking.call(need, () -> store.get(header.key()));
    CodecException fault = null;
    try {
      if (text.isPresent()) {
        keep(Described.verified(header, text.get()));
        misses.remove(header);
        return null;
      }
    } catch (CodecException why) {
      fault = why;
    }
    if (recentMisses++ == 0 || clock.getAsLong() - startOfSecond >= SECOND) {
      recentMisses = 1;
      startOfSecond = clock.getAsLong();
    }
    if (misses.size() == MAX_REMEMBERED) {
      misses.clear();
    }
    Backoff miss = misses.computeIfAbsent(header, absent -> new Backoff());
    miss.fail(fault);
    return miss;
  }

  private void keep(Described described) {
    if (described.memory > Described.MAX_MEMORY) {
      throw new CodecException(ErrorKind.LIMIT, "it would take more than 64 MiB");
    }
    for (memory += described.memory; memory > Described.MAX_MEMORY; ) {
      memory -= fetched.remove(oldestFirst.remove().header).memory;
    }
    fetched.put(described.header, described);
    oldestFirst.add(described);
  }

  private static CodecException unavailable(String reason, Exception cause) {
    return new CodecException(ErrorKind.UNAVAILABLE, reason, cause);
  }

  private interface Call<T> {
    T run() throws IOException;
  }

  /** After the first failure the next try may come at once. Each further failure doubles the pause. */
  private final class Backoff {
    private Exception cause;
    private long failedAt;
    private long pause;
    private long nextPause;

    boolean isPausing() {
      return pause > 0 && clock.getAsLong() - failedAt < pause;
    }

    void fail(Exception why) {
      cause = why;
      failedAt = clock.getAsLong();
      pause = nextPause;
      nextPause = Math.min(Math.max(2 * nextPause, FIRST_PAUSE), LONGEST_PAUSE);
    }

    /** The last failure stands as the answer during the pause after it. */
    <T> T call(String need, Call<T> call) {
      if (!isPausing()) {
        try {
          T answer = call.run();
          pause = 0;
          nextPause = 0;
          return answer;
        } catch (IOException why) {
          fail(why);
        }
      }
      throw unavailable(
          need + ", and fails: " + cause.getMessage() + "; keep the message, and try it again later", cause);
    }
  }
}
