package io.penstock.tests.benchmark;

import io.penstock.tests.benchmark.Trial.Result;
import io.penstock.tests.benchmark.Trial.Timing;
import io.penstock.tests.vitess.BareVStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** A contender that only counts a VStream's rows, with no filter and no target. */
abstract class Counter implements Contender {
    private static final Duration STALL_TIMEOUT = Duration.ofMinutes(1);

    /** A reader at work, and how many rows it has seen. */
    record Counting(Running running, Callable<Long> count) {}

    abstract boolean copies();

    /** Starts to read from each shard's position. An empty position asks for VStream's own copy. */
    abstract Counting start(VitessOrders orders, Map<String, String> positions, Path folder) throws IOException;

    @Override
    public final boolean reads(Source source) {
        return source == Source.VITESS;
    }

    @Override
    public final Result measure(Trial trial) throws Exception {
        VitessOrders orders = (VitessOrders) trial.workload();
        System.err.println("  loading the source");
        orders.load();
        Optional<Timing> copy = Optional.empty();
        if (copies()) {
            Map<String, String> none = new LinkedHashMap<>();
            orders.cluster.shards().forEach(shard -> none.put(shard, ""));
            copy = Optional.of(time("copy", orders.rows, () -> start(orders, none, trial.folder())));
        }

        System.err.println("  writing the backlog");
        Map<String, String> positions = BareVStream.positions(orders.cluster);
        orders.writeBacklog();
        return new Result(copy, time("catch-up", orders.changes, () -> start(orders, positions, trial.folder())));
    }

    private Timing time(String phase, long expected, Callable<Counting> start) throws Exception {
        long commandNanos = System.nanoTime();
        Counting counting = start.call();
        try (Running running = counting.running()) {
            long seen = awaitMore(counting, 0, expected);
            long firstNanos = System.nanoTime();
            while (seen < expected) {
                seen = awaitMore(counting, seen, expected);
            }
            long lastNanos = System.nanoTime();
            running.stop();
            seen = counting.count().call();
            if (seen != expected) {
                throw new IllegalStateException("%s saw %d rows instead of %d".formatted(name(), seen, expected));
            }
            Timing timing =
                    new Timing(Duration.ofNanos(lastNanos - firstNanos), Duration.ofNanos(lastNanos - commandNanos));
            System.err.printf(
                    "  %s: %d ms; all %d rows seen%n", phase, timing.writing().toMillis(), seen);
            return timing;
        }
    }

    private long awaitMore(Counting counting, long seen, long expected) {
        return Awaitility.await("%s to see more than %d of %d rows".formatted(name(), seen, expected))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(STALL_TIMEOUT)
                .until(
                        () -> {
                            counting.running().checkAlive();
                            return counting.count().call();
                        },
                        count -> count > seen);
    }
}
