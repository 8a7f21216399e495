package io.penstock.sources.postgres.position;

import io.penstock.dialects.Session;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Which of the log's transactions a query sees. A standby's snapshot does not list the transactions that are still open, so there it
 * goes by how far the log had been replayed.
 *
 * @param readableLsn the end of the log that a stream could have, just before the snapshot
 */
public record Visibility(Snapshot snapshot, long readableLsn, boolean standby) {
    /** Returns what every later query of the session sees at least. */
    public static Visibility now(Session session) throws SQLException {
        return of(session, "SELECT pg_current_snapshot()");
    }

    /** The statement takes the snapshot, and gives it as text. */
    public static Visibility of(Session session, String statement) throws SQLException {
        boolean standby = Standby.is(session);
        long readableLsn = PostgresPosition.readableEnd(session);
        return new Visibility(Snapshot.parse(session.text(statement)), readableLsn, standby);
    }

    /** Returns the visibility of a snapshot on a primary. */
    public static Visibility of(LogFlush.Sample sample) {
        return new Visibility(Snapshot.parse(sample.snapshot()), sample.flushedLsn(), false);
    }

    /** Returns whether no transaction has ended since the earlier one. */
    public boolean seesSameAs(@Nullable Visibility earlier) {
        return earlier != null && ((standby || earlier.standby) ? equals(earlier) : snapshot.equals(earlier.snapshot));
    }

    /** The LSN is within the transaction's commit record or at its end, but not at its start. */
    public boolean sees(int xid, long commitLsn) {
        return standby ? commitLsn <= readableLsn : snapshot.sees(xid);
    }
}
