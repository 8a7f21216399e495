package io.penstock.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A one-off restore that is killed, and whose second run loses connections and replies in each of its stages. */
final class FaultyRestore {
    private static final Pattern READ_OF_FILE = Pattern.compile("GET \\S+\\.parquet");
    private static final Pattern ROWS = Pattern.compile("COPY |INSERT INTO");

    private final Stage stage;
    private final TestDatabase target;

    FaultyRestore(Stage stage, TestDatabase target) {
        this.stage = stage;
        this.target = target;
    }

    void run() {
        AtomicInteger writes = stage.toTarget.count(ROWS);
        try (Cli killed = start(List.of())) {
            killed.awaitWhileRunning("the restore writes", () -> writes.get() > 1);
            stage.toTarget.stall();
            killed.kill();
            stage.toTarget.cut();
            stage.toTarget.resume();
            assertThat(killed.output()).doesNotContain("Restored to");
        }
        stage.toStore.loseReplyTo(READ_OF_FILE);
        try (Cli restore = start(List.of("--replace", "--force"))) {
            await(restore, "the check of the backup has lost a file", stage.toStore::hasLostReply);
            await(restore, "the job has begun", () -> restore.output().contains("copying: "));
            stage.toStore.loseReplyTo(READ_OF_FILE);
            for (Pattern request : List.of(Campaign.COMMIT, ROWS)) {
                stage.toTarget.loseReplyTo(request);
                await(restore, "the target's reply is lost", stage.toTarget::hasLostReply);
            }
            Cli.Result end = restore.awaitExit();
            assertThat(end.exitCode()).as(end.output()).isZero();
        }
    }

    private static void await(Cli restore, String what, Callable<Boolean> condition) {
        Wait.until(what, () -> {
            boolean wasAlive = restore.isAlive();
            boolean met = condition.call();
            assertThat(met || wasAlive)
                    .as("%s, before it ends:%n%s", what, restore.output())
                    .isTrue();
            return met;
        });
    }

    private Cli start(List<String> options) {
        return Cli.start(
                stage.environment(),
                Stream.concat(
                                Stream.of(
                                        "restore",
                                        stage.toStore.reroute(stage.backup),
                                        "--target",
                                        stage.throughProxy(target)),
                                options.stream())
                        .toArray());
    }
}
