package tuplewire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static tuplewire.Fixtures.ORDER;
import static tuplewire.Fixtures.assertMentions;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import shop.Line;
import shop.Order;
import shop.Status;
import tuplewire.kryo.MessageSerializer;

class KryoTest {
  private final Kryo kryo = new Kryo();
  private final Output output = new Output(1024);

  @Test
  void recordsAndVariantsFollowOneAnother() {
    List<Message> values = List.of(ORDER, new Status.Cancelled("late"), new Line(1, 2));
    values.forEach(value -> kryo.register(value.getClass(), new MessageSerializer(value.getClass())));
    values.forEach(value -> kryo.writeClassAndObject(output, value));
    Input input = new Input(output.toBytes());
    values.forEach(value -> assertEquals(value, kryo.readClassAndObject(input)));
    assertEquals(ORDER, kryo.copy(ORDER));
  }

  @Test
  void aRefusalHasThePath() {
    kryo.register(Line.class, new MessageSerializer(Line.class));
    assertMentions(assertThrows(KryoException.class, () -> kryo.writeObject(output, new Line(-1, 0))), "Line.quantity");
  }

  @Test
  void aLengthOverTheLimitReservesNothing() {
    kryo.register(Order.class, new MessageSerializer(Order.class, Map.of(ConfigKeys.MAX_SIZE, 100)));
    output.writeVarInt(111, true);
    Input input = new Input(output.toBytes());
    assertMentions(assertThrows(KryoException.class, () -> kryo.readObject(input, Order.class)), ConfigKeys.MAX_SIZE);
  }
}
