package bench;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.ArrayList;
import java.util.HashMap;

/** Classes are registered, references are off, and buffers are reused. */
final class KryoPeer implements Peer {
  private final Kryo kryo = new Kryo();
  private final Output output = new Output(4096);
  private final Input input = new Input();
  private final Class<?> type;

  KryoPeer(boolean isPerson) {
    type = isPerson ? Plain.Person.class : Plain.Order.class;
    kryo.setReferences(false);
    kryo.register(ArrayList.class);
    kryo.register(HashMap.class);
    Plain.CLASSES.forEach(kryo::register);
  }

  @Override
  public Object convert(Object record) {
    return Plain.of(record);
  }

  @Override
  public byte[] encode(Object value) {
    output.reset();
    kryo.writeObject(output, value);
    return output.toBytes();
  }

  @Override
  public Object decode(byte[] message) {
    input.setBuffer(message);
    return kryo.readObject(input, type);
  }
}
