package io.penstock.job.embedded;

import io.penstock.job.Engines;
import io.penstock.job.Preflight;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.Deadline;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Phase;
import io.penstock.model.Position;
import io.penstock.sinks.engine.Progress;
import io.penstock.sources.engine.SourceAdmin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a pipeline from its newest state until it is stopped, has caught up, or fails. */
public final class Runner {
    private static final Logger LOG = LoggerFactory.getLogger(Runner.class);
    private static final long POLL_MILLIS = 100;
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(5);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(15);
    private static final Duration OBSTACLE_INTERVAL = Duration.ofSeconds(5);

    private enum Order {
        RUN,
        STOP,
        ABORT
    }

    private final Pipeline pipeline;
    private final StateDirectory state;
    private final RunListener listener;
    private final Semaphore ordered = new Semaphore(0);
    private volatile Order order = Order.RUN;

    private long reportedFailureMillis;
    private long lastCopiedRows = -1;
    private long recoveredFromEpoch = -1;
    private CompletableFuture<?> hastenedCheckpoint = CompletableFuture.completedFuture("");
    private Deadline nextObstacleCheck = Deadline.after(OBSTACLE_INTERVAL);

    public Runner(Pipeline pipeline, StateDirectory state, RunListener listener) {
        this.pipeline = pipeline;
        this.state = state;
        this.listener = listener;
    }

    /** From any thread: stops with a savepoint. */
    public void stop() {
        give(Order.STOP);
    }

    /** From any thread: stops at once, leaving only the newest checkpoint. */
    public void abort() {
        give(Order.ABORT);
    }

    /**
     * Returns when the run has stopped, and throws if it failed.
     *
     * @param fromSavepoint null for the newest in the state directory
     */
    public void run(@Nullable Path fromSavepoint, boolean untilCaughtUp) throws InterruptedException {
        // Checked before the directory is made, so that bad input leaves nothing behind.
        Preflight first = state.exists() ? null : inspect(fromSavepoint);
        StateDirectory.Lock lock = state.lock();
        try (lock) {
            try {
                Path snapshot = fromSavepoint != null
                        ? fromSavepoint
                        : state.newestSnapshot().orElse(null);
                Preflight preflight =
                        first != null && Objects.equals(snapshot, fromSavepoint) ? first : inspect(snapshot);
                execute(preflight, snapshot, untilCaughtUp ? retrying(this::sourcePosition) : null);
            } catch (PenstockException e) {
                state.noteError(e);
                throw e;
            }
        }
    }

    private Preflight inspect(@Nullable Path snapshot) {
        Preflight preflight = retrying(
                () -> Preflight.of(pipeline, snapshot == null ? Preflight.State.ABSENT : Preflight.State.PRESENT));
        preflight.findings().throwFirstProblem();
        return preflight;
    }

    private void execute(Preflight preflight, @Nullable Path snapshot, @Nullable Position goal)
            throws InterruptedException {
        listener.starting(preflight, snapshot);
        Path run = state.newRun();
        String savepoint;
        try (Watcher watcher = new Watcher(pipeline)) {
            // What the target says before this job has fenced it is an earlier job's news.
            long epochBefore = watcher.progress().map(Progress::epoch).orElse(0L);
            recoveredFromEpoch = epochBefore;
            try (EmbeddedJob job = EmbeddedJob.start(pipeline, preflight.scope(), run, state.newScratch(), snapshot)) {
                savepoint = supervise(
                        job, watcher, run, progress -> progress.epoch() > epochBefore && hasReached(progress, goal));
            }
        }
        if (savepoint != null) {
            state.dropRunsBefore(run);
        }
        listener.stopped(savepoint);
    }

    /** Returns the savepoint, if one was taken. */
    private @Nullable String supervise(EmbeddedJob job, Watcher watcher, Path run, Predicate<Progress> caughtUp)
            throws InterruptedException {
        CompletableFuture<String> savepoint = null;
        Deadline stopDeadline = null;
        boolean done = false;
        boolean tidied = false;
        while (order != Order.ABORT) {
            if (savepoint != null && savepoint.isDone()) {
                if (!savepoint.isCompletedExceptionally()) {
                    watcher.progress().ifPresent(listener::progress);
                    return savepoint.join();
                }
                LOG.info(
                        "Cannot take a savepoint yet: {}",
                        savepoint.handle((path, failure) -> failure.toString()).join());
                savepoint = null;
            }
            EmbeddedJob.Health health = job.health();
            if (savepoint == null) {
                report(health);
                if (order == Order.STOP && stopDeadline == null) {
                    stopDeadline = Deadline.after(STOP_PATIENCE);
                }
                if (stopDeadline != null && stopDeadline.hasPassed()) {
                    return null;
                }
                if ((done || order == Order.STOP) && health.running()) {
                    savepoint = job.stopWithSavepoint();
                }
            }
            if (health.checkpointed() && !tidied) {
                state.dropRunsBefore(run);
                tidied = true;
            }
            Optional<Progress> progress = watcher.progress();
            progress.ifPresent(seen -> observe(seen, job, watcher));
            done |= progress.filter(caughtUp).isPresent();
            if (ordered.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                ordered.drainPermits();
            }
        }
        return null;
    }

    private void report(EmbeddedJob.Health health) {
        PenstockException failure = health.failure();
        if (health.ended()) {
            throw failure != null
                    ? failure
                    : new PenstockException(ErrorCode.INTERNAL, "The job was ended from outside. Run it again.");
        }
        if (failure != null
                && health.failureMillis() != reportedFailureMillis
                && failure.code().retryable()) {
            reportedFailureMillis = health.failureMillis();
            state.noteError(failure);
            listener.retrying(failure);
        }
    }

    private void observe(Progress progress, EmbeddedJob job, Watcher watcher) {
        listener.progress(progress);
        if (progress.epoch() > recoveredFromEpoch) {
            recoveredFromEpoch = progress.epoch();
            state.noteError(null);
        }
        // The copy starts and ends with a checkpoint. When it stands still, it is probably waiting for one.
        if (progress.phase() == Phase.COPYING
                && progress.copiedRows() == lastCopiedRows
                && hastenedCheckpoint.isDone()) {
            hastenedCheckpoint = job.checkpoint();
        }
        lastCopiedRows = progress.copiedRows();
        if (progress.isBlank() && nextObstacleCheck.hasPassed()) {
            nextObstacleCheck = Deadline.after(OBSTACLE_INTERVAL);
            watcher.obstacle().ifPresent(listener::waiting);
        }
    }

    private boolean hasReached(Progress progress, @Nullable Position goal) {
        String position = progress.position();
        return goal != null
                && position != null
                && progress.phase() == Phase.LIVE
                && Engines.source(pipeline).positions().parse(position).contains(goal);
    }

    private Position sourcePosition() {
        try (SourceAdmin source = Engines.source(pipeline).openAdmin()) {
            return source.now();
        }
    }

    private <T> T retrying(Supplier<T> work) {
        Deadline deadline = Deadline.after(CONNECT_PATIENCE);
        while (true) {
            try {
                return work.get();
            } catch (PenstockException e) {
                if (!e.code().retryable() || order != Order.RUN || !deadline.pause()) {
                    throw e;
                }
            }
        }
    }

    private void give(Order newOrder) {
        order = newOrder;
        ordered.release();
    }
}
