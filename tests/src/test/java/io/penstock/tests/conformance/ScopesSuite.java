package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Several scopes from one read of the log, through the command line. */
public abstract class ScopesSuite extends ScopesFixture {

    @BeforeEach
    void createTables() {

        source.execute("CREATE TABLE orders (%s, big text)".formatted(COLUMNS));
        source.execute(engine().omitWhenUnchanged("orders", "big"));
        fill("orders");
        source.execute("UPDATE orders SET big = " + engine().largeText("a"));
        create("products");
    }

    @Test
    void aRowMovesFromOneTargetToAnotherAndScopesComeAndGo() {
        scopes.put("one", new Tenant("n = 1", target, "one"));
        scopes.put("two", new Tenant("n = 2", newTarget(), null));
        scopes.put("few", new Tenant("n IN (2, 3) AND id < 100", newTarget(), null));
        scopes.put("eu", new Tenant("lower(r) = 'eu'", newTarget(), null));
        assertThat(Cli.runHere("check", file()).output()).contains("one: ", "No problems");

        try (Cli run = Cli.start("run", file())) {
            run.awaitWhileRunning("it is live", () -> run.output().contains("live: "));
            source.execute(
                    "UPDATE orders SET n = 2 WHERE id = 1; UPDATE orders SET n = 1 WHERE id IN (2, 4); DELETE FROM orders WHERE id = 3");
            source.execute(
                    "UPDATE orders SET id = 100 WHERE id = 1; UPDATE orders SET r = 'EU' WHERE id = 2; UPDATE products SET n = 0");
            source.execute("ALTER TABLE products ADD more integer DEFAULT 3; ALTER TABLE orders ADD later integer");
            source.execute("UPDATE orders SET later = 1");
            source.announceTables();
            Wait.patiently("the new column arrives")
                    .untilAsserted(() -> assertThat(target.columns("products")).contains("more"));
            Cli.Result verified = Cli.runHere("verify", file());
            assertThat(verified.exitCode()).as(verified.output() + run.output()).isZero();
            assertScopesEqualSource();
            assertThat(Cli.runHere("status", file(), "--scope", "two").output())
                    .contains(".two", "live")
                    .doesNotContain(".one");
        }

        source.execute("UPDATE orders SET n = 5 WHERE id = 2; UPDATE orders SET n = 1 WHERE id = 9");
        TableContents left = TableContents.of(scopes.get("few").target(), "orders");
        TestDatabase removed = scopes.remove("few").target();
        scopes.put("five", new Tenant("n = 5", newTarget(), "five"));
        scopes.put("two", new Tenant("n IN (2, 7)", scopes.get("two").target(), null));
        source.execute("UPDATE orders SET n = 3 WHERE id = 8");
        catchUp();
        assertThat(TableContents.of(removed, "orders")).isEqualTo(left);

        List.of("one", "five").forEach(this::assertBackupEqualsSource);
        assertThat(Cli.runHere("remove", file()).output()).contains(".five");
    }

    @Test
    @Tag("long")
    void aScopeIsCutOverWhileTheOthersGoOn() {
        scopes.put("moved", new Tenant("n = 1", target, "moved"));
        scopes.put("stays", new Tenant("n = 2", newTarget(), null));
        TableContents production;
        try (Cli run = startUntil("live: ")) {
            source.execute("UPDATE orders SET n = 1 WHERE id = 9");
            assertThat(succeed("cutover", "--scope", "moved", "--quiet-for", "1s"))
                    .contains("The others go on", "take the scope out");
            assertBackupEqualsSource("moved");

            target.execute("UPDATE orders SET note = 'by the application'");
            production = TableContents.of(target, "orders");
            source.execute("UPDATE orders SET n = 2 WHERE n = 1");

            awaitEqual(run, "stays");
            awaitOutput(run, "The scope moved is cut over");
            assertThat(command("resume", "--scope", "moved").lastLine()).startsWith("CUT_OVER: ");
            assertThat(succeed("status", "--max-lag", "1h")).containsPattern("Phase: +cut-over");
            assertThat(succeed("verify")).contains("Scope stays").doesNotContain("Scope moved");
            assertThat(run.terminate().exitCode()).as(run::output).isZero();
        }

        source.execute("UPDATE orders SET n = 2 WHERE id = 5; UPDATE orders SET n = 1 WHERE id = 6");
        assertThat(succeed("run", "--until-caught-up")).contains("Left out the scope moved, which is cut over");
        assertEqualsSource("stays");
        assertThat(TableContents.of(target, "orders")).isEqualTo(production);

        catchUp("--turn-back");
        try (Cli run = startUntil("live: ")) {
            succeed("cutover", "--scope", "stays", "--quiet-for", "1s");
            assertThat(succeed("cutover", "--scope", "moved", "--quiet-for", "1s"))
                    .contains("Stopped the job");
            assertThat(run.awaitExit().exitCode()).as(run::output).isZero();
        }
        assertThat(command("run").lastLine()).startsWith("CUT_OVER: ");
    }

    @Test
    @Tag("long")
    void aTableIsVerifiedInTheScopesThatHaveIt() {
        scopes.put("both", new Tenant("n < 5", target, null));
        scopes.put("one", new Tenant("n >= 5", newTarget(), null));
        withoutProducts.add("one");
        succeed("run", "--until-caught-up");

        assertThat(succeed("verify", "--table", "products"))
                .contains("Scope both", "products")
                .doesNotContain("Scope one");
        assertThat(command("verify", "--table", "orders", "--table", "product").lastLine())
                .startsWith("UNKNOWN_TABLE: ")
                .contains("products");
    }

    @Test
    @Tag("long")
    void eachScopeIsRepairedBesideTheJob() {
        scopes.put("low", new Tenant("n < 5", target, null));
        scopes.put("high", new Tenant("n >= 5", newTarget(), null));
        try (Cli run = startUntil("live: ")) {
            targetOf("low").execute("DELETE FROM orders WHERE id = 1");
            targetOf("high")
                    .execute("UPDATE orders SET note = 'wrong' WHERE id = 7; INSERT INTO orders (id, n) VALUES (2, 2)");
            assertThat(command("verify").exitCode()).isOne();

            assertThat(succeed("verify", "--repair")).contains("Rows repaired: 1.", "Rows repaired: 2.");
            assertScopesEqualSource();
            source.execute("UPDATE orders SET n = 10 - n WHERE id IN (1, 2, 7)");
            awaitEqual(run, "low", "high");
        }
    }

    @Test
    @Tag("long")
    void scopesGoOnFromBackupsThatEndAtDifferentPlaces() {
        scopes.put("early", new Tenant("n < 4", target, "early"));
        scopes.put("late", new Tenant("n > 6", newTarget(), "late"));
        scopes.put("bare", new Tenant("n = 5", newTarget(), null));
        changesInAWindow.put("late", 1);
        // So that the source keeps its log from the savepoint on.
        flink.put("execution.checkpointing.interval", "1000 h");
        String early = folder.resolve("early").toString();
        long atSavepoint;
        try (Cli run = startUntil("live: ")) {
            succeed("savepoint");
            atSavepoint = Backups.newestWindow(early);
            source.execute("UPDATE orders SET n = 8 WHERE id = 1; UPDATE orders SET n = 3 WHERE id = 7");
            source.execute("ALTER TABLE products ADD more integer");
            source.announceTables();
            source.execute("UPDATE products SET more = id; UPDATE orders SET n = 7 WHERE id = 2");
            run.awaitWhileRunning(
                    "one backup has it all",
                    () -> Cli.runHere("backup", "list", folder.resolve("late"))
                            .output()
                            .contains("altered"));
        }
        while (Backups.newestWindow(early) > atSavepoint) {
            Folders.delete(Backups.manifestFile(early, Backups.newestWindow(early)));
        }
        Folders.delete(folder.resolve(".penstock"));
        scopes.replaceAll((name, scope) -> new Tenant(scope.where(), newTarget(), scope.backup()));
        source.execute("UPDATE orders SET n = 2 WHERE id = 9; UPDATE orders SET n = 5 WHERE id = 3");

        catchUp("--from-backup");
        List.of("early", "late").forEach(this::assertBackupEqualsSource);
        // The backup had three orders and nine products, and the source has other orders by now.
        assertThat(copiedRows("early")).isEqualTo(12);
        assertThat(status("--scope", "early").get("movedOut").asLong()).isEqualTo(3);

        // The source need not keep its log for the backup of a scope that is paused.
        try (Cli run = startUntil("live: ")) {
            succeed("pause", "--scope", "early");
            source.execute("UPDATE orders SET n = 10 - n");
            awaitEqual(run, "late");
            assertThat(run.terminate().exitCode()).as(run::output).isZero();
        }
        catchUp("--from-backup", "--replace");
        List.of("early", "late").forEach(this::assertBackupEqualsSource);
    }

    @Test
    @Tag("long")
    void aScopeGainsAndLosesItsTargetAndItsBackup() {
        scopes.put("", new Tenant("n < 5", target, null));
        catchUp();
        scopes.put("", new Tenant("n < 5", target, "low"));
        assertThat(succeed("check")).contains("because its scope has a new target or backup");
        catchUp();
        assertBackupEqualsSource("");

        TableContents left = TableContents.of(target, "orders");
        scopes.clear();
        scopes.put("low", new Tenant("n < 5", null, "low"));
        scopes.put("high", new Tenant("n >= 5", null, "high"));
        source.execute("UPDATE orders SET n = 10 - n WHERE id IN (1, 8)");
        catchUp();
        assertThat(TableContents.of(target, "orders")).isEqualTo(left);
        assertBackupEqualsSource("low");

        scopes.put("low", new Tenant("n < 5", target, "low"));
        scopes.put("high", new Tenant("n >= 5", newTarget(), "high"));
        source.execute("UPDATE orders SET n = 10 - n WHERE id IN (2, 9)");
        catchUp();
        List.of("low", "high").forEach(this::assertBackupEqualsSource);
    }

    @Test
    @Tag("long")
    void aFileGainsAndLosesScopesWithoutACopy() {
        Tenant first = new Tenant("n < 5", target, "first");
        scopes.put("", first);
        catchUp();
        long copied = status().get("copiedRows").asLong();

        scopes.clear();
        scopes.put("added", new Tenant("n >= 5", newTarget(), "added"));
        scopes.put("first", first);
        source.execute("UPDATE orders SET n = 10 - n WHERE id IN (1, 8)");
        assertThat(catchUp()).doesNotContain("first: Copy");
        assertThat(copiedRows("first")).isEqualTo(copied);
        assertBackupEqualsSource("first");

        // Only the state directory can say what its name is now.
        proxyFor("first").goAway();
        try (Cli run = startUntil("live: ")) {
            assertThat(run.output()).contains("Start without the scope first");
            Wait.until(
                    "the job has tried it",
                    () -> status("--scope", "first").get("phase").asText().equals("failed"));

            source.execute("UPDATE orders SET n = 10 - n WHERE id IN (2, 9)");
            succeed("pause", "--scope", "first");
            proxyFor("first").comeBack();
            succeed("resume", "--scope", "first");
            awaitEqual(run, "first", "added");
            succeed("verify");
            assertThat(run.terminate().exitCode()).as(run::output).isZero();
        }
        assertThat(copiedRows("first")).isEqualTo(copied);

        copied = copiedRows("added");
        scopes.put("", scopes.get("added"));
        scopes.keySet().retainAll(Set.of(""));
        source.execute("UPDATE orders SET n = 10 - n WHERE id IN (3, 7)");
        catchUp();
        assertThat(status().get("copiedRows").asLong()).isEqualTo(copied);
        assertBackupEqualsSource("");
        assertThat(succeed("remove")).contains(sync.name() + ".added");
    }

    @Test
    @Tag("long")
    void randomMovesThroughKills() {
        IntStream.range(0, 12)
                .forEach(tenant ->
                        scopes.put("t" + tenant, new Tenant("n = " + tenant, newTarget(), tenant == 0 ? "t0" : null)));
        Random random = new Random(4);
        try (Load load = new Load(
                source::execute,
                Duration.ofMillis(2),
                number -> List.of(
                                "UPDATE orders SET n = %2$d WHERE id = %1$d",
                                "UPDATE orders SET note = '%3$d' WHERE id = %1$d",
                                "DELETE FROM orders WHERE id = %1$d; INSERT INTO orders VALUES (%1$d, 'EU', %2$d, '', %4$s)",
                                "DELETE FROM orders WHERE id = %2$d; UPDATE orders SET id = %2$d WHERE id = %1$d")
                        .get(random.nextInt(4))
                        .formatted(random.nextInt(40), random.nextInt(14), number, engine().largeText("b")))) {
            for (int round = 0; round < 3; round++) {
                try (Cli run = Cli.start("run", file())) {
                    run.awaitWhileRunning(
                            "it has a checkpoint", () -> run.output().matches("(?s).*(live|catching-up): [1-9].*"));
                    long goal = movedIn() + 30;
                    run.awaitWhileRunning("rows move", () -> movedIn() > goal);
                }
            }
        }
        Tenant away = scopes.remove("t0");
        catchUp();
        source.execute("UPDATE orders SET n = 1 - n WHERE n < 2");
        scopes.put("t0", away);
        catchUp();
        assertBackupEqualsSource("t0");
    }

    private long movedIn() {
        return status("--scope", "t1").get("movedIn").asLong();
    }
}
