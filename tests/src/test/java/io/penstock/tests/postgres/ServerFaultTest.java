package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What needs a server of its own: settings, crashes and promotion. */
class ServerFaultTest {
    private static final String TABLE =
            "CREATE TABLE orders (id integer PRIMARY KEY, r text); INSERT INTO orders VALUES (1, 'EU')";

    private PostgresServer server;
    private PostgresDatabase source;
    private PostgresDatabase target;
    private Sync sync;

    private void start(Map<String, String> settings) {
        start(settings, own -> Servers.sharedPostgres());
    }

    private void start(Map<String, String> settings, UnaryOperator<PostgresServer> targetServer) {
        server = Servers.newPostgres(settings);
        source = PostgresDatabase.source(server);
        target = PostgresDatabase.target(targetServer.apply(server));
        source.execute(TABLE);
        sync = new Sync(source, target).table("orders", "r = 'EU'");
    }

    @AfterEach
    void stop() {
        sync.close();
        target.release();
        server.close();
    }

    @Test
    void aWrongWalLevelAndAnUntrustedCertificateAreRefused() {
        start(Map.of("wal_level", "replica"));

        Cli.Result result = Cli.run("run", sync.file());

        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.lastLine()).startsWith("SERVER_SETTING").endsWith("ALTER SYSTEM SET wal_level = logical;");

        sync.urls(
                source.url() + "?sslmode=verify-full&sslrootcert="
                        + target.server().caCertificate(),
                target.url());
        assertThat(Cli.runHere("check", sync.file()).lastLine()).contains("Cannot connect to the source", "SSL");
    }

    @Test
    void weRefuseToBecomeASynchronousStandby() {
        start(Map.of());
        set("synchronous_standby_names", "*");

        sync.start().assertRefuses(ErrorCode.SERVER_SETTING, "synchronous_standby_names");
    }

    /** While a commit waits for its standby, it is in the stream and no query sees it. */
    @Test
    void aReadBackWaitsUntilItsTransactionIsVisible() throws SQLException {
        start(Map.of());
        source.execute("ALTER TABLE orders ADD big text; ALTER TABLE orders ALTER big SET STORAGE EXTERNAL");
        source.execute("INSERT INTO orders VALUES (2, 'US', repeat('x', 10000))");
        sync.start().catchUp();
        // The first change describes the table, and the look at the catalog that this brings would do the waiting.
        source.execute("UPDATE orders SET big = '' WHERE id = 1");
        sync.catchUp();
        set("synchronous_standby_names", "absent");

        try (Connection writer = source.connect()) {
            CompletableFuture<Void> update =
                    CompletableFuture.runAsync(() -> Sql.execute(writer, "UPDATE orders SET r = 'EU'"));
            sync.await(
                    "the read-back finds it invisible",
                    () -> source.number(
                                    "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'penstock' AND query = 'ROLLBACK'")
                            > 0);
            set("synchronous_standby_names", "");
            update.join();
        }

        sync.catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void lostConnectionsAreRetried() {
        start(Map.of(), own -> own);
        sync.parallelism(2).start().catchUp();

        for (PostgresDatabase database : List.of(source, target)) {
            int retries = sync.retries().size();
            source.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'penstock%%' AND datname = '%s'"
                            .formatted(database.name()));
            source.execute("INSERT INTO orders SELECT max(id) + 1, 'EU' FROM orders");
            sync.await("it retries", () -> sync.retries().size() > retries).catchUp();
        }
        int retries = sync.retries().size();
        source.disconnect();
        target.disconnect();
        server.stop();
        sync.await("it keeps retrying", () -> sync.retries().size() > retries + 1);
        server.start();
        source.execute("UPDATE orders SET r = 'US' WHERE id = 1");

        sync.catchUp().assertTargetEqualsSource();
        assertThat(sync.retries()).allMatch(failure -> failure.code() == ErrorCode.UNREACHABLE);
    }

    @Test
    void theStreamOutlivesTheServersTimeoutUnderBackpressure() throws SQLException {
        start(Map.of("wal_sender_timeout", "2s"));
        sync.start().catchUp();
        String sender = source.value("SELECT pid FROM pg_stat_replication");

        try (Connection blocker = target.connect()) {
            Sql.execute(blocker, "BEGIN; LOCK orders");
            sync.await("the target has been blocked for twice the timeout", () -> {
                source.execute("INSERT INTO orders SELECT max(id) + 1, 'EU' FROM orders");
                return target.number(
                                "SELECT count(*) FROM pg_locks WHERE NOT granted AND waitstart < clock_timestamp() - interval '4s'")
                        > 0;
            });
        }

        sync.catchUp().assertTargetEqualsSource();
        assertThat(source.value("SELECT pid FROM pg_stat_replication")).isEqualTo(sender);
    }

    @Test
    void anInvalidatedSlotIsRefusedAndReported() {
        start(Map.of("max_slot_wal_keep_size", "1MB"));
        sync.start().catchUp().stop();

        Wait.until("the slot is lost", () -> {
            source.execute("UPDATE orders SET r = r; SELECT pg_switch_wal()");
            source.execute("CHECKPOINT");
            return source.value("SELECT wal_status FROM pg_replication_slots").equals("lost");
        });

        sync.start().assertRefuses(ErrorCode.POSITION_LOST, "invalidated");
        assertThat(Cli.runHere("status", sync.file()).output())
                .contains("was invalidated", "failed; the rows equal", "POSITION_LOST");
    }

    @Test
    void aPromotedServerIsFollowedAndAForkOrAStrangerIsNot() {
        start(Map.of());
        sync.start().catchUp().stop();
        source.execute("INSERT INTO orders VALUES (2, 'EU')");
        source.execute(
                "COPY (SELECT WHERE false) TO '%s/standby.signal'".formatted(source.value("SHOW data_directory")));
        source.disconnect();
        server.restart();
        source.execute("SELECT pg_promote()");
        source.execute("INSERT INTO orders VALUES (3, 'EU')");

        sync.start().catchUp().stop().assertTargetEqualsSource();
        String after = sync.progress().position();
        assertThat(after.split(":")[2]).as("the timeline").isEqualTo("2");

        // What the target would hold had the old primary gone on past the fork.
        target.execute("UPDATE penstock.progress SET log_position = '%s'".formatted(after.replaceFirst(":2:", ":1:")));
        sync.start().assertRefuses(ErrorCode.POSITION_LOST, "restored or promoted");

        PostgresDatabase stranger = PostgresDatabase.source(Servers.sharedPostgres());
        stranger.execute(TABLE);
        stranger.execute("SELECT pg_create_logical_replication_slot('%s', 'pgoutput')"
                .formatted(source.value("SELECT slot_name FROM pg_replication_slots")));
        sync.urls(stranger.url(), target.url()).start().assertRefuses(ErrorCode.POSITION_LOST, "another server");
        stranger.release();
    }

    /** The server keeps its timeline and its slot, and has since written past our position. */
    @ParameterizedTest
    @CsvSource({"true, orders", "true, other", "false, orders", "false, other"})
    @Tag("long")
    void aServerPutBackFromADiskSnapshotIsRefused(boolean checkpointed, String writtenSince) {
        start(Map.of());
        source.execute("CREATE TABLE other (id integer, r text)");
        sync.withoutPeriodicCheckpoints().start().catchUp().stop();
        source.execute("CHECKPOINT");
        source.disconnect();
        server.takeDiskSnapshot();
        source.execute("INSERT INTO orders VALUES (2, 'EU')");
        sync.start().catchUp();
        Runnable end = checkpointed ? sync::stop : sync::crash;
        end.run();

        source.disconnect();
        server.restoreDiskSnapshot();
        source.execute("INSERT INTO %s VALUES (3, 'EU')".formatted(writtenSince));
        source.execute("INSERT INTO other SELECT generate_series(1, 50000)");

        sync.start().assertRefuses(ErrorCode.POSITION_LOST, "other transactions");
        sync.start().assertRefuses(ErrorCode.POSITION_LOST, "other transactions");
    }

    private void set(String setting, String value) {
        source.execute("ALTER SYSTEM SET %s = '%s'".formatted(setting, value));
        source.execute("SELECT pg_reload_conf()");
        Wait.until("the setting holds", () -> source.value("SHOW " + setting).equals(value));
    }
}
