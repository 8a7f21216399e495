package io.penstock.sources.postgres.log;

import io.penstock.dialects.Session;
import io.penstock.sources.postgres.position.LogFlush;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Standby;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Tells as of when an idle stream is current, from samples of the server's flushed position and time.
 *
 * <p>It also keeps horizons within reach. The stream has only flushed log, so an idle server is {@linkplain LogFlush#nudge nudged}.
 *
 * <p>A standby is as current as the last commit that it replayed, or as now if it is connected and nothing is arriving.
 */
public final class LogClock {
    private static final String SAMPLE =
            "SELECT pg_current_wal_flush_lsn(), pg_current_wal_insert_lsn(), (extract(epoch FROM now()) * 1000)::bigint";

    private static final String STANDBY_SAMPLE = """
            SELECT pg_is_in_recovery(), coalesce(pg_last_wal_receive_lsn(), '0/0'), EXISTS (SELECT FROM pg_stat_wal_receiver),
              (extract(epoch FROM now()) * 1000)::bigint,
              (extract(epoch FROM pg_last_xact_replay_timestamp()) * 1000)::bigint, coalesce(pg_last_wal_replay_lsn(), '0/0')
            """;

    private record Sample(long flushedLsn, long insertedLsn, long millis) {}

    private final Session session;
    // A standby can be promoted under us. A primary cannot become a standby without a restart.
    private boolean standby;
    private @Nullable Sample awaited;
    private long lastFlushedLsn;
    private long currentAsOfMillis;

    public LogClock(Session session) throws SQLException {
        this.session = session;
        this.standby = Standby.is(session);
    }

    public void sample() throws SQLException {
        if (standby) {
            Sample sample = session.queryOne(STANDBY_SAMPLE, this::ofStandby);
            awaited = awaited == null ? sample : awaited;
            return;
        }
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

    /** Ends an empty transaction, which moves the log on. A standby can only wait for its primary. */
    void nudge() throws SQLException {
        if (!standby) {
            LogFlush.nudge(session);
        }
    }

    private Sample ofStandby(ResultSet row) throws SQLException {
        standby = row.getBoolean(1);
        long received = PostgresPosition.parseLsn(row.getString(2));
        long replayed = PostgresPosition.parseLsn(row.getString(6));
        boolean hasEverything = row.getBoolean(3) && received == lastFlushedLsn && received >= replayed;
        lastFlushedLsn = received;
        return hasEverything
                ? new Sample(received, received, row.getLong(4))
                : new Sample(replayed, replayed, row.getLong(5));
    }

    void committedAt(long millis) {
        currentAsOfMillis = Math.max(currentAsOfMillis, millis);
    }

    /** Returns the newest time by which every commit is before the LSN; zero if none is known yet. */
    long timeAt(long lsn) {
        if (awaited != null && lsn >= awaited.flushedLsn()) {
            committedAt(awaited.millis());
            awaited = null;
        }
        return currentAsOfMillis;
    }
}
