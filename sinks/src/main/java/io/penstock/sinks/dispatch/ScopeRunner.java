package io.penstock.sinks.dispatch;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.time.Scheduler;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.destination.Destination;
import io.penstock.sinks.destination.SinkContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One scope, as the task's thread sees it. It gathers the scope's elements into blocks for its {@link ScopeWorker}. While it is attached, the stream waits for it.
 * Once it has failed, stalled or been paused it is behind, and nothing waits for it until it has worked off its backlog.
 */
final class ScopeRunner {
    private static final int MAX_BLOCK_ELEMENTS = 2048;
    private static final long MAX_BLOCK_BYTES = 2L << 20;
    /** This is enough for the next commit to be gathered while one is written, and little enough for a change not to wait long behind chunks. */
    private static final int MAX_WAITING_ELEMENTS = 24_000;

    private final int index;
    private final SinkConfig config;
    private final SinkConfig.ScopeSinks scope;
    private final Scheduler clock;
    private final LogDispatcher.Control control;
    private final Consumer<ScopeRunner> afterEachBlock;
    private final ScopeWorker worker;
    private final boolean needsEveryTransaction;

    // The restored backlog is kept only until the log begins.
    private ScopeCheckpoint.@Nullable StoredBacklog restoredBacklog;
    private boolean begun;

    private List<Element> open = new ArrayList<>();
    private long openBytes;
    private long blocks;
    private boolean lastBlockPublishes;

    private long transactionsGiven;
    private @Nullable Position given;
    private boolean atBoundary = true;
    private boolean awaitsCommit;
    private long heartbeatNanos;
    // Until the stream has passed these, the scope must be able to skip each transaction by itself.
    private final List<Position> ahead = new ArrayList<>();

    private boolean attached = true;
    private boolean toldBehind;
    private boolean askedForCopy;
    private long repairsHeard;
    private boolean pauseWanted;
    private boolean paused;
    private boolean pausedWithAllStored;

    private long pausedByCheckpoint = Long.MAX_VALUE;
    private boolean pauseIsStored;

    /** @param afterEachBlock is the backpressure */
    ScopeRunner(
            SinkConfig config,
            int index,
            SinkContext context,
            LogDispatcher.Control control,
            Consumer<ScopeRunner> afterEachBlock) {
        this.index = index;
        this.config = config;
        this.scope = config.scopes().get(index);
        this.clock = context.scheduler();
        this.control = control;
        this.afterEachBlock = afterEachBlock;
        this.worker = new ScopeWorker(config, index, context);
        this.needsEveryTransaction = scope.destinations().stream().anyMatch(Destination::needsEveryTransaction);
    }

    ScopeWorker worker() {
        return worker;
    }

    boolean isAttached() {
        return attached;
    }

    void restore(ScopeCheckpoint stored) {
        worker.restart(new SyncPoint(null, stored.destinations()));
        restoredBacklog = stored.backlog();
        pauseWanted = stored.paused();
        pauseIsStored = stored.paused();
        if (stored.needsCopy()
                || !scope.destinations().stream()
                        .allMatch(destination -> stored.destinations().containsKey(destination.kind()))) {
            worker.giveUp("the checkpoint does not have all that it lacks");
        }
    }

    /** Begins the log for the scope, or begins it anew. Whatever came before has been synced, or is given up. */
    void begin(ScopeStart start, Position position, long transactions) {
        transactionsGiven = transactions;
        ScopeCheckpoint.StoredBacklog lacking = start.afresh() ? null : restoredBacklog;
        SinkProgress.Fence fence = start.fence();
        open = new ArrayList<>();
        openBytes = 0;
        restoredBacklog = null;
        begun = true;
        askedForCopy = false;
        ahead.clear();
        (start.afresh()
                        ? Stream.<String>empty()
                        : fence == null
                                ? Stream.ofNullable(start.head())
                                : Stream.concat(fence.positions().stream(), Stream.ofNullable(start.seededAt())))
                .map(config.positions()::parse)
                .forEach(ahead::add);
        if (pauseWanted) {
            pauseNow();
        }
        if (start.afresh()) {
            worker.restart(new SyncPoint(start, Map.of()));
        } else {
            worker.begin(
                    lacking == null
                            ? start
                            : start.at(
                                    new ScopeStart.Point(lacking.position(), lacking.notes(), start.plans(), false)));
        }
        if (fence == null || lacking != null) {
            detach();
            toldBehind = true;
            control.signal(index, ScopeSignal.Kind.FELL_BEHIND);
        }
        if (lacking != null) {
            addAgain(lacking, start);
        }
        given = position;
        atBoundary = true;
        seal(Block.Then.COMMIT, null);
    }

    /** Returns whether it must be given a transaction that has nothing for it. */
    boolean needsEveryTransaction(Position stream) {
        ahead.removeIf(stream::contains);
        return needsEveryTransaction || !ahead.isEmpty();
    }

    /** Brings it up to the stream, past the transactions that it was not given. It is called between transactions. */
    void advanceTo(Position stream, Supplier<Element.Advance> advance, long transactions) {
        if (transactions != transactionsGiven && begun) {
            open.add(advance.get());
            given = stream;
            transactionsGiven = transactions;
        }
    }

    /** Adds an element within a transaction or a chunk. */
    void add(Element element) {
        atBoundary = false;
        append(element);
    }

    void commit(Element.Commit commit, Position stream, long transactions) {
        given = stream;
        transactionsGiven = transactions;
        addLast(commit);
    }

    /** Adds an element after which the scope is between transactions. */
    void addLast(Element element) {
        atBoundary = true;
        append(element);
    }

    /** A change of plans or a chunk cannot be skipped as a transaction can. So it stands between two syncs, and is only ever repeated alone. */
    void isolate() {
        if (atBoundary && (config.isolatesScopes() || !attached)) {
            seal(Block.Then.SYNC, null);
        }
    }

    /** Returns whether it has elements that no commit has been asked for. */
    boolean awaitsCommit() {
        return awaitsCommit;
    }

    /**
     * Returns whether it should be brought up to the stream and asked to commit, apart from the others.
     *
     * @param commitIsComing whether all that await a commit are about to be asked for one
     */
    boolean wantsNews(boolean commitIsComing) {
        if (!attached) {
            ScopeWorker.View view = worker.view();
            return begun && view.diskBytes() == 0 && !view.needsCopy() && clock.hasPassed(heartbeatNanos);
        }
        return begun && (awaitsCommit ? !commitIsComing : !worker.isPastHorizon() || clock.hasPassed(heartbeatNanos));
    }

    /** Returns whether it has blocks left, and nothing but slowness is known to keep it from storing them. */
    boolean isStoring() {
        ScopeWorker.View view = worker.view();
        return view.lastSynced() < blocks && isHealthy();
    }

    boolean isHealthy() {
        ScopeWorker.View view = worker.view();
        return view.failure() == null && !view.needsCopy() && !paused;
    }

    /** Returns whether it has got nowhere for so many times the stall limit. */
    boolean hasStalled(int patience) {
        return clock.hasPassed(
                worker.view().progressNanos() + config.timings().stall().toNanos() * patience);
    }

    boolean hasOpenElements() {
        return !open.isEmpty();
    }

    /** Hands its open elements to the worker. Returns the block's number. */
    long seal(Block.Then then, @Nullable String savepoint) {
        worker.add(new Block(++blocks, open, openBytes, given, atBoundary, then, savepoint));
        worker.wake();
        open = new ArrayList<>();
        openBytes = 0;
        lastBlockPublishes = then == Block.Then.PUBLISH;
        awaitsCommit = then == Block.Then.NOTHING || !atBoundary;
        heartbeatNanos = clock.nanosAfter(config.timings().heartbeat());
        return blocks;
    }

    /** Returns whether the stream should wait for it. One that is behind is waited for only if it is working, and would otherwise soon need a copy. */
    boolean isOverloaded() {
        ScopeWorker.View view = worker.view();
        return attached
                ? view.heapBytes() > SpillQueue.BATCH_HEAP_BYTES || view.heapElements() > MAX_WAITING_ELEMENTS
                : view.diskBytes() > config.maxBacklogBytes() / 2 && isHealthy() && !hasStalled(1);
    }

    /** Takes in what the worker has found, and tells the source. Never waits. */
    void poll() {
        ScopeWorker.View view = worker.view();
        if (!isHealthy()) {
            detach();
        } else if (!attached && view.keepingUp()) {
            attached = true;
            worker.setBehind(false);
        }
        if (view.readyForCopy() && !askedForCopy) {
            askedForCopy = true;
            control.signal(index, ScopeSignal.Kind.NEEDS_COPY);
        }
        if (worker.repairsMarked() > repairsHeard) {
            repairsHeard = worker.repairsMarked();
            control.signal(index, ScopeSignal.Kind.MARKED_FOR_REPAIR);
        }
        if (begun && toldBehind == attached) {
            toldBehind = !attached;
            control.signal(index, attached ? ScopeSignal.Kind.CAUGHT_UP : ScopeSignal.Kind.FELL_BEHIND);
        }
        worker.wake();
    }

    void detach() {
        if (attached) {
            attached = false;
            worker.setBehind(true);
        }
    }

    void wantPause(boolean wanted) {
        pauseWanted = wanted;
        if (!wanted) {
            paused = false;
            pauseIsStored = false;
            pausedByCheckpoint = Long.MAX_VALUE;
            worker.setPaused(false);
        }
    }

    /** A pause takes effect between two transactions of the log. */
    boolean isToPause() {
        return pauseWanted && !paused && begun;
    }

    /** This is called once all that the scope has been given is synced or journalled. */
    void pauseNow() {
        pausedWithAllStored = lastBlockPublishes && isHealthy() && !isStoring();

        paused = true;
        detach();
        worker.setPaused(true);
    }

    /** @param maxBytes of its backlog that the checkpoint has room for */
    ScopeCheckpoint checkpoint(long id, long maxBytes) {
        pausedByCheckpoint = pauseWanted ? Math.min(pausedByCheckpoint, id) : Long.MAX_VALUE;
        ScopeCheckpoint state = worker.checkpoint(pauseWanted, maxBytes);
        return restoredBacklog == null
                ? state
                : new ScopeCheckpoint(
                        state.id(), pauseWanted, state.needsCopy(), state.destinations(), restoredBacklog);
    }

    void checkpointed(long id) {
        pauseIsStored |= id >= pausedByCheckpoint;
    }

    ScopeStatus status() {
        ScopeWorker.View view = worker.view();
        PenstockException failure = view.failure();
        ScopeStatus.State state;
        if (pauseWanted) {
            state = paused && pauseIsStored && view.closed() ? ScopeStatus.State.PAUSED : ScopeStatus.State.PAUSING;
        } else {
            state = failure != null
                    ? ScopeStatus.State.FAILED
                    : attached ? ScopeStatus.State.RUNNING : ScopeStatus.State.BEHIND;
        }
        return new ScopeStatus(
                scope.name(),
                state,
                failure == null ? null : failure.code(),
                failure == null ? null : failure.getMessage(),
                view.needsCopy(),
                paused && pausedWithAllStored);
    }

    /** The rows of a table that has become awaited since are left out, so that a copy is also the way past one which the target refuses. */
    private void addAgain(ScopeCheckpoint.StoredBacklog lacking, ScopeStart start) {
        atBoundary = false;
        // The backlog ends here, so the destinations may have come this far.
        given = config.positions().parse(start.position());
        Backlog.decode(lacking.elements(), element -> {
            Long table = element instanceof Element.Write write
                    ? Long.valueOf(write.key().table())
                    : element instanceof Element.Truncate truncate ? Long.valueOf(truncate.table()) : null;
            if (table == null || start.plans().has(table)) {
                append(element);
            }
        });
    }

    private void append(Element element) {
        open.add(element);
        openBytes += SpillQueue.heapBytes(element);
        awaitsCommit = true;
        if (open.size() >= MAX_BLOCK_ELEMENTS || openBytes >= MAX_BLOCK_BYTES) {
            seal(Block.Then.NOTHING, null);
            afterEachBlock.accept(this);
        }
    }
}
