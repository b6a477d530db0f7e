package tuplewire;

/** A value of a class that {@code tuplewire generate} has written. */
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
