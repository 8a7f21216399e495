package io.penstock.tests.mysql;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Wait;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** By default a MariaDB does not log what it applies, so its time as a replica is missing from its binlog. */
@Tag("long")
class DemotedPrimaryTest extends MysqlFixture {
    private MysqlDatabase other;

    @Test
    void aRunningJobStops() {
        createServers();
        startOrders();

        serveAsReplica();

        sync.assertRefuses(ErrorCode.POSITION_LOST, "log_slave_updates");
    }

    @Test
    void theGapIsLostAlsoOnceThePrimaryWritesAgainAndTheSettingIsOn() {
        createServers();
        startOrders();
        sync.stop();

        serveAsReplica();
        source.execute("INSERT INTO orders VALUES (4, 'EU')");
        source.server().restartWith(Map.of("log_slave_updates", "ON"));
        source.release();

        sync.start().assertRefuses(ErrorCode.POSITION_LOST, "log_slave_updates");
        sync.startRecopying().catchUp().assertTargetEqualsSource();
    }

    private void createServers() {
        useSourceOn(own(Servers.newMariaDb(DURABLE)));
        other = new MysqlDatabase(own(Servers.newMariaDb(Map.of("log_slave_updates", "ON"))), "");
        source.inOwnSession("CREATE USER copier IDENTIFIED BY 'copier'", "GRANT REPLICATION SLAVE ON *.* TO copier");
        follow(other, source.server());
    }

    /** The other server takes over, gets a row, and hands back. */
    private void serveAsReplica() {
        awaitCaughtUp(other, source);
        other.inOwnSession("STOP SLAVE", "RESET SLAVE ALL");
        source.inOwnSession("SET GLOBAL gtid_slave_pos = @@gtid_binlog_pos");
        follow(source, other.server());
        other.execute("INSERT INTO %s.orders VALUES (3, 'EU')".formatted(source.name()));
        awaitCaughtUp(source, other);
        source.inOwnSession("STOP SLAVE", "RESET SLAVE ALL");
        other.release();
    }

    private static void follow(MysqlDatabase replica, MysqlServer primary) {
        replica.inOwnSession(
                "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'copier', MASTER_PASSWORD = 'copier', MASTER_USE_GTID = slave_pos"
                        .formatted(primary.host(), primary.port()),
                "START SLAVE");
    }

    private static void awaitCaughtUp(MysqlDatabase replica, MysqlDatabase primary) {
        String goal = primary.value("SELECT @@gtid_binlog_pos");
        Wait.until(
                "the replica is current",
                () -> replica.value("SELECT @@gtid_slave_pos").equals(goal));
    }
}
