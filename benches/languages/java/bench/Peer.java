package bench;

import java.io.IOException;

/** One library, with its own classes for the records. A round trip goes through a byte array, as it does in Kafka. */
interface Peer {
  /** The library's form of a generated record. */
  Object convert(Object record);

  byte[] encode(Object value) throws IOException;

  Object decode(byte[] message) throws IOException;
}
