package bench;

import bench.avro.Order;
import bench.avro.Person;
import bench.avro.Shipped;
import bench.avro.Student;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;

/** Generated classes with their custom coders, the fast reader, and an encoder and a decoder that are reused. */
final class AvroPeer implements Peer {
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(output, null);
  private final SpecificDatumWriter<Object> writer;
  private final SpecificDatumReader<Object> reader;
  private BinaryDecoder decoder;

  AvroPeer(boolean isPerson) {
    System.setProperty("org.apache.avro.SERIALIZABLE_PACKAGES", "bench.avro");
    Schema schema = isPerson ? Person.getClassSchema() : Order.getClassSchema();
    SpecificData data = new SpecificData();
    data.setCustomCoders(true);
    data.setFastReaderEnabled(true);
    writer = new SpecificDatumWriter<>(schema, data);
    reader = new SpecificDatumReader<>(schema, schema, data);
  }

  @Override
  public Object convert(Object record) {
    if (Plain.of(record) instanceof Plain.Person person) {
      return new Person(person.age, new Student(person.student.name), person.list, person.linked);
    }
    Plain.Order order = (Plain.Order) Plain.of(record);
    Object status = order.shipped == null ? order.cancelled : new Shipped(order.shipped.city, order.shipped.day);
    return new Order(order.id, order.customer, status, order.note, order.discount, order.items);
  }

  @Override
  public byte[] encode(Object value) throws IOException {
    output.reset();
    writer.write(value, encoder);
    encoder.flush();
    return output.toByteArray();
  }

  @Override
  public Object decode(byte[] message) throws IOException {
    decoder = DecoderFactory.get().binaryDecoder(message, decoder);
    return reader.read(null, decoder);
  }
}
