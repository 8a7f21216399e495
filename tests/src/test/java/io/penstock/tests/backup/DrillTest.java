package io.penstock.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.conformance.Bank;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Drills on an embedded job, from MySQL into a scratch Postgres. */
class DrillTest {
    private final MysqlDatabase source = MysqlDatabase.source(Servers.sharedMysql());
    private final TestDatabase scratch = PostgresDatabase.target(Servers.sharedPostgres());
    private final Sync sync = new Sync(source, MysqlDatabase.target(Servers.sharedMysql()))
            .backup(Map.of("encryption-key", "the key of this test's backup"));

    @BeforeEach
    void createTable() {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), n integer, f float, d decimal(8, 3), at timestamp(3) NULL, span time(2), doc json, flags bit(3), raw varbinary(4));
                INSERT INTO orders VALUES (1, 'EU', 0, 0.1, 1.5, '2026-03-01 10:00:00.500', '-700:00:00.10', '{"bb": 1.0, "a": [null, "é"]}', b'010', X'00ff'),
                    (2, 'EU', 0, 1e20, 0, '2026-03-01 10:00:00', '00:00:00', 'null', b'0', ''), (3, 'EU', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL), (4, 'US', 0, 0, 0, NULL, NULL, NULL, NULL, NULL)
                """);
        sync.table("orders", "r = 'EU'");
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        scratch.release();
    }

    @Test
    void itPassesUnderLoadAndFindsWhatTheLogNeverSaid() throws IOException {
        String kept;
        try (Bank bank = new Bank(new MysqlTestEngine(source.server()), source, sync, 1)) {
            kept = sync.start().catchUp().savepoint();
            scratch.execute("CREATE TABLE visits (id integer PRIMARY KEY); INSERT INTO visits VALUES (1)");
            assertThat(drill().lastLine()).startsWith("TARGET_NOT_EMPTY: ");
            scratch.execute("DROP TABLE visits");

            JsonNode report = new ObjectMapper().readTree(drill("--json").output());
            assertThat(report.get("ok").asBoolean()).as(report.toString()).isTrue();
            assertThat(report.at("/comparisons/1/skipped").asLong()).isPositive();
            assertThat(report.get("restoreMillis").isNumber()).isTrue();
            Bank.assertBalanced(scratch);
        }
        source.execute("ALTER TABLE orders ADD note text");
        source.inOwnSession(
                "SET sql_log_bin = 0",
                "UPDATE orders SET n = 7 WHERE id = 1",
                "UPDATE orders SET r = 'US' WHERE id = 2",
                "UPDATE orders SET r = 'EU' WHERE id = 4");
        sync.catchUp();

        Cli.Result failed = drill("--keep", 1);

        assertThat(failed.exitCode()).as(failed.output()).isOne();
        assertThat(failed.output())
                .contains(
                        "(id)=(1) of orders differs in the source",
                        "(id)=(2) of orders is missing from the source",
                        "(id)=(4) of orders is only in the source",
                        "found 3 differences");
        assertThat(savepoints()).hasSize(2).contains(Path.of(kept).getFileName().toString());
    }

    @Test
    @Tag("long")
    void aScheduledDrillGoesOnAfterAFailureAndFindsARestoreThatIsWrong() {
        // Its own trigger spoils what is restored.
        scratch.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY, r text, n integer, f real, d numeric, at timestamptz, span interval, doc jsonb, flags bit(3), raw bytea);
                CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n = 9; RETURN NEW; END';
                CREATE TRIGGER spoil BEFORE INSERT ON orders FOR EACH ROW WHEN (NEW.id = 3) EXECUTE FUNCTION spoil();
                ALTER TABLE orders ENABLE ALWAYS TRIGGER spoil
                """);
        sync.start().catchUp();
        try (Cli drills = Cli.start(
                "drill",
                sync.file(),
                "--target",
                scratch.url() + "?allow-triggers=spoil",
                "--every",
                "1s",
                "--keep",
                1)) {
            drills.awaitWhileRunning(
                    "one fails", () -> drills.output().contains("(id)=(3) of orders differs in the restore"));
            scratch.execute("DROP TRIGGER spoil ON orders");
            drills.awaitWhileRunning("one passes", () -> drills.output().contains("The drill passed."));

            assertThat(drills.terminate().exitCode()).isZero();
        }
        assertThat(savepoints()).hasSize(1);
    }

    private Cli.Result drill(Object... options) {
        return Cli.runHere(Stream.concat(Stream.of("drill", sync.file(), "--target", scratch.url()), Stream.of(options))
                .toArray());
    }

    private List<String> savepoints() {
        return List.of(sync.stateDirectory().resolve("savepoints").toFile().list());
    }
}
