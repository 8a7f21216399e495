package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Tells as of when an idle stream is current, from samples of the server's flushed position and time.
 *
 * <p>It also keeps horizons within reach. The stream has only flushed log, and an idle server can leave its last
 * records unflushed for many seconds. Ending an empty transaction makes it flush them.
 */
final class LogClock {
    private static final String SAMPLE =
            "SELECT pg_current_wal_flush_lsn(), pg_current_wal_insert_lsn(), (extract(epoch FROM now()) * 1000)::bigint";

    private record Sample(long flushedLsn, long insertedLsn, long millis) {}

    private final Session session;
    private @Nullable Sample awaited;
    private long lastFlushedLsn;
    private long currentAsOfMillis;

    LogClock(Session session) {
        this.session = session;
    }

    void sample() throws SQLException {
        Sample sample = session.queryOne(
                SAMPLE,
                row -> new Sample(
                        PostgresPosition.parseLsn(row.getString(1)),
                        PostgresPosition.parseLsn(row.getString(2)),
                        row.getLong(3)));
        if (sample.flushedLsn() == lastFlushedLsn && sample.insertedLsn() > sample.flushedLsn()) {
            nudge();
        }
        lastFlushedLsn = sample.flushedLsn();
        if (awaited == null) {
            awaited = sample;
        }
    }

    /** Ends an empty transaction, which moves the log on. */
    void nudge() throws SQLException {
        session.text("SELECT pg_current_xact_id()");
    }

    void committedAt(long millis) {
        currentAsOfMillis = Math.max(currentAsOfMillis, millis);
    }

    /** The newest time by which every commit is before the LSN; zero if none is known yet. */
    long timeAt(long lsn) {
        if (awaited != null && lsn >= awaited.flushedLsn()) {
            committedAt(awaited.millis());
            awaited = null;
        }
        return currentAsOfMillis;
    }
}
