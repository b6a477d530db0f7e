package tuplewire.generated;

import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import tuplewire.core.Bytes;

/** Reads and writes IP and socket addresses. None of the methods looks up a name. */
public final class Addresses {
  private Addresses() {}

  public static Inet4Address readIpv4(Input in) {
    return (Inet4Address) address(in.octets(4));
  }

  public static void writeIpv4(Output out, Inet4Address value) {
    out.bytes(Bytes.of(value.getAddress()), 4);
  }

  public static Inet6Address readIpv6(Input in) {
    return (Inet6Address) address(in.octets(16));
  }

  public static void writeIpv6(Output out, Inet6Address value) {
    if (value.getScopeId() != 0 || value.getScopedInterface() != null) {
      throw Budget.invalid("an IPv6 scope has no encoding; clear it, or send it in a field of its own");
    }
    out.bytes(Bytes.of(value.getAddress()), 16);
  }

  public static InetAddress readIp(Input in) {
    return in.variant(2) == 0 ? readIpv4(in) : readIpv6(in);
  }

  public static void writeIp(Output out, InetAddress value) {
    if (value instanceof Inet4Address v4) {
      out.variant(0);
      writeIpv4(out, v4);
    } else {
      out.variant(1);
      writeIpv6(out, (Inet6Address) value);
    }
  }

  public static InetSocketAddress readSocketV4(Input in) {
    return new InetSocketAddress(readIpv4(in), in.u16());
  }

  public static void writeSocketV4(Output out, InetSocketAddress value) {
    writeIpv4(out, ip(value, Inet4Address.class));
    out.u16(value.getPort());
  }

  public static InetSocketAddress readSocketV6(Input in) {
    return new InetSocketAddress(readIpv6(in), in.u16());
  }

  public static void writeSocketV6(Output out, InetSocketAddress value) {
    writeIpv6(out, ip(value, Inet6Address.class));
    out.u16(value.getPort());
  }

  public static InetSocketAddress readSocket(Input in) {
    return new InetSocketAddress(readIp(in), in.u16());
  }

  public static void writeSocket(Output out, InetSocketAddress value) {
    writeIp(out, ip(value, InetAddress.class));
    out.u16(value.getPort());
  }

  /** {@code InetAddress.getByAddress} would turn {@code ::ffff:192.0.2.1} into an IPv4 address. */
  private static InetAddress address(byte[] octets) {
    try {
      return octets.length == 4
          ? InetAddress.getByAddress(octets)
          : Inet6Address.getByAddress(null, octets, (NetworkInterface) null);
    } catch (UnknownHostException wrongLength) {
      throw new AssertionError(wrongLength);
    }
  }

  private static <A extends InetAddress> A ip(InetSocketAddress socket, Class<A> kind) {
    if (!kind.isInstance(socket.getAddress())) {
      throw Budget.invalid("the socket address must have a resolved `" + kind.getSimpleName() + "`");
    }
    return kind.cast(socket.getAddress());
  }
}
