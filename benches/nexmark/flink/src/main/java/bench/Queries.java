package bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** The queries on Flink's own tuples, which have its fastest serializers. Every window aggregates as it goes. */
final class Queries {
    private static final Duration TWO = Duration.ofSeconds(2);
    private static final Duration TEN = Duration.ofSeconds(10);
    private static final TypeInformation<Tuple3<Long, Long, Long>> RESULT =
            Types.TUPLE(Types.LONG, Types.LONG, Types.LONG);

    private Queries() {}

    /** An aggregate whose result is its accumulator, and whose windows never merge. */
    private interface Fold<T, S> extends AggregateFunction<T, S, S> {
        @Override
        default S getResult(S state) {
            return state;
        }

        @Override
        default S merge(S state, S other) {
            throw new UnsupportedOperationException();
        }
    }

    private static final class Count implements Fold<Tuple1<Long>, Long> {
        private static final long serialVersionUID = 1;

        @Override
        public Long createAccumulator() {
            return 0L;
        }

        @Override
        public Long add(Tuple1<Long> bid, Long count) {
            return count + 1;
        }

        @Override
        public Long merge(Long count, Long other) {
            return count + other;
        }
    }

    private static final class Hottest implements Fold<Tuple3<Long, Long, Long>, Tuple2<Long, List<Long>>> {
        private static final long serialVersionUID = 1;

        @Override
        public Tuple2<Long, List<Long>> createAccumulator() {
            return Tuple2.of(0L, new ArrayList<>());
        }

        @Override
        public Tuple2<Long, List<Long>> add(Tuple3<Long, Long, Long> count, Tuple2<Long, List<Long>> most) {
            if (count.f2 > most.f0) {
                most.f0 = count.f2;
                most.f1.clear();
            }
            if (count.f2.equals(most.f0)) {
                most.f1.add(count.f0);
            }
            return most;
        }
    }

    private static final class NewSeller implements Fold<Tuple2<Long, String>, Tuple2<String, Boolean>> {
        private static final long serialVersionUID = 1;

        @Override
        public Tuple2<String, Boolean> createAccumulator() {
            return Tuple2.of("", false);
        }

        @Override
        public Tuple2<String, Boolean> add(Tuple2<Long, String> event, Tuple2<String, Boolean> seller) {
            if (event.f1.isEmpty()) {
                seller.f1 = true;
            } else {
                seller.f0 = event.f1;
            }
            return seller;
        }
    }

    private static DataStream<Tuple3<Long, Long, Long>> counts(
            DataStream<Tuple1<Long>> bids, WindowAssigner<Object, TimeWindow> windows) {
        WindowFunction<Long, Tuple3<Long, Long, Long>, Long, TimeWindow> close =
                (id, window, count, out) -> out.collect(Tuple3.of(id, window.getStart(), count.iterator().next()));
        return bids.keyBy(bid -> bid.f0, Types.LONG).window(windows).aggregate(new Count(), close, Types.LONG, RESULT);
    }

    static DataStream<Tuple3<Long, Long, Long>> q5(DataStream<Tuple1<Long>> bids) {
        WindowFunction<Tuple2<Long, List<Long>>, Tuple3<Long, Long, Long>, Long, TimeWindow> close =
                (start, window, states, out) -> {
                    var most = states.iterator().next();
                    most.f1.forEach(auction -> out.collect(Tuple3.of(auction, start, most.f0)));
                };
        return counts(bids, SlidingEventTimeWindows.of(TEN, TWO))
                .keyBy(count -> count.f1, Types.LONG)
                .window(TumblingEventTimeWindows.of(TWO))
                .aggregate(new Hottest(), close, Types.TUPLE(Types.LONG, Types.LIST(Types.LONG)), RESULT);
    }

    static DataStream<Tuple3<Long, Long, Long>> q8(DataStream<Tuple2<Long, String>> events) {
        WindowFunction<Tuple2<String, Boolean>, Tuple3<Long, Long, Long>, Long, TimeWindow> close =
                (id, window, states, out) -> {
                    var seller = states.iterator().next();
                    if (seller.f1 && !seller.f0.isEmpty()) {
                        long sum = 0;
                        for (int index = 0; index < seller.f0.length(); index++) {
                            sum += seller.f0.charAt(index);
                        }
                        out.collect(Tuple3.of(id, window.getStart(), sum));
                    }
                };
        return events.keyBy(event -> event.f0, Types.LONG)
                .window(TumblingEventTimeWindows.of(TEN))
                .aggregate(new NewSeller(), close, Types.TUPLE(Types.STRING, Types.BOOLEAN), RESULT);
    }

    static DataStream<Tuple3<Long, Long, Long>> q11(DataStream<Tuple1<Long>> bids) {
        return counts(bids, EventTimeSessionWindows.withGap(TEN));
    }
}
