import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import shop.Order;
import shop.Status;
import tuplewire.core.U64;

/** Storm's local cluster carries a generated class between two workers, through our serializer for Kryo. */
public final class StormPeer {
  private static final List<Order> SENT = IntStream.range(0, 1000)
      .mapToObj(id -> new Order(U64.ofBits(-id), "茶".repeat(id), new Status.Shipped("Oslo", id)))
      .toList();
  private static final BlockingQueue<Object> RECEIVED = new LinkedBlockingQueue<>();

  private StormPeer() {}

  public static void main(String[] arguments) {
    int status = 1;
    try {
      run();
      System.out.println("Storm carried " + SENT.size() + " generated values through Kryo");
      status = 0;
    } catch (Exception | AssertionError failure) {
      failure.printStackTrace();
    }
    // A local cluster takes long to stop.
    Runtime.getRuntime().halt(status);
  }

  private static void run() throws Exception {
    TopologyBuilder topology = new TopologyBuilder();
    topology.setSpout("orders", new Orders());
    topology.setBolt("keep", new Keep()).shuffleGrouping("orders");
    Config config = new Config();
    config.setNumWorkers(2);
    config.setNumAckers(0);
    config.setNumEventLoggers(0);
    config.setFallBackOnJavaSerialization(false);
    config.put(Config.TOPOLOGY_TESTING_ALWAYS_TRY_SERIALIZE, true);
    // Without our serializer, Kryo would refuse the classes inside an order, which are not registered.
    config.put(Config.TOPOLOGY_KRYO_REGISTER, List.of(Map.of("shop.Order", "tuplewire.kryo.MessageSerializer")));
    new LocalCluster().submitTopology("shop", config, topology.createTopology());
    for (Order sent : SENT) {
      Object received = RECEIVED.poll(180, TimeUnit.SECONDS);
      if (!sent.equals(received)) {
        throw new AssertionError(sent + " has become " + received);
      }
      if (sent == received) {
        throw new AssertionError("an order was passed by reference");
      }
    }
  }

  private static final class Orders extends BaseRichSpout {
    private static final long serialVersionUID = 1;

    private transient SpoutOutputCollector collector;
    private int next;

    @Override
    public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector given) {
      collector = given;
    }

    @Override
    public void nextTuple() {
      if (next < SENT.size()) {
        collector.emit(new Values(SENT.get(next++)));
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("order"));
    }
  }

  private static final class Keep extends BaseBasicBolt {
    private static final long serialVersionUID = 1;

    @Override
    public void execute(Tuple input, BasicOutputCollector collector) {
      RECEIVED.add(input.getValue(0));
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {}
  }
}
