package io.penstock.tests.vitess;

import static io.penstock.tests.vitess.Orders.HIGH_TENANT;
import static io.penstock.tests.vitess.Orders.LOW_TENANT;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.MysqlDatabase;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Shards take DDL at their own times, and tablets describe old rows by today's columns. */
@Tag("long")
class VitessShardDdlTest {
    private final VitessCluster cluster = Servers.sharedVitess();
    private final Orders orders = new Orders(cluster);

    @AfterEach
    void release() {
        orders.close();
    }

    @Test
    void aShardThatLagsKeepsItsOwnColumnsThroughARestart() {
        String first = "ALTER TABLE orders RENAME COLUMN note TO remark, ADD n integer DEFAULT 7 FIRST";
        String second = "ALTER TABLE orders DROP remark";
        try (LogProbe log = new LogProbe(orders.sync)) {
            on("-80", first, "INSERT INTO orders VALUES (1, 1, 8, 'EU', 'a')");
            on("80-", "INSERT INTO orders VALUES (2, 4, 'EU', 'b')");
            log.catchUp().close();
            on("80-", "INSERT INTO orders VALUES (3, 4, 'EU', 'c')");
            log.catchUp();
            on("-80", second);
            log.catchUp();
            on(
                    "80-",
                    "INSERT INTO orders VALUES (4, 4, 'EU', 'd')",
                    first,
                    "INSERT INTO orders VALUES (2, 5, 4, 'EU', 'e')");
            log.catchUp();
            on("80-", second, "INSERT INTO orders VALUES (3, 6, 4, 'EU')");

            assertThat(rowsOf(log.catchUp()))
                    .contains("1 1 8 EU a", "7 3 4 EU c", "7 4 4 EU", "2 5 4 EU", "3 6 4 EU")
                    .containsAnyOf("2 4 EU b", "7 2 4 EU b")
                    .hasSize(6);
        }
    }

    /** A job that was stopped reads both shards' statements in one batch, after which no shard owes anything. */
    @Test
    void aBackupThatEndsAfterAChangeOnEveryShardSeedsAStart() {
        orders.insertMany(1, 8);
        orders.sync.stoppingAtDdl().backup(Map.of()).start().catchUp().stop();
        orders.execute("ALTER TABLE orders ADD n integer DEFAULT 7");
        orders.sync.start().catchUp().stop();
        orders.execute("UPDATE orders SET n = 8");

        orders.sync.startFromBackup(true).catchUp().assertTargetEqualsSource();
    }

    @Test
    void aShardThatTakesOtherDdlHasTheTableCopiedAgain() {
        try (LogProbe log = new LogProbe(orders.sync)) {
            on("-80", "ALTER TABLE orders ADD n integer DEFAULT 7");
            on("80-", "ALTER TABLE orders ADD n integer DEFAULT 8");

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "in another way");
        }
    }

    @Test
    void laterDdlThatIsNotFollowedIsSeenBeforeAnyRow() {
        try (LogProbe log = new LogProbe(orders.sync)) {
            orders.execute("ALTER TABLE orders ADD city varchar(8) CHARACTER SET latin1");
            orders.execute("INSERT INTO orders (id, tenant, region, city) VALUES (1, 1, 'EU', 'Ã©')");
            orders.execute("ALTER TABLE orders MODIFY city varchar(8) CHARACTER SET utf8mb4");

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "character set");
            assertThat(log.rowsOf("orders")).isEmpty();
        }
    }

    @Test
    void aRuleThatNamesColumnsFollowsARenameAndADrop() throws IOException {
        orders.execute("ALTER TABLE orders ADD a text, ADD b text");
        try (Relay relay = new Relay(cluster)) {
            orders.streamThrough("grpc-port=" + relay.port());
            try (LogProbe log = new LogProbe(orders.sync.table("orders", Map.of("exclude", List.of("note"))))) {
                log.catchUp();
                orders.execute("ALTER TABLE orders RENAME COLUMN a TO a2");
                insertSecret(1, LOW_TENANT, "a2");
                log.catchUp().close();
                insertSecret(2, HIGH_TENANT, "a2");
                orders.execute("ALTER TABLE orders RENAME COLUMN a2 TO a3");
                log.catchUp();
                orders.execute("ALTER TABLE orders DROP b");
                insertSecret(3, HIGH_TENANT, "a3");

                assertThat(log.catchUp().rowsOf("orders"))
                        .map(row -> row.text(4))
                        .containsExactly("1", "2", "3");
            }
            assertThat(relay.wire()).doesNotContain("SECRET");
        }
    }

    /** The tablet would give the excluded column's value under the next one's name. */
    @Test
    void aNamedColumnThatHasMovedIsNeverReadFromOlderRows() {
        orders.execute("ALTER TABLE orders ADD a text");
        try (LogProbe log = new LogProbe(orders.sync.table("orders", Map.of("exclude", List.of("note"))))) {
            insertSecret(1, LOW_TENANT, "a");
            orders.execute("ALTER TABLE orders MODIFY note text AFTER a");

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "have moved");
            assertThat(log.rowsOf("orders")).isEmpty();
        }
    }

    private void insertSecret(int id, int tenant, String column) {
        orders.execute("INSERT INTO orders (id, tenant, note, %s) VALUES (%2$d, %3$d, 'SECRET', '%2$d')"
                .formatted(column, id, tenant));
    }

    private static List<String> rowsOf(LogProbe log) {
        return log.rowsOf("orders").stream()
                .map(row -> IntStream.range(0, row.size()).mapToObj(row::text).collect(Collectors.joining(" ")))
                .toList();
    }

    private void on(String shard, String... statements) {
        new MysqlDatabase(() -> cluster.connectShard(shard)).inOwnSession(statements);
    }
}
