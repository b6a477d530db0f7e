package tuplewire.generated;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import tuplewire.core.Bytes;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.Limits;
import tuplewire.core.U64;
import tuplewire.core.Unit;
import tuplewire.internal.schema.Schema;

/** A body that is being read. Each method that is named after a shape takes one value of it. */
public final class Input extends Budget {
  /** A count reserves room for no more items than this before they have been seen. */
  private static final int MOST_RESERVED = 1024;

  private final byte[] bytes;
  private final int end;
  private final Schema schema;
  private int position;
  private boolean isLossy;
  private Map<String, String> schemaTexts = Map.of();

  /**
   * For the library only, and not API. Reads what lies between two positions. The schema is needed only for
   * {@link #keys}.
   *
   * @hidden
   */
  public Input(byte[] bytes, int start, int end, Limits limits, Schema schema) {
    this.bytes = bytes;
    this.position = start;
    this.end = end;
    this.schema = schema;
    renew(limits);
  }

  /** Says that data was dropped from the body, so that keys which differed may now be equal. */
  public void markLossy() {
    isLossy = true;
  }

  /** Gives the texts that go with each {@code Value} in the body. */
  public void attach(Map<String, String> texts) {
    schemaTexts = texts;
  }

  public int position() {
    return position;
  }

  /** Refuses bytes that are left over. */
  public void finish() {
    if (position < end) {
      throw new CodecException(ErrorKind.TRAILING_BYTES, end - position + " bytes are left over after the value");
    }
  }

  public Unit unit() {
    return Unit.UNIT;
  }

  public boolean bool() {
    return flag("a bool");
  }

  public boolean isSome() {
    return flag("an option's tag");
  }

  public int u8() {
    return i8() & 0xff;
  }

  public byte i8() {
    return bytes[skip(1)];
  }

  public int u16() {
    return (int) varint(Short.SIZE);
  }

  public short i16() {
    return (short) unzigzag(varint(Short.SIZE));
  }

  public long u32() {
    return varint(Integer.SIZE);
  }

  public int i32() {
    return (int) unzigzag(varint(Integer.SIZE));
  }

  public U64 u64() {
    return U64.ofBits(varint(Long.SIZE));
  }

  public long i64() {
    return unzigzag(varint(Long.SIZE));
  }

  public BigInteger u128() {
    long low = 0;
    long high = 0;
    for (int shift = 0, at = position; ; shift += 7) {
      long next = groupAt(at++, shift, 128);
      low |= shift < Long.SIZE ? (next & 0x7f) << shift : 0;
      high |= shift >= Long.SIZE ? (next & 0x7f) << shift - Long.SIZE : shift == 63 ? (next & 0x7f) >> 1 : 0;
      if (next < 0x80) {
        position = at;
        return high == 0 ? unsigned(low) : unsigned(high).shiftLeft(Long.SIZE).or(unsigned(low));
      }
    }
  }

  public BigInteger i128() {
    BigInteger zigzag = u128();
    return zigzag.testBit(0) ? zigzag.shiftRight(1).not() : zigzag.shiftRight(1);
  }

  public int fixedU16() {
    return fixedI16() & 0xffff;
  }

  public short fixedI16() {
    return (short) LittleEndian.SHORT.get(bytes, skip(Short.BYTES));
  }

  public long fixedU32() {
    return Integer.toUnsignedLong(fixedI32());
  }

  public int fixedI32() {
    return (int) LittleEndian.INT.get(bytes, skip(Integer.BYTES));
  }

  public U64 fixedU64() {
    return U64.ofBits(fixedI64());
  }

  public long fixedI64() {
    return (long) LittleEndian.LONG.get(bytes, skip(Long.BYTES));
  }

  public BigInteger fixedU128() {
    BigInteger low = unsigned(fixedI64());
    return unsigned(fixedI64()).shiftLeft(Long.SIZE).or(low);
  }

  public BigInteger fixedI128() {
    BigInteger low = unsigned(fixedI64());
    return BigInteger.valueOf(fixedI64()).shiftLeft(Long.SIZE).or(low);
  }

  public float f32() {
    return Float.intBitsToFloat(fixedI32());
  }

  public double f64() {
    return Double.longBitsToDouble(fixedI64());
  }

  public String text() {
    int start = blob();
    return Utf8.decode(bytes, start, position - start);
  }

  public String character() {
    int start = position;
    String text = text();
    if (text.codePointCount(0, text.length()) != 1) {
      throw invalid("a `char` must be exactly one character").at(start);
    }
    return text;
  }

  public Bytes bytes() {
    int start = blob();
    return Bytes.of(bytes, start, position - start);
  }

  /** An array of bytes. */
  public Bytes bytes(int length) {
    return Bytes.of(bytes, skip(length), length);
  }

  /** The version of a hand-written body. */
  public long version(long newest, String codec) {
    int start = position;
    long version = u32();
    if (version < 1 || version > newest) {
      String reason = "`%s` reads versions 1 to %d, and these bytes have version %d; upgrade this reader";
      throw new CodecException(ErrorKind.INCOMPATIBLE, reason.formatted(codec, newest, version)).at(start);
    }
    return version;
  }

  /** What a hand-written codec or the fallback wrote. */
  public Bytes payload() {
    Bytes payload = bytes();
    enter();
    leave();
    return payload;
  }

  /** The index of one of so many variants. */
  public int variant(int count) {
    int start = position;
    long index = u32();
    if (index >= count) {
      throw invalid("no variant has the index " + index + "; the enum has " + count).at(start);
    }
    return (int) index;
  }

  /** The error for an enum that has no variants. */
  public CodecException noVariant() {
    return invalid("no variant has the index " + u32() + "; the enum has none");
  }

  /** The count of a collection, refused if the input or the limits cannot cover it. */
  public int count(Cost cost) {
    long count = varint(Long.SIZE);
    if (cost != Cost.EMPTY && (count > end - position || count < 0)) {
      throw truncated(count);
    }
    items(count, cost);
    return (int) count;
  }

  /** Pays for an array, and returns its length. */
  public int array(int length, Cost cost) {
    items(length, cost);
    return length;
  }

  /** The capacity for a list. */
  public int listSize(int count) {
    return Math.min(count, MOST_RESERVED);
  }

  /** The capacity for a hash table, which grows when it is three quarters full. */
  public int tableSize(int count) {
    return (listSize(count) * 4 + 2) / 3;
  }

  /** For the keys of one collection, which have this shape. */
  public Keys keys(String shape) {
    return new Keys(schema, shape, () -> bytes, this::position);
  }

  /** A set loses no more by merging two items than the lossy change has already counted. */
  public void repeatedItem(int start) {
    if (!isLossy) {
      throw repeatedKey(start);
    }
  }

  /** A map would have to choose between two values. */
  public CodecException repeatedKey(int start) {
    String reason = "two keys of the map are equal here, as this version lacks what told them apart; "
        + "read the message with a version whose key has all the writer's fields and variants";
    return (isLossy ? new CodecException(ErrorKind.INCOMPATIBLE, reason) : invalid("the same key occurs twice"))
        .at(start);
  }

  /** Passes over some bytes, and returns where they start. */
  public int skip(long length) {
    int start = position;
    if (length > end - start || length < 0) {
      throw truncated(length);
    }
    position = start + (int) length;
    return start;
  }

  /** Passes over a length and so many bytes, and returns where those start. */
  public int blob() {
    return skip(varint(Long.SIZE));
  }

  /** Passes over a varint of any width. */
  public void skipVarint() {
    for (int at = position; at < end && at - position < 19; at++) {
      if (bytes[at] >= 0) {
        position = at + 1;
        return;
      }
    }
    u128();
  }

  byte[] octets(int length) {
    int start = skip(length);
    return Arrays.copyOfRange(bytes, start, position);
  }

  Map<String, String> schemaTexts() {
    return schemaTexts;
  }

  private long varint(int bits) {
    int at = position;
    if (at < end && bytes[at] >= 0) {
      position = at + 1;
      return bytes[at];
    }
    return longVarint(bits);
  }

  private long longVarint(int bits) {
    long value = 0;
    for (int shift = 0, at = position; ; shift += 7) {
      long next = groupAt(at++, shift, bits);
      value |= (next & 0x7f) << shift;
      if (next < 0x80) {
        position = at;
        return value;
      }
    }
  }

  /** One byte of a varint. The last that a width allows has no room for more bits than are left. */
  private int groupAt(int at, int shift, int bits) {
    if (at >= end) {
      throw truncated(at - position + 1);
    }
    int next = bytes[at] & 0xff;
    if (bits - shift < 7 && next >> bits - shift != 0) {
      throw invalid("the number does not fit in " + bits + " bits");
    }
    return next;
  }

  private boolean flag(String what) {
    int flag = u8();
    if (flag > 1) {
      throw invalid(what + " must be 0 or 1, not " + flag).at(position - 1);
    }
    return flag == 1;
  }

  private CodecException truncated(long needed) {
    String reason = "the input ends early: at least %s bytes are needed, %d are left";
    return new CodecException(ErrorKind.TRUNCATED, reason.formatted(Long.toUnsignedString(needed), end - position));
  }

  private static long unzigzag(long zigzag) {
    return zigzag >>> 1 ^ -(zigzag & 1);
  }

  private static BigInteger unsigned(long bits) {
    return U64.ofBits(bits).toBigInteger();
  }
}
