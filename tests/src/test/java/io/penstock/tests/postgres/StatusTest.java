package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Status;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each server in turn holds the job up, and {@code status} must name it. */
class StatusTest extends PostgresFixture {
    @BeforeEach
    void createTable() {
        // The function lies about being immutable, so that a lock can hold its callers up.
        source.execute("""
                CREATE FUNCTION wanted(r text) RETURNS boolean IMMUTABLE LANGUAGE plpgsql
                  AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN r LIKE ''EU%''; END';
                CREATE TABLE orders (id integer PRIMARY KEY, r text, big text); ALTER TABLE orders ALTER big SET STORAGE EXTERNAL;
                INSERT INTO orders VALUES (1, 'EU', ''), (2, 'US', repeat('x', 10000))
                """);
        sync.table("orders", "wanted(r)");
    }

    @Test
    void itNamesTheTargetAndTheJudgeAndThenTheFailure() throws SQLException {
        sync.stoppingAtDdl().start().catchUp();
        Status well = Status.await(sync, "1h", "healthy", "true");
        assertThat(List.of(well.text("job"), well.text("lastError"))).containsExactly("running", "null");

        assertHeldUp("target", target, "BEGIN; LOCK orders", "INSERT INTO orders VALUES (3, 'EU', '')");
        assertHeldUp("judge", source, "SELECT pg_advisory_lock(1)", "INSERT INTO orders VALUES (4, 'EU, new', '')");

        source.execute("ALTER TABLE orders ALTER big TYPE text USING big || '!'");
        sync.assertRefuses(ErrorCode.SCHEMA_CHANGED);
        Status failed = Status.await(sync, "1h", "job", "failed");
        assertThat(failed.text("lastError")).startsWith("SCHEMA_CHANGED: ");
        assertThat(failed.exitCode()).isOne();
    }

    @Test
    @Tag("long")
    void itNamesTheTargetAmongSubtasksAndTheSourceInAReadBack() throws SQLException {
        sync.parallelism(2).start().catchUp();
        assertHeldUp("target", target, "BEGIN; LOCK orders", "INSERT INTO orders VALUES (3, 'EU', '')");
        // The judge remembers this value, so only the read-back asks.
        assertHeldUp("source", source, "SELECT pg_advisory_lock(1)", "UPDATE orders SET r = 'EU' WHERE id = 2");
    }

    /** A pipe in the place of the next manifest makes whoever reads it wait, as a store that hangs would. */
    @Test
    @Tag("long")
    void itNamesAStoreThatHangs() throws IOException, InterruptedException {
        sync.backup(Map.of()).start().catchUp();
        Path pipe = Path.of(sync.backupPath(), "manifests", "0000000001.json");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        try {
            Status hung = Status.await(sync, "1s", "bottleneck", "store");
            assertThat(hung.exitCode()).isNotZero();
        } finally {
            Path aside = Files.move(pipe, pipe.getParent().resolveSibling("pipe"));
            new RandomAccessFile(aside.toFile(), "rw").close();
        }
    }

    @Test
    @Tag("long")
    void itReportsWhileTheTargetIsAway() {
        try (PostgresServer server = Servers.newPostgres(Map.of())) {
            sync.urls(source.url(), PostgresDatabase.target(server).url())
                    .start()
                    .catchUp();
            server.stop();

            Status away = Status.await(sync, "1h", "lastError", "Cannot connect to the target");

            assertThat(List.of(away.text("bottleneck"), away.text("healthy"))).containsExactly("target", "false");
            assertThat(away.report().get("retainedLogBytes").isNumber()).isTrue();
            assertThat(away.exitCode()).isEqualTo(4);
        }
    }

    @Test
    @Tag("long")
    void aKilledJobIsUnwellAtOnceAndAStoppedOneByItsLag() {
        sync.start().catchUp().stop();
        assertThat(Status.await(sync, "1h", "job", "stopped").exitCode()).isZero();
        assertThat(Status.of(sync, "1ms").exitCode()).isOne();

        try (Cli job = Cli.start("run", sync.file())) {
            Status.await(sync, "1h", "job", "running");
            job.kill();
        }
        assertThat(Status.await(sync, "1h", "job", "killed").exitCode()).isOne();
    }

    private void assertHeldUp(String party, PostgresDatabase server, String lock, String change) throws SQLException {
        try (Connection blocker = server.connect()) {
            Sql.execute(blocker, lock);
            source.execute(change);

            Status held = Status.await(
                    sync,
                    "1s",
                    "waitingOn",
                    party.equals("judge") ? "to evaluate a filter" : "the %s: no answer for".formatted(party));

            assertThat(held.text("bottleneck")).isEqualTo(party);
            assertThat(held.exitCode()).isOne();
        }
        sync.catchUp().assertTargetEqualsSource();
    }
}
