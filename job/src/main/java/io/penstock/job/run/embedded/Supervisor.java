package io.penstock.job.run.embedded;

import io.penstock.job.run.RunListener;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches a job from its start to its end: passes its news on, and stops it when it is told to or has caught up. */
final class Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(15);
    private static final Duration OBSTACLE_INTERVAL = Duration.ofSeconds(5);

    /** A failure of Flink's own, such as a full disk, is unlikely to pass. */
    private static final int MAX_UNKNOWN_FAILURES = 3;

    private static final Duration FORGET_FAILURES_AFTER = Duration.ofMinutes(10);

    private final EmbeddedJob job;
    private final Watcher watcher;
    private final StateDirectory state;
    private final RunListener listener;
    private final RunTracker tracker;
    private final CheckpointHastener hastener;

    private final Purpose purpose;
    private List<ScopeStatus> statuses = List.of();
    private long reportedFailureMillis;
    private int unknownFailures;
    private boolean live;
    private @Nullable CompletableFuture<String> savepoint;
    private @Nullable Deadline stopDeadline;
    private Deadline nextObstacleCheck = Deadline.after(OBSTACLE_INTERVAL);

    /** What differs between a pipeline and a restore. */
    interface Purpose {
        /** Called at each look, with whether every scope that is waited for has reached the watcher's goal. Returns whether to stop. */
        boolean isDone(boolean caughtUp);

        /** Throws if the job cannot go on with the state that it has written. */
        default void requireState() {}

        /** The job has taken a destination over, so the source has accepted its state. */
        default void fenced() {}

        default void firstCheckpoint() {}

        default void scopesChanged(List<ScopeStatus> statuses) {}

        /** Called at each look, with what a scope's destination says. */
        default void observed(String scope, Progress progress) {}

        /** Returns what a copy waits for at the source. */
        default Optional<String> obstacle() {
            return Optional.empty();
        }
    }

    /** The delay says how old a destination's news can be. */
    Supervisor(
            EmbeddedJob job,
            Watcher watcher,
            StateDirectory state,
            RunTracker tracker,
            Purpose purpose,
            Duration reportDelay) {
        this.job = job;
        this.watcher = watcher;
        this.state = state;
        this.listener = tracker.listener();
        this.tracker = tracker;
        this.purpose = purpose;
        this.hastener = new CheckpointHastener(job, reportDelay);
    }

    /** Returns the savepoint that the job stopped with, if it could take one. */
    @Nullable
    String supervise(Orders orders) throws InterruptedException {
        boolean done = false;
        boolean checkpointed = false;
        while (!orders.isAbort()) {
            if (!orders.isStop() && state.isStopRequested()) {
                orders.stopPatiently();
            }
            String taken = takenSavepoint();
            if (taken != null) {
                watcher.look();
                watcher.progress().ifPresent(listener::progress);
                return taken;
            }
            if (orders.isOverdue()) {
                return null;
            }
            EmbeddedJob.Health health = job.health();
            // This comes before the job's own failure, which a lost directory may have caused.
            purpose.requireState();
            // A job that is taking its last savepoint may already look ended.
            if (savepoint == null) {
                report(health, orders.isStop());
                hearOfScopes();
                if (orders.isStop() && hasTriedLongEnoughToStop()) {
                    return null;
                }
                if ((done || orders.isStop()) && health.running()) {
                    savepoint = job.stopWithSavepoint(state);
                    orders.wakeAt(savepoint);
                }
            }
            if (health.checkpointed() && !checkpointed) {
                checkpointed = true;
                purpose.firstCheckpoint();
            }
            observe(health.running());
            done |= purpose.isDone(watcher.hasCaughtUp());
            orders.await(listener.interval(live && !done && !orders.isStop()));
        }
        return null;
    }

    private @Nullable String takenSavepoint() throws InterruptedException {
        try {
            return savepoint != null && savepoint.isDone() ? savepoint.get() : null;
        } catch (ExecutionException e) {
            LOG.info("Cannot take a savepoint yet: {}", e.getMessage());
            savepoint = null;
            return null;
        }
    }

    private boolean hasTriedLongEnoughToStop() {
        if (stopDeadline == null) {
            stopDeadline = Deadline.after(STOP_PATIENCE);
        }
        return stopDeadline.hasPassed();
    }

    private void report(EmbeddedJob.Health health, boolean stopping) {
        PenstockException failure = health.failure();
        if (health.ended()) {
            throw failure != null
                    ? failure
                    : new PenstockException(
                            ErrorCode.INTERNAL, "The job was ended from outside. Resume it with `penstock run FILE`.");
        }
        if (failure == null || !health.retried() || health.failureMillis() == reportedFailureMillis) {
            return;
        }
        // A savepoint that is asked for during an outage fails the job once more, which is no news.
        if (stopping && health.foreign() && failure.code() == ErrorCode.INTERNAL) {
            return;
        }
        if (health.failureMillis() - reportedFailureMillis > FORGET_FAILURES_AFTER.toMillis()) {
            unknownFailures = 0;
        }
        reportedFailureMillis = health.failureMillis();
        if (failure.code() == ErrorCode.UNREADABLE_STATE
                || ((health.foreign() || !failure.code().retryable()) && ++unknownFailures >= MAX_UNKNOWN_FAILURES)) {
            throw failure;
        }
        state.noteError(failure);
        tracker.failed(failure);
    }

    private void hearOfScopes() {
        List<ScopeStatus> now = job.scopes();
        if (now.isEmpty()) {
            return;
        }
        if (!now.equals(statuses)) {
            statuses = now;
            purpose.scopesChanged(now);
        }

        Map<String, ScopeStatus> byName = now.stream().collect(Collectors.toMap(ScopeStatus::scope, status -> status));
        for (WatchedScope scope : watcher.scopes()) {
            if (scope.hear(byName.getOrDefault(scope.status().scope(), scope.status()))) {
                listener.scope(scope.status());
            }
        }
    }

    private void observe(boolean up) throws InterruptedException {
        // A new epoch means that the log is open again.
        boolean fenced = watcher.look();
        if (fenced) {
            purpose.fenced();
        }
        Progress progress = watcher.progress().orElse(null);
        if (tracker.looked(up, fenced, progress, watcher.views())) {
            state.noteError(null);
        }
        watcher.scopes()
                .forEach(scope -> scope.progress()
                        .ifPresent(own -> purpose.observed(scope.status().scope(), own)));
        if (progress == null) {
            return;
        }
        listener.progress(progress);
        watcher.building().ifPresent(listener::building);
        hastener.observe(progress, watcher.copyActivity());
        live = progress.phase() == Phase.LIVE;
        if (live) {
            tracker.waitsFor(null);
        } else if (nextObstacleCheck.hasPassed()) {
            nextObstacleCheck = Deadline.after(OBSTACLE_INTERVAL);
            boolean copyMayWait = tracker.isStarting()
                    || progress.isBlank()
                    || !ScopeDefinition.parse(progress.definition()).isWhole();
            tracker.waitsFor(copyMayWait ? watcher.askSource(purpose::obstacle).orElse(null) : null);
        }
    }

    /** What other threads have asked of a run. */
    static final class Orders {
        private final Semaphore news = new Semaphore(0);
        private volatile boolean stop;
        private volatile boolean abort;
        private final AtomicReference<@Nullable Deadline> limit = new AtomicReference<>();

        /** A cutover has a time limit of its own, so it waits for a savepoint that has begun. */
        void stopPatiently() {
            stop = true;
        }

        /** A savepoint waits for the sinks, so a locked target or a silent store could hold it up without end. */
        boolean isOverdue() {
            Deadline deadline = limit.get();
            return deadline != null && deadline.hasPassed();
        }

        void stop(boolean atOnce) {
            limit.compareAndSet(null, Deadline.after(STOP_PATIENCE));
            stop = true;
            if (atOnce) {
                abort = true;
            }
            news.release();
        }

        boolean isStop() {
            return stop;
        }

        boolean isAbort() {
            return abort;
        }

        /** Only a success wakes the run, so that a savepoint which fails at once is not asked for again without a pause. */
        @SuppressWarnings("FutureReturnValueIgnored") // The savepoint's own future is looked at.
        private void wakeAt(CompletableFuture<String> savepoint) {
            savepoint.thenRun(news::release);
        }

        void await(Duration time) throws InterruptedException {
            if (news.tryAcquire(time.toMillis(), TimeUnit.MILLISECONDS)) {
                news.drainPermits();
            }
        }
    }
}
