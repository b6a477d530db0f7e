package tuplewire;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tuplewire.generated.Binding;
import tuplewire.internal.evolve.History;
import tuplewire.internal.evolve.Losses;
import tuplewire.internal.lock.Excerpt;
import tuplewire.internal.lock.Lineage;
import tuplewire.internal.lock.Lock;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;
import tuplewire.internal.schema.Shape;

/** The types of one generated package, with its lock file and all that it has learned. Its {@link Schemas} share it. */
final class Catalog {
  final Map<Schema, Binding<?>> bindings = new LinkedHashMap<>();
  final Map<Header, Schema> byHeader = new HashMap<>();
  final Losses losses = new Losses();
  final History history;
  final Taught taught;
  private final Lineage own;
  private final Map<Shape, Schema> byRoot = new HashMap<>();
  private final Map<Header, String> texts = new ConcurrentHashMap<>();
  /** The last text that came with a {@code Value}, which the next one most likely has too. */
  private volatile Described lastOfValue;

  Catalog(String lock, Binding<?>... all) {
    own = new Lineage(Lock.parse(lock));
    history = new History(List.of(own), losses);
    taught = new Taught(history);
    for (Binding<?> binding : all) {
      Schema schema = own.lock().schemaOf(Shape.parse(binding.shape()));
      if (byRoot.putIfAbsent(schema.root(), schema) == null) {
        byHeader.put(schema.header(), schema);
        bindings.put(schema, binding);
      }
    }
  }

  /** Whether a body of the schema in this text can hold a {@code Value}. A hand-written one always can. */
  static boolean mayHoldValues(String text) {
    return text.contains("tuplewire.Value") || text.contains(" hand-written ") || text.contains(" unguarded ");
  }

  Schema schemaOf(Shape root) {
    return byRoot.get(root);
  }

  /** The text that came with a {@code Value}, once it is verified. It is null if there is none, or none is needed. */
  Described cameWith(Header header, String text) {
    if (text == null || byHeader.containsKey(header)) {
      return null;
    }
    Described last = lastOfValue;
    if (last == null || !last.header.equals(header) || !last.text.equals(text)) {
      last = Described.verified(header, text);
      lastOfValue = last;
    }
    return last;
  }

  /** The text of a version that the lock file has or that was learned, or else null. */
  String text(Header header) {
    String text = texts.computeIfAbsent(header, absent -> {
      Schema schema = byHeader.containsKey(header) ? byHeader.get(header) : history.schema(header);
      return schema == null ? null : Excerpt.text(own, schema);
    });
    Described described = text == null ? taught.described(header) : null;
    return described == null ? text : described.text;
  }
}
