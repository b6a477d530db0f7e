package bench;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;

/** Runs one query in a MiniCluster, once to warm up and then for each measurement, and prints as the Rust one does. */
@SuppressWarnings("deprecation")
public final class Nexmark {
    private static final AtomicLong COUNT = new AtomicLong();
    private static final AtomicLong SUM = new AtomicLong();
    private static final AtomicLong END = new AtomicLong();

    private Nexmark() {}

    private static final class Digest extends RichSinkFunction<Tuple3<Long, Long, Long>> {
        private static final long serialVersionUID = 1;

        private long count;
        private long sum;

        private static long mix(long hash, long part) {
            return Long.rotateLeft((hash ^ part) * 0x9e3779b97f4a7c15L, 31);
        }

        @Override
        public void invoke(Tuple3<Long, Long, Long> result, Context context) {
            count++;
            sum += mix(mix(mix(0, result.f0), result.f1), result.f2);
        }

        @Override
        public void finish() {
            COUNT.addAndGet(count);
            SUM.addAndGet(sum);
            END.set(System.nanoTime());
        }
    }

    private static <T> DataStream<T> events(
            StreamExecutionEnvironment flink, String[] arguments, int passes, TypeInformation<T> type) {
        return flink.addSource(new Events<T>(arguments[0], arguments[1], passes), type);
    }

    private static String run(String[] arguments, int passes) throws Exception {
        Configuration config = new Configuration();
        config.setString("execution.checkpointing.interval", "1 s");
        config.setString("execution.checkpointing.dir", "file://" + arguments[3]);
        config.setString("state.backend.type", "hashmap");
        config.setString("pipeline.object-reuse", "true");
        config.setString("pipeline.generic-types", "false");
        var flink = StreamExecutionEnvironment.createLocalEnvironment(Integer.parseInt(arguments[4]), config);
        var results = switch (arguments[0]) {
            case "q5" -> Queries.q5(events(flink, arguments, passes, Types.TUPLE(Types.LONG)));
            case "q8" -> Queries.q8(events(flink, arguments, passes, Types.TUPLE(Types.LONG, Types.STRING)));
            default -> Queries.q11(events(flink, arguments, passes, Types.TUPLE(Types.LONG)));
        };
        results.addSink(new Digest());
        flink.execute();
        double seconds = (END.get() - Events.START.getAndSet(0)) / 1e9;
        return seconds + " " + COUNT.getAndSet(0) + " " + Long.toHexString(SUM.getAndSet(0));
    }

    /** The arguments are the query, the events, the passes, a directory, the parallelism and the number of runs. */
    public static void main(String[] arguments) throws Exception {
        int passes = Integer.parseInt(arguments[2]);
        run(arguments, passes / 2);
        for (int run = 0; run < Integer.parseInt(arguments[5]); run++) {
            System.out.println(run(arguments, passes));
        }
    }
}
