package bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;

/** Emits a query's events from memory. This kind of source costs Flink least, since it takes one lock for many. */
@SuppressWarnings("deprecation")
final class Events<T> extends RichParallelSourceFunction<T> {
    static final AtomicLong START = new AtomicLong();

    private static final long serialVersionUID = 1;
    private static final long PASS_MILLISECONDS = 100_000;
    private static final long PASS_IDS = 100_000;
    private static final long WATERMARK_NANOSECONDS = 10_000_000;

    private final String query;
    private final String path;
    private final int passes;

    private record Event(char kind, long time, long id, long bidder, String name) {}

    Events(String query, String path, int passes) {
        this.query = query;
        this.path = path;
        this.passes = passes;
    }

    private Event[] read() throws IOException {
        var task = getRuntimeContext().getTaskInfo();
        List<String> lines = Files.readAllLines(Path.of(path));
        List<Event> events = new ArrayList<>();
        for (int line = task.getIndexOfThisSubtask(); line < lines.size(); line += task.getNumberOfParallelSubtasks()) {
            String[] parts = lines.get(line).split(",");
            char kind = parts[0].charAt(0);
            long bidder = kind == 'B' ? Long.parseLong(parts[3]) : 0;
            String name = kind == 'P' ? parts[3] : "";
            events.add(new Event(kind, Long.parseLong(parts[1]), Long.parseLong(parts[2]), bidder, name));
        }
        return events.toArray(new Event[0]);
    }

    @Override
    @SuppressWarnings("unchecked")
    public void run(SourceContext<T> out) throws IOException {
        Event[] events = read();
        // It packs the events together, as they are in the other engine.
        System.gc();
        START.compareAndSet(0, System.nanoTime());
        boolean isJoin = query.equals("q8");
        boolean isByBidder = query.equals("q11");
        Tuple1<Long> bid = new Tuple1<>();
        Tuple2<Long, String> other = new Tuple2<>();
        long marked = System.nanoTime();
        for (long pass = 0; pass < passes; pass++) {
            for (int start = 0; start < events.length; start += 1000) {
                synchronized (out.getCheckpointLock()) {
                    long time = 0;
                    for (int next = start; next < Math.min(start + 1000, events.length); next++) {
                        Event event = events[next];
                        time = event.time + pass * PASS_MILLISECONDS;
                        if (isJoin && event.kind != 'B') {
                            other.setFields(event.id + pass * PASS_IDS, event.name);
                            out.collectWithTimestamp((T) other, time);
                        } else if (!isJoin && event.kind == 'B') {
                            bid.f0 = (isByBidder ? event.bidder : event.id) + pass * PASS_IDS;
                            out.collectWithTimestamp((T) bid, time);
                        }
                    }
                    if (System.nanoTime() - marked > WATERMARK_NANOSECONDS) {
                        marked = System.nanoTime();
                        // One less than is due, so that sessions which only touch merge whenever the watermarks come.
                        out.emitWatermark(new Watermark(time - 2));
                    }
                }
            }
        }
    }

    @Override
    public void cancel() {}
}
