package bench;

import com.google.protobuf.MessageLite;
import java.io.IOException;

/** The messages are built beforehand, and remember their sizes after the first round. */
final class ProtobufPeer implements Peer {
  private final boolean isPerson;

  ProtobufPeer(boolean isPerson) {
    this.isPerson = isPerson;
  }

  @Override
  public Object convert(Object record) {
    return Plain.of(record) instanceof Plain.Person person ? of(person) : of((Plain.Order) Plain.of(record));
  }

  @Override
  public byte[] encode(Object value) {
    return ((MessageLite) value).toByteArray();
  }

  @Override
  public Object decode(byte[] message) throws IOException {
    return isPerson ? Proto.Person.parseFrom(message) : Proto.Order.parseFrom(message);
  }

  private static Proto.Person of(Plain.Person person) {
    return Proto.Person.newBuilder()
        .setAge(person.age)
        .setStudent(Proto.Student.newBuilder().setName(person.student.name))
        .addAllList(person.list)
        .addAllLinked(person.linked)
        .build();
  }

  private static Proto.Order of(Plain.Order order) {
    Proto.Order.Builder built = Proto.Order.newBuilder().setId(order.id).setCustomer(order.customer);
    if (order.shipped != null) {
      built.setShipped(Proto.Shipped.newBuilder().setCity(order.shipped.city).setDay(order.shipped.day));
    }
    if (order.cancelled != null) {
      built.setCancelled(order.cancelled);
    }
    if (order.note != null) {
      built.setNote(order.note);
    }
    if (order.discount != null) {
      built.setDiscount(order.discount);
    }
    return built.putAllItems(order.items).build();
  }
}
