package tuplewire.core;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;

/** Rust's {@code Vec<u8>} and {@code [u8; N]}. Unlike an array it cannot change, and is equal by its content. */
public final class Bytes implements Comparable<Bytes> {
  private final byte[] content;

  private Bytes(byte[] content) {
    this.content = content;
  }

  /** A copy of the array. */
  public static Bytes of(byte[] array) {
    return new Bytes(array.clone());
  }

  /** A copy of a part of the array. */
  public static Bytes of(byte[] array, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, array.length);
    return new Bytes(Arrays.copyOfRange(array, offset, offset + length));
  }

  /** How many there are. */
  public int size() {
    return content.length;
  }

  /** A new array with the content. */
  public byte[] toArray() {
    return content.clone();
  }

  /** A view of the content, which cannot change it. */
  public ByteBuffer asBuffer() {
    return ByteBuffer.wrap(content).asReadOnlyBuffer();
  }

  /** Copies the content into an array, from {@code offset} on. */
  public void copyTo(byte[] array, int offset) {
    System.arraycopy(content, 0, array, offset, content.length);
  }

  @Override
  public int compareTo(Bytes other) {
    return Arrays.compareUnsigned(content, other.content);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Bytes that && Arrays.equals(content, that.content);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(content);
  }

  /** The content in hex. */
  @Override
  public String toString() {
    return HexFormat.of().formatHex(content);
  }
}
