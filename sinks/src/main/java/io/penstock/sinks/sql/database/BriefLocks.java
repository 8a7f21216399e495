package io.penstock.sinks.sql.database;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs DDL on tables that others read. While a statement waits for a table, every later reader queues behind it. So it waits only for
 * a moment, lets go of all that it holds, and is tried again after a pause.
 */
public final class BriefLocks {
    private static final Logger LOG = LoggerFactory.getLogger(BriefLocks.class);
    private static final Duration PATIENCE = Duration.ofMinutes(15);
    private static final long FIRST_PAUSE_MILLIS = 500;
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    private final Session session;
    private final TableAlterer alterer;

    public BriefLocks(TargetDatabase database) {
        this.session = database.session();
        this.alterer = database.alterer();
    }

    /**
     * The open transaction must have written nothing, and stays open. The work must be fit to be repeated.
     *
     * @param what follows the word "cannot"
     */
    public <T> T run(String what, Session.Work<T> work) throws SQLException {
        Deadline deadline = Deadline.after(PATIENCE);
        for (long pauseMillis = FIRST_PAUSE_MILLIS; ; pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS)) {
            alterer.shortenLockWaits();
            try {
                T result = work.run();
                alterer.restoreLockWaits();
                return result;
            } catch (SQLException | PenstockException e) {
                if (!((e instanceof SQLException ? e : e.getCause()) instanceof SQLException cause
                        && alterer.isLockTimeout(cause))) {
                    throw e;
                }
            }
            session.connection().rollback();
            alterer.restoreLockWaits();
            session.connection().rollback();
            if (deadline.hasPassed()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot %s on the target %s: other sessions have kept it in use for %d minutes. End the long query or transaction there."
                                .formatted(what, session.endpoint(), PATIENCE.toMinutes()));
            }
            LOG.info("Cannot {} on the target yet, because another session uses it", what);
            Deadline.rest(Duration.ofMillis(pauseMillis));
        }
    }
}
