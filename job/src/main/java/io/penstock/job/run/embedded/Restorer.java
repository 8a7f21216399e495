package io.penstock.job.run.embedded;

import io.penstock.job.engines.Engines;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.restore.RestorePlan;
import io.penstock.job.run.RunListener;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.TargetEngine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a restore until it has reached its point, or a follower until it is stopped. Its Flink state lasts only as long as it does. */
public final class Restorer {
    private final RestorePlan plan;
    private final StateDirectory state;
    private final int parallelism;
    private final RunListener listener;
    private final Supervisor.Orders orders = new Supervisor.Orders();

    /** The state directory is emptied at the end, but for the log. */
    public Restorer(RestorePlan plan, StateDirectory state, int parallelism, RunListener listener) {
        this.plan = plan;
        this.state = state;
        this.parallelism = parallelism;
        this.listener = listener;
    }

    /** Any thread may call this. The target keeps the whole transactions that it has. */
    public void stop() {
        orders.stop(true);
    }

    /** Returns nothing unless the restore has reached its point. The target then holds nothing of ours but a receipt and an empty progress table. */
    public Optional<BuildStatus> run() throws InterruptedException {
        return runKeepingProgress() ? Optional.of(plan.finish(parallelism)) : Optional.empty();
    }

    /** Leaves the progress row, as a mark of whose the tables are. */
    public boolean runKeepingProgress() throws InterruptedException {
        Map<String, String> options =
                Map.of("parallelism.default", Integer.toString(parallelism), "state.backend.type", "hashmap");
        RunTracker tracker = new RunTracker(listener);
        TargetEngine target = Engines.target(plan.target());
        AtomicBoolean done = new AtomicBoolean();
        plan.claimTarget();
        StateDirectory.Lock lock = state.lock();
        try (lock;
                Watcher watcher = new Watcher(
                        List.of(WatchedScope.running(plan.scope().name(), 0, target::openAdmin)), any -> true);
                EmbeddedJob job = EmbeddedJob.start(
                        plan.jobName(),
                        plan.point() == null ? options : FlinkSettings.oneOff(options),
                        plan::define,
                        state.newRun(),
                        state.newScratch(),
                        null,
                        tracker.metrics())) {
            Supervisor.Purpose untilThePoint = caughtUp -> {
                if (watcher.progress().filter(plan::isDone).isPresent()) {
                    done.set(true);
                    stop();
                }
                return false;
            };
            new Supervisor(job, watcher, state, tracker, untilThePoint, Duration.ZERO).supervise(orders);
        } finally {
            state.clear();
        }
        return done.get();
    }
}
