package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Status;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An ordinary MySQL plays Amazon RDS, by its default settings, the name of its binlog and its table of settings. */
@Tag("long")
class ManagedDefaultsTest extends MysqlFixture {
    @Test
    void transactionsWithAndWithoutGtidsAreFollowedAndTheRetentionIsTrueOrUnknown() {
        useSourceOn(own(Servers.newMysqlProper(Map.of(
                "gtid_mode", "OFF_PERMISSIVE", "enforce_gtid_consistency", "OFF", "log_bin", "mysql-bin-changelog"))));
        source.execute("""
                CREATE TABLE mysql.rds_configuration (name varchar(100) PRIMARY KEY, value varchar(100));
                INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)""");
        String account = readAsPlainAccount();
        startOrders();

        source.inOwnSession(
                "SET binlog_row_image = MINIMAL, gtid_next = '%s:1'".formatted(new UUID(1, 1)),
                "UPDATE orders SET id = 3 WHERE id = 2");
        source.execute("UPDATE orders SET r = 'EU'");
        sync.catchUp().assertTargetEqualsSource();
        assertThat(Status.of(sync, "1h").text("logRetentionMillis")).isEqualTo("null");

        source.execute("GRANT SELECT ON mysql.rds_configuration TO " + account);
        assertThat(Status.of(sync, "1h").text("logRetentionMillis")).isEqualTo("0");
        source.execute("UPDATE mysql.rds_configuration SET value = 2");
        assertThat(Status.of(sync, "1h").text("logRetentionMillis")).isEqualTo("7200000");

        source.execute("REVOKE SELECT ON mysql.rds_configuration FROM " + account);
        assertThat(Cli.runHere("check", sync.file()).output()).contains("it is unknown how long RDS keeps the binlog");
    }

    /** The relay plays a provider that withholds a statement whatever the grants say. */
    @ParameterizedTest
    @ValueSource(strings = {"master_heartbeat_period", "CONSISTENT SNAPSHOT", "XA RECOVER"})
    void checkSendsWhatOnlyAJobWould(String statement) {
        source.execute(ORDERS);
        try (TcpProxy proxy = new TcpProxy(source.server().port(), Duration.ZERO)) {
            sync.wholeTable("orders").urls(proxy.reroute(source.url()) + "?sslmode=disable", target.url());
            proxy.loseReplyTo(Pattern.compile(statement));

            assertCheckRefuses(ErrorCode.UNREACHABLE, "the source");
        }
    }
}
