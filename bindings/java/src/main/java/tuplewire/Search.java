package tuplewire;

import java.util.List;
import tuplewire.core.ErrorKind;
import tuplewire.internal.evolve.History;
import tuplewire.internal.evolve.Resolution;
import tuplewire.internal.lock.Lineage;
import tuplewire.internal.lock.Lock;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;

/**
 * Finds how a header is read. The writer's schema is looked for in the program's lock file, then in a text that
 * describes just that header, then in all learned texts together, and last in the store.
 *
 * @param catalog the program's types
 * @param store its store, or null
 * @param header the message's
 * @param reader the type that was asked for, or null if any will do
 */
record Search(Catalog catalog, Store store, Header header, Schema reader) {
  /** {@code inStream} is what the stream that is being read says of the header, or null. */
  Conversion run(Described inStream) {
    Schema own = reader != null ? reader : catalog.byHeader.get(header);
    if (own != null && own.header().equals(header)) {
      return Conversion.by(own, null);
    }
    Described described = inStream != null ? inStream : catalog.taught.described(header);
    described = described != null || store == null ? described : store.fetched(header);
    // Only what the lock file cannot read is ever worked out from a text, so that answer can come first.
    Conversion earlier = described == null ? null : described.earlier(asker());
    return Conversion.isReadable(earlier) ? earlier : inOrder(described).orThrow();
  }

  private Conversion inOrder(Described described) {
    Conversion byLock = find(catalog.history);
    if (Conversion.isReadable(byLock)) {
      return byLock;
    }
    // After a rollback, a text knows that this version has become the newer one.
    Conversion byText = described == null ? null : byText(described);
    if (Conversion.isReadable(byText)) {
      return byText;
    }
    History all = catalog.taught.history();
    Conversion byAll = find(all);
    if (Conversion.isReadable(byAll)) {
      return byAll;
    }
    Conversion refusal = byLock != null ? byLock : byText != null ? byText : byAll;
    if (refusal != null || store == null || catalog.byHeader.containsKey(header) || all.schema(header) != null) {
      return refusal != null ? refusal : unknown(all, "");
    }
    Described fetched = store.fetch(header);
    return fetched != null ? byText(fetched) : unknown(all, "; the schema store lacks it");
  }

  private Conversion byText(Described described) {
    return described.conversion(asker(), () -> {
      History history = catalog.history.with(List.of(new Lineage(Lock.parse(described.text))));
      Conversion found = find(history);
      return found != null ? found : unknown(history, "");
    });
  }

  /** It is null if the header is not known to be a version of the reader. */
  private Conversion find(History history) {
    Schema found = reader != null ? reader : history.readerOf(header, catalog.bindings.keySet());
    Resolution resolution = found == null ? null : history.resolve(header, found);
    if (resolution == null) {
      return null;
    }
    return resolution.plan() != null
        ? Conversion.by(found, resolution.plan())
        : Conversion.refused(ErrorKind.INCOMPATIBLE, resolution.refusal());
  }

  private Conversion unknown(History history, String remark) {
    Schema writer = catalog.byHeader.containsKey(header) ? catalog.byHeader.get(header) : history.schema(header);
    Schema withItsId =
        catalog.bindings.keySet().stream().filter(it -> it.header().id() == header.id()).findFirst().orElse(null);
    Schema asked = reader != null ? reader : withItsId;
    Schema named = writer != null ? writer : withItsId;
    String held = named != null ? "`" + named.root() + "`" : "an unknown type";
    if (asked == null) {
      return Conversion.refused(ErrorKind.UNKNOWN_TYPE, "the message holds " + held + " (" + header
          + "), for which no class was generated; generate the classes from the writer's lock file" + remark);
    }
    if (asked.header().id() == header.id() && writer == null) {
      return Conversion.refused(
          ErrorKind.UNKNOWN_SCHEMA,
          "the message holds a version of " + held + " with the fingerprint " + header.fingerprintText()
              + ", and this program's is " + asked.header().fingerprintText() + "; generate the classes "
              + "from the writer's lock file, `learn` that file, or give the writer and the reader one schema store"
              + remark);
    }
    return Conversion.refused(
        ErrorKind.TYPE_MISMATCH,
        "the message holds " + held + " (" + header + "), and not this `" + asked.root() + "`" + remark);
  }

  private Object asker() {
    return reader != null ? reader : catalog;
  }
}
