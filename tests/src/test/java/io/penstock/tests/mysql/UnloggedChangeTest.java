package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that never reach the binlog have their tables copied again, and those that do reach it have not. */
class UnloggedChangeTest extends MysqlFixture {
    private static final String NOT_LOGGED = "SET sql_log_bin = 0";

    @Test
    void aTableThatIsReplacedIsCopiedAgainByAnAccountThatOnlyReads() {
        readAsPlainAccount();
        startOrders();

        source.inOwnSession(NOT_LOGGED, "DROP TABLE orders", ORDERS, "INSERT INTO orders VALUES (3, 'EU'), (4, 'US')");

        awaitTargetEqualsSource();
    }

    @Tag("long")
    @Test
    void soIsOneThatWasReplacedWhileTheJobWasStopped() {
        startOrders();
        sync.stop();
        source.inOwnSession(NOT_LOGGED, "DROP TABLE orders", ORDERS, "INSERT INTO orders VALUES (3, 'EU')");

        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE `tâ-ble`", "ALTER TABLE `tâ-ble` TRUNCATE PARTITION p0"})
    void withProcessSoIsOneThatIsEmptied(String sql) {
        source.execute("CREATE TABLE `tâ-ble` (id integer PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2");
        try (LogProbe log = new LogProbe(sync.wholeTable("`tâ-ble`"))) {
            source.inOwnSession(NOT_LOGGED, sql);
            source.execute("INSERT INTO `tâ-ble` VALUES (1)");

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "not in the binlog");
        }
    }

    @Tag("long")
    @Test
    void ddlInTheBinlogExplainsANewIdentityButNotALaterOne() {
        source.execute(ORDERS);
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            awaitSeconds(1);
            source.inOwnSession(
                    "INSERT INTO orders VALUES (1, 'EU')",
                    "TRUNCATE orders",
                    "CREATE INDEX by_r ON orders (r)",
                    "OPTIMIZE TABLE orders",
                    "INSERT INTO orders VALUES (2, 'EU')");
            assertThat(log.catchUp().idsOf("orders")).containsExactly("1", "2");
            log.close();

            source.execute("ALTER TABLE orders COMMENT 'logged'");
            awaitSeconds(2);
            source.inOwnSession(NOT_LOGGED, "DROP TABLE orders", ORDERS);

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "not in the binlog");
        }
    }

    /** As mysqldump writes one of another server's rows. */
    @Tag("long")
    @Test
    void aDumpThatOnlyAddsRowsShowsByItsGtids() {
        useSourceOn(own(Servers.newMysqlProper(Map.of())));
        startOrders();

        source.inOwnSession(
                NOT_LOGGED,
                "INSERT INTO orders VALUES (3, 'EU')",
                "SET GLOBAL gtid_purged = '+%s:1-50'".formatted(new UUID(1, 1)));

        awaitTargetEqualsSource();
        sync.catchUp().stop();
        source.execute("UPDATE orders SET r = 'EU'");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    /** A power cut is played by killing the server and cutting off the end of its binlog. */
    @Tag("long")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCrashThatTakesCommitsFromTheBinlogHasTheTablesCopiedAgain(boolean mariaDb) throws IOException {
        useSourceOn(own(mariaDb ? Servers.newMariaDb(Map.of()) : Servers.newMysqlProper(withoutGtidsOnMysql())));
        startOrders();
        sync.stop();
        Path file = Path.of(source.value("SELECT @@datadir"), last(source.query("SHOW BINARY LOGS")));
        long flushed = Files.size(file);
        source.execute("UPDATE orders SET r = IF(id = 1, 'US', 'EU')");
        source.execute("FLUSH ENGINE LOGS");
        source.server().stop();
        try (FileChannel binlog = FileChannel.open(file, StandardOpenOption.WRITE)) {
            binlog.truncate(flushed);
        }
        source.server().start();
        source.release();
        assertThat(source.query("SELECT id FROM orders WHERE r = 'EU'")).containsExactly("2");

        sync.start();

        awaitTargetEqualsSource();
        // The same crash must not count again.
        sync.catchUp().stop().stoppingAtDdl().start();
        source.execute("UPDATE orders SET r = 'EU'");
        sync.catchUp().assertTargetEqualsSource();
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void neitherAShutdownNorTheCrashOfADurableServerDoes(boolean mariaDb, boolean crashes) {
        Map<String, String> settings = crashes ? DURABLE : Map.of();
        useSourceOn(own(mariaDb ? Servers.newMariaDb(settings) : Servers.newMysqlProper(settings)));
        source.execute(ORDERS);
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            source.execute("INSERT INTO orders VALUES (1, 'EU')");
            if (crashes) {
                source.server().stop();
            } else {
                Path pid = Path.of(source.value("SELECT @@pid_file"));
                source.execute("SHUTDOWN");
                Wait.until("the server has shut down", () -> !Files.exists(pid));
                source.server().stop();
            }
            source.server().start();
            source.release();
            source.execute("INSERT INTO orders VALUES (2, 'EU')");

            assertThat(log.catchUp().idsOf("orders")).containsExactly("1", "2");
        }
    }

    @Tag("long")
    @Test
    void aTruncateThatADatabaseFilterHidesIsSeenWithProcess() {
        useSourceOn(own(Servers.newMysql(Map.of("binlog_ignore_db", "mysql"))));
        String account = readAsPlainAccount();
        sync.wholeTable("orders");
        source.execute(ORDERS);
        assertCheckRefuses(ErrorCode.MISSING_GRANT, "GRANT PROCESS");
        source.execute("GRANT PROCESS ON *.* TO " + account + "; DROP TABLE orders");
        startOrders();

        source.inOwnSession("USE mysql", "TRUNCATE %s.orders".formatted(source.name()));

        awaitTargetEqualsSource();
    }

    private static Map<String, String> withoutGtidsOnMysql() {
        return Map.of("gtid_mode", "OFF", "enforce_gtid_consistency", "OFF");
    }

    private static String last(List<String> all) {
        return all.get(all.size() - 1);
    }

    private void awaitTargetEqualsSource() {
        sync.await(
                "the table is copied again",
                () -> sync.difference("orders", "*").isEmpty());
    }

    private void awaitSeconds(int count) {
        long goal = source.number("SELECT unix_timestamp()") + count;
        Wait.until("the server's clock moves on", () -> source.number("SELECT unix_timestamp()") >= goal);
    }
}
