package io.penstock.sinks.target;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Commit;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.time.Scheduler;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.destination.SinkPosition;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetSession;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies the ordered log. One target transaction holds one or many whole source transactions, or a chunk, and the progress that they make. */
final class TargetLogSink implements LogSink {
    /** How long a live target is left as it is after a read-back, in the hope that the next commit can be live too. */
    private static final Duration READ_BACK_PATIENCE = Duration.ofSeconds(1);

    private static final long POLL_MILLIS = 100;

    private final TargetDestination destination;
    private final SinkContext context;
    private final Scheduler clock;
    private final WriteBehind behind;
    private final Map<Move, Long> moves = new EnumMap<>(Move.class);
    private @Nullable TargetSession session;
    private @Nullable SinkPosition standing;
    private ScopeDefinition storedDefinition = ScopeDefinition.EMPTY;
    private String storedHorizon = "";
    private Scope plans;
    private ChangeBatch batch;
    private long epoch;
    private long sourceMillis;
    private long copiedRows;
    private boolean knowsEveryColumn;

    private boolean inTransaction;
    private boolean inChunk;
    private boolean inLateRelease;
    private boolean inCopyRelease;

    // This is the newest blueprint that the session has been given, and its position until the log has reached that.
    private @Nullable Blueprint blueprint;
    private @Nullable Position blueprintPosition;
    // These are the number of the linker's last release, and the highest whose notes need no forgetting.
    private long release;
    private long forgotten;
    // These say what has happened since the last commit.
    private boolean advanced;
    private boolean holdsChanges;
    private boolean commitAtNextChance;
    private long firstChangeNanos;
    private long heartbeatNanos;
    private long watchNanos;
    private long mergeLookNanos;
    private volatile Phase storedPhase = Phase.CATCHING_UP;
    private volatile long repairsMarked;

    TargetLogSink(TargetDestination destination, SinkContext context) {
        this.destination = destination;
        this.context = context;
        this.clock = context.scheduler();
        this.behind = new WriteBehind(context);
        this.plans = destination.scope();
        this.batch = new ChangeBatch(plans);
    }

    @Override
    public void noteCopy(byte[] note) {
        copiedRows = Math.max(copiedRows, Long.parseLong(new String(note, StandardCharsets.UTF_8)));
    }

    @Override
    public Stored connect(ScopeStart start) {
        session = destination.openSession(context, start.plans(), start.lineage());
        Progress stored = Progress.require(session.progress(), start.lineage());
        epoch = requireNonNull(start.fence()).epoch();
        if (stored.epoch() < epoch) {
            // The next fence finds out how much has been lost.
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot write to the target yet: it has gone back to an older state since this job took it over. The job starts again, and finds out what it has lost.");
        }
        storedDefinition = ScopeDefinition.parse(stored.definition());
        sourceMillis = Optional.ofNullable(stored.sourceTime())
                .map(Instant::toEpochMilli)
                .orElse(0L);
        copiedRows = start.afresh() ? stored.copiedRows() : Math.max(copiedRows, stored.copiedRows());
        release = session.lastRelease();
        return new Stored(stored.position(), stored.horizon(), stored.copiedRows(), release);
    }

    @Override
    public void start(ScopeStart start, SinkPosition position) {
        standing = position;
        take(start.plans(), target -> target.reshape(epoch, start.plans()));
        commit();
    }

    @Override
    public void follow(Scope next) {
        commit();
        boolean endsCopy = plans.copying().keySet().stream().anyMatch(table -> !next.isCopying(table));
        take(next, target -> target.reshape(epoch, next));
        // The end of a copy cannot be given twice, so its merge, which the target may refuse, is left to the next
        // commit.
        commit(!endsCopy);
    }

    @Override
    public void startCopies(Element.CopyStart start) {
        commit();
        take(start.plans(), target -> target.beginCopies(epoch, start.plans(), start.tables(), start.blueprint()));
        commit();
    }

    @Override
    public void copy(Element.Copied row) {
        if (!inChunk && holdsChanges) {
            commit();
        }
        followStructure();
        inChunk = true;
        batch.add(row);
        copiedRows++;
    }

    @Override
    public void endChunk(Element.ChunkEnd end) {
        inChunk = false;
        commit();
    }

    @Override
    public void begin(Transaction transaction) {
        followStructure();
        inTransaction = true;
    }

    @Override
    public void write(Element.Write write) {
        noteChange();
        batch.add(write, isExact());
        boolean isCopied = inCopyRelease && write.move() == Move.IN;
        // A row that a transaction has merely updated is on the target whatever a replay finds.
        boolean mayDiffer = write.move() != Move.NONE && (inLateRelease || write.move() != Move.STAYS);
        if (release != 0 && mayDiffer && plans.table(write.key().table()).isLinked()) {
            batch.releases().add(release, write.key(), isCopied);
        }
        copiedRows += isCopied ? 1 : 0;
        moves.merge(write.move(), isCopied ? 0L : 1L, Long::sum);
        if (batch.isOverfull()) {
            flush();
        }
    }

    @Override
    public void truncate(long table) {
        noteChange();
        batch.truncate(table);
    }

    @Override
    public void commit(Commit commit) {
        inTransaction = false;
        advanced = true;
        sourceMillis = Math.max(sourceMillis, commit.transaction().currentAsOfMillis());
        if ((commit.passedHorizon() && plans.isWhole())
                || hasJustPassedBlueprint()
                || commitAtNextChance
                || batch.isFull()) {
            commit();
        }
    }

    @Override
    public void noteHold() {
        noteChange();
        advanced = true;
    }

    @Override
    public void beginRelease(long number, boolean isCopy) {
        followStructure();
        inCopyRelease = isCopy;
        inLateRelease = !inTransaction;
        inTransaction = true;
        if (inLateRelease && number > release) {
            batch.releases().add(number);
        }
        release = number;
    }

    @Override
    public void endRelease() {
        inTransaction = false;
        inLateRelease = false;
        inCopyRelease = false;
        advanced = true;
        noteChange();
        if (isLive() || commitAtNextChance || batch.isFull()) {
            commit();
        }
    }

    @Override
    public void forgetReleases(long upTo) {
        if (Math.min(upTo, release) > forgotten) {
            forgotten = Math.min(upTo, release);
            batch.releases().forget(forgotten);
            advanced = true;
        }
    }

    @Override
    public long idle() {
        if (session == null) {
            return NO_MORE_WORK;
        }
        if (behind.isBusy()) {
            // More may have come by the time that the target is free.
            behind.await();
            return 0;
        }
        if (followStructure()) {
            return 0;
        }
        boolean merging = standing != null && isLive() && storedPhase != Phase.LIVE;
        if (holdsChanges
                && storedPhase == Phase.LIVE
                && !isLive()
                && !clock.hasPassed(firstChangeNanos + READ_BACK_PATIENCE.toNanos())) {
            return POLL_MILLIS;
        }
        if (holdsChanges
                || (advanced && clock.hasPassed(heartbeatNanos))
                || (merging && clock.hasPassed(mergeLookNanos))) {
            commit();
            return 0;
        } else if (clock.hasPassed(watchNanos)) {
            watchTables();
            return 0;
        }
        return merging
                ? POLL_MILLIS
                : Math.max(1, TimeUnit.NANOSECONDS.toMillis((advanced ? heartbeatNanos : watchNanos) - clock.nanos()));
    }

    @Override
    public void flush() {
        if (!inTransaction && !inChunk && holdsChanges) {
            commit();
        } else if (!batch.isEmpty()) {
            // In the middle of a transaction, even the source's own constraints need not hold.
            ChangeBatch part = takeBatch();
            behind.start(() -> part.writeTo(session(), false));
            commitAtNextChance = true;
        }
    }

    @Override
    public byte[] checkpoint(@Nullable String savepoint) {
        if (advanced || (standing != null && !standing.horizon().text().equals(storedHorizon))) {
            commit();
        } else if (session != null) {
            watchTables();
        }
        behind.await();
        return new byte[0];
    }

    @Override
    public boolean isMerging() {
        return session != null && session.holdsUnmerged();
    }

    @Override
    public long copiedRows() {
        return copiedRows;
    }

    @Override
    public long repairsMarked() {
        return repairsMarked;
    }

    @Override
    public void close() {
        behind.close();
        if (session != null) {
            session.close();
        }
    }

    private void take(Scope next, Consumer<TargetSession> change) {
        behind.await();
        change.accept(session());
        plans = next;
        batch = new ChangeBatch(next);
        knowsEveryColumn = next.tables().stream().noneMatch(storedDefinition.namedAsIn(next)::isAheadOf);
    }

    /** Between transactions and chunks, it gives the session a new blueprint. Returns whether there was one. */
    @SuppressWarnings("ReferenceEquality") // Each blueprint is read anew, and they are large.
    private boolean followStructure() {
        Blueprint newest = context.structure().get();
        Blueprint.Level level = destination.create();
        if (newest == null || level == null || standing == null || inTransaction || inChunk || newest == blueprint) {
            return false;
        }
        if (advanced || holdsChanges) {
            commit();
        }
        blueprint = newest;
        blueprintPosition = standing.parse(newest.position());
        behind.start(() -> session().restructure(epoch, newest.at(level)));
        hasJustPassedBlueprint();
        commit();
        return true;
    }

    private boolean hasJustPassedBlueprint() {
        boolean passed =
                blueprintPosition != null && requireNonNull(standing).position().contains(blueprintPosition);
        blueprintPosition = passed ? null : blueprintPosition;
        return passed;
    }

    /** This runs on the writing thread. Until the log has reached the blueprint, its rows may break what that has. */
    private void buildIfLive(boolean isPastBlueprint) {
        if (isPastBlueprint && storedPhase == Phase.LIVE) {
            session().build(epoch);
        }
    }

    private void noteChange() {
        if (!holdsChanges) {
            holdsChanges = true;
            firstChangeNanos = clock.nanos();
        }
    }

    /** After a restart the log can be from before a column that staged rows have, and merging them would then lose it. */
    private boolean isExact() {
        return requireNonNull(standing).isExact() && knowsEveryColumn;
    }

    /** Until the structure has been compared, nobody could tell from the target that something is yet to be built. */
    private boolean isLive() {
        return requireNonNull(standing).isPastHorizon()
                && knowsEveryColumn
                && plans.isWhole()
                && (blueprint != null || destination.create() == null);
    }

    private void watchTables() {
        boolean mayBuild = blueprintPosition == null && !holdsChanges && !inTransaction;
        behind.start(() -> {
            session().watchTables(epoch);
            buildIfLive(mayBuild);
            repairsMarked = session().repairsMarked();
        });
        watchNanos = clock.nanosAfter(context.timings().heartbeat());
    }

    private void commit() {
        commit(true);
    }

    private void commit(boolean mayMerge) {

        ChangeBatch last = takeBatch();
        TargetSession.Advance advance = new TargetSession.Advance(
                mayMerge && isLive() ? Phase.LIVE : Phase.CATCHING_UP,
                mayMerge && isExact(),
                requireNonNull(standing).position().text(),
                standing.horizon().text(),
                sourceMillis == 0 ? null : Instant.ofEpochMilli(sourceMillis),
                Map.copyOf(moves));
        boolean mayBuild = blueprintPosition == null;
        behind.start(() -> {
            last.writeTo(session(), advance.exact());
            storedPhase = session().commit(epoch, advance);
            buildIfLive(mayBuild);
            repairsMarked = session().repairsMarked();
        });
        storedHorizon = advance.horizon();
        moves.clear();
        advanced = false;
        holdsChanges = false;
        commitAtNextChance = false;
        heartbeatNanos = clock.nanosAfter(context.timings().heartbeat());
        // A commit watches the tables too, and where the log moves, one is about to come.
        watchNanos = heartbeatNanos + context.timings().heartbeat().toNanos() / 4;
        mergeLookNanos = clock.nanosAfter(Duration.ofMillis(mayMerge ? POLL_MILLIS : 0));
    }

    private ChangeBatch takeBatch() {
        ChangeBatch taken = batch;
        batch = taken.end();
        return taken;
    }

    private TargetSession session() {
        return requireNonNull(session);
    }
}
