package io.penstock.tests.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The story of a move on one job: verify under load, planted differences, their repair, and the cutover. */
public abstract class VerifySuite {
    private static final String ORDERS =
            "CREATE TABLE v_orders (id %s PRIMARY KEY, r varchar(8), n integer, note varchar(20), price decimal(8, 2), %s, customer integer%s)";
    private static final String REST = "f float, big text";
    private static final int HOT_ROWS = 20;
    private static final List<String> PLANTED = List.of(
            "v_orders missing (id)=(100)",
            "v_orders missing (id)=(102)",
            "v_orders extra (id)=(101)",
            "v_orders extra (id)=(-5)",
            "v_orders different (id)=(104) note",
            "v_orders different (id)=(106) note",
            "v_orders different (id)=(108) n note",
            "v_orders different (id)=(110) price",
            "v_orders different (id)=(112) f",
            "v_customers missing (name)=(a)",
            "v_customers extra (name)=(A)");

    protected TestDatabase source;
    protected TestDatabase target;
    protected Sync sync;

    protected abstract Engine engine();

    protected TestDatabase newTarget() {
        return engine().newTarget();
    }

    /** The type of a key that the server fills in. */
    protected abstract String sourceSerial();

    protected String targetSerial() {
        return sourceSerial();
    }

    /** Makes the next id at the source this one. */
    protected abstract String restartSerial(int next);

    /** The type of a key of text. */
    protected String targetName() {
        return "varchar(8)";
    }

    /** The columns whose types each engine spells in its own way. */
    protected String targetRest() {
        return REST;
    }

    protected int rows() {
        return 2000;
    }

    /** With the job live, and no load. */
    protected void engineCases() {}

    @BeforeEach
    void create() {
        source = engine().newSource();
        target = newTarget();
        sync = new Sync(source, target).table("v_orders", "r = 'EU'").table("v_customers", "id < 3");
        source.execute("CREATE TABLE v_customers (name varchar(8) PRIMARY KEY, id integer NOT NULL UNIQUE)");
        source.execute("INSERT INTO v_customers VALUES ('a', 1), ('b', 2), ('c', 3)");
        source.execute(ORDERS.formatted(sourceSerial(), REST, ""));
        source.execute(engine().omitWhenUnchanged("v_orders", "big"));
        source.execute(
                "INSERT INTO v_orders SELECT n, CASE WHEN n % 2 = 0 THEN 'EU' ELSE 'US' END, 0, 'note', 1.5, 0.5, NULL, NULL FROM "
                        + engine().series(rows()));
        source.execute("UPDATE v_orders SET big = %s WHERE id <= 120".formatted(engine().largeText("a")));
        target.execute(
                "CREATE TABLE v_customers (name %s PRIMARY KEY, id integer NOT NULL UNIQUE)".formatted(targetName()));
        target.execute(ORDERS.formatted(
                targetSerial(),
                targetRest(),
                ", CONSTRAINT placed_by FOREIGN KEY (customer) REFERENCES v_customers (id) ON DELETE CASCADE"));
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    @Test
    void differencesAreFoundAndRepairedUnderLoadAndThenItIsCutOver() {
        assertThat(Verify.run("verify", sync).lastLine()).startsWith("NOT_RUNNING: ");
        sync.start().catchUp();
        try (Load load = new Load(source::execute, Duration.ofMillis(1), this::churn)) {
            Verify.assertEqual(sync);
            plant();
            assertThat(Verify.differences(sync, 1)).containsExactlyInAnyOrderElementsOf(PLANTED);
            assertThat(Verify.differences(sync, 0, "--repair")).containsExactlyInAnyOrderElementsOf(PLANTED);
            assertThat(Verify.run("cutover", sync, "--timeout", "1s").lastLine())
                    .matches("(STILL_WRITING|NOT_SETTLED): .*");
        }
        assertEqualsSource();
        source.execute(
                "UPDATE v_orders SET n = 5 WHERE id IN (100, 104); UPDATE v_orders SET r = 'EU' WHERE id = 101; DELETE FROM v_orders WHERE id = 102");
        assertEqualsSource();
        engineCases();
        assertThat(sync.retries()).isEmpty();
        cutOver();
    }

    protected void assertEqualsSource() {
        sync.catchUp().assertTargetEqualsSource();
    }

    /** Counters that never rest, a value that flips, a row that comes and goes, and changes all over the table. */
    private String churn(int number) {
        return "UPDATE v_orders SET n = n + 1 WHERE id <= %d; UPDATE v_orders SET n = 1 - n WHERE id = 50; UPDATE v_orders SET r = '%s' WHERE id = 52; UPDATE v_orders SET n = n + 1 WHERE id = %d"
                .formatted(HOT_ROWS, number % 2 == 0 ? "US" : "EU", 200 + number * 7919L % (rows() - 200));
    }

    private void plant() {
        target.execute("""
                DELETE FROM v_orders WHERE id IN (100, 102);
                INSERT INTO v_orders (id, r) VALUES (101, 'US'), (-5, 'EU');
                UPDATE v_orders SET note = 'note ' WHERE id = 104;
                UPDATE v_orders SET note = 'Note' WHERE id = 106;
                UPDATE v_orders SET note = '', n = NULL WHERE id = 108;
                UPDATE v_orders SET price = 1.51 WHERE id = 110;
                UPDATE v_orders SET f = 0.50000006 WHERE id = 112;
                UPDATE v_customers SET name = 'A' WHERE name = 'a'
                """);
    }

    private void cutOver() {
        source.execute(
                "UPDATE v_orders SET customer = 1 WHERE id = 4; UPDATE v_orders SET customer = 3 WHERE id IN (6, 8)");
        source.execute(restartSerial(5_000_000));
        sync.catchUp();
        target.execute("UPDATE v_customers SET name = 'x' WHERE id = 1");
        Cli.Result refused = Verify.run("cutover", sync, "--quiet-for", "100ms");
        assertThat(refused.exitCode()).as(refused.output()).isOne();
        assertThat(sync.hasEnded()).isFalse();

        // Deleting that parent must not take its order along.
        Cli.Result done =
                Verify.run("cutover", sync, "--quiet-for", "100ms", "--repair", "--json", "--accept", "dangling");
        assertThat(done.exitCode()).as(done.output()).isZero();
        Wait.until("the run ends", sync::hasEnded);
        JsonNode report = Verify.json(done);
        assertThat(Path.of(report.get("savepoint").asText(), "_metadata")).exists();
        assertThat(report.get("dangling")).hasSize(1);
        assertThat(report.at("/dangling/0/foreignKey").asText()).isEqualTo("placed_by");
        assertThat(report.at("/dangling/0/rows").asLong()).isEqualTo(2);
        assertThat(target.number("SELECT count(*) FROM v_orders WHERE customer = 1"))
                .isOne();

        assertThat(Verify.run("cutover", sync, "--accept", "dangling").lastLine())
                .startsWith("The target is ready");
        target.execute("INSERT INTO v_orders (r) VALUES ('new')");
        assertThat(target.number("SELECT id FROM v_orders WHERE r = 'new'")).isEqualTo(5_000_000);
        assertThat(Verify.run("verify", sync, "--repair").lastLine()).startsWith("CUT_OVER: ");
    }
}
