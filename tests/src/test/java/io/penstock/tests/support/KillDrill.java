package io.penstock.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.position.Phase;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import java.util.List;
import java.util.function.ToLongFunction;

/** Runs a pipeline through the real command while its source is under load, and kills it with SIGKILL. */
public final class KillDrill implements AutoCloseable {
    private final Sync sync;
    private final TargetAdmin target;

    public KillDrill(Sync sync) {
        this.sync = sync;
        this.target = sync.pipeline().scopes().get(0).targetEngine().openAdmin();
    }

    /** Waits for the program that fills the source. */
    public static void awaitSuccess(Process setUp) {
        assertThat(setUp.onExit()).succeedsWithin(Wait.LIMIT);
        assertThat(setUp.exitValue())
                .as(() -> String.join("\n", setUp.inputReader().lines().toList()))
                .isZero();
    }

    /** Kills it once in the copy, and then twice more after that many moves, calling the probe all the while. */
    public void killThreeTimes(long movesOutPerRun, Runnable probe) {
        try (Cli run = Cli.start("run", sync.parallelism(2).file())) {
            run.awaitWhileRunning("the copy has begun", () -> count(Progress::copiedRows) > 0);
        }
        for (int parallelism : List.of(1, 3)) {
            long goal = count(Progress::movedOut) + movesOutPerRun;
            try (Cli run = Cli.start("run", sync.parallelism(parallelism).file())) {
                run.awaitWhileRunning("more rows have moved out", () -> {
                    boolean done = isLive() && count(Progress::movedOut) > goal;
                    probe.run();
                    return done;
                });
            }
        }
    }

    /** The load must have ended. */
    public void assertEndsEqual() {
        Cli.Result last = Cli.run("run", sync.parallelism(2).file(), "--until-caught-up");
        assertThat(last.exitCode()).as(last.output()).isZero();
        sync.assertTargetEqualsSource();
        assertThat(count(Progress::movedIn)).isPositive();
    }

    public boolean isLive() {
        return target.progress()
                .filter(progress -> progress.phase() == Phase.LIVE)
                .isPresent();
    }

    @Override
    public void close() {
        target.close();
    }

    private long count(ToLongFunction<Progress> counter) {
        return target.progress().stream().mapToLong(counter).sum();
    }
}
