package tuplewire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static tuplewire.Fixtures.ORDER;
import static tuplewire.Fixtures.assertFails;
import static tuplewire.Fixtures.message;

import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import shop.Basket;
import shop.CodecLock;
import shop.DigitsOfU16;
import shop.Envelope;
import shop.Line;
import shop.Order;
import shop.Place;
import shop.Price;
import shop.Status;
import shop.Tree;
import tuplewire.core.Bytes;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;
import tuplewire.core.U64;

class CodecTest {
  private static final Basket BASKET = new Basket(
      new UUID(0, 7),
      Instant.ofEpochSecond(1_700_000_000, 1),
      List.of(new Line(255, 0.5f)),
      new java.util.TreeSet<>(Set.of("a", "茶")),
      Map.of(new Place(1), (byte) -1),
      "𝄞",
      Bytes.of(new byte[] {1, 2}),
      Optional.of(Optional.empty()),
      3,
      U64.ofBits(-1),
      new DigitsOfU16(1, Bytes.of(new byte[] {2, '4', '2'})));

  private static void assertRefuses(String component, Object value, String text) throws ReflectiveOperationException {
    RecordComponent[] components = Basket.class.getRecordComponents();
    Object[] values = new Object[components.length];
    for (int index = 0; index < values.length; index++) {
      boolean isChanged = components[index].getName().equals(component);
      values[index] = isChanged ? value : components[index].getAccessor().invoke(BASKET);
    }
    Basket basket = (Basket) Basket.class.getConstructors()[0].newInstance(values);
    assertFails(ErrorKind.INVALID, text, basket::encode);
  }

  private static Tree chain(int levels) {
    Tree tree = new Tree(List.of());
    for (int level = 1; level < levels; level++) {
      tree = new Tree(List.of(tree));
    }
    return tree;
  }

  @Test
  void valuesAndBytesAreThoseOfRust() {
    assertEquals(BASKET, Basket.decode(message("basket")));
    assertArrayEquals(message("basket"), BASKET.encode());
    assertEquals(ORDER, CodecLock.SCHEMAS.decode(message("order")));
    assertArrayEquals(message("id"), CodecLock.ID.encode(300L));
  }

  @Test
  void theSenderRefusesWhatDoesNotFitTheRustType() throws ReflectiveOperationException {
    assertRefuses("key", null, "Basket.key: null has no encoding");
    assertRefuses("at", Instant.EPOCH.minusNanos(1), "Basket.at: ");
    assertRefuses(
        "lines", List.of(new Line(1, 0), new Line(256, 0)), "Basket.lines[1].quantity: 256 does not fit `u8`");
    assertRefuses("lines", Arrays.asList((Line) null), "Basket.lines[0]: null");
    assertRefuses("tags", Set.of("a\ud800"), "Basket.tags[0]: the text has half a surrogate pair");
    assertRefuses("stock", Map.of(new Place(-1), (byte) 0), "Basket.stock[0].row: -1 does not fit");
    assertRefuses("letter", "ab", "Basket.letter: a `char`");
    assertRefuses("code", Bytes.of(new byte[3]), "Basket.code: the array must have 2 items, not 3");
    assertRefuses("change", null, "`Optional.empty()`");
    assertRefuses("class_", 0L, "Basket.class: ");
    assertRefuses("class_", 1L << 32, "Basket.class: 4294967296 does not fit `u32`");
    assertRefuses("pin", new DigitsOfU16(2, Bytes.of(new byte[0])), "reads versions 1 to 1, and not 2");
  }

  @Test
  void anErrorOfDecodingHasThePathAndTheOffset() {
    byte[] damaged = message("order");
    damaged[18] = (byte) 0xff;
    var error = assertFails(ErrorKind.INVALID, "UTF-8", () -> Order.decode(damaged));
    assertEquals("Order.status::Shipped.city", error.path());
    assertEquals(18, error.offset().getAsLong());
    assertFails(ErrorKind.TYPE_MISMATCH, "Order", () -> Basket.decode(message("order")));
    assertFails(ErrorKind.TRUNCATED, "Order", () -> Order.decode(new byte[0]));
  }

  @Test
  void eachLimitHoldsForTheSenderAndTheReceiver() {
    byte[] message = chain(10).encode();
    Map<String, Limits> limits = Map.of(
        "withMaxSize", Limits.DEFAULT.withMaxSize(9),
        "withMaxDepth", Limits.DEFAULT.withMaxDepth(9),
        "withMaxAllocation", Limits.DEFAULT.withMaxAllocation(100));
    limits.forEach((fix, limit) -> {
      Codec<Tree> codec = CodecLock.SCHEMAS.withLimits(limit).codec(Tree.class);
      assertFails(ErrorKind.LIMIT, fix, () -> codec.encode(chain(10)));
      assertFails(ErrorKind.LIMIT, fix, () -> codec.decode(message));
    });
    Limits enough = Limits.DEFAULT.withMaxSize(10).withMaxDepth(10);
    assertEquals(chain(10), CodecLock.SCHEMAS.withLimits(enough).codec(Tree.class).decode(message));
  }

  @Test
  void aDepthThatTheStackCannotTakeIsAnError() {
    Codec<Tree> codec = CodecLock.SCHEMAS.withLimits(Limits.DEFAULT.withMaxDepth(Integer.MAX_VALUE)).codec(Tree.class);
    assertFails(ErrorKind.LIMIT, "depth", () -> codec.encode(chain(1_000_000)));
    byte[] message = Arrays.copyOf(chain(1).encode(), 1_000_000);
    Arrays.fill(message, 10, message.length - 1, (byte) 1);
    assertFails(ErrorKind.LIMIT, "depth", () -> codec.decode(message));
  }

  @Test
  void aCountThatTheInputCannotCoverReservesNothing() {
    byte[] message = HexFormat.of().parseHex(HexFormat.of().formatHex(chain(1).encode(), 0, 10) + "ffffffff07");
    assertFails(ErrorKind.TRUNCATED, "Tree.children", () -> Tree.decode(message));
  }

  @Test
  void aValueFieldHoldsAnyType() {
    Envelope envelope = Envelope.decode(new Envelope(Order.CODEC.toValue(ORDER)).encode());
    assertEquals(ORDER, Order.CODEC.fromValue(envelope.content()));
    assertEquals(ORDER, CodecLock.SCHEMAS.decode(envelope.content()));
    assertFails(ErrorKind.TYPE_MISMATCH, "Order", () -> Tree.CODEC.fromValue(envelope.content()));
  }

  @Test
  void aVersionThatNeedsAMigrationOrIsUnknownIsRefused() {
    assertFails(ErrorKind.INCOMPATIBLE, "migration", () -> Price.decode(message("former-price")));
    assertFails(ErrorKind.UNKNOWN_SCHEMA, "learn", () -> Order.decode(message("later-order")));
  }

  @Test
  void aCollectionMayEncodeWhileItIsWritten() {
    List<Order> orders = new AbstractList<>() {
      @Override
      public Order get(int index) {
        return Order.decode(ORDER.encode());
      }

      @Override
      public int size() {
        return 2;
      }
    };
    assertEquals(List.of(ORDER, ORDER), CodecLock.VEC_OF_ORDER.decode(CodecLock.VEC_OF_ORDER.encode(orders)));
  }

  @Test
  void threadsShareACodec() {
    LongStream.range(0, 20_000).parallel().forEach(id -> {
      Order order = new Order(U64.of(id), "茶".repeat((int) id % 100), new Status.Open());
      assertEquals(order, Order.decode(order.encode()));
    });
  }
}
