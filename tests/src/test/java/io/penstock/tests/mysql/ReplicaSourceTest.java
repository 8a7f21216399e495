package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.scope.Scope;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.Wait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica as the source, and what {@code status} says of it and of its binlog. */
class ReplicaSourceTest extends MysqlFixture {
    private MysqlDatabase primary;

    @Test
    void itIsFollowedAndNeverLooksCurrentWhileItIsStopped() {
        followsAReplica("gtid");
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"file", "mariadb"})
    void soAreTheOtherKinds(String kind) {
        followsAReplica(kind);
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"gtid", "mariadb"})
    void oneThatDoesNotLogWhatItAppliesIsRefused(String kind) {
        replicate(kind, "OFF");
        sync.wholeTable("orders");

        assertCheckRefuses(ErrorCode.SERVER_SETTING, "does not log what it applies");
    }

    /** Its events bear the primary's times, and its catalog its own. */
    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"gtid", "mariadb"})
    void ddlThatItAppliesLateIsStillKnownToBeLogged(String kind) {
        replicate(kind, "ON");
        String replica = source.server().isMariaDb() ? "SLAVE" : "REPLICA";
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            source.execute("STOP " + replica);
            primary.inOwnSession(
                    "TRUNCATE orders", "CREATE INDEX by_r ON orders (r)", "INSERT INTO orders VALUES (3, 'EU')");
            long late = primary.number("SELECT unix_timestamp()") + 3;
            Wait.until("the replica is late", () -> primary.number("SELECT unix_timestamp()") >= late);
            source.execute("START " + replica);
            Wait.until(
                    "the replica has it",
                    () -> source.query("SELECT id FROM orders").contains("3"));

            assertThat(log.catchUp().idsOf("orders")).containsExactly("3");
            assertThat(log.truncates()).isOne();
        }
    }

    /** The copy can have seen commits that never reached the server on which the log is then read. */
    @Tag("long")
    @Test
    void anotherServerIsRefusedUntilTheCopyHasItsHorizon() {
        replicate("gtid", "ON");
        String replica = source.server().isMariaDb() ? "SLAVE" : "REPLICA";
        sync.wholeTable("orders").urls(primary.url(), target.url());
        Scope scope = LogProbe.plan(sync);
        SourceEngine first = sync.pipeline().sourceEngine();
        LogStart start = first.begin(scope, false);
        String executed = source.server().isMariaDb() ? "SELECT @@gtid_binlog_pos" : "SELECT @@global.gtid_executed";
        Wait.until("the replica is current", () -> source.value(executed).equals(primary.value(executed)));
        source.execute("STOP " + replica);
        primary.execute("INSERT INTO orders VALUES (3, 'EU')");
        SourceEngine second = sync.urls(source.url(), target.url()).pipeline().sourceEngine();

        try (LogReader log = second.openLog(scope, start, sync.file().getParent());
                SourceAdmin admin = first.openAdmin()) {
            assertThatThrownBy(() -> log.requireReadsKept(null)).hasMessageContaining("on which the copy began");
            assertThatThrownBy(() -> log.requireReadsKept(admin.now())).hasMessageContaining("lacks transactions");
        }
    }

    private void followsAReplica(String kind) {
        replicate(kind, "ON");
        String replica = source.server().isMariaDb() ? "SLAVE" : "REPLICA";
        sync.table("orders", "r = 'EU'").urls(source.url(), primary.url());
        assertCheckRefuses(ErrorCode.BAD_PIPELINE_FILE, "the original that it replicates");
        sync.urls(source.url(), target.url()).start().catchUp();

        source.execute("FLUSH LOCAL BINARY LOGS");
        primary.execute("UPDATE orders SET r = CASE id WHEN 2 THEN 'EU' ELSE 'US' END");
        sync.await("the rows have moved", () -> targetIds().equals(List.of("2")))
                .assertTargetEqualsSource();
        List<String> files = source.query("SHOW BINARY LOGS");
        Status well = Status.await(sync, "1h", "healthy", "true");
        assertThat(well.text("logPlace"))
                .isEqualTo("in %s; the oldest is %s".formatted(files.get(files.size() - 1), files.get(0)));
        assertThat(well.report().get("logExpiresInMillis").asLong()).isBetween(1L, 7_200_000L);

        source.execute("STOP " + replica);
        Status stalled = Status.of(sync, "1h");
        assertThat(stalled.text("waitingOn")).startsWith("the source: it is a replica that is not replicating");
        assertThat(stalled.exitCode()).isOne();

        sync.stop();
        source.execute("START " + replica);
        primary.execute("INSERT INTO orders VALUES (3, 'EU')");
        Wait.until(
                "the replica has it",
                () -> source.query("SELECT id FROM orders").contains("3"));
        assertThat(Status.await(sync, "1h", "healthy", "true").text("logLost")).isEqualTo("null");
        source.execute("FLUSH LOCAL BINARY LOGS");
        Wait.until("the older files are purged", () -> {
            List<String> left = source.query("SHOW BINARY LOGS");
            source.execute("PURGE BINARY LOGS TO '%s'".formatted(left.get(left.size() - 1)));
            return left.size() == 1;
        });
        Status lost = Status.of(sync, "1h");
        assertThat(lost.text("logLost")).contains("have been purged");
        assertThat(lost.exitCode()).isOne();
    }

    private void replicate(String kind, String logsUpdates) {
        Map<String, String> settings =
                new HashMap<>(Map.of("log_slave_updates", logsUpdates, "binlog_expire_logs_seconds", "7200"));
        settings.putAll(kind.equals("file") ? withoutGtids() : Map.of());
        Supplier<MysqlServer> servers =
                () -> own(kind.equals("mariadb") ? Servers.newMariaDb(settings) : Servers.newMysql(settings));
        MysqlServer first = servers.get();
        MysqlServer second = servers.get();
        primary = MysqlDatabase.source(first);
        primary.execute(ORDERS + "; INSERT INTO orders VALUES (1, 'EU'), (2, 'US')");
        primary.inOwnSession("CREATE USER copier IDENTIFIED BY 'copier'", "GRANT REPLICATION SLAVE ON *.* TO copier");
        String change = first.isMariaDb()
                ? "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'copier', MASTER_PASSWORD = 'copier', MASTER_USE_GTID = slave_pos"
                : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'copier', SOURCE_PASSWORD = 'copier', SOURCE_SSL = 1";
        new MysqlDatabase(second, "")
                .inOwnSession(
                        change.formatted(first.host(), first.port()),
                        first.isMariaDb() ? "START SLAVE" : "START REPLICA");
        useSource(new MysqlDatabase(second, primary.name()));
        Wait.patiently("the replica is current")
                .ignoreExceptions()
                .until(() -> source.query("SELECT id FROM orders").size() == 2);
    }
}
