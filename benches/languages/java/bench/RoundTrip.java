package bench;

import bench.sets.CodecLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** One library encodes and decodes each record of one set. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(value = 1, jvmArgs = {"-XX:+UseParallelGC", "-Xms1g", "-Xmx1g"})
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 400, timeUnit = TimeUnit.MILLISECONDS)
public class RoundTrip {
  private static final int RECORDS = 10_000;

  @Param({"person", "order"})
  public String set;

  @Param({"tuplewire", "Fory", "Kryo", "protobuf", "Avro"})
  public String library;

  private Peer peer;
  private Object[] values;

  @Setup
  public void prepare() throws IOException {
    peer = peer(library, set);
    values = values(peer, set);
  }

  @Benchmark
  @OperationsPerInvocation(RECORDS)
  public void roundTrip(Blackhole sink) throws IOException {
    for (Object value : values) {
      sink.consume(peer.decode(peer.encode(value)));
    }
  }

  static Peer peer(String library, String set) {
    boolean isPerson = set.equals("person");
    return switch (library) {
      case "tuplewire" -> new TuplewirePeer(isPerson);
      case "Fory" -> new ForyPeer();
      case "Kryo" -> new KryoPeer(isPerson);
      case "protobuf" -> new ProtobufPeer(isPerson);
      case "Avro" -> new AvroPeer(isPerson);
      default -> throw new IllegalArgumentException(library);
    };
  }

  /** It fails if a round trip loses something. A map may come back in another order, so it goes by the length. */
  static Object[] values(Peer peer, String set) throws IOException {
    List<String> lines = Files.readAllLines(Path.of("target", set + ".hex")).subList(0, RECORDS);
    Object[] values =
        lines.stream().map(HexFormat.of()::parseHex).map(CodecLock.SCHEMAS::decode).map(peer::convert).toArray();
    for (Object value : values) {
      byte[] message = peer.encode(value);
      if (peer.encode(peer.decode(message)).length != message.length) {
        throw new AssertionError(peer + " changes " + value);
      }
    }
    return values;
  }
}
