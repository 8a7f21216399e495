package io.penstock.tests.simulation;

import io.penstock.job.migration.FirstReleaseSplits;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.control.ScopeCommand;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sources.split.EnumeratorState;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * One life of a pipeline, fixed by its seed: the source's transactions and DDL, edits of the file, the order of every thread's steps, checkpoints, outages, pauses and
 * crashes. The destinations check the promise at each commit. In the end all trouble stops, and every scope must catch up with what the file says.
 */
public final class Simulation {
    private static final int MAX_SCOPES = 3;
    private static final int TROUBLED_STEPS = 1500;
    private static final int STEPS_TO_SETTLE = 30_000;

    /** What a run has been through. Two runs of one seed are equal. */
    public record Tally(
            long crashes,
            long liveCommits,
            long linkedTables,
            long alteredTables,
            long renamedTables,
            long transactions,
            long fallenBehind,
            long steps) {
        static final Tally NONE = new Tally(0, 0, 0, 0, 0, 0, 0, 0);

        Tally plus(Tally other) {
            return new Tally(
                    crashes + other.crashes,
                    liveCommits + other.liveCommits,
                    linkedTables + other.linkedTables,
                    alteredTables + other.alteredTables,
                    renamedTables + other.renamedTables,
                    transactions + other.transactions,
                    fallenBehind + other.fallenBehind,
                    steps + other.steps);
        }
    }

    private final Random random;
    private final SimulatedTime time;
    private final ModelDatabase database;
    private final ModelEngine engine;
    private final List<ModelScope> all = new ArrayList<>();
    private final List<ModelScope> file = new ArrayList<>();
    private final List<String> breaches = new ArrayList<>();
    private final List<Checkpoint> completed = new ArrayList<>();
    private final AtomicLong copies = new AtomicLong();
    private final int stepsPerCrash;
    private final int stepsPerDdl;
    private final boolean migrates;
    private final int restartsPerEdit;
    private final int stepsPerTransaction;
    private final int stepsPerCheckpoint;

    private JobGraph job;
    private SimulatedCoordinator coordinator;
    private SimulatedTasks tasks;
    private Checkpoint pending;
    // The checkpoint that is furthest in the log, once someone has gone back from it.
    private Checkpoint forsaken;
    // Whether the job has started from the backups or afresh, and must do so again until it has a checkpoint.
    private boolean startsOver;
    private List<ScopeStatus> statuses = List.of();
    private boolean calm;
    private long checkpoints;
    private long crashes;
    private long fallenBehind;
    private long copiedRows;
    private long steps;

    private Simulation(long seed) {
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.time = new SimulatedTime(random);
        this.database = new ModelDatabase(random, time);
        this.engine = new ModelEngine(database, random);
        this.stepsPerTransaction = 3 << random.nextInt(3);
        this.stepsPerDdl = 200 << random.nextInt(6);
        this.migrates = random.nextInt(4) == 0;
        this.restartsPerEdit = 1 << random.nextInt(4);
        this.stepsPerCrash = 30 << random.nextInt(5);
        this.stepsPerCheckpoint = 12 << random.nextInt(4);
        // Real Parquet files are slow, so most runs have targets alone.
        boolean withBackups = random.nextInt(3) == 0;
        IntStream.range(0, MAX_SCOPES)
                .forEach(number -> all.add(new ModelScope(number, withBackups, database, random, breaches::add)));
        file.addAll(all.subList(0, 1 + random.nextInt(MAX_SCOPES)));
    }

    /** Throws an {@link AssertionError} that names the seed, if the promise is broken or the job does not catch up. */
    public static Tally run(long seed) {
        Simulation simulation = new Simulation(seed);
        try {
            return simulation.live();
        } catch (IOException | RuntimeException | AssertionError e) {
            throw new AssertionError("Seed %d, step %d: %s".formatted(seed, simulation.steps, e), e);
        }
    }

    private Tally live() throws IOException {
        restart(true);
        for (int left = TROUBLED_STEPS; left > 0; left--) {
            guarded(this::troubledStep);
        }
        calm = true;
        all.forEach(scope -> scope.weather.calmDown());
        for (long last = steps + STEPS_TO_SETTLE; !file.stream().allMatch(ModelScope::isCaughtUp); ) {
            if (steps > last) {
                throw new AssertionError(
                        "The job does not catch up with %d: %s %s".formatted(database.head(), statuses, file));
            }
            guarded(this::settlingSteps);
        }
        file.forEach(ModelScope::requireAsFileSays);
        requireNoBreach();
        stop();
        return new Tally(
                crashes,
                all.stream().mapToLong(scope -> scope.promise.liveCommits).sum(),
                all.stream().mapToLong(scope -> scope.promise.linkedCommits).sum(),
                all.stream().mapToLong(scope -> scope.promise.alteredTables).sum(),
                all.stream().mapToLong(scope -> scope.promise.renamedTables).sum(),
                database.head(),
                fallenBehind,
                steps);
    }

    private interface Step {
        void take() throws IOException;
    }

    /** A failure that the simulation has caused, or that the product says may pass, ends in a restart. Any other is a fault. */
    private void guarded(Step step) throws IOException {
        try {
            step.take();
            requireNoBreach();
            if (all.stream().anyMatch(scope -> scope.weather.hasCrashed)) {
                crash(false);
            }
        } catch (RuntimeException e) {
            requireNoBreach();
            PenstockException known = PenstockException.findIn(e).orElse(null);
            Trace.tell(() -> "Failed: " + (known == null ? e : known));
            boolean caused = all.stream().anyMatch(scope -> scope.weather.hasCrashed)
                    || (known != null && known.getMessage().contains(Weather.INJECTED));

            if (known != null && needsRecopy(known.code())) {

                stop();
                planRecopy();
                restart(true);
                return;
            } else if (known != null && known.code() == ErrorCode.POSITION_LOST && forsaken != null) {
                // The backups could not stand in for the log, and the user takes the refusal's advice.
                completed.add(forsaken);
                forsaken = null;
                stop();
                restart(true);
                return;
            } else if (!caused && (known == null || !known.code().retryable())) {
                throw e;
            }
            if (random.nextBoolean()) {
                all.forEach(scope -> scope.weather.clear());
            }
            crash(known == null || !known.code().retryable() || !hasBegun());
        }
    }

    /** The two refusals that are due, and that the user answers with {@code --recopy}. */
    private boolean needsRecopy(ErrorCode refusal) throws IOException {
        if (refusal == ErrorCode.POSITION_LOST) {
            // The job gave its old position up and crashed before a checkpoint had the new one.
            return engine.hasRestartedLogSince(lastPosition());
        }
        // The file's only scope has been away ever since it was added, and looks as if its target had been replaced.
        ModelTarget target = file.get(0).target;
        return refusal == ErrorCode.TARGET_DIVERGED
                && file.size() == 1
                && target != null
                && target.committed().progress() == null;
    }

    private ModelPosition lastPosition() {
        return (ModelPosition) completed.get(completed.size() - 1).position();
    }

    private void planRecopy() throws IOException {
        job = JobGraph.afresh(file, engine, lastState().lineage(), copies, random);
        startsOver = true;
        forsaken = null;
        completed.clear();
    }

    private EnumeratorState lastState() throws IOException {
        EnumeratorState.Serializer states = new EnumeratorState.Serializer(new FirstReleaseSplits());
        return states.deserialize(
                states.getVersion(), completed.get(completed.size() - 1).enumerator());
    }

    private boolean hasBegun() {
        return coordinator.enumerator.snapshotState(Long.MAX_VALUE).begun();
    }

    /** Whether any target has, since the last call. */
    private boolean hasStoredChunks() {
        long before = copiedRows;
        copiedRows = all.stream()
                .filter(scope ->
                        scope.target != null && scope.target.committed().progress() != null)
                .mapToLong(scope -> scope.target.committed().progress().copiedRows())
                .sum();
        return copiedRows > before;
    }

    private void troubledStep() throws IOException {
        ModelScope scope = file.get(random.nextInt(file.size()));
        // The moments after a chunk has been stored are few, and have rules of their own.
        if (random.nextInt(stepsPerCrash) == 0 || (hasStoredChunks() && random.nextInt(3 + stepsPerCrash / 20) == 0)) {
            crash(random.nextInt(3) == 0);
        } else if (tasks.hasNewChunk() && random.nextInt(3) == 0) {
            checkpointInMidCopy();
        } else if (random.nextInt(stepsPerTransaction) == 0) {
            database.commitRows();
        } else if (random.nextInt(stepsPerDdl) == 0) {
            database.commitDdl();
        } else if (random.nextInt(stepsPerDdl) == 0) {
            database.commitRename();
        } else if (migrates && random.nextInt(50) == 0) {
            database.commitDdl(ModelDatabase.Kind.ALTER);
        } else if (random.nextInt(500) == 0) {
            scope.weather.change();
        } else if (random.nextInt(150) == 0) {
            scope.weather.clear();
            Optional.ofNullable(scope.target).ifPresent(ModelTarget::landCommitInDoubt);
        } else if (random.nextInt(800) == 0) {
            time.hang("penstock-scope-" + scope.name, Duration.ofMillis(random.nextInt(1500)));
        } else if (random.nextInt(200) == 0) {
            tasks.logSinks.obey(new ScopeCommand(
                    random.nextInt(5) == 0 ? ScopeCommand.Kind.PAUSE : ScopeCommand.Kind.RESUME, scope.name));
        } else {
            step();
        }
    }

    /** Either a cursor is stored, or a savepoint has the backups publish chunks and is then lost. */
    private void checkpointInMidCopy() throws IOException {
        boolean lost = random.nextInt(3) == 0;
        checkpoint(lost);
        if (lost) {
            crash(false);
        } else {
            complete();
        }
    }

    /** A savepoint closes the backups' windows, and a last transaction gives an edit's new window a commit. */
    private void settlingSteps() throws IOException {
        file.forEach(scope -> tasks.logSinks.obey(new ScopeCommand(ScopeCommand.Kind.RESUME, scope.name)));
        if (random.nextInt(4) == 0) {
            database.commitRows();
        }
        for (int left = 100; left > 0; left--) {
            step();
        }
        checkpoint(true);
    }

    private void step() throws IOException {
        steps++;
        time.pass(Duration.ofMillis(random.nextInt(4)));
        if (pending != null && random.nextInt(6) == 0) {
            complete();
        } else if (pending == null
                && random.nextInt(
                                completed.isEmpty()
                                                || !completed
                                                        .get(completed.size() - 1)
                                                        .hasLog()
                                        ? 20
                                        : stepsPerCheckpoint)
                        == 0) {
            checkpoint(random.nextInt(5) == 0);
        }
        if (random.nextInt(stepsPerTransaction * 2) == 0) {
            database.showUpTo(database.visible() + random.nextInt(database.head() - database.visible() + 1));
        }
        // Each thread takes a step or does not, so that any can get far ahead of the others.
        if (random.nextBoolean()) {
            coordinator.step(random);
        }
        if (random.nextBoolean()) {
            time.runOneStep();
        }
        if (random.nextBoolean()) {
            time.runOneStep();
        }
        if (random.nextBoolean()) {
            time.runOneTask();
        }
        if (random.nextBoolean()) {
            tasks.poll();
        }
        if (random.nextInt(4) > 0) {
            tasks.moveSome();
        }
        if (random.nextInt(6) == 0) {
            tasks.tick();
        }
    }

    private void checkpoint(boolean savepoint) throws IOException {
        checkpoints++;
        Trace.tell(() -> "Checkpoint " + checkpoints);
        pending = tasks.checkpoint(checkpoints, savepoint ? "/savepoints/savepoint-" + checkpoints : null);
    }

    private void complete() throws IOException {
        completed.add(pending);
        startsOver &= !lastState().begun();
        forsaken = forsaken != null && pending.hasLog() && pending.position().contains(forsaken.position())
                ? null
                : forsaken;
        pending = null;
        tasks.notifyComplete(completed.get(completed.size() - 1).id());
    }

    /** @param resubmits whether a command starts the job again, and not Flink */
    private void crash(boolean resubmits) throws IOException {
        crashes++;
        stop();
        // The source goes on while the job is down.
        for (int left = random.nextInt(random.nextInt(4) == 0 ? 30 : 4); left > 0; left--) {
            database.commitRows();
        }
        if (resubmits && !calm && !startsOver) {
            changeWhileStopped();
        }
        if (resubmits && !startsOver && !calm && hasClaimedForGood() && random.nextInt(16) == 0) {
            planRecopy();
        } else if (resubmits && (startsOver ? !job.source().afresh() : !calm && random.nextInt(6) == 0)) {
            all.forEach(scope -> scope.weather.clear());
            JobGraph.fromBackups(file, engine, copies, random).ifPresent(graph -> {
                job = graph;
                startsOver = true;
                forsaken = null;
                completed.clear();
            });
        }
        restart(resubmits);
    }

    private void changeWhileStopped() throws IOException {
        ModelScope scope = all.get(random.nextInt(all.size()));
        if (random.nextInt(1 + restartsPerEdit) == 0) {
            scope.edit();
        } else if (random.nextInt(5) == 0
                && hasClaimedForGood()
                && (file.size() == 1 || !file.remove(scope))
                && !file.contains(scope)) {
            file.add(random.nextInt(file.size() + 1), scope);
        }
        // Someone goes back to an older savepoint, so that the sinks are far ahead, and its log may be gone.
        if (random.nextInt(5) == 0
                && forsaken == null
                && !completed.isEmpty()
                && completed.get(completed.size() - 1).hasLog()) {
            forsaken = completed.get(completed.size() - 1);
            for (int left = random.nextInt(6);
                    left > 0
                            && completed.size() > 1
                            && completed.get(completed.size() - 2).hasLog();
                    left--) {
                completed.remove(completed.size() - 1);
            }
        }
    }

    /** Until then, a scope that was taken out and put back could have another run's claim, which is refused. */
    private boolean hasClaimedForGood() throws IOException {
        return !completed.isEmpty() && lastState().begun();
    }

    private void stop() {
        time.kill();
        tasks.discard();
        time.kill();
        pending = null;
        all.forEach(scope -> scope.weather.hasCrashed = false);
    }

    private void restart(boolean resubmits) throws IOException {
        Checkpoint restored = completed.isEmpty() ? null : completed.get(completed.size() - 1);
        job = resubmits && !startsOver ? JobGraph.of(file, engine, restored != null, copies, random) : job;
        if (resubmits || random.nextBoolean()) {
            coordinator = new SimulatedCoordinator(job, restored, time);
        } else {
            coordinator.resetReaders(restored == null ? 0 : restored.id());
        }
        Trace.tell(() -> "%s from checkpoint %s, with the source at %d: %s"
                .formatted(
                        startsOver ? (job.source().afresh() ? "Recopy" : "Seed") : resubmits ? "Submit" : "Fail over",
                        restored == null ? "none" : restored.id(),
                        database.head(),
                        file.stream().map(scope -> scope.name + scope.entry()).toList()));
        tasks = new SimulatedTasks(job, !resubmits, coordinator, restored, time, random, this::hear);
    }

    private void hear(List<ScopeStatus> reported) {
        statuses = reported;
        for (ScopeStatus status : reported) {
            fallenBehind += status.state() == ScopeStatus.State.RUNNING ? 0 : 1;
            if (status.error() != null
                    && !status.error().contains(Weather.INJECTED)
                    && !status.code().retryable()) {
                breaches.add(status.scope() + " has failed for no cause: " + status.error());
            }
        }
    }

    private void requireNoBreach() {
        if (!breaches.isEmpty()) {
            throw new AssertionError(breaches.get(0));
        }
    }
}
