package tuplewire;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import tuplewire.core.Bytes;
import tuplewire.core.CodecException;
import tuplewire.core.Limits;
import tuplewire.core.Value;
import tuplewire.generated.Binding;
import tuplewire.generated.Budget;
import tuplewire.generated.Input;
import tuplewire.generated.Output;
import tuplewire.internal.evolve.Plan;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Schema;

/**
 * Encodes and decodes the messages of one type. Any number of threads may use it. Its methods throw
 * {@link CodecException}.
 *
 * <pre>{@code
 * Codec<Order> codec = Order.CODEC;
 * byte[] message = codec.encode(order);
 * Order read = codec.decode(message);
 * }</pre>
 *
 * @param <T> the type in Java
 */
public final class Codec<T> {
  /** A buffer that grew past this is freed, not kept for the thread's next message. */
  private static final int KEPT_BYTES = 1 << 20;

  private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

  final Schema schema;
  private final Schemas schemas;
  private final Binding<T> binding;
  private final Limits limits;
  private final byte[] header;
  private volatile boolean isPublished;

  Codec(Schemas schemas, Schema schema, Binding<T> binding) {
    this.schemas = schemas;
    this.schema = schema;
    this.binding = binding;
    limits = schemas.limits();
    header = schema.header().toBytes();
  }

  /** Encodes a value as a message. It refuses one that does not fit the Rust type. */
  public byte[] encode(T value) {
    Scratch scratch = SCRATCH.get();
    // A collection of the user's may encode something while it is being written.
    boolean isNested = scratch.isBusy;
    Output out = isNested ? new Output() : scratch.out;
    scratch.isBusy = true;
    try {
      write(value, out);
      if (schemas.hasStore()) {
        publish(out);
      }
      return Arrays.copyOf(out.array(), out.position());
    } finally {
      scratch.isBusy = isNested;
      if (out.array().length > KEPT_BYTES || !out.values().isEmpty()) {
        SCRATCH.remove();
      }
    }
  }

  /** Decodes a message of this type, in any version that the lock file, {@link Schemas#learn} or the store knows. */
  public T decode(byte[] message) {
    Plan plan = null;
    if (message.length < Header.LENGTH || !Arrays.equals(message, 0, Header.LENGTH, header, 0, Header.LENGTH)) {
      plan = planFor(message);
    }
    return read(plan, message, Header.LENGTH, message.length, 0, null);
  }

  /** Makes a value of a {@code Value} field, which takes its schema along. */
  public Value toValue(T value) {
    Output out = new Output();
    write(value, out);
    Map<String, String> texts = new HashMap<>(Map.of(schema.header().key(), schemaText()));
    out.values().forEach(inner -> schemas.textsOf(inner).forEach((its, text) -> texts.put(its.key(), text)));
    return new Value(Bytes.of(out.array(), 0, out.position()), texts);
  }

  /** Decodes the message in a {@code Value} field. */
  @SuppressWarnings("unchecked") // The reader is this type.
  public T fromValue(Value value) {
    return (T) schemas.open(value, schema);
  }

  /** The text that describes this type's messages, for another program's {@code learn}. */
  public String schemaText() {
    return schemas.text(schema.header());
  }

  /** The types that it is one of. */
  public Schemas schemas() {
    return schemas;
  }

  /** The Rust name of the type. */
  @Override
  public String toString() {
    return schema.root().toString();
  }

  @SuppressWarnings("unchecked") // A message gives the codec of its own class.
  byte[] encodeAny(Message value) {
    return encode((T) value);
  }

  @SuppressWarnings("unchecked") // As above.
  void writeAny(Message value, Output out) {
    write((T) value, out);
  }

  /** Replaces what the output holds by the message. */
  void write(T value, Output out) {
    try {
      out.begin(header, limits, schema);
      binding.encode(out, value);
      out.finish();
    } catch (RuntimeException thrown) {
      throw out.failure(thrown).inType(toString());
    } catch (StackOverflowError overflow) {
      throw Budget.tooDeep().inType(toString());
    }
  }

  /** Reads the body between two positions. Offsets count from {@code origin}. The plan and the texts may be null. */
  T read(Plan plan, byte[] bytes, int start, int end, int origin, Map<String, String> texts) {
    Input in = null;
    try {
      if (end - start > limits.maxSize()) {
        throw Budget.tooLarge(limits);
      }
      in =
          plan == null ? new Input(bytes, start, end, limits, schema) : plan.rewrite(bytes, start, end, limits, schema);
      if (texts != null) {
        in.attach(texts);
      }
      T value = binding.decode(in);
      in.finish();
      return value;
    } catch (CodecException error) {
      // A position in a rewritten body would mean nothing to the user.
      long position = in == null ? error.offset().orElse(-1) : plan == null ? error.offset().orElse(in.position()) : -1;
      throw error.at(position - origin).inType(toString());
    } catch (StackOverflowError overflow) {
      throw Budget.tooDeep().inType(toString());
    }
  }

  private Plan planFor(byte[] message) {
    Header written;
    try {
      written = Header.read(message, 0, message.length);
    } catch (CodecException error) {
      throw error.inType(toString());
    }
    return schemas.search(written, schema, null).plan();
  }

  private void publish(Output out) {
    if (!isPublished) {
      schemas.publish(schema.header(), schemaText());
      isPublished = true;
    }
    out.values().forEach(value -> schemas.textsOf(value).forEach(schemas::publish));
  }

  private static final class Scratch {
    final Output out = new Output();
    boolean isBusy;
  }
}
