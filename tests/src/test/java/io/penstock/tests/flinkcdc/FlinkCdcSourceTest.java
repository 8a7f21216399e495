package io.penstock.tests.flinkcdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink CDC's real connectors, through the judge and the scope function. */
@Tag("long")
class FlinkCdcSourceTest {
    @TempDir
    private Path folder;

    @Test
    void rowsMoveByTheSourcesOwnCollation() throws IOException {
        CdcStream[] streams = {Orders.onPostgres(folder, 20), Orders.onMysql(folder, 20)};
        try (CdcJob job = new CdcJob(folder, streams).start(2)) {
            job.awaitEqualToSource();
            job.awaitCheckpoint();
            for (CdcStream stream : streams) {
                stream.execute(
                        "UPDATE orders SET region = 'us', note = 'secret' WHERE id = 2",
                        "UPDATE orders SET note = 'secret' WHERE id = 1",
                        "UPDATE orders SET region = 'Eu' WHERE id = 4",
                        "UPDATE orders SET amount = 1 WHERE id = 8",
                        "UPDATE orders SET id = 112 WHERE id = 12",
                        "DELETE FROM orders WHERE id IN (5, 6)");
            }
            job.awaitEqualToSource();
            for (CdcStream stream : streams) {
                assertThat(stream.changes("orders").stream()
                                .filter(CdcStream.Change::placed)
                                .map(change ->
                                        change.kind() + " " + change.key().get("id")))
                        .containsExactly("OUT 2", "IN 4", "STAY 8", "OUT 12", "IN 112", "OUT 5");
                stream.execute(
                        "TRUNCATE orders", "INSERT INTO orders VALUES (0, 'EU', 2, NULL), (1, 'us', 2, 'secret')");
            }
            job.awaitEqualToSource();
        }
    }

    @Test
    void valuesAreTheSourcesOwnTextFromTheCopyAndFromTheLog() throws IOException {
        CdcStream postgres = CdcStream.onPostgres(Servers.sharedPostgres(), folder);
        CdcStream mysql = CdcStream.onMysql(Servers.sharedMysqlProper(), folder);
        List<Runnable> writers = List.of(ValueTables.onPostgres(postgres), ValueTables.onMysql(mysql));
        try (CdcJob job = new CdcJob(folder, postgres, mysql).start(2, "pipeline.operator-chaining.enabled=false")) {
            job.awaitEqualToSource();
            writers.forEach(Runnable::run);
            job.awaitEqualToSource();
        }
    }

    @Test
    void overJdbcAKeyOfNumbersAndTextIsReadBackAsItIsSpelled() throws IOException {
        CdcStream stream = CdcStream.onPostgres(Servers.sharedPostgres(), folder)
                .execute(
                        "CREATE TABLE parts (data bytea, code varchar(8), size numeric(24), at date, PRIMARY KEY (size, code))",
                        "INSERT INTO parts VALUES ('ab', 'a''b', 1e20, '2024-02-29'), (NULL, 'b', 1, NULL), (NULL, 'c', 2, '2020-01-01')")
                .table("parts", "at > '2021-01-01' -- recent")
                .overJdbc();
        try (CdcJob job = new CdcJob(folder, stream).start(1)) {
            job.awaitEqualToSource();
            stream.execute("UPDATE parts SET code = upper(code), at = '2025-01-01' WHERE code <> 'c'");
            job.awaitEqualToSource();
        }
    }

    @Test
    void aReadBackWaitsForACommitThatIsInTheLogButNotYetVisible() throws Exception {
        try (PostgresServer server =
                Servers.newPostgres(Map.of("synchronous_standby_names", "absent", "synchronous_commit", "local"))) {
            CdcStream stream = CdcStream.onPostgres(server, folder)
                    .execute(
                            "CREATE TABLE notes (id int PRIMARY KEY, body jsonb)",
                            "INSERT INTO notes VALUES (1, '1'), (2, '2')")
                    .table("notes", "body = '1'");
            try (CdcJob job = new CdcJob(folder, stream).start(1);
                    Connection writer = stream.database().connect()) {
                job.awaitEqualToSource();
                job.awaitCheckpoint();
                CompletableFuture<Void> commit = CompletableFuture.runAsync(() ->
                        Sql.execute(writer, "SET synchronous_commit = on; UPDATE notes SET body = '1' WHERE id = 2"));
                Set<String> snapshots = new HashSet<>();
                Wait.until(
                        "the read-back has tried several snapshots",
                        () -> snapshots.addAll(
                                        stream.database()
                                                .query(
                                                        "SELECT query_start FROM pg_stat_activity WHERE query = 'ROLLBACK' AND application_name = 'penstock'"))
                                && snapshots.size() > 2);
                stream.execute("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
                commit.get();
                job.awaitEqualToSource();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql", "mysql without GTIDs", "jdbc"})
    void theScopeSurvivesKillsAndRescalingUnderLoad(String engine) throws Exception {
        int rows = 4000;
        try (MysqlServer own = engine.contains("without") ? Servers.newMysqlProper(Map.of("gtid_mode", "OFF")) : null) {
            CdcStream stream = own != null
                    ? Orders.onMysql(own, folder, rows)
                    : engine.equals("mysql") ? Orders.onMysql(folder, rows) : Orders.onPostgres(folder, rows);
            if (engine.equals("jdbc")) {
                stream.overJdbc();
            }
            AtomicBoolean stop = new AtomicBoolean();
            AtomicInteger ids = new AtomicInteger(rows);
            Random random = new Random(1);
            CompletableFuture<Void> load = CompletableFuture.runAsync(() -> Wait.patiently("the load is stopped")
                    .atMost(Wait.LIMIT.multipliedBy(4))
                    .pollInterval(Duration.ofMillis(5))
                    .until(() -> {
                        Orders.change(stream, random, rows, ids.getAndIncrement());
                        return stop.get();
                    }));
            try (CdcJob job = new CdcJob(folder, stream).start(2)) {
                Wait.until(
                        "the log is read",
                        () -> stream.changes("orders").stream().anyMatch(CdcStream.Change::placed));
                job.awaitCheckpoint();
                job.start(1).awaitCheckpoint();
                stop.set(true);
                load.get();
                job.awaitEqualToSource();

                // The second TRUNCATE sweeps nothing unless the first one's generation is restored.
                stream.execute("TRUNCATE orders", "INSERT INTO orders VALUES (1, 'EU', 0, NULL), (2, 'EU', 0, NULL)");
                job.awaitEqualToSource();
                job.awaitCheckpoint();
                job.kill();
                stream.execute("TRUNCATE orders", "INSERT INTO orders VALUES (2, 'eu', 1, NULL)");
                job.start(3).awaitEqualToSource();
            } finally {
                stop.set(true);
            }
        }
    }
}
