package io.penstock.sources.postgres.position;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresUrl;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The transactions that were open at one moment. A commit is in the log before queries can see it, and a publication's change does
 * not reach one that has begun.
 */
public final class OpenTransactions {
    private static final String WAITING = "awaits open transactions";

    private static final Duration WAIT = Duration.ofMinutes(15);

    private final Session session;
    private final String nextXid;
    private boolean waiting;

    /** On a primary, this takes a transaction id. */
    public OpenTransactions(Session session) throws SQLException {
        this.session = session;
        this.nextXid = session.text(
                Standby.is(session)
                        ? "SELECT pg_snapshot_xmax(pg_current_snapshot())"
                        : "SELECT pg_current_xact_id()::text::numeric + 1");
    }

    public boolean haveEnded() throws SQLException {
        boolean ended = session.holds("SELECT pg_snapshot_xmin(pg_current_snapshot()) >= ?::xid8", nextXid);
        if (waiting == ended) {
            waiting = !ended;
            session.set("application_name", waiting ? PostgresSql.literal(nameWhileWaiting(session)) : "DEFAULT");
        }
        return ended;
    }

    /** Returns the application name of a session that is waiting for open transactions, by which `status` knows that they hold a copy up. */
    public static String nameWhileWaiting(Session session) {
        return PostgresUrl.sessionName(session.endpoint(), WAITING);
    }

    /** Waits for the transactions that are open now. */
    public static void await(Session session) throws SQLException {
        OpenTransactions open = new OpenTransactions(session);
        Deadline deadline = Deadline.after(WAIT);
        while (!open.haveEnded()) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot start the copy from %s: a transaction has been open for over %d minutes. End it; `penstock status FILE` names it."
                                .formatted(session.endpoint(), WAIT.toMinutes()));
            }
        }
    }
}
