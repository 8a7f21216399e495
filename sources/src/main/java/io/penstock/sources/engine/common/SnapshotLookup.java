package io.penstock.sources.engine.common;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads rows back. One snapshot serves every transaction that it sees, so that the horizon moves as seldom as it can. */
public abstract class SnapshotLookup implements RowLookup {
    /** For a row that a query has seen: every snapshot will do. */
    public static final Transaction NO_TRANSACTION = new Transaction(new byte[0], 0, 0, 0);

    private static final Duration VISIBILITY_WAIT = Duration.ofMinutes(5);
    // An open snapshot keeps the source from clearing old row versions away.
    private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(60);

    /**
     * An open snapshot.
     *
     * @param sees true only of transactions that it is known to see
     * @param horizon contains every transaction that it may see
     */
    public record View(Predicate<Transaction> sees, String horizon) {}

    /**
     * What a snapshot says of a key.
     *
     * @param stale the table was truncated or rebuilt since, so the snapshot says nothing
     */
    public record Answer(List<Row> rows, boolean stale) {}

    private final Session session;
    private @Nullable View view;
    private long openedNanos;
    private long lastReadNanos;

    protected SnapshotLookup(Session session) {
        this.session = session;
    }

    /** Starts a transaction with a new snapshot, which should see this one. */
    protected abstract View openSnapshot(Transaction wanted) throws SQLException;

    /** Reads the row under its filter, and keeps no lock that would hold up the application's DDL. */
    protected abstract Answer find(TablePlan table, Row key) throws SQLException;

    protected abstract PenstockException failure(TablePlan table, String rows, SQLException cause);

    @Override
    public final Result read(TablePlan table, RowKey key, Transaction after) {
        Deadline deadline = Deadline.after(VISIBILITY_WAIT);
        lastReadNanos = System.nanoTime();
        try {
            do {
                View current = viewThatSees(after);
                Answer answer = current == null ? null : find(table, key.values());
                if (current != null && answer != null && !answer.stale()) {
                    return new Result(NamedKey.rowOf(table, key, answer.rows()), current.horizon());
                }
                release();
            } while (deadline.pause());
        } catch (SQLException e) {
            throw failure(table, "the row " + table.describe(key), e);
        }
        throw new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot read %s of %s back: its transaction is in the log but still not visible. Check the source's synchronous standbys."
                        .formatted(table.describe(key), table.name()));
    }

    @Override
    public final void tidy() {
        long now = System.nanoTime();
        if (view != null && (now - lastReadNanos > MAX_IDLE_NANOS || now - openedNanos > MAX_AGE_NANOS)) {
            session.run("end a snapshot", this::release);
        }
    }

    @Override
    public void close() {
        session.close();
    }

    /** Null if even a new snapshot does not see it: a commit is streamed before it is visible. */
    private @Nullable View viewThatSees(Transaction transaction) throws SQLException {
        if (view == null || !sees(view, transaction)) {
            release();
            view = openSnapshot(transaction);
            openedNanos = System.nanoTime();
        }
        return sees(view, transaction) ? view : null;
    }

    private static boolean sees(View view, Transaction transaction) {
        return transaction.mark().length == 0 || view.sees().test(transaction);
    }

    private void release() throws SQLException {
        if (view != null) {
            view = null;
            session.execute("ROLLBACK");
        }
    }
}
