package bench;

import bench.sets.Order;
import bench.sets.Person;
import tuplewire.Message;

/** Whole messages, with their headers and the default limits. */
final class TuplewirePeer implements Peer {
  private final boolean isPerson;

  TuplewirePeer(boolean isPerson) {
    this.isPerson = isPerson;
  }

  @Override
  public Object convert(Object record) {
    return record;
  }

  @Override
  public byte[] encode(Object value) {
    return ((Message) value).encode();
  }

  @Override
  public Object decode(byte[] message) {
    return isPerson ? Person.decode(message) : Order.decode(message);
  }
}
