package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A backlog that is read in batches. The server is its own, since others' writes would thin its log. */
class BacklogTest {
    private static final Pattern BATCH = Pattern.compile("SELECT data FROM pg_logical_slot_get_binary_changes");
    private static final String COPIES = "SELECT count(*) FROM pg_replication_slots WHERE temporary";

    private static PostgresServer server;
    private PostgresDatabase source;
    private PostgresDatabase target;
    private TcpProxy proxy;
    private Sync sync;
    private AtomicInteger batches;

    @BeforeAll
    static void startServer() {
        server = Servers.newPostgres(Map.of("max_replication_slots", "5"));
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @BeforeEach
    void copyAndStop() {
        source = PostgresDatabase.source(server);
        target = PostgresDatabase.target(Servers.sharedPostgres());
        proxy = new TcpProxy(server.port(), Duration.ZERO);
        batches = proxy.count(BATCH);
        source.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, r integer, note text); INSERT INTO t VALUES (0, 0, '')");
        sync = new Sync(source, target).table("t", "r = 0").urls(proxy.reroute(source.urlWithoutTls()), target.url());
        sync.start().catchUp().stop();
    }

    @AfterEach
    void release() {
        sync.close();
        proxy.close();
        source.release();
        target.release();
    }

    @Test
    void everyChangeComesOnceAndTheStreamGoesOnAfterIt() {
        write(0, 60);
        source.execute("ALTER TABLE t ADD extra integer; UPDATE t SET extra = id WHERE id % 160 = 0");
        write(60, 100);

        sync.start().catchUp();
        source.execute("UPDATE t SET r = 0, extra = -1 WHERE id < 100");
        sync.catchUp().assertTargetEqualsSource();

        assertThat(batches.get()).isGreaterThan(1);
        assertThat(sync.retries()).isEmpty();
        assertThat(sync.progress().movedIn() - sync.progress().movedOut() + 1)
                .isEqualTo(target.number("SELECT count(*) FROM t"));
        String end = source.value("SELECT pg_current_wal_lsn()");
        Wait.until(
                "the slot frees the backlog, and its copy is gone",
                () -> source.number(COPIES) == 0
                        && source.number("SELECT count(*) FROM pg_replication_slots WHERE confirmed_flush_lsn < '%s'"
                                        .formatted(end))
                                == 0);
    }

    @Test
    void theStreamTakesOverWhereABatchFails() {
        write(0, 100);
        proxy.loseReplyTo(BATCH);

        sync.start().catchUp().assertTargetEqualsSource();

        assertThat(proxy.hasLostReply()).isTrue();
        assertThat(sync.retries()).isEmpty();
    }

    @Test
    @Tag("long")
    void aStalledTargetKeepsNoTransactionOpenAtTheSource() {
        write(0, 600);
        Connection lock = target.connect();
        try {
            sync.start().await("a batch is read", () -> batches.get() > 0);
            Sql.execute(lock, "BEGIN; LOCK t");
            assertThat(source.number(COPIES)).isPositive();
            sync.await("the batches are given up", () -> source.number(COPIES) == 0);
        } finally {
            Sql.close(lock);
        }
        sync.catchUp().assertTargetEqualsSource();
        assertThat(sync.retries()).isEmpty();
    }

    @Test
    @Tag("long")
    void aHugeValueAndACrashLoseNothing() {
        write(0, 60);
        source.execute("INSERT INTO t VALUES (-1, 1, repeat('x', 150000000))");
        write(60, 700);
        sync.start()
                .await("some batches have been passed on", () -> batches.get() >= 4)
                .crash();
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void theLastFreeSlotIsLeftToOthers() {
        source.execute("SELECT pg_create_physical_replication_slot('spare_' || n) FROM generate_series(1, 2) AS n");
        try {
            write(0, 100);
            sync.start().catchUp().assertTargetEqualsSource();
            assertThat(batches.get()).isZero();
        } finally {
            source.execute("SELECT pg_drop_replication_slot('spare_' || n) FROM generate_series(1, 2) AS n");
        }
    }

    @Test
    void batchesDoNotGetAheadOfAStandbyThatTheStreamWaitsFor() {
        assumeTrue(server.majorVersion() >= 17, "Older servers have no failover slots");
        String catchUpStandby = "SELECT pg_replication_slot_advance('standby', pg_current_wal_flush_lsn())";
        source.execute("SELECT pg_create_physical_replication_slot('standby', true)");
        write(0, 300);
        source.execute(catchUpStandby);
        awaitStandbys("standby");
        Connection lock = target.connect();
        try {
            sync.start().await("a batch is read", () -> {
                source.execute(catchUpStandby);
                return batches.get() > 0;
            });
            Sql.execute(lock, "BEGIN; LOCK t");
            source.execute("INSERT INTO t VALUES (-1, 0, 'on the primary alone')");
            assertThat(source.number(COPIES)).isPositive();
            Sql.execute(lock, "COMMIT");
            long rows = source.number("SELECT count(*) FROM t WHERE r = 0 AND id >= 0");
            sync.await(
                    "the backlog has ended",
                    () -> source.number(COPIES) == 0 && target.number("SELECT count(*) FROM t WHERE id >= 0") == rows);
            assertThat(target.query("SELECT note FROM t WHERE id < 0")).isEmpty();
        } finally {
            Sql.close(lock);
            awaitStandbys("");
            source.execute("SELECT pg_drop_replication_slot('standby')");
        }
        sync.catchUp().assertTargetEqualsSource();
    }

    private void awaitStandbys(String slots) {
        source.execute("ALTER SYSTEM SET synchronized_standby_slots = '%s'".formatted(slots));
        source.execute("SELECT pg_reload_conf()");
        Wait.until(
                "the setting holds",
                () -> source.value("SHOW synchronized_standby_slots").equals(slots));
    }

    /** Each transaction inserts a thousand rows, and moves and deletes some older ones. */
    private void write(int from, int to) {
        source.execute("""
                DO $$ BEGIN FOR n IN %d..%d LOOP
                  INSERT INTO t SELECT id, id %% 16, repeat('n', 100) FROM generate_series(n * 1000 + 1, n * 1000 + 1000) AS id;
                  UPDATE t SET r = (r + 1) %% 16 WHERE id BETWEEN n * 500 + 1 AND n * 500 + 64;
                  DELETE FROM t WHERE id BETWEEN n * 300 + 1 AND n * 300 + 32;
                  COMMIT;
                END LOOP; END $$""".formatted(from, to - 1));
    }
}
