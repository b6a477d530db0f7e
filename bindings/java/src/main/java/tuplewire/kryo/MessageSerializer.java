package tuplewire.kryo;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.Map;
import tuplewire.Codec;
import tuplewire.ConfigKeys;
import tuplewire.Message;
import tuplewire.core.CodecException;
import tuplewire.internal.config.Config;

/**
 * Carries one generated class through Kryo, as the length of its message and that message. In Storm:
 *
 * <pre>{@code
 * topology.kryo.register:
 *   - com.example.Order: tuplewire.kryo.MessageSerializer
 * }</pre>
 *
 * <p>Kryo goes by the class of each value, so a sealed interface needs an entry for each of its records.
 */
public final class MessageSerializer extends Serializer<Message> {
  private static final int HEADER_LENGTH = 10;

  private final Class<?> type;
  private final Map<String, ?> config;
  private Codec<Message> codec;

  /** For Kryo's {@code register} and {@code addDefaultSerializer}. */
  public MessageSerializer(Class<?> type) {
    this(type, Map.of());
  }

  /** For Storm, which gives the topology's configuration. That may have the keys of {@link ConfigKeys}. */
  public MessageSerializer(Class<?> type, Map<String, ?> config) {
    // Storm would hide an exception here, and try the other constructor.
    this.type = type;
    this.config = config;
  }

  @Override
  public void write(Kryo kryo, Output output, Message value) {
    try {
      byte[] message = codec().encode(value);
      output.writeVarInt(message.length, true);
      output.writeBytes(message);
    } catch (CodecException why) {
      throw new KryoException(why.getMessage(), why);
    }
  }

  @Override
  public Message read(Kryo kryo, Input input, Class<? extends Message> wanted) {
    int length = input.readVarInt(true);
    if (length < 0 || length - HEADER_LENGTH > codec().schemas().limits().maxSize()) {
      throw new KryoException("a message of `" + codec() + "` is over the size limit; raise " + ConfigKeys.MAX_SIZE);
    }
    try {
      return codec().decode(input.readBytes(length));
    } catch (CodecException why) {
      throw new KryoException(why.getMessage(), why);
    }
  }

  @Override
  public Message copy(Kryo kryo, Message original) {
    return codec().decode(codec().encode(original));
  }

  @SuppressWarnings("unchecked") // Kryo gives this serializer only the values of its class.
  private Codec<Message> codec() {
    if (codec == null) {
      try {
        // A variant's record inherits the constant of its interface.
        Codec<Message> generated = (Codec<Message>) type.getField("CODEC").get(null);
        codec = Config.apply(generated.schemas(), config).codec(generated);
      } catch (ReflectiveOperationException | ClassCastException why) {
        throw new KryoException(type + " was not written by `tuplewire generate`", why);
      }
    }
    return codec;
  }
}
