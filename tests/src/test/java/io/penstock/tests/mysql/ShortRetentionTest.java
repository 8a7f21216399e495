package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.position.Phase;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Cli;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A first copy that takes longer than the server keeps its binlog. */
@Tag("long")
class ShortRetentionTest extends MysqlFixture {
    private static final int ROWS = 1500;

    @BeforeEach
    void fillASlowTable() {
        useSourceOn(own(Servers.newMysqlProper(Map.of("information_schema_stats_expiry", "0"))));
        source.execute(ORDERS);
        source.execute("INSERT INTO orders SELECT n, 'EU' FROM " + new MysqlTestEngine(source.server()).series(ROWS));
        source.execute("ANALYZE TABLE orders");
        sync.table("orders", "r = 'EU'").onSource("copy-rows-per-second", 200);
    }

    @Test
    void aCopyThatMayOutlastTheLogIsMadeBesideIt() {
        source.execute("SET GLOBAL binlog_expire_logs_seconds = 10");
        assertThat(Cli.runHere("check", sync.file()).output())
                .contains("beside the log", "only 10 seconds", "No problems");

        startAndChangeRows();
        sync.await(
                "the log is read during the copy",
                () -> sync.progress().sourceTime() != null && sync.progress().phase() != Phase.LIVE);
        long copy = copyNumber();
        purgeOlderFiles();

        sync.catchUp().assertTargetEqualsSource();
        assertThat(copyNumber()).isEqualTo(copy);
        assertThat(sync.progress().copiedRows()).isLessThanOrEqualTo(ROWS);
    }

    @Test
    void aCopyWhoseLogIsLostIsMadeAgainBesideIt() {
        assertThat(Cli.runHere("check", sync.file()).output()).doesNotContain("beside the log");

        startAndChangeRows();
        purgeOlderFiles();

        sync.catchUp().assertTargetEqualsSource();
        assertThat(copyNumber()).isPositive();
    }

    @Test
    void aChangelogWhoseCopyCannotEndInTimeIsRefused() throws Exception {
        source.inOwnSession(
                "SET GLOBAL binlog_expire_logs_seconds = 60",
                "ALTER TABLE orders STATS_AUTO_RECALC = 0",
                "UPDATE mysql.innodb_table_stats SET n_rows = 9000000000 WHERE table_name = 'orders'",
                "FLUSH TABLE orders");

        try (UserJob job = new UserJob()) {
            job.sql(
                    "CREATE TABLE orders (id INT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'penstock', 'url' = %s, 'table' = 'orders', 'name' = 'orders')"
                            .formatted(UserJob.literal(source.url())));
            assertThat(job.keep("kept", "SELECT * FROM orders").start().awaitRefusal())
                    .startsWith("SERVER_SETTING: ")
                    .contains("only 60 seconds", "binlog_expire_logs_seconds");
        }
    }

    /** Only the log has the changes to the rows that have been copied by then. */
    private void startAndChangeRows() {
        sync.start().awaitProgress("the copy has begun", progress -> progress.copiedRows() > 10);
        source.execute(
                "DELETE FROM orders WHERE id = 1; UPDATE orders SET r = 'US' WHERE id IN (2, %d)".formatted(ROWS));
        source.execute("FLUSH BINARY LOGS");
    }

    private long copyNumber() {
        return ScopeDefinition.parse(sync.progress().definition()).newestCopy();
    }
}
