package io.penstock.sinks.dispatch;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.time.Scheduler;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one scope's backlog to its destinations, a block at a time, beside the task's thread. After a failure it opens them again at the last sync point, and gives
 * them the same blocks again. Its lock guards the backlog and is never held while a server is waited for.
 */
final class ScopeWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ScopeWorker.class);
    private static final int LONGEST_RETRY_DOUBLINGS = 4;
    /** A try that takes a whole copy is dear to the source, so those come to be about an hour apart. */
    private static final int LONGEST_COPY_RETRY_DOUBLINGS = 12;

    private final SinkConfig config;
    private final SinkConfig.ScopeSinks scope;
    private final SinkContext context;
    private final Scheduler scheduler;
    private final ScopeFence fence;

    // The worker's lock guards these fields.
    private final Backlog backlog;
    private SyncPoint base;
    private long generation;
    private long lastAdded;
    private long lastSynced;
    private boolean running;
    private boolean paused;
    private boolean behind;
    private boolean syncedWhileBehind;
    private boolean needsCopy;
    private boolean readyForCopy;
    private @Nullable PenstockException failure;
    private int failures;
    private int refusedCopies;

    private long failedAt;
    private long retryNanos;
    private @Nullable Long idleNanos;
    private long progressNanos;
    private CompletableFuture<Void> stepped = new CompletableFuture<>();

    // The step that is running uses the writer.
    private volatile @Nullable ScopeWriter writer;
    private long writerGeneration;
    private long lastTaken;
    private boolean atBoundary = true;
    private long syncDueNanos;

    private volatile @Nullable RuntimeException fatal;
    private volatile boolean pastHorizon;
    private volatile long repairsMarked;

    /**
     * How the worker stands.
     *
     * @param readyForCopy whether it needs a copy, and its destinations answer
     * @param closed whether it has no step under way and no destination open
     * @param keepingUp whether it has synced since it fell behind, and has next to nothing left
     * @param progressNanos when it last finished a step, or began one after a rest
     */
    record View(
            @Nullable PenstockException failure,
            boolean needsCopy,
            boolean readyForCopy,
            boolean closed,
            boolean keepingUp,
            long heapBytes,
            long heapElements,
            long diskBytes,
            long lastSynced,
            long progressNanos) {}

    ScopeWorker(SinkConfig config, int index, SinkContext context) {
        this.config = config;
        this.scope = config.scopes().get(index);
        this.context = context;
        this.scheduler = context.scheduler();
        this.fence = new ScopeFence(scope, config.positions());
        this.backlog = new Backlog(context.spillDirectory());
        this.base = new SyncPoint(null, Map.of());
        this.retryNanos = scheduler.nanos();
        this.syncDueNanos = scheduler.nanos();
    }

    /** Throws whatever must fail the whole job. */
    synchronized View view() {
        RuntimeException failed = fatal;
        if (failed != null) {
            throw failed;
        }
        return new View(
                failure,
                needsCopy,
                readyForCopy,
                !running && writer == null,
                syncedWhileBehind && backlog.untakenBlocks() <= 1,
                backlog.heapBytes(),
                backlog.heapElements(),
                backlog.diskBytes(),
                lastSynced,
                progressNanos);
    }

    /** Returns a future that completes when the next step ends. */
    synchronized CompletableFuture<Void> nextStep() {
        return stepped;
    }

    synchronized boolean isResting() {
        return !running;
    }

    boolean isPastHorizon() {
        return pastHorizon;
    }

    long repairsMarked() {
        return repairsMarked;
    }

    Stream<Long> gauge(String name) {
        return Stream.ofNullable(writer).flatMap(open -> open.gauge(name));
    }

    synchronized SyncPoint base() {
        return base;
    }

    /** Drops the backlog and whatever is open, and goes on from there. */
    synchronized void restart(SyncPoint from) {
        dropBacklog();
        needsCopy = false;
        base = from;
        retryNanos = scheduler.nanos();
    }

    /** Lets the destinations go on with the log. They cannot if they have not taken all of the first copy's notes. */
    synchronized void begin(ScopeStart start) {
        base = new SyncPoint(start, base.destinations());
        if (!backlog.isEmpty()) {
            giveUp("it had not stored all of its first copy when the log began");
        }
    }

    /** Drops the backlog, so that the scope can catch up only by a copy. */
    synchronized void giveUp(String reason) {
        LOG.info("The scope {} can catch up only by a copy, because {}", scope.name(), reason);
        dropBacklog();
        needsCopy = true;
    }

    synchronized void fail(PenstockException cause) {
        failure = cause;
        failedAt = lastTaken;
        int doublings = Math.min(failures++, LONGEST_RETRY_DOUBLINGS);
        if (needsCopy && cause.code() == ErrorCode.TARGET_REJECTED) {
            doublings = Math.min(doublings + refusedCopies++, LONGEST_COPY_RETRY_DOUBLINGS);
        }
        retryNanos = scheduler.nanosAfter(config.timings().retry().multipliedBy(1L << doublings));
    }

    synchronized void add(Block block) {
        lastAdded = block.number();
        if (!needsCopy) {
            backlog.add(block, behind || config.isolatesScopes(), !behind);
            if (behind && backlog.diskBytes() > config.maxBacklogBytes()) {
                giveUp("its backlog is full");
            }
        }
    }

    /** While the scope is behind, its blocks wait on disk alone. */
    synchronized void setBehind(boolean isBehind) {
        behind = isBehind;
        syncedWhileBehind = false;
        if (behind) {
            backlog.leaveHeap();
        }
    }

    /** Without a pause, a failure is tried again at once, even one that would not be otherwise. */
    synchronized void setPaused(boolean isPaused) {
        paused = isPaused;
        if (paused) {
            fence.distrust();
        }
        failures = 0;
        refusedCopies = 0;
        retryNanos = scheduler.nanos();
    }

    /** Returns the scope's part of a checkpoint. A backlog that is larger than the limit is left out of it. */
    synchronized ScopeCheckpoint checkpoint(boolean isPaused, long maxBytes) {
        ScopeStart start = base.start();
        boolean afresh = start != null && start.afresh();
        if (!needsCopy && !afresh && backlog.isEmpty()) {
            return new ScopeCheckpoint(scope.id(), isPaused, false, base.destinations(), null);
        }
        ScopeCheckpoint.StoredBacklog stored = needsCopy || afresh || start == null
                ? null
                : backlog.toBytes(maxBytes)
                        .map(bytes -> new ScopeCheckpoint.StoredBacklog(
                                start.position(), start.point().notes(), bytes))
                        .orElse(null);
        return new ScopeCheckpoint(scope.id(), isPaused, stored == null, base.destinations(), stored);
    }

    /** Starts a step, if there is one to take and none is under way. */
    synchronized void wake() {
        if (!running && fatal == null && hasWork()) {
            running = true;
            progressNanos = scheduler.nanos();
            scheduler.execute("penstock-scope-" + scope.name(), this::run);
        }
    }

    /** This is called once the scheduler has been closed. */
    @Override
    public void close() {
        closeWriter();
        synchronized (this) {
            backlog.close();
        }
    }

    private void dropBacklog() {
        backlog.close();
        generation++;
        readyForCopy = false;
        syncedWhileBehind = false;
        failedAt = 0;
        lastSynced = lastAdded;
    }

    private boolean hasWork() {
        ScopeWriter open = writer;
        if (open != null && (paused || writerGeneration != generation)) {
            return true;
        }

        if (paused || (failure != null && failures > 0 && isFinal(failure)) || !scheduler.hasPassed(retryNanos)) {
            return false;
        }
        if (needsCopy) {
            return !readyForCopy && base.start() != null;
        }
        return backlog.untakenBlocks() > 0
                || (base.start() != null && (open == null || !open.isStarted()))
                || (idleNanos != null && scheduler.hasPassed(idleNanos));
    }

    private static boolean isFinal(PenstockException failure) {
        return failure.code() == ErrorCode.FENCED || failure.code() == ErrorCode.CUT_OVER;
    }

    private void run() {
        try {
            step();
        } catch (PenstockException e) {
            recover(e);
        } catch (RuntimeException | Error e) {
            fatal = e instanceof RuntimeException unknown ? unknown : new IllegalStateException(e);
        }
        CompletableFuture<Void> ended;
        synchronized (this) {
            running = false;
            progressNanos = scheduler.nanos();
            ended = stepped;
            stepped = new CompletableFuture<>();
        }
        ended.complete(null);
        if (!Thread.currentThread().isInterrupted()) {
            wake();
        }
    }

    /**
     * A table that was emptied is found again, and copied alone, by the source's fence at the next start. A constraint that was lifted
     * needs the blueprint of that start, whose position is past the row that broke it.
     */
    private void recover(PenstockException cause) {
        if (!config.isolatesScopes()
                || cause.code() == ErrorCode.TARGET_EMPTIED
                || cause.code() == ErrorCode.CONSTRAINT_LIFTED) {
            fatal = cause;
            return;
        }
        LOG.warn("The scope {} has failed, and the others go on: {}", scope.name(), cause.sentence());
        closeWriter();
        if (isFinal(cause)) {
            giveUp("it is no longer this job's");
        }
        fail(cause);
    }

    private void step() {
        SyncPoint from;
        boolean closes;
        boolean probes;
        synchronized (this) {
            from = base;
            closes = writer != null && (paused || writerGeneration != generation);
            probes = needsCopy;
            writerGeneration = closes ? writerGeneration : generation;
            idleNanos = null;
        }
        if (closes) {
            closeWriter();
        } else if (probes) {
            fence.probe();
            ifCurrent(() -> readyForCopy = true);
        } else {
            ScopeWriter open =
                    writer != null ? writer : new ScopeWriter(scope.destinations(), config.positions(), context, from);
            writer = open;
            ScopeStart start = from.start();
            if (start != null && !open.isStarted()) {
                start(open, start);
            } else {
                write(open);
            }
            pastHorizon = open.isPastHorizon();
            repairsMarked = open.repairsMarked();
        }
    }

    private void start(ScopeWriter open, ScopeStart start) {
        switch (fence.start(open, start)) {
            case STARTED -> {
                atBoundary = true;
                SyncPoint point = open.sync(null, null);
                // The backlog was judged without the marks of a repair that was made meanwhile.
                ifCurrent(() -> {
                    if (behind && !start.afresh() && point.repairsMarked() != base.repairsMarked()) {
                        giveUp("it was repaired while it was behind");
                    } else {
                        adopt(point, 0, open.isMerging());
                    }
                });
                restAfter(0);
            }
            case NEEDS_COPY -> ifCurrent(() -> giveUp("it holds something that its backlog does not go on from"));
            case NEEDS_RESTART ->
                fatal = new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot go on with %s yet: it is back, and has not been checked against the source's log. The job starts again to do that."
                                .formatted(scope.name()));
        }
    }

    private void write(ScopeWriter open) {
        Block block;
        boolean isBehind;
        boolean isLast;
        synchronized (this) {
            if (writerGeneration != generation) {
                return;
            }
            block = backlog.take();
            isBehind = behind;
            isLast = backlog.untakenBlocks() == 0;
        }
        if (block == null) {
            restAfter(atBoundary ? open.idle() : LogSink.NO_MORE_WORK);
            return;
        }
        lastTaken = block.number();
        atBoundary = block.atBoundary();
        Optional.ofNullable(block.position()).ifPresent(fence::noteGiven);
        block.elements().forEach(open::accept);
        if (block.then() == Block.Then.PUBLISH) {
            open.publish();
        }
        if (block.then() == Block.Then.SYNC
                || block.then() == Block.Then.PUBLISH
                || (isBehind && atBoundary && (isLast || scheduler.hasPassed(syncDueNanos)))) {
            SyncPoint point = open.sync(block.position(), block.savepoint());
            syncDueNanos = scheduler.nanosAfter(config.timings().heartbeat());
            ifCurrent(() -> adopt(point, block.number(), open.isMerging()));
        } else if (block.then() == Block.Then.FLUSH) {
            open.flush();
        }
        if (block.then() != Block.Then.NOTHING) {
            restAfter(0);
        }
    }

    private synchronized void adopt(SyncPoint point, long upTo, boolean merging) {
        base = point.start() == null ? new SyncPoint(base.start(), point.destinations()) : point;
        backlog.forgetTaken();
        syncedWhileBehind = true;
        lastSynced = Math.max(lastSynced, upTo);
        // What was refused may be among the rows that are being merged.
        boolean mayRecur = merging && failure != null && !failure.code().retryable();
        if (lastSynced >= failedAt && !mayRecur) {
            failure = null;
            failures = 0;
        }
    }

    private synchronized void restAfter(long millis) {
        idleNanos = millis == LogSink.NO_MORE_WORK ? null : scheduler.nanosAfter(Duration.ofMillis(millis));
    }

    /** What a step has found counts for nothing if the backlog has been dropped meanwhile. */
    private synchronized void ifCurrent(Runnable change) {
        if (writerGeneration == generation) {
            change.run();
        }
    }

    private void closeWriter() {
        ScopeWriter open = writer;
        if (open != null) {
            open.close();
            pastHorizon = false;
            synchronized (this) {
                backlog.rewind();
                syncedWhileBehind = false;
                if (open.cannotRepeat()) {
                    ifCurrent(() -> giveUp("it was interrupted in the copy of a table without a key"));
                }
                writer = null;
            }
        }
    }
}
