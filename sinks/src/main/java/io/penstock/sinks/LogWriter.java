package io.penstock.sinks;

import static java.util.Objects.requireNonNull;

import io.penstock.model.Deadline;
import io.penstock.model.Phase;
import io.penstock.model.Position;
import io.penstock.model.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Begin;
import io.penstock.model.stream.Element.Commit;
import io.penstock.model.stream.Element.Resume;
import io.penstock.model.stream.Element.Truncate;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetSession;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Applies the ordered log. One target transaction holds one or many whole source transactions, and the progress that they make. */
final class LogWriter implements AutoCloseable {
    private static final long MAX_PATIENCE_MILLIS = 500;

    /** How long a live target is left as it is after a read-back, in the hope that the next commit can be live too. */
    private static final long READ_BACK_PATIENCE_MILLIS = 1000;

    /** Progress without rows is stored only this often; storing it can itself be news in the source's log. */
    private static final long HEARTBEAT_MILLIS = 1000;

    private final TargetSession target;
    private final SinkPosition standing;
    private final ScopeDefinition storedDefinition;
    private final long epoch;
    private final WriteBehind behind = new WriteBehind();
    private ChangeBatch batch;
    private final Map<Move, Long> moves = new EnumMap<>(Move.class);

    private long sourceMillis;
    private boolean knowsEveryColumn;
    private boolean storedAsLive;

    private @Nullable RecopyWriter recopy;
    private @Nullable Transaction open;
    private boolean skipping;
    private boolean advanced;
    private boolean holdsChanges;
    private boolean changedSinceTick;
    private boolean commitAtNextChance;
    private long firstChangeMillis;
    private long lastChangeMillis;
    private long lastCommitMillis;

    LogWriter(TargetSession target, Position.Format positions, Resume resume, Progress stored) {
        this.target = target;
        this.epoch = resume.epoch();
        this.batch = new ChangeBatch(resume.scope());
        this.standing = new SinkPosition(
                positions,
                resume.afresh() ? resume.position() : Objects.requireNonNullElse(stored.position(), resume.position()),
                resume.horizon());
        this.storedDefinition = ScopeDefinition.parse(stored.definition());
        this.sourceMillis =
                stored.sourceTime() == null ? 0 : stored.sourceTime().toEpochMilli();
        if (!resume.afresh()) {
            standing.raiseHorizon(Objects.requireNonNullElse(stored.horizon(), resume.horizon()));
        }
        follow(resume.scope());
    }

    void accept(Element element) {
        if (recopy != null) {
            acceptRecopied(recopy, element);
        } else if (element instanceof Begin begin) {
            open = begin.transaction();
            skipping = standing.contains(begin.transaction());
        } else if (element instanceof Commit) {
            finish(requireNonNull(open));
        } else if (element instanceof Element.Schema schema) {
            commit();
            follow(schema.scope());
        } else if (element instanceof Element.Recopy begun) {
            commit();
            behind.await();
            recopy = new RecopyWriter(target, epoch, batch.scope(), begun);
        } else if (element instanceof Element.Horizon raised) {
            standing.raiseHorizon(raised.position());
        } else if (!skipping) {
            change(element);
        }
    }

    /** Whether {@link #tick} must be called soon. */
    boolean holdsChanges() {
        return behind.isBusy() || holdsChanges;
    }

    /** Commits at once if the log is current. The further behind it is, the more is gained by waiting for a fuller batch. */
    void tick() {
        long now = monotonicMillis();
        if (changedSinceTick) {
            changedSinceTick = false;
            lastChangeMillis = now;
        }
        long age = now - firstChangeMillis;
        long patience = Math.min((System.currentTimeMillis() - sourceMillis) / 10, MAX_PATIENCE_MILLIS);
        boolean waitedEnough = age >= patience || now - lastChangeMillis >= patience / 10;
        boolean due = (storedAsLive && !isLive()) ? age >= READ_BACK_PATIENCE_MILLIS : waitedEnough;
        if (!behind.isBusy() && holdsChanges && due) {
            commitAtNextChance = true;
            if (open == null) {
                commit();
            }
        }
    }

    /** Commits all that it has, and returns the stored position. */
    Position checkpoint() {
        if (open != null || recopy != null) {
            throw new IllegalStateException("A checkpoint fell inside a transaction; it must be aligned");
        }
        if (advanced) {
            commit();
        } else {
            behind.start(() -> target.watchTables(epoch));
        }
        behind.await();
        return standing.position();
    }

    @Override
    public void close() {
        behind.close();
        target.close();
    }

    /** Writes what it holds into the open transaction, to free the memory. */
    void relieve() {
        if (holdsChanges) {
            // In the middle of a transaction, even the source's own constraints need not hold.
            ChangeBatch part = takeBatch();
            behind.start(() -> part.writeTo(target, false));
            commitAtNextChance = true;
        }
    }

    private void acceptRecopied(RecopyWriter rows, Element element) {
        if (element instanceof Element.RecopyEnd end) {
            recopy = null;
            standing.raiseHorizon(end.horizon());
            follow(rows.finish());
        } else {
            rows.accept(element);
        }
    }

    /** Also ahead of a transaction that is skipped. The batch must be empty. */
    private void follow(Scope scope) {
        batch = new ChangeBatch(scope);
        behind.await();
        target.reshape(epoch, scope);
        standing.follow(scope);
        knowsEveryColumn = !storedDefinition.isWiderThan(scope);
        commit();
    }

    private void change(Element element) {
        if (!holdsChanges) {
            holdsChanges = true;
            firstChangeMillis = monotonicMillis();
        }
        changedSinceTick = true;
        if (element instanceof Write write) {
            if (write.horizon() != null) {
                standing.raiseHorizon(write.horizon());
            }
            batch.add(write, isLive());
            moves.merge(write.move(), 1L, Long::sum);
        } else {
            batch.truncate(((Truncate) element).table());
        }
        if (batch.isOverfull()) {
            relieve();
        }
    }

    private void finish(Transaction transaction) {
        open = null;
        advanced = true;
        sourceMillis = Math.max(sourceMillis, transaction.currentAsOfMillis());
        boolean wentLive = standing.advance(transaction);
        if (wentLive
                || commitAtNextChance
                || batch.isFull()
                || (!holdsChanges && monotonicMillis() - lastCommitMillis >= HEARTBEAT_MILLIS)) {
            commit();
        }
    }

    /** After a restart the log can be from before a column that staged rows have, and merging them would then lose it. */
    private boolean isLive() {
        return standing.isLive() && knowsEveryColumn;
    }

    private void commit() {
        boolean live = isLive();
        ChangeBatch last = takeBatch();
        Instant sourceTime = sourceMillis == 0 ? null : Instant.ofEpochMilli(sourceMillis);
        TargetSession.Advance advance = new TargetSession.Advance(
                live ? Phase.LIVE : Phase.CATCHING_UP,
                live,
                standing.position().text(),
                standing.horizon().text(),
                sourceTime,
                Map.copyOf(moves));
        behind.start(() -> {
            last.writeTo(target, live);
            while (target.commit(epoch, advance) != advance.phase()) {
                Deadline.rest(Duration.ofMillis(100));
            }
        });
        moves.clear();
        storedAsLive = live;
        advanced = false;
        holdsChanges = false;
        commitAtNextChance = false;
        lastCommitMillis = monotonicMillis();
    }

    private ChangeBatch takeBatch() {
        ChangeBatch taken = batch;
        batch = taken.next();
        return taken;
    }

    private static long monotonicMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
