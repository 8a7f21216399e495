package io.penstock.tests.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Verify;
import io.penstock.tests.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Verifies and repairs between two runs. */
class StoppedJobTest {
    private final PostgresDatabase source = PostgresDatabase.source(Servers.sharedPostgres());
    private final PostgresDatabase target = PostgresDatabase.target(Servers.sharedPostgres());
    private final Sync sync = new Sync(source, target).onTarget("allow-triggers", List.of("spoil"));

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    @Test
    void aRepairThatIsAheadOfTheLogIsNotUndoneOrTrippedOver() {
        String create =
                "CREATE TABLE items (id integer PRIMARY KEY, r text, code text UNIQUE, price numeric, doc jsonb, big text%s)";
        source.execute(create.formatted(", secret text") + """
                ; ALTER TABLE items ALTER big SET STORAGE EXTERNAL;
                INSERT INTO items SELECT n, 'EU', 'c' || n, 1.50, '[1.0]', repeat('-', 10000), 'x' FROM generate_series(1, 6) AS n
                """);
        source.execute("CREATE TABLE events (what text); INSERT INTO events VALUES ('twice'), ('twice')");
        sync.table("events", Map.of("copy-only", true));
        target.execute(create.formatted("").replace("integer", "bigint"));
        sync.table("items", Map.of("where", "items.r = 'EU' AND NOT doc ? 'gone' -- why", "exclude", List.of("secret")))
                .start()
                .catchUp()
                .stop();
        target.execute("""
                UPDATE items SET price = 1.5 WHERE id = 1; UPDATE items SET doc = '[1]' WHERE id = 2;
                INSERT INTO items (id) VALUES (9000000000)
                """);
        source.execute("UPDATE items SET price = 2 WHERE id = 3");
        source.execute("DELETE FROM items WHERE id = 3");
        source.execute("INSERT INTO items (id, r, code, doc) VALUES (7, 'EU', 'taken', '1')");
        source.execute("UPDATE items SET code = 'c7' WHERE id = 7");
        source.execute("UPDATE items SET code = 'taken' WHERE id = 4");

        source.execute("INSERT INTO events VALUES ('twice'), ('twice')");
        Cli.Result found = Verify.run("verify", sync, "--max-keys", 2);
        assertThat(found.exitCode()).isOne();
        assertThat(found.output())
                .contains(
                        "6 rows, 1 missing, 2 extra, 3 different",
                        "and 1 more",
                        "No job is running",
                        "4 rows, copy-only, stale");
        assertThat(Verify.differences(sync, 0, "--repair"))
                .containsExactly(
                        "items missing (id)=(7)",
                        "items extra (id)=(3)",
                        "items extra (id)=(9000000000)",
                        "items different (id)=(1) price",
                        "items different (id)=(2) doc",
                        "items different (id)=(4) code");

        assertThat(target.number("SELECT count(*) FROM events")).isEqualTo(4);
        sync.start().catchUp();
        assertThat(sync.difference("items", "id, r, code, price, doc, big")).isEmpty();
        assertThat(sync.retries()).isEmpty();
        assertUnsettledRowsDoNotPass();
        assertThat(Verify.run("verify", sync, "--table", "item").lastLine())
                .startsWith("UNKNOWN_TABLE: ")
                .contains("items");
        assertThat(Verify.run(
                                "cutover",
                                sync,
                                "--state-dir",
                                sync.stateDirectory().resolve("other"))
                        .lastLine())
                .startsWith("NOT_RUNNING: ");

        sync.stop();
        assertThat(Verify.run("remove", sync).exitCode()).isZero();
        assertThat(target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'penstock'"))
                .containsExactly("progress");
    }

    /** The target spoils each version in a new way, so the row is never right, and never wrong in the same way twice. */
    private void assertUnsettledRowsDoNotPass() {
        target.execute("""
                CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.price = -NEW.price; RETURN NEW; END';
                CREATE TRIGGER spoil BEFORE INSERT OR UPDATE ON items FOR EACH ROW EXECUTE FUNCTION spoil();
                ALTER TABLE items ENABLE ALWAYS TRIGGER spoil
                """);
        try (Load load = new Load(
                source::execute,
                Duration.ZERO,
                number -> "UPDATE items SET price = %d WHERE id = 7".formatted(number + 1))) {
            Wait.until("it is spoilt", () -> target.number("SELECT count(*) FROM items WHERE price < 0") == 1);
            Cli.Result result = Verify.run("verify", sync, "--timeout", "2s");
            assertThat(result.exitCode()).as(result.output()).isNotZero();
        }
        assertThat(Verify.differences(sync, 1)).containsExactly("items different (id)=(7) price");
    }
}
