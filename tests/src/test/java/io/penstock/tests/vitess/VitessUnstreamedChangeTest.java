package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.MysqlDatabase;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the stream withholds, or gives in another form. */
class VitessUnstreamedChangeTest {
    private final VitessCluster cluster = Servers.sharedVitess();
    private final Orders orders = new Orders(cluster);

    @AfterEach
    void release() {
        orders.close();
    }

    /** The other table is gone again by the time that the stream is read. */
    @Test
    void anExchangeWithAnotherTablesPartitionIsNoticedAndItsRowsStayOffTheWire() throws IOException {
        try (Relay relay = new Relay(cluster)) {
            orders.streamThrough("grpc-port=" + relay.port());
            try (LogProbe log = new LogProbe(orders.sync)) {
                onShard(
                        "CREATE TABLE archive LIKE orders",
                        "ALTER TABLE archive PARTITION BY HASH (id) PARTITIONS 1",
                        "INSERT INTO archive VALUES (1, 8, 'EU', 'SECRET')");
                orders.insert(2, Orders.LOW_TENANT, "EU", "");
                assertThat(log.catchUp().idsOf("orders")).containsExactly("2");
                log.close();

                onShard("ALTER TABLE archive EXCHANGE PARTITION p0 WITH TABLE orders", "DROP TABLE archive");

                log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "Cannot go on with orders");
            } finally {
                onShard("DROP TABLE IF EXISTS archive");
            }
            assertThat(relay.wire()).doesNotContain("SECRET");
        }
    }

    /** Each second asking ends in the tablet's failure at the next row, which must not fail the reader. */
    @Test
    @Tag("long")
    void aBacklogOfOtherTablesDdlBetweenRowsIsReadThrough() {
        try (LogProbe log = new LogProbe(orders.sync)) {
            for (int id = 0; id < 60; id++) {
                onShard(
                        "CREATE TABLE scratch (id int)",
                        "INSERT INTO orders VALUES (%d, 8, 'EU', '')".formatted(id),
                        "DROP TABLE scratch",
                        "UPDATE orders SET note = 'x' WHERE id = " + id);
            }

            assertThat(log.catchUp().idsOf("orders")).hasSize(120);
        }
    }

    /** The relay plays a tablet before Vitess 20, which does not say that it gives labels. */
    @Test
    void anEnumThatMayComeAsANumberIsRefused() throws IOException {
        orders.execute("ALTER TABLE orders ADD state enum('2', '1')");
        try (Relay relay = new Relay(cluster)) {
            relay.editor = response -> Relay.edit(
                    response,
                    List.of(1, 6),
                    fields -> fields.toBuilder().clearField(25).build());
            orders.streamThrough("grpc-port=" + relay.port());
            try (LogProbe whole = new LogProbe(orders.sync);
                    LogProbe without = new LogProbe(orders.sync.table("orders", Map.of("exclude", List.of("state"))))) {
                orders.insert(1, Orders.LOW_TENANT, "EU", "");

                whole.assertRefuses(ErrorCode.SERVER_SETTING, "its column state as numbers");
                assertThat(without.catchUp().idsOf("orders")).containsExactly("1");
            }
        }
    }

    private void onShard(String... statements) {
        new MysqlDatabase(() -> cluster.connectShard("-80")).inOwnSession(statements);
    }
}
