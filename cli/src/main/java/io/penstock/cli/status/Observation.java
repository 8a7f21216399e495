package io.penstock.cli.status;

import io.penstock.backup.Link;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.pipeline.BackupBlock;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.StoredNames;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.LogRetention;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline's servers and its job say at one moment. Whatever could not be asked is null, and has a failure.
 *
 * @param block with its stored name, if its sinks could be asked
 * @param progress null also before the first start
 * @param copiedAt the moment that the target shows, if it has a one-off copy and no job
 * @param failures the sinks' first
 */
public record Observation(
        PipelineScope block,
        @Nullable Progress progress,
        BuildStatus building,
        boolean cutOver,
        @Nullable Instant copiedAt,
        @Nullable Source source,
        @Nullable Link newestWindow,
        JobView job,
        List<PenstockException> failures) {

    /** A job that is current never shows more lag than this, since it stores its progress about once a second. */
    static final Duration CURRENT = Duration.ofSeconds(5);

    /** What the source says, with a sentence for each table that the file asks for and that is not synced. */
    public record Source(
            SourceAdmin.Status status,
            LogRetention logRetention,
            Map<TableName, String> unsynced,
            @Nullable String logWarning) {}

    private record Sinks(
            PipelineScope block,
            Optional<Progress> progress,
            BuildStatus building,
            boolean cutOver,
            Optional<Instant> copiedAt) {}

    /** Without a cluster, the job is the embedded one in the state directory. It is not asked again if another scope has seen it. */
    public static Observation of(
            PipelineScope block, StateDirectory state, @Nullable FlinkRest cluster, @Nullable JobView known)
            throws InterruptedException {
        String name = FlinkSettings.jobName(block.pipelineName());
        FlinkRest flink = cluster != null
                ? cluster
                : state.restAddress().map(FlinkRest::new).orElse(null);
        Probe<JobView> job = new Probe<>(
                String.valueOf(flink),
                () -> known != null
                        ? known
                        : flink == null ? JobView.of(JobView.State.STOPPED) : new JobMonitor(flink).view(name));
        // A job that is frozen takes long to be given up, and what the servers say must not be older than that.
        job.answer();
        Probe<Optional<Link>> store = new Probe<>(
                "the backup in "
                        + Optional.ofNullable(block.backup())
                                .map(BackupBlock::location)
                                .orElse(null),
                () -> block.backupSettings().flatMap(Observation::newestWindow));
        Probe<Sinks> sinks = new Probe<>(block.destinations(), () -> sinksOf(block));
        Progress progress = sinks.answer().flatMap(Sinks::progress).orElse(null);
        Probe<Source> source = new Probe<>("the source " + block.source(), () -> sourceOf(block, progress));

        Observation seen = new Observation(
                sinks.answer().map(Sinks::block).orElse(block),
                progress,
                sinks.answer().map(Sinks::building).orElse(BuildStatus.NOTHING),
                sinks.answer().map(Sinks::cutOver).orElse(false),
                sinks.answer().flatMap(Sinks::copiedAt).orElse(null),
                source.answer().orElse(null),
                store.answer().flatMap(tip -> tip).orElse(null),
                job.answer().orElse(JobView.of(JobView.State.UNKNOWN)),
                Stream.of(
                                store.failure(),
                                sinks.failure(),
                                source.failure(),
                                job.failure().filter(any -> cluster != null))
                        .flatMap(Optional::stream)
                        .toList());
        return cluster != null ? seen : seen.withNotesOf(state);
    }

    /** Returns the age of what the sinks hold, by the source's clock if that is to be had. */
    public Optional<Duration> age() {
        Instant now = source == null ? Instant.now() : source.status().clock();
        return Optional.ofNullable(progress)
                .map(Progress::sourceTime)
                .map(time -> time.isAfter(now) ? Duration.ZERO : Duration.between(time, now));
    }

    /** Returns the age, plus what the source itself trails its primary by. */
    public Optional<Duration> lag() {
        Duration behind = source == null ? Duration.ZERO : source.logRetention().behind();
        return behind == null ? Optional.empty() : age().map(behind::plus);
    }

    /** Whatever has not been read was written after the time that the sinks are current to, and expires no sooner than this. */
    public Optional<Duration> logExpiresIn() {
        return Optional.ofNullable(source)
                .map(seen -> seen.logRetention().expiry())
                .flatMap(retention -> age().map(retention::minus))
                .map(left -> left.isNegative() ? Duration.ZERO : left);
    }

    /** Returns one word for people, which is the stored phase only while a job is known to keep it so. */
    Optional<String> activity() {
        if (progress == null) {
            return Optional.empty();
        }
        Boolean reading = source == null ? null : source.status().reading();
        boolean copying = progress.phase() == Phase.COPYING;
        boolean obstructed =
                progress.isBlank() && source != null && source.status().obstacle() != null;
        boolean heldUp = !copying
                && !isCurrent()
                && (Boolean.FALSE.equals(reading)
                        || job.waits().values().stream().anyMatch(JobView.Wait::isStuck));
        return Optional.of(
                cutOver
                        ? "cut-over"
                        : switch (job.state()) {
                            case STOPPED, FAILED, KILLED -> job.state().label();
                            case RESTARTING -> job.lastError() == null ? "starting" : "retrying";
                            case RUNNING ->
                                job.lastError() != null && !isCurrent() && !copying
                                        ? "retrying"
                                        : obstructed || heldUp
                                                ? "waiting"
                                                : progress.phase().label();
                            case UNKNOWN ->
                                copying || (isCurrent() && !Boolean.FALSE.equals(reading))
                                        ? progress.phase().label()
                                        : Boolean.TRUE.equals(reading) ? "unknown" : "stopped";
                        });
    }

    /** Returns what the job says of this scope, unless it is simply running. */
    Optional<ScopeStatus> trouble(Pipeline pipeline) {
        return StoredNames.statusOf(job.scopes(), pipeline, block)
                .filter(status -> status.state() != ScopeStatus.State.RUNNING);
    }

    public boolean isCurrent() {
        return age().filter(age -> age.compareTo(CURRENT) < 0).isPresent();
    }

    static Optional<Progress> progressOf(PipelineScope block) {
        try (ProgressReader sink = block.openProgress()) {
            return sink.progress();
        }
    }

    /** Flink knows nothing of a run that has ended, and remembers an error after the job has recovered. */
    private Observation withNotesOf(StateDirectory state) {
        Optional<String> noted = state.lastError();
        JobView view = noted.isPresent()
                ? job.with(noted.get(), state.lastErrorTime().orElse(null))
                : isCurrent() ? job.with(null, null) : job;
        if (job.state() == JobView.State.STOPPED && state.isStarting()) {
            view = view.in(JobView.State.RESTARTING);
        } else if (job.state() == JobView.State.STOPPED && state.restAddress().isEmpty()) {
            Boolean reading = source == null ? null : source.status().reading();
            // The job may run on a cluster or on another machine, whatever an earlier run has left here.
            boolean runsElsewhere = reading == null ? isCurrent() : reading;
            if (runsElsewhere || !state.exists()) {
                view = view.in(JobView.State.UNKNOWN);
            } else if (state.wasAbandoned()) {
                view = view.in(JobView.State.KILLED);
            } else if (noted.isPresent()) {
                view = view.in(JobView.State.FAILED);
            }
        }
        if (view.scopes().isEmpty() && view.state() != JobView.State.UNKNOWN) {
            view = view.with(state.scopes().statuses());
        }
        return new Observation(block, progress, building, cutOver, copiedAt, source, newestWindow, view, failures);
    }

    private static Sinks sinksOf(PipelineScope written) {
        PipelineScope block = StoredNames.resolve(written);
        try (ProgressReader sink = block.openProgress()) {
            Optional<Progress> progress = sink.progress();
            return new Sinks(
                    block,
                    progress,
                    sink.building(),
                    sink.cutoverNote().isPresent(),
                    progress.isEmpty() && block.target() != null ? timeOfCopy(written) : Optional.empty());
        }
    }

    private static Optional<Instant> timeOfCopy(PipelineScope written) {
        try (TargetAdmin target = written.forCopy().openTarget()) {
            return target.progress().map(Progress::sourceTime);
        }
    }

    private static Source sourceOf(PipelineScope block, @Nullable Progress progress) {
        SourceEngine engine = block.sourceEngine();
        try (SourceAdmin admin = engine.openAdmin()) {
            String position = progress == null ? null : progress.position();
            return new Source(
                    admin.status(),
                    admin.logRetention(
                            position == null ? null : engine.positions().parse(position)),
                    progress == null
                            ? Map.of()
                            : TableSelection.unsynced(
                                    block.name(), block.tables(), admin, ScopeDefinition.parse(progress.definition())),
                    Optional.ofNullable(progress)
                            .map(Progress::sourceTime)
                            .flatMap(readUpTo -> admin.logWarning(Duration.between(readUpTo, Instant.now())))
                            .orElse(null));
        }
    }

    private static Optional<Link> newestWindow(BackupSettings settings) {
        try (BackupAdmin backup = new BackupAdmin(settings)) {
            return backup.tip();
        }
    }
}
