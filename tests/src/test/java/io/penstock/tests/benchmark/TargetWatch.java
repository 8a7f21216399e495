package io.penstock.tests.benchmark;

import static io.penstock.tests.benchmark.Database.queryLong;
import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Sees a phase begin and end in the target, with queries too cheap to take CPU from the contender. */
final class TargetWatch implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
    private static final Duration SETTLE_TIMEOUT = Duration.ofMinutes(1);
    private static final int SENTINEL_COUNT = 200;
    // What the last transaction inserts. Shards end at different times, and each has some of these.
    private static final int NEWEST_COUNT = 12;
    // More than creating a few empty tables adds, and about 3,000 of the standard workload's rows.
    private static final long FIRST_WRITE_BYTES = 512 * 1024;
    private static final String SIZE = "SELECT pg_database_size(current_database())";

    private final Workload workload;
    private final Connection target;
    private final long expectedRows;
    private final long initialBytes;
    // Keys spread over the expected rows that the target has not shown yet, highest first.
    private final List<Long> sentinels = new ArrayList<>();
    private boolean tableExists;
    private long completeNanos;
    private long sentinelsSeenNanos;

    TargetWatch(Workload workload, Database database) throws SQLException {
        this.workload = workload;
        try (Connection source = workload.source().connect()) {
            String matching = " FROM " + workload.table() + " WHERE " + workload.filter();
            expectedRows = queryLong(source, "SELECT count(*)" + matching);
            String newestFirst = "SELECT %1$s%2$s ORDER BY %1$s DESC".formatted(workload.key(), matching);
            ResultSet keys = workload.source().stream(source, newestFirst);
            for (long n = 0; keys.next(); n++) {
                if (n < NEWEST_COUNT || n % (expectedRows / SENTINEL_COUNT + 1) == 0) {
                    sentinels.add(keys.getLong(1));
                }
            }
        }
        target = database.connect();
        initialBytes = queryLong(target, SIZE);
    }

    /**
     * Returns when the target began to grow. The first visible row would come too late for a contender that writes
     * much in one transaction, or through a staging table.
     */
    long awaitFirstWrite(Running running) {
        long highestKey = sentinels.get(0);
        poll(
                "the first write",
                running,
                () -> queryLong(target, SIZE) > initialBytes + FIRST_WRITE_BYTES || holds(highestKey));
        return System.nanoTime();
    }

    /** Returns when the target first held every sentinel and the right number of rows. */
    long awaitLastWrite(Running running) {
        poll("the last write", running, this::isComplete);
        return completeNanos;
    }

    void awaitKey(long key, Running running) {
        poll("key " + key, running, () -> holds(key));
    }

    @Override
    public void close() throws SQLException {
        target.close();
    }

    private boolean isComplete() throws SQLException {
        if (!sentinels.isEmpty()) {
            if (!holds(sentinels.get(0))) {
                return false;
            }
            sentinels.removeAll(queryKeys(target, selectKeys(sentinels)));
            if (!sentinels.isEmpty()) {
                return false;
            }
            sentinelsSeenNanos = System.nanoTime();
        }
        // A count sees the table as it was when the count began, so its own time is left out.
        completeNanos = System.nanoTime();
        return queryLong(target, "SELECT count(*) FROM " + workload.table()) == expectedRows
                // The count may never come right; the comparison that follows then names a wrong row.
                || completeNanos - sentinelsSeenNanos > SETTLE_TIMEOUT.toNanos();
    }

    private boolean holds(long key) throws SQLException {
        tableExists = tableExists || queryLong(target, "SELECT count(to_regclass('" + workload.table() + "'))") == 1;
        return tableExists && !queryKeys(target, selectKeys(List.of(key))).isEmpty();
    }

    private String selectKeys(List<Long> keys) {
        return "SELECT %1$s FROM %2$s WHERE %1$s IN (%3$s)"
                .formatted(
                        workload.key(),
                        workload.table(),
                        keys.stream().map(String::valueOf).collect(joining(",")));
    }

    private static List<Long> queryKeys(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<Long> keys = new ArrayList<>();
            while (rows.next()) {
                keys.add(rows.getLong(1));
            }
            return keys;
        }
    }

    private static void poll(String what, Running running, Callable<Boolean> condition) {
        Awaitility.await(what + " in the target")
                .pollInSameThread()
                .pollInterval(POLL_INTERVAL)
                .atMost(Trial.PHASE_TIMEOUT)
                .until(() -> {
                    running.checkAlive();
                    return condition.call();
                });
    }
}
