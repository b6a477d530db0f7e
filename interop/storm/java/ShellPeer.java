import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.spout.ShellSpout;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;

/** A word count in Storm's local cluster, whose spout and two bolts are Rust's. */
public final class ShellPeer {
  private static final Map<String, Long> TOTALS = new ConcurrentHashMap<>();
  private static final CountDownLatch ALL_ACKED = new CountDownLatch(1);

  private ShellPeer() {}

  /** Takes the Rust program, the text, the marker of the child that is killed, and the file for the counts. */
  public static void main(String[] arguments) {
    int status = 1;
    try {
      run(arguments[0], arguments[1], arguments[2], Path.of(arguments[3]));
      status = 0;
    } catch (Exception | AssertionError failure) {
      failure.printStackTrace();
    }
    // A local cluster takes long to stop.
    Runtime.getRuntime().halt(status);
  }

  private static void run(String program, String text, String marker, Path result) throws Exception {
    TopologyBuilder topology = new TopologyBuilder();
    topology.setSpout("lines", new Lines(program, "lines", text));
    topology.setBolt("split", new Rust("default", new Fields("word", "place"), program, "split", marker), 2)
        .shuffleGrouping("lines");
    topology.setBolt("count", new Rust("totals", new Fields("word", "total"), program, "count"), 2)
        .fieldsGrouping("split", new Fields("word"))
        .addConfiguration(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1);
    topology.setBolt("keep", new Keep()).globalGrouping("count", "totals").globalGrouping("lines", "acked");
    Config config = new Config();
    config.setMessageTimeoutSecs(4);
    // A ShellBolt whose queue is full would wait for its dead child for ever.
    config.put(Config.TOPOLOGY_SHELLBOLT_MAX_PENDING, 10_000);
    new LocalCluster().submitTopology("words", config, topology.createTopology());
    if (!ALL_ACKED.await(80, TimeUnit.SECONDS)) {
      throw new AssertionError("not all lines were acked");
    }
    Files.write(result, TOTALS.entrySet().stream().map(total -> total.getValue() + " " + total.getKey()).toList());
  }

  private static final class Lines extends ShellSpout implements IRichSpout {
    private static final long serialVersionUID = 1;

    Lines(String... command) {
      super(command);
      changeChildCWD(false);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("number", "line"));
      declarer.declareStream("acked", new Fields("lines"));
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
      return Map.of();
    }
  }

  /** Starts a new ShellBolt when its child dies. A real cluster restarts the worker, and the local one would end. */
  private static final class Rust extends BaseRichBolt {
    private static final long serialVersionUID = 1;

    private final String stream;
    private final Fields fields;
    private final String[] command;
    private transient Runnable start;
    private transient ShellBolt shell;
    private transient volatile boolean hasDied;

    Rust(String stream, Fields fields, String... command) {
      this.stream = stream;
      this.fields = fields;
      this.command = command.clone();
    }

    @Override
    public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector collector) {
      start = () -> {
        ShellBolt next = new ShellBolt(command);
        next.changeChildCWD(false);
        next.prepare(config, context, new OutputCollector(collector) {
          private boolean isOver;

          @Override
          public synchronized void reportError(Throwable error) {
            if (!isOver) {
              System.out.println("a child has died: " + error);
              isOver = true;
              hasDied = true;
              next.cleanup();
            }
          }
        });
        shell = next;
      };
      start.run();
    }

    @Override
    public void execute(Tuple input) {
      if (hasDied) {
        hasDied = false;
        start.run();
      }
      try {
        shell.execute(input);
      } catch (RuntimeException justDied) {
        System.out.println("a tuple is left to its timeout: " + justDied);
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declareStream(stream, fields);
    }
  }

  private static final class Keep extends BaseBasicBolt {
    private static final long serialVersionUID = 1;

    @Override
    public void execute(Tuple input, BasicOutputCollector collector) {
      if ("acked".equals(input.getSourceStreamId())) {
        ALL_ACKED.countDown();
      } else {
        TOTALS.put(input.getStringByField("word"), ((Number) input.getValueByField("total")).longValue());
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {}
  }
}
