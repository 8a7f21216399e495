package io.penstock.sources.postgres.position;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Waits until what a query has seen would outlive a crash of the source. Under {@code synchronous_commit = off}, which any session
 * can set, a commit is visible before it is flushed. If a crash undid it, no event would take its rows back.
 */
public final class LogFlush {
    private static final Duration WAIT = Duration.ofMinutes(5);
    // A busy server flushes by itself within this time.
    private static final Duration PATIENCE = Duration.ofMillis(10);

    private static final String SAMPLE =
            "SELECT pg_current_snapshot(), pg_current_wal_insert_lsn(), pg_current_wal_flush_lsn()";

    /** A snapshot, and how far the log was written and flushed just after it. */
    public record Sample(String snapshot, long insertedLsn, long flushedLsn) {}

    private final Session session;
    private final Session.Step nudge;
    // Reading can write log too. That needs no wait while no transaction has ended since this snapshot.
    private String flushedSnapshot = "";

    /** The nudge runs {@link #nudge} on a session that is in no transaction. */
    public LogFlush(Session session, Session.Step nudge) {
        this.session = session;
        this.nudge = nudge;
    }

    /** An idle server can leave its last records unflushed for many seconds. Ending an empty transaction makes it flush them. */
    public static void nudge(Session session) throws SQLException {
        session.text("SELECT pg_current_xact_id()");
    }

    /** Waits for the flush, after a query or inside its snapshot's transaction. A standby shows only what has been flushed. */
    public void await() throws SQLException {
        if (!Standby.is(session)) {
            await(sample(SAMPLE));
        }
    }

    /** Takes a snapshot of a primary between the two statements, all in one round trip, and waits for it. */
    public Sample awaitSnapshot(String before, String after) throws SQLException {
        Sample seen = sample(before + "; " + SAMPLE + "; " + after);
        await(seen);
        return seen;
    }

    private void await(Sample seen) throws SQLException {
        Deadline patience = Deadline.after(PATIENCE);
        Deadline deadline = Deadline.after(WAIT);
        boolean nudged = false;
        Sample last = seen;
        while (last.flushedLsn() < seen.insertedLsn() && !seen.snapshot().equals(flushedSnapshot)) {
            if (!nudged && patience.hasPassed()) {
                nudge.run();
                nudged = true;
            } else if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot keep the rows that were read from %s: it has not flushed its log for %d minutes. Check its disk."
                                .formatted(session.endpoint(), WAIT.toMinutes()));
            }
            last = sample(SAMPLE);
        }
        flushedSnapshot = last.flushedLsn() >= last.insertedLsn() ? last.snapshot() : seen.snapshot();
    }

    private Sample sample(String sql) throws SQLException {
        return session.queryOne(
                sql,
                row -> new Sample(
                        row.getString(1),
                        PostgresPosition.parseLsn(row.getString(2)),
                        PostgresPosition.parseLsn(row.getString(3))));
    }
}
