package io.penstock.functions.link;

import io.penstock.model.codec.Binary;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.time.Scheduler;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one snapshot of the source that all scopes read from. It rests on two rules:
 *
 * <ol>
 *   <li>It sees every transaction that has changed a linked table so far. A commit is in the log before queries see it, and a row that such a commit gave to a
 *       parent outside the scope has been dropped.
 *   <li>The next is begun only once the log has passed this one's horizon. So there is a moment between any two at which every known row is current, however many
 *       rows are moving.
 * </ol>
 */
final class Snapshots implements AutoCloseable {
    private static final int MAX_UNSEEN = 4096;

    /** A transaction's id can come to mean another, once it is very old. */
    private static final Duration MAX_UNSEEN_AGE = Duration.ofMinutes(1);

    private static final Duration MAX_IDLE = Duration.ofSeconds(3);
    private static final Duration RETRY = Duration.ofMillis(2);

    private final Supplier<RowSearch> searches;
    private final Position.Format positions;
    private final long rowsPerSecond;
    private final Scheduler clock;
    // The transactions that no snapshot is known to see.
    private final List<Transaction> unseen = new ArrayList<>();
    // Up to here, the log may have lacked some of the linked tables.
    private @Nullable Position unlogged;
    // The horizon is null once the log has passed it.
    private @Nullable Position horizon;
    private @Nullable RowSearch search;
    private RowSearch.@Nullable Snapshot open;
    private long endNanos;
    private long idleNanos;
    private long retryNanos;
    private long paidNanos;
    private long lookNanos;

    Snapshots(Supplier<RowSearch> searches, Position.Format positions, long rowsPerSecond, Scheduler clock) {
        this.rowsPerSecond = rowsPerSecond;
        this.paidNanos = clock.nanos();
        this.searches = searches;
        this.positions = positions;
        this.clock = clock;
        this.retryNanos = clock.nanos();
        this.lookNanos = clock.nanosAfter(MAX_UNSEEN_AGE);
    }

    /** Returns null once the log has passed every query. */
    @Nullable
    Position horizon() {
        return horizon;
    }

    /** Notes that tables come into the log at this position. */
    void noteNewTables(Position position) {
        end();
        unlogged = position;
    }

    /** Returns whether the transaction may end the open snapshot, so that what can be read from it should be read first. */
    boolean isEndedBy(Transaction next) {
        return open != null && next.changes() > 0 && !open.sees(next);
    }

    /** Notes a transaction that has changed a linked table. */
    void noteChanges(Transaction transaction) {
        if (open == null || !open.sees(transaction)) {
            end();
            lookNanos = unseen.isEmpty() ? clock.nanosAfter(MAX_UNSEEN_AGE) : lookNanos;
            unseen.add(transaction);
            if (unseen.size() % MAX_UNSEEN == 0) {
                forgetSeen();
            }
        }
    }

    /** Returns whether the log has just passed the horizon. */
    boolean passIf(Predicate<Position> isPassed) {
        boolean passes = horizon != null && isPassed.test(horizon);
        horizon = passes ? null : horizon;
        return passes;
    }

    /**
     * Returns null if there can be no snapshot yet.
     *
     * @param position of the log
     */
    RowSearch.@Nullable Snapshot get(Position position, boolean mayBegin) {
        tidy();
        if (open == null && mayBegin && horizon == null && clock.hasPassed(retryNanos)) {
            begin(position);
        }
        idleNanos = clock.nanosAfter(MAX_IDLE);
        return open;
    }

    /** Pays for rows that count against the copy's limit. */
    void pay(long rows) {
        if (rowsPerSecond > 0 && rows > 0) {
            paidNanos = clock.nanosAfter(Duration.ofSeconds(rows).dividedBy(rowsPerSecond));
        }
    }

    boolean isPaidFor() {
        return clock.hasPassed(paidNanos);
    }

    /** An open snapshot keeps the source from clearing old row versions away. */
    void tidy() {
        if (open != null && (clock.hasPassed(endNanos) || clock.hasPassed(idleNanos))) {
            end();
        } else if (!unseen.isEmpty() && clock.hasPassed(lookNanos)) {
            forgetSeen();
        }
    }

    void end() {
        if (open != null) {
            open.close();
            open = null;
        }
    }

    /** This is called after a query has failed. */
    void giveUpFor(Duration pause) {
        close();
        retryNanos = clock.nanosAfter(pause);
    }

    void write(DataOutput out) throws IOException {
        Binary.writeList(unseen, ElementCodec::writeTransaction, out);
        Binary.writeOptional(unlogged, (position, to) -> Binary.writeText(position.text(), to), out);
        Binary.writeOptional(horizon, (position, to) -> Binary.writeText(position.text(), to), out);
    }

    void read(DataInput in) throws IOException {
        unseen.addAll(Binary.readList(ElementCodec::readTransaction, in));
        unlogged = Binary.readOptional(from -> positions.parse(Binary.readText(from)), in);
        horizon = Binary.readOptional(from -> positions.parse(Binary.readText(from)), in);
    }

    /** The snapshots can still be used afterwards. A search keeps what it has worked out for each plan. */
    @Override
    public void close() {
        open = null;
        if (search != null) {
            search.close();
            search = null;
        }
    }

    private void begin(Position position) {
        unlogged = unlogged != null && search().shows(unlogged) ? null : unlogged;
        if (unlogged == null) {
            RowSearch.Snapshot next = search().begin();
            unseen.removeIf(next::sees);
            open = next;
            endNanos = clock.nanosAfter(next.lifetime());
            horizon = !unseen.isEmpty() || position.contains(next.horizon()) ? null : next.horizon();
        }
        if (unlogged != null || !unseen.isEmpty()) {
            end();
            retryNanos = clock.nanosAfter(RETRY);
        }
    }

    private void forgetSeen() {
        try (RowSearch.Snapshot look = search().begin()) {
            unseen.removeIf(look::sees);
        }
        lookNanos = clock.nanosAfter(MAX_UNSEEN_AGE);
    }

    private RowSearch search() {
        if (search == null) {
            search = searches.get();
        }
        return search;
    }
}
