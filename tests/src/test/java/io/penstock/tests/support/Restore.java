package io.penstock.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.backup.store.StoreLocation;
import io.penstock.cli.common.NameArguments;
import io.penstock.job.engines.Engines;
import io.penstock.job.guard.Consent;
import io.penstock.job.pipeline.EndpointUrl;
import io.penstock.job.restore.RestoreNames;
import io.penstock.job.restore.RestorePlan;
import io.penstock.job.restore.RestoreRequest;
import io.penstock.job.run.RunListener;
import io.penstock.job.run.embedded.Restorer;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Progress;
import io.penstock.tests.servers.Folders;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import picocli.CommandLine;

/** A restore or a follower, on a MiniCluster in this JVM. */
public final class Restore implements AutoCloseable {
    private final String backup;
    private final TestDatabase target;
    private Goal goal = Goal.NEWEST;
    private List<String> tables = List.of();
    private RestoreNames names = RestoreNames.AS_IN_BACKUP;
    private boolean replace;
    private OnDrop onDrop = OnDrop.STOP;
    private volatile Progress progress;
    private Restorer restorer;
    private FutureTask<Boolean> job;

    public Restore(Object backup, TestDatabase target) {
        this.backup = backup.toString();
        this.target = target;
    }

    public Restore to(Goal newGoal) {
        goal = newGoal;
        return this;
    }

    public Restore only(String... names) {
        tables = List.of(names);
        return this;
    }

    /** With {@code --rename} and {@code --schemas}, as they are typed. */
    public Restore named(String... options) {
        names = CommandLine.populateCommand(new NameArguments(), options).names();
        return this;
    }

    public Restore replacing() {
        replace = true;
        return this;
    }

    public Restore dropping() {
        onDrop = OnDrop.DROP;
        return this;
    }

    public void run() {
        start(false);
        assertThat(job).succeedsWithin(Wait.LIMIT).isEqualTo(true);
    }

    public Restore follow() {
        start(true);
        await("it has created its tables", () -> progress != null);
        return this;
    }

    /** Fails at once, with the follower's own error, if that ends first. */
    public void await(String what, Callable<Boolean> condition) {
        Wait.until(what, () -> {
            if (job.isDone()) {
                throw new AssertionError("The follower stopped before " + what + ": " + job.get());
            }
            return condition.call();
        });
    }

    public Progress progress() {
        return progress;
    }

    public void requireRunning() throws InterruptedException, ExecutionException {
        if (job.isDone()) {
            throw new IllegalStateException("The follower has stopped: " + job.get());
        }
    }

    public void assertRefuses(ErrorCode code, String... words) {
        assertThat(job)
                .failsWithin(Wait.LIMIT)
                .withThrowableOfType(ExecutionException.class)
                .satisfies(failure -> assertThat(
                                PenstockException.findIn(failure).orElseThrow().sentence())
                        .startsWith(code + ": ")
                        .contains(words));
    }

    @Override
    public void close() {
        restorer.stop();
        Wait.until("the follower ends", job::isDone);
    }

    private void start(boolean follow) {
        RestorePlan plan = RestorePlan.of(new RestoreRequest(
                Engines.backup(StoreLocation.parse(backup, Cli.HOME), null, null),
                EndpointUrl.parse(
                        "target",
                        message -> new PenstockException(ErrorCode.BAD_COMMAND, message),
                        target.urlWithoutTls()),
                Map.of(),
                goal,
                tables,
                replace ? Consent.REPLACE : Consent.NONE,
                follow,
                List.of(),
                onDrop,
                names,
                Blueprint.Level.KEYS));
        Path folder = Folders.createTemporary("penstock restore ");
        restorer = new Restorer(plan, new StateDirectory(folder), 2, new RunListener() {
            @Override
            public void progress(Progress newest) {
                progress = newest;
            }
        });
        job = new FutureTask<>(() -> {
            try {
                return restorer.run().isPresent();
            } finally {
                Folders.delete(folder);
            }
        });
        new Thread(job, "restore").start();
    }
}
