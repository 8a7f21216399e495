package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Report.format;

import io.penstock.model.time.Deadline;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/** The time from a commit's return to the first query that sees its row in the target, under a steady load of inserts. */
final class Latency {
    private static final int PER_SECOND = 5000;
    private static final Duration WARM_UP = Duration.ofSeconds(15);
    private static final Duration MEASURED = Duration.ofSeconds(15);
    private static final int FIRST_KEY = 1001;
    private static final String INSERT =
            "INSERT INTO orders VALUES (?, 1, ?, 'new', 9.99, repeat('n', 80), '2025-01-01 00:00:00.000001', '2025-01-01 00:00:00.000001')";

    private final long[] committedNanos =
            new long[(int) (PER_SECOND * WARM_UP.plus(MEASURED).toSeconds())];
    /** By the highest key that the target had, when that was first seen. */
    private final NavigableMap<Long, Long> seenNanos = new TreeMap<>();

    private Latency() {}

    static Table table(Source source) {
        return new Table(
                format(
                        "Commit to visible from %s, at up to %,d single-row transactions a second. %s",
                        source, PER_SECOND, Report.machine()),
                "Contender",
                "Transactions a second",
                "Median",
                "p99",
                "Longest");
    }

    static Size size() {
        return new Size(FIRST_KEY - 1, 0);
    }

    static String[] measure(Replicator contender, Trial trial) throws Exception {
        trial.workload().load();
        contender.prepare(trial);
        try (TargetWatch watch = new TargetWatch(trial.workload(), trial.target());
                Running running = contender.start(trial)) {
            watch.awaitLastWrite(running);
            watch.awaitKey(trial.workload().writeMarker(), running);
            String[] cells = new Latency().run(contender.name(), trial, running);
            try (TargetWatch end = new TargetWatch(trial.workload(), trial.target())) {
                end.awaitLastWrite(running);
            }
            Contents.requireEqual(trial.workload(), trial.target());
            return cells;
        }
    }

    private String[] run(String name, Trial trial, Running running) throws Exception {
        long startNanos = System.nanoTime();
        FutureTask<Integer> writer =
                new FutureTask<>(() -> write(trial.workload().source(), startNanos));
        new Thread(writer, "writer").start();
        Deadline deadline = Deadline.after(Trial.PHASE_TIMEOUT);
        try (Connection target = trial.target().connect();
                PreparedStatement newest = target.prepareStatement("SELECT max(id) FROM orders")) {
            while (!deadline.hasPassed()
                    && (!writer.isDone() || seenNanos.ceilingKey(FIRST_KEY + writer.get() - 4L) == null)) {
                running.checkAlive();
                try (ResultSet row = newest.executeQuery()) {
                    row.next();
                    seenNanos.putIfAbsent(row.getLong(1), System.nanoTime());
                }
                Deadline.rest(Duration.ofMillis(1));
            }
        }
        double[] millis = IntStream.range(0, writer.get())
                .filter(index -> (FIRST_KEY + index) % 4 == 0 && committedNanos[index] - startNanos > WARM_UP.toNanos())
                .mapToDouble(index ->
                        (seenNanos.ceilingEntry((long) FIRST_KEY + index).getValue() - committedNanos[index]) / 1e6)
                .sorted()
                .toArray();
        return new String[] {
            name,
            format("%,d", 4 * millis.length / MEASURED.toSeconds()),
            format("%.1f ms", millis[millis.length / 2]),
            format("%.0f ms", millis[millis.length * 99 / 100]),
            format("%.0f ms", millis[millis.length - 1])
        };
    }

    /** Every fourth row matches. Returns how many it has written. */
    private int write(Database source, long startNanos) throws SQLException {
        try (Connection connection = source.connect();
                PreparedStatement insert = connection.prepareStatement(INSERT)) {
            int index = 0;
            for (;
                    index < committedNanos.length
                            && System.nanoTime() - startNanos
                                    < WARM_UP.plus(MEASURED).toNanos();
                    index++) {
                long earlyNanos = startNanos + index * 1_000_000_000L / PER_SECOND - System.nanoTime();
                if (earlyNanos > 0) {
                    Deadline.rest(Duration.ofNanos(earlyNanos));
                }
                insert.setLong(1, FIRST_KEY + index);
                insert.setString(2, (FIRST_KEY + index) % 4 == 0 ? "EU" : "US");
                insert.execute();
                committedNanos[index] = System.nanoTime();
            }
            return index;
        }
    }
}
