package bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.concurrent.atomic.LongAdder;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** The word count on Storm's local cluster, in one worker, where tuples go by reference and are never serialized. */
public final class StormWordCount {
  private static final LongAdder COUNTED = new LongAdder();
  private static final long WARM_UP_MILLIS = 20_000;
  private static final long MEASURED_MILLIS = 15_000;

  private StormWordCount() {}

  /** Reads its file over and over. */
  static final class Lines extends BaseRichSpout {
    private static final long serialVersionUID = 1;
    private final String[] arguments;
    private transient Path file;
    private transient BufferedReader reader;
    private transient SpoutOutputCollector out;
    private transient Object messageId;

    Lines(String[] arguments) {
      this.arguments = arguments.clone();
    }

    @Override
    public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
      file = Path.of(arguments[1 + context.getThisTaskIndex()]);
      messageId = "tracked".equals(arguments[0]) ? Boolean.TRUE : null;
      out = collector;
    }

    @Override
    public void nextTuple() {
      try {
        String line = reader == null ? null : reader.readLine();
        if (line == null) {
          reader = Files.newBufferedReader(file);
        } else {
          out.emit(new Values(line), messageId);
        }
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("line"));
    }
  }

  static final class Split extends BaseBasicBolt {
    private static final long serialVersionUID = 1;

    @Override
    public void execute(Tuple input, BasicOutputCollector out) {
      StringTokenizer words = new StringTokenizer(input.getString(0), " ");
      while (words.hasMoreTokens()) {
        out.emit(new Values(words.nextToken()));
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("word"));
    }
  }

  static final class PythonSplit extends ShellBolt implements IRichBolt {
    private static final long serialVersionUID = 1;

    PythonSplit() {
      super(System.getProperty("python"), System.getProperty("split"));
      changeChildCWD(false);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("word"));
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
      return Map.of();
    }
  }

  static final class Count extends BaseBasicBolt {
    private static final long serialVersionUID = 1;
    private static final int REPORT_EVERY = 1024;
    private final HashMap<String, long[]> counts = new HashMap<>();
    private long seen;

    @Override
    public void execute(Tuple input, BasicOutputCollector out) {
      counts.computeIfAbsent(input.getString(0), word -> new long[1])[0]++;
      if (++seen % REPORT_EVERY == 0) {
        COUNTED.add(REPORT_EVERY);
      }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {}
  }

  /** Takes "tracked" or "untracked", and two files. The properties "python" and "split" name a child that splits. */
  public static void main(String[] arguments) throws Exception {
    TopologyBuilder topology = new TopologyBuilder();
    topology.setSpout("lines", new Lines(arguments), 2);
    if (System.getProperty("python") == null) {
      topology.setBolt("split", new Split(), 4).shuffleGrouping("lines");
    } else {
      topology.setBolt("split", new PythonSplit(), 2).shuffleGrouping("lines");
    }
    topology.setBolt("count", new Count(), 2).fieldsGrouping("split", new Fields("word"));
    // The settings that Storm's guide to performance gives for throughput.
    Config config = new Config();
    config.setNumAckers("tracked".equals(arguments[0]) ? 1 : 0);
    config.setNumEventLoggers(0);
    config.setMaxSpoutPending(8192);
    config.setStatsSampleRate(0.0005);
    config.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, 1000);
    config.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
    new LocalCluster().submitTopology("count", config, topology.createTopology());
    while (COUNTED.sum() == 0) {
      Thread.sleep(100);
    }
    Thread.sleep(WARM_UP_MILLIS);
    long before = COUNTED.sum();
    Thread.sleep(MEASURED_MILLIS);
    System.out.println("\nwords a second: " + (COUNTED.sum() - before) * 1000 / MEASURED_MILLIS);
    Runtime.getRuntime().halt(0);
  }
}
