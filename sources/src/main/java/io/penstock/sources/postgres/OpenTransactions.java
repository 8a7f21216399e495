package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.Deadline;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.sql.SQLException;
import java.time.Duration;

/** Waits for the transactions that are open now. A commit is in the log before queries can see it, and a publication's change does not reach one that has begun. */
final class OpenTransactions {
    private static final Duration WAIT = Duration.ofMinutes(15);

    private OpenTransactions() {}

    /** On a primary, it takes a transaction id. */
    static void await(Session session) throws SQLException {
        String next = session.text(
                Standby.is(session)
                        ? "SELECT pg_snapshot_xmax(pg_current_snapshot())"
                        : "SELECT pg_current_xact_id()::text::numeric + 1");
        Deadline deadline = Deadline.after(WAIT);
        while (!session.holds("SELECT pg_snapshot_xmin(pg_current_snapshot()) >= ?::xid8", next)) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot start the copy from %s: a transaction has been open for over %d minutes. End it; `penstock status` names it."
                                .formatted(session.endpoint(), WAIT.toMinutes()));
            }
        }
    }
}
