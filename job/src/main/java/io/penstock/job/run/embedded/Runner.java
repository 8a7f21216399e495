package io.penstock.job.run.embedded;

import io.penstock.backup.Backup;
import io.penstock.backup.Label;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.graph.SyncJob;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.KnownScope;
import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.Reseeding;
import io.penstock.job.plan.StartOptions;
import io.penstock.job.run.RunListener;
import io.penstock.job.selection.UnsyncedNews;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.configuration.CheckpointingOptions;
import org.jspecify.annotations.Nullable;

/** Runs a pipeline from its newest state until it is stopped, has caught up, or fails. */
public final class Runner {
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(5);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    private final Pipeline pipeline;
    private final StateDirectory state;
    private final RunListener listener;
    private final RunTracker tracker;
    private final Supervisor.Orders orders = new Supervisor.Orders();
    private volatile boolean hasJob;

    public Runner(Pipeline pipeline, StateDirectory state, RunListener listener) {
        this.pipeline = pipeline;
        this.state = state;
        this.listener = listener;
        this.tracker = new RunTracker(listener);
    }

    /** Stops with a savepoint. Any thread may call this. */
    public void stop() {
        orders.stop(false);
    }

    /** Stops at once, and leaves only the newest checkpoint. Any thread may call this. */
    public void abort() {
        orders.stop(true);
    }

    /** Notes that the run has stopped, for a process that ends while its job is still closing. Any thread may call this. */
    public void noteStopped() {
        if (hasJob) {
            state.noteRestAddress(null);
            state.noteError(null);
        }
    }

    /**
     * Returns when the run has stopped, and throws if it failed.
     *
     * @param fromSavepoint null for the newest in the state directory
     */
    public void run(@Nullable Path fromSavepoint, boolean untilCaughtUp) throws InterruptedException {
        run(fromSavepoint, StartOptions.PLAIN, untilCaughtUp);
    }

    /** Runs with what else the command line asks for. */
    public void run(@Nullable Path fromSavepoint, StartOptions intent, boolean untilCaughtUp)
            throws InterruptedException {
        // The checks come before the directory is made, so that bad input leaves nothing behind.
        Preflight first = state.exists() ? null : inspect(fromSavepoint, intent, false);
        Findings ofScopes;
        StateDirectory.Lock lock = state.lock();
        try (lock) {
            try {
                Path snapshot = fromSavepoint != null || intent.afresh()
                        ? fromSavepoint
                        : state.newestSnapshot().orElse(null);
                Preflight preflight = first != null && Objects.equals(snapshot, fromSavepoint)
                        ? first
                        : inspect(snapshot, intent, snapshot != null && !untilCaughtUp);
                if (!orders.isStop()) {
                    prepare(preflight, snapshot, intent.afresh());
                }
                if (preflight.replaces() && !orders.isStop()) {
                    claimTargets(preflight);
                }
                ofScopes = execute(preflight, snapshot, null, untilCaughtUp);
            } catch (StoppedWhileRetrying e) {
                state.noteRestAddress(null);
                state.noteError(null);
                listener.stopped(null);
                return;
            } catch (PenstockException e) {
                state.noteError(e);
                throw e;
            }
        }
        ofScopes.throwAllProblems();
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
        preflight.readySinks();
    }

    /** This comes ahead of the job's own claim, so that an earlier run's progress is never taken for this one's. */
    private static void claimTargets(Preflight preflight) {
        preflight
                .parts()
                .forEach(part -> part.block()
                        .target(part.replacement())
                        .ifPresent(target -> target.progress(part.scope(), part.blueprint())
                                .claim(UUID.randomUUID().toString())));
    }

    /** Runs without any state. The backup gives the rows, and the place from which the log goes on. */
    public void runFromBackup(StartOptions intent, boolean untilCaughtUp) throws InterruptedException {
        Findings ofScopes;
        StateDirectory.Lock lock = state.lock();
        try (lock) {
            try {
                Reseeding reseeding = retrying(() -> Reseeding.prepare(pipeline, intent, state.newScratch()));
                prepare(reseeding.preflight(), null, true);
                reseeding.claimTargets();
                ofScopes = execute(reseeding.preflight(), null, reseeding, untilCaughtUp);
            } catch (PenstockException e) {
                state.noteError(e);
                throw e;
            }
        }
        ofScopes.throwAllProblems();
    }

    /** A pipeline that has run before outlasts an outage at its start too. At a first start, a wrong address is the likelier cause. */
    private Preflight inspect(@Nullable Path snapshot, StartOptions intent, boolean untilStopped)
            throws InterruptedException {
        Supplier<Preflight> checks = () -> Preflight.of(
                pipeline,
                snapshot == null ? Preflight.State.ABSENT : Preflight.State.PRESENT,
                intent,
                state.scopes().known());
        Preflight preflight;
        try {
            preflight = untilStopped ? retryingUntilStopped(checks) : retrying(checks);
        } finally {
            state.noteStarting(false);
        }
        preflight.findings().throwFirstProblem();
        return preflight;
    }

    /** Returns the errors of the scopes that had failed when it stopped. They are not the job's own. */
    private Findings execute(
            Preflight preflight, @Nullable Path snapshot, @Nullable Reseeding reseeding, boolean untilCaughtUp)
            throws InterruptedException {
        Predicate<Progress> goal = untilCaughtUp ? hasAllUpTo(retrying(this::sourcePosition)) : any -> true;
        if (orders.isStop()) {
            listener.stopped(null);
            return new Findings();
        }
        Run run = new Run(preflight, state.newRun(), snapshot == null || !state.hasOtherThan(snapshot), untilCaughtUp);
        List<WatchedScope> scopes =
                preflight.parts().stream().map(Runner::watch).toList();
        boolean onlyBackups = pipeline.scopes().stream().anyMatch(scope -> scope.target() == null);
        String savepoint = null;
        UnsyncedNews.Subscription news = UnsyncedNews.subscribe(
                preflight.parts().stream().map(part -> part.block().name()).toList(), listener::unsynced);
        try (news;
                Watcher watcher = new Watcher(scopes, goal);
                EmbeddedJob job = EmbeddedJob.start(
                        pipeline.name(),
                        untilCaughtUp ? FlinkSettings.oneOff(pipeline.flink()) : pipeline.flink(),
                        environment -> SyncJob.define(environment, pipeline, preflight, reseeding),
                        run.folder,
                        state.newScratch(),
                        snapshot,
                        tracker.metrics())) {
            state.noteRestAddress(job.restAddress());
            hasJob = true;
            savepoint = new Supervisor(
                            job,
                            watcher,
                            state,
                            tracker,
                            run,
                            onlyBackups ? BackupSettings.REPORT_INTERVAL : Duration.ZERO)
                    .supervise(orders);
        } finally {
            hasJob = false;
            state.noteRestAddress(null);
            if (savepoint != null) {
                state.dropRunsBefore(run.folder);
            } else if (!run.accepted) {
                state.dropRun(run.folder);
            }
        }
        Findings failures = new Findings();
        for (int index = 0; index < scopes.size(); index++) {
            ScopeStatus status = scopes.get(index).status();
            if (ScopeControl.isPaused(status) || status.code() == ErrorCode.CUT_OVER) {
                if (untilCaughtUp) {
                    listener.leftOut(status);
                }
            } else {
                PipelineScope block = preflight.parts().get(index).block();
                String last =
                        untilCaughtUp && !orders.isStop() && pipeline.scopes().size() > 1 ? savepoint : null;
                ScopeControl.failureOf(status)
                        .or(() -> Optional.ofNullable(last).flatMap(taken -> missedBy(block, taken)))
                        .map(block::blame)
                        .ifPresent(failures::problem);
            }
        }
        // A job that was stopped during an outage has not failed.
        state.noteError(null);
        listener.stopped(savepoint);
        return failures;
    }

    /** A savepoint does not wait for ever for one of several scopes, and that scope's backup then lacks its last window. */
    private static Optional<PenstockException> missedBy(PipelineScope block, String savepoint) {
        return block.backupSettings()
                .filter(settings -> {
                    try (Backup backup = settings.access().open()) {
                        return Label.find(backup, savepoint).isEmpty();
                    }
                })
                .map(settings -> new PenstockException(
                        ErrorCode.NOT_SETTLED,
                        "Cannot say that the backup in %s has caught up: it did not store its last window before the job stopped. Nothing is lost. Check the store, and run `penstock run FILE --until-caught-up` again."
                                .formatted(settings.access().location())));
    }

    /** One job's folder in the state directory. */
    private final class Run implements Supervisor.Purpose {
        private final List<KnownScope> known;
        private final Preflight preflight;
        private final Map<String, String> definitions = new HashMap<>();
        private final Path folder;
        private final boolean untilCaughtUp;
        // A savepoint that was asked for takes the place of the newer state only once the source has accepted it.
        private boolean accepted;

        Run(Preflight preflight, Path folder, boolean accepted, boolean untilCaughtUp) {
            this.known = preflight.parts().stream()
                    .map(part -> KnownScope.of(part.block()))
                    .toList();
            this.preflight = preflight;
            this.folder = folder;
            this.accepted = accepted;
            this.untilCaughtUp = untilCaughtUp;
        }

        @Override
        public void requireState() {
            state.requireIntact();
        }

        @Override
        public boolean isDone(boolean caughtUp) {
            return untilCaughtUp && caughtUp;
        }

        @Override
        public void fenced() {
            accepted = true;
        }

        @Override
        public void scopesChanged(List<ScopeStatus> statuses) {
            state.noteScopes(ScopesNote.of(known, statuses));
        }

        @Override
        public void observed(String scope, Progress progress) {
            if (pipeline.maskKey() != null
                    && !progress.definition().equals(definitions.put(scope, progress.definition()))) {
                KnownColumns.note(preflight.partOf(scope).block(), ScopeDefinition.parse(progress.definition()), state);
            }
        }

        @Override
        public void firstCheckpoint() {
            if (accepted) {
                state.dropRunsBefore(folder);
            }
        }

        @Override
        public Optional<String> obstacle() {
            try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
                return Optional.ofNullable(source.status().obstacle());
            }
        }
    }

    private static WatchedScope watch(Preflight.Part part) {
        PenstockException absence = part.absence();
        String name = part.block().name();
        return absence == null
                ? WatchedScope.running(name, part.epochBefore(), part.block()::openProgress)
                : new WatchedScope(
                        new ScopeStatus(
                                name, ScopeStatus.State.FAILED, absence.code(), absence.getMessage(), false, false),
                        part.epochBefore(),
                        part.block()::openProgress);
    }

    private Predicate<Progress> hasAllUpTo(Position goal) {
        Position.Format positions = pipeline.sourceEngine().positions();
        return progress -> progress.position() != null
                && positions.parse(progress.position()).contains(goal);
    }

    private Position sourcePosition() {
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            return source.now();
        }
    }

    private <T> T retryingUntilStopped(Supplier<T> work) throws InterruptedException {
        for (Duration pause = FIRST_PAUSE;
                !orders.isStop();
                pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE))) {
            try {
                T result = work.get();
                tracker.checked();
                return result;
            } catch (PenstockException e) {
                if (!e.code().retryable()) {
                    throw e;
                }
                state.noteStarting(true);
                state.noteError(e);
                tracker.failed(e);
                orders.await(pause);
            }
        }
        throw new StoppedWhileRetrying();
    }

    private static final class StoppedWhileRetrying extends RuntimeException {}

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
