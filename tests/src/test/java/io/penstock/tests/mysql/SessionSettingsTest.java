package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sync;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Neither a server's defaults nor a proxy decide how Penstock's sessions read and write. */
class SessionSettingsTest extends MysqlFixture {
    /** The relay plays a pooling proxy in the one respect that always shows: it greets clients with ids of its own. */
    @Test
    void aProxyWithSessionsOfItsOwnIsRefusedAndOneThatForwardsIsNot() {
        source.execute(ORDERS);
        sync.wholeTable("orders");
        try (TcpProxy proxy = new TcpProxy(source.server().port(), Duration.ZERO)) {
            sync.urls(proxy.reroute(source.url()), proxy.reroute(target.url()));
            assertThat(Cli.runHere("check", sync.file()).lastLine()).isEqualTo("No problems found.");

            proxy.editGreetings(SessionSettingsTest::renumber);
            sync.urls(source.url(), proxy.reroute(target.url()));
            assertCheckRefuses(ErrorCode.SERVER_SETTING, "the target", "a proxy that keeps sessions of its own");
            sync.urls(proxy.reroute(source.url()), target.url());
            assertCheckRefuses(ErrorCode.SERVER_SETTING, "the source", "a proxy that keeps sessions of its own");
        }
    }

    @Tag("long")
    @Test
    void withAutocommitOffReadsAreFreshAndHoldNoLock() {
        useSourceOn(own(Servers.newMysql(Map.of("autocommit", "0"))));
        source.execute("SET autocommit = 1");
        target.release();
        target = MysqlDatabase.target(source.server());
        target.execute("SET autocommit = 1");
        sync.close();
        sync = new Sync(source, target);
        source.execute(ORDERS + "; INSERT INTO orders VALUES (1, 'EU'), (2, 'US')");
        sync.table("orders", "lower(r) = 'eu'").start().catchUp();
        source.execute("UPDATE orders SET r = 'EU'");
        sync.catchUp();

        source.execute("SET lock_wait_timeout = 20; ALTER TABLE orders ADD n integer; UPDATE orders SET n = 5");
        sync.catchUp().assertTargetEqualsSource();
        target.execute("DELETE FROM orders WHERE id = 1");
        Cli.runHere("verify", sync.file(), "--repair");
        sync.assertTargetEqualsSource();
    }

    @Tag("long")
    @Test
    void aGeneratedKeyThatTheCatalogHidesIsFollowedWithoutCopyingAgain() {
        useSourceOn(own(Servers.newMysqlProper(Map.of(
                "sql_generate_invisible_primary_key", "ON",
                "show_gipk_in_create_table_and_information_schema", "OFF"))));
        source.execute("CREATE TABLE orders (id integer NOT NULL UNIQUE, r varchar(8))");
        sync.table("orders", "r = 'EU'").stoppingAtDdl().start().catchUp();

        source.execute("INSERT INTO orders VALUES (1, 'EU'), (2, 'US'); UPDATE orders SET r = 'EU'");

        sync.catchUp();
        assertThat(targetIds()).isEqualTo(source.query("SELECT id FROM orders WHERE r = 'EU' ORDER BY id"));
    }

    /** The id follows the packet's header, the protocol's number and the server's version, which ends in a zero. */
    private static void renumber(byte[] greeting) {
        int end = 5;
        while (greeting[end] != 0) {
            end++;
        }
        greeting[end + 3] ^= 1;
    }
}
