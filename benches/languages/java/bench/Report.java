package bench;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.ListStatistics;

/** Runs {@link RoundTrip} in several passes, so that a busy minute hits all libraries, and prints the medians. */
public final class Report {
  private static final int PASSES = 5;

  private Report() {}

  /** Takes the libraries to compare with. */
  public static void main(String[] libraries) throws IOException, RunnerException {
    Map<List<String>, ListStatistics> times = new LinkedHashMap<>();
    var options = new OptionsBuilder().include("RoundTrip").verbosity(VerboseMode.SILENT).shouldFailOnError(true);
    if (libraries.length > 0) {
      options.param("library", "tuplewire").param("library", libraries);
    }
    for (int pass = 0; pass < PASSES; pass++) {
      for (RunResult run : new Runner(options.build()).run()) {
        List<String> key = List.of(run.getParams().getParam("set"), run.getParams().getParam("library"));
        ListStatistics statistics = times.computeIfAbsent(key, absent -> new ListStatistics());
        run.getAggregatedResult().getIterationResults().forEach(
            it -> statistics.addValue(it.getPrimaryResult().getScore()));
      }
    }
    System.out.println("| Set | Library | Bytes | Round trip, ns | Our time over its time |\n|---|---|--:|--:|--:|");
    for (var entry : times.entrySet()) {
      String set = entry.getKey().get(0);
      String library = entry.getKey().get(1);
      double median = entry.getValue().getPercentile(50);
      double ratio = times.get(List.of(set, "tuplewire")).getPercentile(50) / median;
      System.out.printf("| %s | %s | %.0f | %.0f | %.2f |%n", set, library, meanSize(library, set), median, ratio);
    }
  }

  private static double meanSize(String library, String set) throws IOException {
    Peer peer = RoundTrip.peer(library, set);
    ListStatistics sizes = new ListStatistics();
    for (Object value : RoundTrip.values(peer, set)) {
      sizes.addValue(peer.encode(value).length);
    }
    return sizes.getMean();
  }
}
