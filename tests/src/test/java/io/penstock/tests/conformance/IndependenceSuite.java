package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A scope that is away, refuses a row, hangs or is paused falls behind alone. */
public abstract class IndependenceSuite extends ScopesFixture {
    /** Waits until the source keeps none of its log so far for the pipeline, if it keeps any for a reader. */
    protected void awaitLogReleased() {}

    @BeforeEach
    void createTables() {
        create("orders");
        create("products");
    }

    @Test
    void scopesFallBehindAloneAndCatchUp() {
        flink.put("penstock.backlog.max-size", "64 kb");
        scopes.put("well", new Tenant("n < 9", target, null));
        scopes.put("away", new Tenant("n IN (1, 2)", newTarget(), null));
        scopes.put("picky", new Tenant("n IN (3, 4)", newTarget(), null));
        scopes.put("paused", new Tenant("n IN (5, 6)", newTarget(), null));
        scopes.put("flooded", new Tenant("n = 9", newTarget(), null));
        TcpProxy proxy = proxyFor("away");
        createPoliteOrders();
        Map<String, Long> copied;

        try (Cli run = startUntil("live: ")) {
            copied = copiedRows();
            proxy.goAway();

            assertThat(succeed("pause", "--scope", "paused")).contains("The scope paused is paused", "backlog");
            succeed("pause", "--scope", "flooded");
            TableContents atPause = TableContents.of(targetOf("paused"), "orders");
            source.execute("UPDATE orders SET note = 'rude' WHERE id = 3; UPDATE orders SET n = 1 WHERE id = 5");
            source.execute("INSERT INTO orders (id, r, n, note) SELECT n + 100, 'EU', 9, 'one of very many' FROM %s"
                    .formatted(engine().series(5000)));
            source.execute("DELETE FROM orders WHERE id = 2; UPDATE products SET n = 0");

            awaitEqual(run, "well");
            awaitOutput(run, "The scope away has failed");
            awaitOutput(run, "The scope picky has failed, and the others go on. TARGET_REJECTED: ");
            awaitLogReleased();
            assertThat(TableContents.of(targetOf("paused"), "orders")).isEqualTo(atPause);
            assertStatusTellsOfEach();
            assertThat(command("verify", "--scope", "paused").lastLine())
                    .startsWith("NOT_SETTLED: ")
                    .contains("is paused");

            targetOf("picky").execute("ALTER TABLE orders DROP CONSTRAINT polite");
            succeed("resume", "--scope", "picky");
            awaitEqual(run, "picky");
            awaitOutput(run, "The scope picky is running again");

            // Its tries have shut out no other scope's writer on that server.
            assertThat(run.output()).doesNotContain("The scope well has failed");
            Cli.Result stopped = run.terminate();
            assertThat(stopped.exitCode()).as(stopped.output()).isEqualTo(4);
            assertThat(stopped.output()).contains("Stopped with the savepoint");
            assertThat(stopped.lastLine()).startsWith("UNREACHABLE: ").contains("the scope away");
        }

        source.execute("UPDATE orders SET n = 2 WHERE id = 4; UPDATE orders SET n = 6 WHERE id = 7");
        try (Cli run = startUntil("Start without the scope away")) {
            awaitEqual(run, "well", "picky");
            awaitOutput(run, "The scope paused is paused");
            proxy.comeBack();
            assertThat(succeed("resume", "--scope", "paused")).contains("with no copy");
            assertThat(succeed("resume", "--scope", "flooded")).contains("copied again");

            awaitEqual(run, "away", "paused", "flooded");
            awaitOutput(run, "The scope away is running again");
            assertThat(run.terminate().exitCode()).as(run::output).isZero();
        }
        Map<String, Long> now = copiedRows();
        assertThat(now.remove("flooded")).isGreaterThan(copied.remove("flooded") + 5000);
        assertThat(now).isEqualTo(copied);
        succeed("status", "--max-lag", "1h");
    }

    @Test
    @Tag("long")
    void aCopyThatItsTargetRefusesIsNotMadeAgain() {
        refuseACopyOf(1);
    }

    @Test
    @Tag("long")
    void aRefusedCopyThatIsMergedInTheBackgroundIsNotMadeAgain() {
        refuseACopyOf(6000);
    }

    private void refuseACopyOf(int rows) {
        flink.put("penstock.timing.retry", "200 ms");
        scopes.put("well", new Tenant("n < 9", target, null));
        scopes.put("picky", new Tenant("n > 2", newTarget(), "picky"));
        createPoliteOrders();
        catchUp();
        source.execute("INSERT INTO orders (id, r, n, note) SELECT n + 100, 'EU', 1, 'rude' FROM %s"
                .formatted(engine().series(rows)));
        scopes.put("picky", new Tenant("n > 0", targetOf("picky"), "picky"));
        long copied = copiedRows("picky") + 9 + rows;

        try (Cli run = startUntil("The scope picky has failed, and the others go on. TARGET_REJECTED: ")) {
            Wait.patiently("it has been tried again")
                    .until(() -> Files.readString(logFile()).split("picky has failed", -1).length > 3);
            assertThat(run.output()).doesNotContain("The scope picky is running again");

            targetOf("picky").execute("ALTER TABLE orders DROP CONSTRAINT polite");
            succeed("resume", "--scope", "picky");
            awaitOutput(run, "The scope picky is running again");
            awaitEqual(run, "picky", "well");
            assertThat(run.terminate().exitCode()).as(run::output).isZero();
        }
        assertThat(copiedRows("picky")).isEqualTo(copied);
        assertBackupEqualsSource("picky");
    }

    @Test
    @Tag("long")
    void catchingUpDoesNotWaitForAScopeThatIsAwayOrPaused() {
        IntStream.rangeClosed(1, 7)
                .forEach(n -> scopes.put("t" + n, new Tenant("n = " + n, newTarget(), n < 3 ? "t" + n : null)));
        TcpProxy proxy = proxyFor("t1");
        proxy.goAway();
        assertThat(command("run").lastLine()).startsWith("UNREACHABLE: ").contains("the scope t1");
        proxy.comeBack();
        try (Cli run = startUntil("live: ")) {
            succeed("pause", "--scope", "t2");
            run.kill();
        }

        proxy.goAway();
        source.execute("UPDATE orders SET n = 8 - n");
        assertThat(command("check").exitCode()).isEqualTo(4);
        Cli.Result result = command("run", "--until-caught-up");
        assertThat(result.exitCode()).as(result.output()).isEqualTo(4);
        assertThat(result.output()).contains("Left out the scope t2, which is paused");
        assertThat(result.lastLine()).startsWith("UNREACHABLE: ").contains("the scope t1");
        IntStream.rangeClosed(3, 7).forEach(n -> assertEqualsSource("t" + n));
        assertThat(status("--scope", "t2").get("phase").asText()).isEqualTo("paused");

        // A scope that is new has not been vetted, and is not taken on trust.
        scopes.put("new", new Tenant("n = 9", newTarget(), null));
        proxyFor("new").goAway();
        assertThat(command("run", "--until-caught-up").lastLine())
                .startsWith("UNREACHABLE: ")
                .contains("the scope new");
        scopes.remove("new");

        proxy.comeBack();
        try (Cli run = startUntil("The scope t2 is paused")) {
            succeed("resume", "--scope", "t2");
            run.kill();
        }
        catchUp();
        List.of("t1", "t2").forEach(this::assertBackupEqualsSource);
    }

    @Test
    @Tag("long")
    void aTargetThatHangsHoldsUpNeitherTheOthersNorTheRun() {
        scopes.put("well", new Tenant("n < 5", target, null));
        scopes.put("hangs", new Tenant("n >= 5", newTarget(), null));
        TcpProxy proxy = proxyFor("hangs");
        try (Cli run = startUntil("live: ")) {
            long copied = copiedRows("hangs");
            proxy.stall();
            source.execute("UPDATE orders SET n = 10 - n");

            awaitEqual(run, "well");
            awaitOutput(run, "The scope hangs is behind");
            succeed("savepoint");
            proxy.resume();
            awaitEqual(run, "hangs");
            awaitOutput(run, "The scope hangs is running again");
            assertThat(copiedRows("hangs")).isEqualTo(copied);
        }
    }

    @Test
    @Tag("long")
    void aStopClosesTheWindowOfAScopeThatIsBehind() {
        scopes.put("well", new Tenant("n < 5", target, null));
        scopes.put("slow", new Tenant("n >= 5", newTarget(), "slow"));
        TcpProxy proxy = proxyFor("slow");
        try (Cli run = startUntil("live: ")) {
            proxy.stall();
            source.execute("UPDATE orders SET n = 10 - n");
            awaitEqual(run, "well");
            awaitOutput(run, "The scope slow is behind");

            run.signalStop();
            Wait.until(
                    "the savepoint has begun", () -> Files.readString(logFile()).contains("Suspend Savepoint"));
            proxy.resume();
            assertThat(run.awaitExit().exitCode()).as(run::output).isZero();
        }
        assertBackupEqualsSource("slow");
    }

    @Test
    @Tag("long")
    void aFileWithoutScopesIsPausedAsAWhole() {
        scopes.put("", new Tenant("n < 5", target, "whole"));
        assertThat(command("pause").lastLine()).startsWith("NOT_RUNNING: ");
        try (Cli run = startUntil("live: ")) {
            source.execute("UPDATE orders SET note = 'before the pause'");
            awaitEqual(run, "");
            assertThat(succeed("pause")).contains("The pipeline %s is paused".formatted(sync.name()));
            assertBackupEqualsSource("");

            source.execute("UPDATE orders SET n = 10 - n");
            assertThat(command("status", "--max-lag", "1h").exitCode()).isOne();
            assertThat(target.number("SELECT n FROM orders WHERE id = 1")).isOne();

            succeed("resume");
            assertThat(succeed("resume")).contains("was not paused");

            awaitEqual(run, "");
        }
        catchUp();
        assertBackupEqualsSource("");
    }

    private void assertStatusTellsOfEach() {
        Wait.patiently("status tells of each").untilAsserted(() -> {
            JsonNode reports = status().get("scopes");
            assertThat(reports.findValuesAsText("phase"))
                    .as(reports::toString)
                    .containsExactly("live", "failed", "failed", "paused", "paused");
            assertThat(reports.findValuesAsText("needsCopy"))
                    .containsExactly("false", "false", "false", "false", "true");
            assertThat(reports.at("/picky/scopeError").asText()).startsWith("TARGET_REJECTED: ");
        });
        succeed("status", "--scope", "well", "--max-lag", "1h");
        Cli.Result picky = command("status", "--scope", "picky");
        assertThat(picky.exitCode()).isEqualTo(3);
        assertThat(picky.output()).contains("Scope error:").doesNotContain("live");
    }

    private void createPoliteOrders() {
        targetOf("picky")
                .execute(engine().forTarget("CREATE TABLE orders (%s, CONSTRAINT polite CHECK (note <> 'rude'))"
                        .formatted(COLUMNS)));
    }

    private Path logFile() {
        return folder.resolve(".penstock").resolve(sync.name()).resolve("penstock.log");
    }

    private Map<String, Long> copiedRows() {
        JsonNode reports = status().get("scopes");
        return scopes.keySet().stream()
                .collect(Collectors.toMap(
                        scope -> scope,
                        scope -> reports.get(scope).get("copiedRows").asLong()));
    }
}
