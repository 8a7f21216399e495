package io.penstock.sources.mysql.shared.position;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.sources.mysql.binlog.XaPrepareEvent;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The XA transactions that a server has prepared, and that are neither committed nor rolled back yet. */
public final class XaTransactions {
    private static final Duration WAIT = Duration.ofMinutes(15);
    private static final long LONGEST_PAUSE_MILLIS = 500;

    private static final String IS_AWAITED =
            "SELECT count(*) > 0 FROM information_schema.processlist WHERE db = database() AND info LIKE 'DO SLEEP(%penstock awaits XA%'";

    private XaTransactions() {}

    /** Returns the ids of the prepared transactions, or none if the account may not list them. */
    public static Set<String> prepared(Session session) throws SQLException {
        try {
            return Set.copyOf(session.queryAsIs("XA RECOVER", row -> {
                byte[] id = row.getBytes(4);
                return XaPrepareEvent.idOf(
                        Arrays.copyOf(id, row.getInt(2)),
                        Arrays.copyOfRange(id, row.getInt(2), id.length),
                        row.getLong(1));
            }));
        } catch (SQLException e) {
            if (MysqlErrors.isDenied(e)) {
                return Set.of();
            }
            throw e;
        }
    }

    /** Returns the ids of the prepared transactions, as a {@link TransactionMark} has them. */
    public static Set<Long> digests(Session session) throws SQLException {
        return prepared(session).stream().map(TransactionMark::digestOf).collect(Collectors.toCollection(HashSet::new));
    }

    /**
     * Waits for the transactions that are prepared now. Their rows are before our position and their commits after it, so a copy
     * must see how they end.
     */
    public static void await(Session session) throws SQLException {
        if (!awaitEnd(session, digests(session), Deadline.after(WAIT))) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot start the copy from %s: an XA transaction has been prepared for over %d minutes. End it; `penstock status FILE` names it."
                            .formatted(session.endpoint(), WAIT.toMinutes()));
        }
    }

    /** Removes each digest from the set once its transaction has ended. Returns whether all have, by the deadline. */
    public static boolean awaitEnd(Session session, Set<Long> open, Deadline deadline) throws SQLException {
        for (long millis = 1; !open.isEmpty(); millis = Math.min(2 * millis, LONGEST_PAUSE_MILLIS)) {
            if (deadline.hasPassed()) {
                return false;
            }
            // The pause is made at the server, where `status` can see it.
            session.execute("DO SLEEP(" + millis + " / 1000) /* penstock awaits XA */");
            open.retainAll(digests(session));
        }
        return true;
    }

    /** Names one prepared transaction, if a copy from this database is waiting. */
    public static Optional<String> obstacle(Session session) throws SQLException {
        return session.holds(IS_AWAITED)
                ? prepared(session).stream()
                        .sorted()
                        .findFirst()
                        .map(id -> "a copy cannot begin until the prepared XA transaction %s ends".formatted(id))
                : Optional.empty();
    }
}
