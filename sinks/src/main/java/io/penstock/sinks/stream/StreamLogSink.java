package io.penstock.sinks.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.time.Scheduler;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.destination.SinkPosition;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.stream.event.Cause;
import io.penstock.sinks.stream.transport.StreamProgress;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes the ordered log as events. One commit holds one or many whole source transactions, or rows of a copy, and the progress that they make. */
final class StreamLogSink implements LogSink {
    private static final int MAX_WRITES = 15_000;

    /** What the sink has once it has connected. */
    private record Open(StreamSession session, ChannelRoster roster, ReleaseMarks releases) {}

    private final StreamTarget target;
    private final SinkContext context;
    private final Scheduler clock;
    private final long[] moves = new long[Move.values().length];
    private @Nullable Open open;
    private @Nullable SinkPosition standing;
    private boolean knowsEveryColumn;
    private long sourceMillis;
    private long copiedRows;
    private long transactions;
    // This is the cause of the transaction, release or chunk that is under way. It is null until that has a row.
    private @Nullable Cause cause;
    private long commitMillis;
    private boolean inTransaction;
    private boolean inLateRelease;
    private boolean inCopyRelease;
    // These count since the last commit.
    private int writes;
    private boolean advanced;
    private long heartbeatNanos;
    private long watchNanos;

    StreamLogSink(StreamTarget target, SinkContext context) {
        this.target = target;
        this.context = context;
        this.clock = context.scheduler();
    }

    @Override
    public Stored connect(ScopeStart start) {
        StreamSession session = new StreamSession(
                target, context, start.lineage(), requireNonNull(start.fence()).epoch());
        StreamProgress stored = session.progress();
        open = new Open(
                session, new ChannelRoster(target, session, () -> store(Phase.CATCHING_UP)), new ReleaseMarks(stored));
        sourceMillis = stored.sourceMillis();
        copiedRows = stored.counts().copied();
        transactions = stored.commit().transactions();
        watchNanos = clock.nanosAfter(context.timings().tableWatch());
        Progress progress = stored.with("");
        return new Stored(
                progress.position(),
                progress.horizon(),
                copiedRows,
                stored.releases().last());
    }

    @Override
    public void start(ScopeStart start, SinkPosition position) {
        standing = position;
        follow(start.plans());
    }

    @Override
    public void follow(Scope next) {
        commitIfWritten();
        roster().follow(next);
        took(next);
    }

    @Override
    public void startCopies(Element.CopyStart start) {
        commitIfWritten();
        roster().beginCopies(start.plans(), start.tables());
        took(start.plans());
    }

    @Override
    public void copy(Element.Copied row) {
        cause = cause == null ? Cause.ofCopy(clock.epochMillis()) : cause;
        ChannelRoster.Table table = roster().table(row.key().table());
        table.writer().write(table.format(), row.key(), row.row(), cause, Move.NONE);
        copiedRows++;
        writes++;
        // A chunk that is given again makes no event for the rows that it gave before.
        if (isFull()) {
            store(Phase.CATCHING_UP);
        }
    }

    @Override
    public void endChunk(Element.ChunkEnd end) {
        commit();
    }

    @Override
    public void begin(Transaction transaction) {
        inTransaction = true;
        commitMillis = transaction.commitMillis();
        cause = null;
    }

    @Override
    public void write(Element.Write write) {
        ChannelRoster.Table table = roster().table(write.key().table());
        boolean isLive = isExact() && !roster().plans().isCopying(write.key().table());
        Move certain = isLive && !inLateRelease ? write.move() : Move.NONE;
        if (!table.writer().write(table.format(), write.key(), write.row(), cause(), certain) && isLive) {
            throw Progress.missingRow(table.plan(), write.key());
        }
        if (inCopyRelease && write.move() == Move.IN) {
            copiedRows++;
        } else {
            moves[write.move().ordinal()]++;
        }
        writes++;
    }

    @Override
    public void truncate(long id) {
        ChannelRoster.Table table = roster().table(id);
        table.writer().truncate(table.format(), cause());
        writes++;
    }

    @Override
    public void commit(Commit commit) {
        inTransaction = false;
        inCopyRelease = false;
        cause = null;
        advanced = true;
        sourceMillis = Math.max(sourceMillis, commit.transaction().currentAsOfMillis());
        if (commit.passedHorizon() || isFull()) {
            commit();
        }
    }

    @Override
    public void noteHold() {
        writes++;
    }

    @Override
    public void beginRelease(long number, boolean isCopy) {
        open().releases().begin(number);
        inCopyRelease = isCopy;
        inLateRelease = !inTransaction;
        if (inLateRelease) {
            commitMillis = sourceMillis == 0 || isCopy ? clock.epochMillis() : sourceMillis;
            cause = isCopy ? Cause.ofCopy(commitMillis) : null;
        }
    }

    @Override
    public void endRelease() {
        inLateRelease = false;
        inCopyRelease = false;
        cause = null;
        writes++;
        if (isFull()) {
            commit();
        }
    }

    @Override
    public void forgetReleases(long upTo) {
        open().releases().forget(upTo);
    }

    /** The sink commits with each heartbeat even if nothing is new, since only that shows that the stream has a writer. */
    @Override
    public long idle() {
        if (standing == null) {
            return NO_MORE_WORK;
        } else if (writes > 0 || clock.hasPassed(heartbeatNanos)) {
            commit();
        }
        return Math.max(1, TimeUnit.NANOSECONDS.toMillis(heartbeatNanos - clock.nanos()));
    }

    @Override
    public void flush() {
        if (open != null) {
            open.session().mirror().spill();
        }
    }

    @Override
    public byte[] checkpoint(@Nullable String savepoint) {
        if (standing != null
                && (advanced
                        || writes > 0
                        || !standing.horizon()
                                .text()
                                .equals(open().session().progress().horizon()))) {
            commit();
        }
        return new byte[0];
    }

    @Override
    public long copiedRows() {
        return copiedRows;
    }

    @Override
    public void close() {
        if (open != null) {
            open.session().close();
        }
    }

    private void took(Scope next) {
        knowsEveryColumn = next.tables().stream().noneMatch(open().session().definition()::isAheadOf);
        commit();
        roster().tidy();
    }

    private Cause cause() {
        cause = cause == null ? new Cause(commitMillis, ++transactions) : cause;
        return cause;
    }

    private boolean isFull() {
        return writes >= MAX_WRITES || open().session().mirror().isFull();
    }

    /** After a restart the log can be from before a column that the stream's rows have. */
    private boolean isExact() {
        return requireNonNull(standing).isExact() && knowsEveryColumn;
    }

    private void commitIfWritten() {
        if (writes > 0) {
            commit();
        }
    }

    private void commit() {
        cause = null;
        if (isExact()) {
            roster().settle(Cause.ofCopy(clock.epochMillis()));
        }
        boolean isLive = isExact()
                && requireNonNull(standing).isPastHorizon()
                && roster().plans().isWhole();
        store(isLive ? Phase.LIVE : Phase.CATCHING_UP);
    }

    private void store(Phase phase) {
        StreamSession session = open().session();
        if (clock.hasPassed(watchNanos)) {
            watchChannels(session);
        }
        StreamProgress last = session.progress();
        long place = session.place();
        session.commit(new StreamProgress(
                StreamProgress.FORMAT,
                last.pipeline(),
                last.lineage(),
                last.epoch(),
                phase.label(),
                requireNonNull(standing).position().text(),
                standing.horizon().text(),
                sourceMillis,
                clock.epochMillis(),
                new StreamProgress.Counts(
                        copiedRows,
                        last.counts().movedIn() + moves[Move.IN.ordinal()],
                        last.counts().movedOut() + moves[Move.OUT.ordinal()],
                        last.counts().updated() + moves[Move.STAYS.ordinal()]),
                new StreamProgress.Commit(last.commit().stream(), session.number(), place, transactions),
                open().releases().commit(place)));
        Arrays.fill(moves, 0);
        writes = 0;
        advanced = false;
        heartbeatNanos = clock.nanosAfter(context.timings().heartbeat());
    }

    /** The fence of the next start has the tables of lost channels copied again. */
    private void watchChannels(StreamSession session) {
        new LostChannels(target, session.stream())
                .among(session.notes()).stream().findFirst().ifPresent(channel -> {
                    throw new PenstockException(
                            ErrorCode.TARGET_EMPTIED,
                            "Cannot write to the target %s yet: someone has deleted the events of %s. The job starts again, and copies that table."
                                    .formatted(target.settings().endpoint(), channel));
                });
        watchNanos = clock.nanosAfter(context.timings().tableWatch());
    }

    private ChannelRoster roster() {
        return open().roster();
    }

    private Open open() {
        return requireNonNull(open);
    }
}
