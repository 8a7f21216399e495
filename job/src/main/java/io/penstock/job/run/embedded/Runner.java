package io.penstock.job.run.embedded;

import io.penstock.job.graph.SyncJob;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.Reseeding;
import io.penstock.job.plan.StartOptions;
import io.penstock.job.run.RunListener;
import io.penstock.model.Deadline;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Phase;
import io.penstock.model.Position;
import io.penstock.sinks.backup.BackupSettings;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import io.penstock.sources.engine.SourceAdmin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.flink.configuration.CheckpointingOptions;
import org.jspecify.annotations.Nullable;

/** Runs a pipeline from its newest state until it is stopped, has caught up, or fails. */
public final class Runner {
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(5);

    private static final Set<ErrorCode> FROM_DDL = EnumSet.of(
            ErrorCode.SCHEMA_CHANGED,
            ErrorCode.UNKNOWN_TABLE,
            ErrorCode.UNKNOWN_COLUMN,
            ErrorCode.SERVER_ERROR,
            ErrorCode.FILTER_FAILED);

    private final Pipeline pipeline;
    private final StateDirectory state;
    private final RunListener listener;
    private final Supervisor.Orders orders = new Supervisor.Orders();

    public Runner(Pipeline pipeline, StateDirectory state, RunListener listener) {
        this.pipeline = pipeline;
        this.state = state;
        this.listener = listener;
    }

    /** From any thread: stops with a savepoint. */
    public void stop() {
        orders.stop(false);
    }

    /** From any thread: stops at once, leaving only the newest checkpoint. */
    public void abort() {
        orders.stop(true);
    }

    /**
     * Returns when the run has stopped, and throws if it failed.
     *
     * @param fromSavepoint null for the newest in the state directory
     */
    public void run(@Nullable Path fromSavepoint, boolean untilCaughtUp) throws InterruptedException {
        run(fromSavepoint, StartOptions.PLAIN, untilCaughtUp);
    }

    /** Likewise, with what else the command line asks for. */
    public void run(@Nullable Path fromSavepoint, StartOptions intent, boolean untilCaughtUp)
            throws InterruptedException {
        // Checked before the directory is made, so that bad input leaves nothing behind.
        Preflight first = state.exists() ? null : inspect(fromSavepoint, intent);
        StateDirectory.Lock lock = state.lock();
        try (lock) {
            try {
                Path snapshot = fromSavepoint != null || intent.afresh()
                        ? fromSavepoint
                        : state.newestSnapshot().orElse(null);
                Preflight preflight =
                        first != null && Objects.equals(snapshot, fromSavepoint) ? first : inspect(snapshot, intent);
                if (!orders.isStop()) {
                    prepare(preflight, snapshot, intent.afresh());
                }
                if (preflight.replaces() && !orders.isStop()) {
                    claimTargets(preflight);
                }
                Position goal = untilCaughtUp ? retrying(this::sourcePosition) : null;
                listener.stopped(orders.isStop() ? null : executeThroughDdl(preflight, snapshot, goal));
            } catch (PenstockException e) {
                state.noteError(e);
                throw e;
            }
        }
    }

    /** Whatever is about to be deleted is printed first. */
    private void prepare(Preflight preflight, @Nullable Path snapshot, boolean dropsState) {
        if (pipeline.flink().containsKey(CheckpointingOptions.CHECKPOINTS_DIRECTORY.key())) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot run with another checkpoint directory: on embedded Flink, --state-dir sets that. Remove that option from under flink.");
        }
        StateOwner owner = new StateOwner(pipeline, state);
        if (dropsState) {
            owner.requireOwn();
        }
        listener.starting(preflight, snapshot);
        if (dropsState) {
            state.clear();
        }
        owner.noteIfOwn();
        preflight.turnBackIfAsked();
    }

    /** Ahead of the job's own claim, so that an earlier run's progress is never taken for this one's. */
    private static void claimTargets(Preflight preflight) {
        preflight
                .parts()
                .forEach(part -> part.block()
                        .targetEngine(part.replacement())
                        .ifPresent(target -> target.progress(part.scope(), part.blueprint())
                                .claim(UUID.randomUUID().toString())));
    }

    /** The first copy's plans are part of the job's graph, so DDL in the middle of it takes a new job. */
    private @Nullable String executeThroughDdl(Preflight first, @Nullable Path firstSnapshot, @Nullable Position goal)
            throws InterruptedException {
        Preflight preflight = first;
        Path snapshot = firstSnapshot;
        while (true) {
            try {
                return execute(preflight, snapshot, null, goal);
            } catch (PenstockException failure) {
                if (!pipeline.followsDdl()
                        || pipeline.namesScopes()
                        || !FROM_DDL.contains(failure.code())
                        || orders.isStop()
                        || !isInFirstCopy()) {
                    throw failure;
                }
                snapshot = state.newestSnapshot().orElseThrow(() -> failure);
                Preflight next = Preflight.of(pipeline, Preflight.State.PRESENT, first.intent());
                if (!next.findings().problems().isEmpty()
                        || next.scopes().get(0).tables().size()
                                >= preflight.scopes().get(0).tables().size()) {
                    throw failure;
                }
                listener.retrying(failure);
                listener.starting(next, snapshot);
                preflight = next;
            }
        }
    }

    /** Like {@link #run}, but without any state: the backup gives the rows, and the place from which the log goes on. */
    public void runFromBackup(StartOptions intent, boolean untilCaughtUp) throws InterruptedException {
        StateDirectory.Lock lock = state.lock();
        try (lock) {
            try {
                Reseeding reseeding = retrying(() -> Reseeding.prepare(pipeline, intent, state.newScratch()));
                prepare(reseeding.preflight(), null, true);
                reseeding.claimTarget();
                Position goal = untilCaughtUp ? retrying(this::sourcePosition) : null;
                listener.stopped(orders.isStop() ? null : execute(reseeding.preflight(), null, reseeding, goal));
            } catch (PenstockException e) {
                state.noteError(e);
                throw e;
            }
        }
    }

    private Preflight inspect(@Nullable Path snapshot, StartOptions intent) {
        Preflight preflight = retrying(() ->
                Preflight.of(pipeline, snapshot == null ? Preflight.State.ABSENT : Preflight.State.PRESENT, intent));
        preflight.findings().throwFirstProblem();
        return preflight;
    }

    /** Returns the savepoint, if one was taken. */
    private @Nullable String execute(
            Preflight preflight, @Nullable Path snapshot, @Nullable Reseeding reseeding, @Nullable Position goal)
            throws InterruptedException {
        Path run = state.newRun();
        // A savepoint that was asked for takes the place of the newer state only once the source has accepted it.
        AtomicBoolean accepted = new AtomicBoolean(snapshot == null || !state.hasOtherThan(snapshot));
        String savepoint = null;
        try (Watcher watcher = new Watcher(
                () -> pipeline.namesScopes()
                        ? new ScopesProgress(
                                preflight.parts(), pipeline.sourceEngine().positions(), goal != null)
                        : pipeline.scopes().get(0).openProgress(),
                this::obstacle)) {
            // What the target says before this job has fenced it is an earlier job's news.
            long epochBefore = pipeline.namesScopes()
                    ? 0
                    : watcher.progress()
                            .filter(earlier -> !earlier.isBlank())
                            .map(Progress::epoch)
                            .orElse(0L);
            try (EmbeddedJob job = EmbeddedJob.start(
                    pipeline.name(),
                    pipeline.flink(),
                    environment -> SyncJob.define(environment, pipeline, preflight, reseeding),
                    run,
                    state.newScratch(),
                    snapshot)) {
                state.noteRestAddress(job.restAddress());
                savepoint = new Supervisor(
                                job,
                                watcher,
                                state,
                                listener,
                                epochBefore,
                                pipeline.namesScopes()
                                                || pipeline.scopes().get(0).target() == null
                                        ? BackupSettings.REPORT_INTERVAL
                                        : Duration.ZERO)
                        .supervise(
                                orders,
                                progress -> {
                                    accepted.compareAndSet(false, progress.epoch() > epochBefore);
                                    return progress.epoch() > epochBefore
                                            && hasReached(progress, goal)
                                            && watcher.building()
                                                    .filter(BuildStatus::isDone)
                                                    .isPresent();
                                },
                                () -> {
                                    if (accepted.get()) {
                                        state.dropRunsBefore(run);
                                    }
                                },
                                state::requireIntact);
            }
        } finally {
            state.noteRestAddress(null);
            if (savepoint != null) {
                state.dropRunsBefore(run);
            } else if (!accepted.get()) {
                state.dropRun(run);
            }
        }
        return savepoint;
    }

    private boolean isInFirstCopy() {
        try (ProgressReader sink = pipeline.scopes().get(0).openProgress()) {
            return sink.progress()
                    .filter(progress -> progress.position() == null)
                    .isPresent();
        }
    }

    private boolean hasReached(Progress progress, @Nullable Position goal) {
        String position = progress.position();
        return goal != null
                && position != null
                && progress.phase() == Phase.LIVE
                && pipeline.sourceEngine().positions().parse(position).contains(goal);
    }

    private Optional<String> obstacle() {
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            SourceAdmin.Status status = source.status();
            // A slot that is missing or lost is the job's to report, or is about to be made.
            boolean lacksSlot = Boolean.FALSE.equals(status.reading()) && status.retainedBytes() == null;
            return lacksSlot ? Optional.empty() : Optional.ofNullable(status.obstacle());
        }
    }

    private Position sourcePosition() {
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            return source.now();
        }
    }

    private <T> T retrying(Supplier<T> work) {
        Deadline deadline = Deadline.after(CONNECT_PATIENCE);
        while (true) {
            try {
                return work.get();
            } catch (PenstockException e) {
                if (!e.code().retryable() || orders.isStop() || !deadline.pause()) {
                    throw e;
                }
            }
        }
    }
}
