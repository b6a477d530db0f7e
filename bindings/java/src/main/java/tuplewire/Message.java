package tuplewire;

/**
 * A value of a class that {@code tuplewire generate} has written.
 *
 * <pre>{@code
 * byte[] message = new Order(U64.of(7), "tea", new Status.Shipped("Oslo", 3)).encode();
 * Order read = Order.decode(message);
 * }</pre>
 */
public interface Message {
  /** The codec of its type, which has the default limits and no schema store. */
  Codec<? extends Message> codec();

  /**
   * Encodes it as a message: a header, then its body.
   *
   * @throws tuplewire.core.CodecException if it does not fit its Rust type, or passes a limit
   */
  default byte[] encode() {
    return codec().encodeAny(this);
  }
}
