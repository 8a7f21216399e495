package io.penstock.tests.benchmark;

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

/** A contender that only counts rows, with no filter and no target. */
abstract class Counter implements Contender {
    private static final Duration STALL_TIMEOUT = Duration.ofMinutes(1);

    private Map<String, String> copiedAt = Map.of();

    /** A reader at work, and how many rows it has seen. */
    record Counting(Running running, Callable<Long> count) {}

    abstract boolean copies();

    /** On Vitess it starts from each shard's position, and an empty one asks for VStream's own copy. */
    abstract Counting start(Workload workload, Map<String, String> positions, Path folder) throws IOException;

    @Override
    public boolean reads(Source source, Variant variant) {
        return variant == Variant.STANDARD;
    }

    @Override
    public final Optional<Timing> copy(Trial trial) throws Exception {
        Workload orders = trial.workload();
        Map<String, String> none = new LinkedHashMap<>();
        if (orders instanceof VitessOrders vitess) {
            vitess.cluster.shards().forEach(shard -> none.put(shard, ""));
            copiedAt = BareVStream.positions(vitess.cluster);
        }
        return copies()
                ? Optional.of(time("copy", orders.size().rows(), () -> start(orders, none, trial.folder())))
                : Optional.empty();
    }

    @Override
    public final Timing catchUp(Trial trial) throws Exception {
        return time(
                "catch-up", trial.workload().size().changes(), () -> start(trial.workload(), copiedAt, trial.folder()));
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
            Optional<Running.Usage> usage = running.usage();
            running.stop();
            seen = counting.count().call();
            if (seen != expected) {
                throw new IllegalStateException("%s saw %d rows instead of %d".formatted(name(), seen, expected));
            }
            Timing timing = new Timing(
                    Duration.ofNanos(lastNanos - firstNanos),
                    Duration.ofNanos(lastNanos - commandNanos),
                    usage,
                    CpuTimes.NONE);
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
