package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Several scopes from one read of the log, through the command line. */
public abstract class ScopesSuite extends RevisionFixture {
    private final Map<String, Tenant> scopes = new LinkedHashMap<>();
    private Path folder;

    private record Tenant(String where, TestDatabase target, boolean hasBackup) {}

    @BeforeEach
    void createTables() {
        folder = Folders.createTemporary("penstock scopes ");
        source.execute("CREATE TABLE orders (%s, big text)".formatted(COLUMNS));
        source.execute(engine().omitWhenUnchanged("orders", "big"));
        fill("orders");
        source.execute("UPDATE orders SET big = " + engine().largeText("a"));
        create("products");
    }

    @AfterEach
    void deleteFolder() {
        Folders.delete(folder);
    }

    @Test
    void aRowMovesFromOneTargetToAnotherAndScopesComeAndGo() {
        scopes.put("one", new Tenant("n = 1", target, true));
        scopes.put("two", new Tenant("n = 2", newTarget(), false));
        scopes.put("few", new Tenant("n IN (2, 3) AND id < 100", newTarget(), false));
        scopes.put("eu", new Tenant("lower(r) = 'eu'", newTarget(), false));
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
        scopes.put("five", new Tenant("n = 5", newTarget(), true));
        scopes.put("two", new Tenant("n IN (2, 7)", scopes.get("two").target(), false));
        source.execute("UPDATE orders SET n = 3 WHERE id = 8");
        catchUp();
        assertThat(TableContents.of(removed, "orders")).isEqualTo(left);

        for (String scope : List.of("one", "five")) {
            TestDatabase restored = newTarget();
            new Restore(folder.resolve(scope), restored).run();
            TableContents.assertHeldBy(restored, expected(scopes.get(scope)));
        }
        assertThat(Cli.runHere("remove", file()).output()).contains(".five");
    }

    @Test
    @Tag("long")
    void aScopeThatIsCutOverStopsOnlyUntilItIsTakenOutOrTurnedBack() {
        Tenant moved = new Tenant("n = 1", target, false);
        scopes.put("moved", moved);
        scopes.put("stays", new Tenant("n = 2", newTarget(), false));
        catchUp();
        Cli.Result cutover = Cli.runHere("cutover", file(), "--scope", "moved");
        assertThat(cutover.exitCode()).as(cutover.output()).isZero();
        TableContents production = TableContents.of(target, "orders");
        source.execute("UPDATE orders SET n = 2 WHERE n = 1");

        assertThat(Cli.run("run", file(), "--until-caught-up").lastLine())
                .startsWith("CUT_OVER: ")
                .contains("scope moved");
        scopes.remove("moved");
        catchUp();
        assertThat(TableContents.of(target, "orders")).isEqualTo(production);

        scopes.put("moved", moved);
        assertThat(Cli.runHere("check", file()).lastLine()).startsWith("CUT_OVER: ");
        assertThat(Cli.run("run", file(), "--until-caught-up", "--turn-back").exitCode())
                .isZero();
        assertScopesEqualSource();
    }

    @Test
    @Tag("long")
    void randomMovesThroughKills() {
        IntStream.range(0, 12)
                .forEach(tenant -> scopes.put("t" + tenant, new Tenant("n = " + tenant, newTarget(), tenant == 0)));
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
        TestDatabase restored = newTarget();
        new Restore(folder.resolve("t0"), restored).run();
        TableContents.assertHeldBy(restored, expected(scopes.get("t0")));
    }

    private long movedIn() {
        return Long.parseLong(Cli.runHere("status", file(), "--scope", "t1", "--json")
                .output()
                .replaceFirst("(?s).*\"movedIn\" : (\\d+).*", "$1"));
    }

    private void catchUp() {
        Cli.Result result = Cli.run("run", file(), "--until-caught-up");
        assertThat(result.exitCode()).as(result.output()).isZero();
        assertScopesEqualSource();
    }

    private void assertScopesEqualSource() {
        scopes.values().forEach(scope -> TableContents.assertHeldBy(scope.target(), expected(scope)));
    }

    private Map<String, TableContents> expected(Tenant scope) {
        return Map.of(
                "orders",
                TableContents.of(source, "orders", scope.where()),
                "products",
                TableContents.of(source, "products"));
    }

    private Path file() {
        source.announceTables();
        StringBuilder text = new StringBuilder(
                "name: %s\nsource: {url: '%s'}\nflink: {execution.checkpointing.interval: 500 ms}\nscopes:\n"
                        .formatted(sync.name(), source.url()));
        scopes.forEach((name, scope) -> text.append(
                        """
                  %s:
                    tables: {orders: "%s", products: }
                    target: {url: '%s'}
                """.formatted(name, scope.where(), scope.target().url()))
                .append(scope.hasBackup() ? "    backup: {path: %s}\n".formatted(name) : ""));
        return Folders.write(folder.resolve("pipeline.yaml"), text.toString());
    }
}
