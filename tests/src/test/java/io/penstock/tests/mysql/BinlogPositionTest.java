package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Metrics;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Positions, on servers of the test's own: with and without GTIDs, purged, reset, replaced and promoted. */
@Tag("long")
class BinlogPositionTest extends MysqlFixture {

    @Test
    void withoutGtidsItComesThroughRestartsOfBothSides() {
        Map<String, String> settings = new HashMap<>(
                Map.of("binlog_row_metadata", "FULL", "binlog_checksum", "NONE", "lower_case_table_names", "1"));
        settings.putAll(withoutGtids());
        useSourceOn(own(Servers.newMysql(settings)));
        startOrders();

        source.execute("FLUSH BINARY LOGS; SET binlog_row_image = MINIMAL; UPDATE Orders SET r = 'EU'");
        sync.catchUp().crash().assertTargetEqualsSource();
        source.execute("TRUNCATE ORDERS; INSERT INTO orders VALUES (3, 'EU'), (4, 'US')");
        sync.start().catchUp().assertTargetEqualsSource();
        source.server().restart();
        source.release();
        source.execute("SET GLOBAL binlog_checksum = CRC32; UPDATE orders SET r = 'EU'");

        sync.catchUp().assertTargetEqualsSource();
        assertThat(sync.retries()).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gtid", "file", "mariadb"})
    void aPositionThatIsGoneOrForeignIsRefused(String kind) {
        useSourceOn(newServer(kind));
        source.execute(ORDERS);
        sync.wholeTable("orders");
        try (LogProbe behind = new LogProbe(sync);
                LogProbe current = new LogProbe(sync)) {
            source.execute("INSERT INTO orders VALUES (1, 'EU')");
            behind.catchUp().close();
            source.execute(
                    "INSERT INTO orders VALUES (2, 'EU'); FLUSH BINARY LOGS; INSERT INTO orders VALUES (3, 'EU')");
            current.catchUp().close();
            purgeOlderFiles();
            source.execute("INSERT INTO orders VALUES (4, 'EU')");

            behind.assertRefuses(ErrorCode.POSITION_LOST, "purged");
            assertThat(current.catchUp().idsOf("orders")).containsExactly("1", "2", "3", "4");
            current.close();

            // The new history gives out the same GTIDs and file names again, and goes further.
            long second = source.number("SELECT unix_timestamp()");
            Wait.until("files get another time", () -> source.number("SELECT unix_timestamp()") > second);
            boolean renamed =
                    !source.server().isMariaDb() && !source.server().version().equals("8.0");
            Wait.patiently("no reader holds the files")
                    .ignoreExceptions()
                    .untilAsserted(() -> source.execute(renamed ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER"));
            current.assertRefuses(ErrorCode.POSITION_LOST, "lacks transactions");
            source.execute("FLUSH BINARY LOGS");
            IntStream.range(10, 40).forEach(id -> source.execute("INSERT INTO orders VALUES (%d, 'EU')".formatted(id)));
            current.assertRefuses(ErrorCode.POSITION_LOST, "reset, restored or replaced");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"gtid", "mariadb"})
    void withGtidsItResumesOnAPromotedReplicaAndOnNoOtherServer(String kind) {
        MysqlServer primary = newServer(kind);
        MysqlServer replica = newServer(kind);
        useSourceOn(primary);
        replicate(primary, replica);
        startOrders();
        if (!primary.isMariaDb() && !primary.version().equals("8.0")) {
            source.inOwnSession(
                    "SET gtid_next = 'AUTOMATIC:some_tag'",
                    "INSERT INTO orders VALUES (3, 'EU')",
                    "INSERT INTO orders VALUES (4, 'EU')");
        }
        sync.catchUp().stop();
        source.execute("DELETE FROM orders WHERE id = 1; INSERT INTO orders VALUES (5, 'EU')");
        MysqlDatabase promoted = new MysqlDatabase(replica, source.name());
        Wait.patiently("the replica is current")
                .ignoreExceptions()
                .until(() -> promoted.query("SELECT id FROM orders").contains("5"));
        primary.stop();
        promoted.execute(replica.isMariaDb() ? "STOP SLAVE" : "STOP REPLICA");
        promoted.execute("UPDATE orders SET r = 'EU' WHERE id = 2");

        MysqlDatabase stranger = new MysqlDatabase(newServer(kind), source.name());
        new MysqlDatabase(stranger.server(), "")
                .inOwnSession("CREATE DATABASE " + source.name(), "USE " + source.name(), ORDERS);
        sync.urls(stranger.url(), target.url()).start().assertRefuses(ErrorCode.POSITION_LOST, "another server");

        sync.urls(promoted.url(), target.url()).start().catchUp();
        assertThat(target.rows("orders", "*", "true")).isEqualTo(promoted.rows("orders", "*", "r = 'EU'"));
        assertThat(targetIds()).contains("2", "5").doesNotContain("1");
        promoted.release();
    }

    /** The server skips the transactions that we have, so a heartbeat comes from far beyond the last event. */
    @ParameterizedTest
    @ValueSource(strings = {"gtid", "mariadb"})
    void aRestartOnAnIdleServerReadsNothingFromBeforeTheCopy(String kind) {
        useSourceOn(newServer(kind));
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY); INSERT INTO orders VALUES (1); ALTER TABLE orders ADD r varchar(8)");
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            Wait.until("a heartbeat comes", () -> log.catchUp().commits() > 0);
            log.close();
            source.execute("INSERT INTO orders VALUES (2, 'EU')");

            assertThat(log.catchUp().idsOf("orders")).containsExactly("2");
        }
    }

    /** The first position and its place in the files are read at different moments, between which commits go on. */
    @ParameterizedTest
    @ValueSource(strings = {"gtid", "file", "mariadb"})
    void aFirstStartOnABusyServerMissesNoTransaction(String kind) {
        useSourceOn(newServer(kind));
        source.execute("CREATE TABLE orders (id integer AUTO_INCREMENT PRIMARY KEY)");
        sync.wholeTable("orders");
        AtomicBoolean starting = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            while (starting.get()) {
                source.execute("INSERT INTO orders VALUES ()");
            }
        });
        Map<LogProbe, Long> seenByCopy = new HashMap<>();
        try {
            for (int start = 0; start < 5; start++) {
                LogProbe log = new LogProbe(sync);
                seenByCopy.put(log, source.number("SELECT count(*) FROM orders"));
            }
        } finally {
            starting.set(false);
            writer.join();
        }

        seenByCopy.forEach((log, seen) -> {
            try (log) {
                assertThat(log.catchUp().idsOf("orders"))
                        .containsAll(source.query("SELECT id FROM orders WHERE id > " + seen))
                        .doesNotHaveDuplicates();
            }
        });
    }

    /** A one-row INSERT is a GTID, a BEGIN, a table map, the rows and an XID, however many rows it has. */
    @Test
    void metricsCountRowsTransactionsAndEventsApart() {
        useSourceOn(own(Servers.newMysql(Map.of())));
        // MariaDB's GTID stands for the BEGIN.
        long perInsert = source.server().isMariaDb() ? 4 : 5;
        Metrics metrics = new Metrics();
        source.execute(ORDERS);
        metrics.serveFrom(sync).wholeTable("orders").start().catchUp();

        source.execute("INSERT INTO orders VALUES (1, 'EU')");
        metrics.awaitCounts(1, 1, perInsert);
        source.execute("INSERT INTO orders VALUES (2, 'EU'), (3, 'EU'), (4, 'EU')");
        metrics.awaitCounts(4, 2, 2 * perInsert);
        if (!source.server().isMariaDb()) {
            source.inOwnSession("SET gtid_next = '%s:1'".formatted(new UUID(1, 1)), "BEGIN", "COMMIT");
            metrics.awaitCounts(4, 3, 2 * perInsert + 3);
        }
    }

    /** No server writes one yet, so the type of a real event is changed in its file. */
    @Test
    void anUnknownEventStopsUnlessItIsMarkedAsHarmless() throws IOException {
        useSourceOn(own(Servers.newMysql(Map.of("binlog_checksum", "NONE"))));
        source.execute(ORDERS);
        try (LogProbe first = new LogProbe(sync.wholeTable("orders"));
                LogProbe second = new LogProbe(sync)) {
            source.execute("INSERT INTO orders VALUES (1, 'EU')");
            String name = source.value("SHOW BINARY LOGS");
            int event = offsetOfRows(name);
            source.execute("FLUSH BINARY LOGS; INSERT INTO orders VALUES (2, 'EU')");
            Path file = Path.of(source.value("SELECT @@datadir"), name);
            byte[] bytes = Files.readAllBytes(file);

            bytes[event + 4] = 99;
            Files.write(file, bytes);
            first.assertRefuses(ErrorCode.UNREADABLE_LOG, "type 99");

            bytes[event + 17] |= (byte) 0x80;
            Files.write(file, bytes);
            assertThat(second.catchUp().idsOf("orders")).containsExactly("2");
        }
    }

    @Test
    void checkNamesTheSettingsThatWouldHideChanges() {
        useSourceOn(own(
                Servers.newMysql(Map.of("binlog_format", "MIXED", "binlog_do_db", "elsewhere", "sql_mode", "ANSI"))));
        source.execute(ORDERS + "; CREATE TABLE other (id integer PRIMARY KEY, r text)");

        Cli.Result check = Cli.runHere(
                "check",
                sync.table("orders", "r = 'EU'").table("other", "\"r\" = 'EU'").file());

        assertThat(check.exitCode()).isEqualTo(3);
        assertThat(check.output())
                .contains(
                        "binlog_format is MIXED",
                        "binlog-do-db or binlog-ignore-db leaves " + source.name(),
                        "ANSI_QUOTES");
    }

    private int offsetOfRows(String file) {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement();
                ResultSet events = statement.executeQuery("SHOW BINLOG EVENTS IN '%s'".formatted(file))) {
            int offset = -1;
            while (events.next()) {
                offset = events.getString("Event_type").startsWith("Write_rows") ? events.getInt("Pos") : offset;
            }
            return offset;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The long suite's pass on MariaDB has no MySQL, and so runs MariaDB for every kind. */
    private MysqlServer newServer(String kind) {
        if (kind.equals("mariadb") || Servers.sharedMysql().isMariaDb()) {
            return own(Servers.newMariaDb(Map.of("log_slave_updates", "ON")));
        }
        return own(Servers.newMysql(kind.equals("file") ? withoutGtids() : Map.of()));
    }

    private static void replicate(MysqlServer primary, MysqlServer replica) {
        new MysqlDatabase(primary, "")
                .inOwnSession("CREATE USER copier IDENTIFIED BY 'copier'", "GRANT REPLICATION SLAVE ON *.* TO copier");
        String change = primary.isMariaDb()
                ? "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'copier', MASTER_PASSWORD = 'copier', MASTER_USE_GTID = slave_pos"
                : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'copier', SOURCE_PASSWORD = 'copier', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1";
        new MysqlDatabase(replica, "")
                .inOwnSession(
                        change.formatted(primary.host(), primary.port()),
                        primary.isMariaDb() ? "START SLAVE" : "START REPLICA");
    }
}
