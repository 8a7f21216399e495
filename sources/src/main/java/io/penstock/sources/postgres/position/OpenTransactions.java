package io.penstock.sources.postgres.position;

import io.penstock.dialects.Session;
import io.penstock.model.Deadline;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The transactions that were open at one moment. A commit is in the log before queries can see it, and a publication's change does
 * not reach one that has begun.
 *
 * @param nextXid is above the id of each
 */
public record OpenTransactions(String nextXid) {
    private static final Duration WAIT = Duration.ofMinutes(15);

    /** On a primary, it takes a transaction id. */
    public static OpenTransactions now(Session session) throws SQLException {
        return new OpenTransactions(session.text(
                Standby.is(session)
                        ? "SELECT pg_snapshot_xmax(pg_current_snapshot())"
                        : "SELECT pg_current_xact_id()::text::numeric + 1"));
    }

    public boolean haveEnded(Session session) throws SQLException {
        return session.holds("SELECT pg_snapshot_xmin(pg_current_snapshot()) >= ?::xid8", nextXid);
    }

    /** Waits for those that are open now. */
    public static void await(Session session) throws SQLException {
        OpenTransactions open = now(session);
        Deadline deadline = Deadline.after(WAIT);
        while (!open.haveEnded(session)) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot start the copy from %s: a transaction has been open for over %d minutes. End it; `penstock status` names it."
                                .formatted(session.endpoint(), WAIT.toMinutes()));
            }
        }
    }
}
