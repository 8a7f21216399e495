package io.penstock.tests.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.api.PenstockSource;
import io.penstock.api.ScopedChange;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.DuckDb;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No table, file or stream gets the key of a row that never matched. */
class OutsideKeysTest {
    private static final Engine ENGINE = new MysqlTestEngine(Servers.sharedMysql());
    private static final int OUTSIDER = 424_242;
    private static final List<String> STREAMED = new CopyOnWriteArrayList<>();

    private TestDatabase source;
    private TestDatabase target;
    private Sync sync;

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    @Test
    void norAStagingTableOnPostgres() throws SQLException {
        between(PostgresDatabase.target(Servers.sharedPostgres()));
        assertStagingHoldsNone(
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'",
                "SELECT 'penstock.' || tablename FROM pg_tables WHERE schemaname = 'penstock' AND tablename LIKE '%keys'");
    }

    @Test
    void norAStagingTableOnMysql() throws SQLException {
        between(ENGINE.newTarget());

        assertStagingHoldsNone(
                "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE 'INSERT INTO `gates`%'",
                "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND table_name LIKE '%keys'");
    }

    /** The target is ahead after the crash, and so may hold what the first read-back found. The backup cannot. */
    @Test
    void norABackupAfterAReplayedReadBack() {
        createOrders();
        sync.table("orders", "r = 'EU'")
                .backupEvery(1000)
                .withoutPeriodicCheckpoints()
                .start()
                .catchUp()
                .stop()
                .start()
                .catchUp();
        source.execute("UPDATE orders SET n = 1");
        sync.catchUp().crash().start().catchUp();
        source.execute("DELETE FROM orders WHERE id > 1");
        sync.catchUp().stop().assertTargetEqualsSource();

        List<String> files = Backups.windows(sync.backupPath()).stream()
                .map(window ->
                        Backups.manifest(sync.backupPath(), window.get("window").asLong()))
                .flatMap(manifest -> Backups.files(manifest, "changes", "orders").stream())
                .toList();
        try (DuckDb duckDb = new DuckDb(sync.backupPath())) {
            assertThat(duckDb.query("SELECT DISTINCT id FROM $files", files)).containsExactlyInAnyOrder("1", "2");
        }
    }

    @Test
    void norARestoredStream(@TempDir Path folder) throws Exception {
        createOrders();
        String savepoint;
        try (UserJob job = stream(Map.of())) {
            job.await("the copy", () -> STREAMED.contains("COPY 2"));
            source.execute("UPDATE orders SET n = 2 WHERE id = 1");
            job.await("the log", () -> STREAMED.contains("STAY 1"));
            savepoint = job.stopWithSavepoint(folder);
        }
        try (UserJob job = stream(Map.of("execution.state-recovery.path", savepoint))) {
            source.execute("UPDATE orders SET n = 1 WHERE id = 2");
            job.await("the log again", () -> STREAMED.contains("STAY 2"));
            source.execute("UPDATE orders SET n = 3; DELETE FROM orders");
            source.execute("INSERT INTO orders VALUES (3, 'EU', 0)");
            job.await("the last change", () -> STREAMED.contains("IN 3"));
        }
        assertThat(STREAMED).contains("OUT 1", "OUT 2").noneMatch(change -> change.endsWith(" " + OUTSIDER));
    }

    private UserJob stream(Map<String, String> options) throws Exception {
        UserJob job = new UserJob("outside", options);
        PenstockSource.of("outside", source.url())
                .table("orders", "r = 'EU'")
                .addTo(job.environment())
                .addSink(new Collecting());
        return job.start();
    }

    /** A commit that fills a batch is stored before the target is live, and the insert after it holds the job there. */
    private void assertStagingHoldsNone(String countWaiting, String findStaging) throws SQLException {
        String orders = "CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), n integer UNIQUE)";
        String gates = "; CREATE TABLE gates (id integer PRIMARY KEY)";
        source.execute(orders + gates);
        target.execute(orders + gates);
        source.execute("INSERT INTO gates VALUES (1); INSERT INTO orders VALUES (1, 'EU', 1), (%d, 'US', 2)"
                .formatted(OUTSIDER));
        sync.table("orders", "r = 'EU'").wholeTable("gates");
        try (Connection copyGate = target.connect();
                Connection logGate = target.connect()) {
            Sql.execute(copyGate, "BEGIN; INSERT INTO gates VALUES (1)");
            Sql.execute(logGate, "BEGIN; INSERT INTO gates VALUES (2)");
            sync.start().await("the copy waits", () -> target.number(countWaiting) > 0);
            source.execute("DELETE FROM orders WHERE id = %d; INSERT INTO orders (id, r) SELECT 10 + n, 'EU' FROM %s"
                    .formatted(OUTSIDER, ENGINE.series(30_000)));
            source.execute("INSERT INTO gates VALUES (2)");
            Sql.execute(copyGate, "ROLLBACK");
            sync.awaitProgress(
                    "the first transaction is stored", progress -> progress.movedIn() + progress.updated() >= 30_000);
            assertThat(target.query("SELECT id FROM " + target.value(findStaging)))
                    .doesNotContain(String.valueOf(OUTSIDER));
            Sql.execute(logGate, "ROLLBACK");
        }
        sync.catchUp();
        assertThat(target.query("SELECT id FROM orders ORDER BY id"))
                .isEqualTo(source.query("SELECT id FROM orders WHERE r = 'EU' ORDER BY id"));
    }

    private void createOrders() {
        between(ENGINE.newTarget());
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, r varchar(8), n integer)");
        source.execute("INSERT INTO orders VALUES (1, 'EU', 0), (2, 'EU', 0), (%d, 'US', 0)".formatted(OUTSIDER));
    }

    /** Without old values in the log, only the state can tell that a row was outside. */
    private void between(TestDatabase newTarget) {
        source = ENGINE.newSource();
        source.execute("SET binlog_row_image = 'MINIMAL'");
        target = newTarget;
        sync = new Sync(source, target);
    }

    private static final class Collecting implements SinkFunction<ScopedChange> {
        @Override
        public void invoke(ScopedChange change, Context context) {
            STREAMED.add(change.kind() + " " + change.key().get("id"));
        }
    }
}
