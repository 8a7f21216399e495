package io.penstock.tests.vitess;

import static io.penstock.tests.vitess.Orders.HIGH_TENANT;
import static io.penstock.tests.vitess.Orders.LOW_TENANT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.UnknownFieldSet;
import io.grpc.Metadata;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Ports;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows that vtgate itself routes, on the shared cluster. */
class VitessStreamTest {
    private final VitessCluster cluster = Servers.sharedVitess();
    private final Orders orders = new Orders(cluster);
    private final Sync sync = orders.sync;

    @AfterEach
    void release() {
        orders.close();
    }

    @Test
    void aRunDoesNotQuoteAFilterOnAMaskedColumn() {
        sync.maskKey("a long text that serves as the key of this test's masks")
                .table(
                        "orders",
                        Map.of("where", "region = 'EU' AND note <> 'SECRET'", "mask", Map.of("note", "set-null")));
        assertThat(Cli.run("run", sync.file(), "--until-caught-up").output())
                .contains("Stream of orders: pushed ", " of a filter that may hold masked values")
                .doesNotContain("SECRET");
    }

    @Test
    void rowsOutsideAPushedFilterNeverCrossTheWire() throws IOException {
        try (Relay relay = new Relay(cluster)) {
            orders.streamThrough("grpc-port=" + relay.port());
            sync.table("orders", Map.of("where", "region = 'EU' AND id % 2 = 1", "exclude", List.of("note")));
            assertThat(Cli.runHere("check", sync.file()).output())
                    .contains("Stream of orders: pushed `region` = 'EU'; not pushed id % 2 = 1");
            try (LogProbe log = new LogProbe(sync)) {
                orders.insert(1, LOW_TENANT, "SECRET", "");
                orders.insert(3, HIGH_TENANT, "SECRET", "");
                orders.execute("UPDATE orders SET region = 'SECRET2'");
                orders.insert(5, LOW_TENANT, "Eu", "SECRET3");
                orders.execute("DELETE FROM orders WHERE id = 1");

                assertThat(log.catchUp().idsOf("orders")).containsExactly("5");
            }
            assertThat(relay.wire()).contains("Eu").doesNotContain("SECRET");
            // As PlanetScale wants it.
            assertThat(relay.logins.get(0).get(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER)))
                    .isEqualTo("Basic "
                            + Base64.getEncoder()
                                    .encodeToString((cluster.user() + ":" + cluster.password()).getBytes(UTF_8)));
        }
    }

    @Test
    void aServerThatSendsOnlyTheMatchingImageGivesTheSameTarget() throws IOException {
        try (Relay relay = new Relay(cluster)) {
            AtomicInteger dropped = new AtomicInteger();
            relay.editor = response -> Relay.edit(response, List.of(1, 5, 2), change -> {
                UnknownFieldSet.Builder older = change.toBuilder();
                for (int image : List.of(1, 2)) {
                    if (change.hasField(image)
                            && !change.getField(image)
                                    .getLengthDelimitedList()
                                    .get(0)
                                    .toStringUtf8()
                                    .contains("EU")) {
                        older.clearField(image);
                        dropped.incrementAndGet();
                    }
                }
                return older.build();
            });
            orders.streamThrough("grpc-port=" + relay.port());
            orders.insertMany(0, 8);
            sync.start().catchUp();

            orders.execute("UPDATE orders SET region = if(region = 'EU', 'US', 'EU') WHERE id % 2 = 0");
            orders.execute("UPDATE orders SET note = 'changed'");

            sync.catchUp().assertTargetEqualsSource();
            assertThat(dropped).hasValue(4);
            assertThat(List.of(sync.progress().movedIn(), sync.progress().movedOut()))
                    .containsExactly(2L, 2L);
        }
    }

    @Test
    void aBreakBetweenRowsAndTheirPositionReplaysTheWholeTransaction() throws IOException {
        try (Relay relay = new Relay(cluster)) {
            orders.streamThrough("grpc-port=" + relay.port());
            orders.insertMany(0, 30_000);
            sync.start().catchUp();
            // A transaction this large takes several responses, and the last has the VGTID.
            AtomicInteger withRows = new AtomicInteger();
            relay.editor = response ->
                    response.toByteString().toStringUtf8().contains("changed") && withRows.incrementAndGet() == 2
                            ? null
                            : response;

            onShard("UPDATE orders SET note = 'changed'");

            sync.catchUp().assertTargetEqualsSource();
            assertThat(sync.retries()).isNotEmpty();
            assertThat(sync.progress().updated())
                    .isEqualTo(orders.target.number("SELECT count(*) FROM orders WHERE note = 'changed'"));
            assertThat(Cli.runHere("check", sync.file(), "--json").output())
                    .contains("\"cdcPositionCommitsAfterRows\" : true");
        }
    }

    /** Keys are unique only within a shard, and either shard's change may come first. */
    @Test
    void aRowMovesBetweenShardsInEitherOrder() {
        orders.insert(7, LOW_TENANT, "EU", "");
        orders.insert(8, LOW_TENANT, "EU", "");
        sync.start().catchUp();

        orders.insert(7, HIGH_TENANT, "EU", "");
        orders.execute("DELETE FROM orders WHERE id = 8");
        sync.catchUp();
        assertThat(orders.targetKeys()).containsExactly("7@4", "7@8");
        orders.execute("DELETE FROM orders WHERE id = 7 AND tenant = " + LOW_TENANT);
        orders.insert(8, HIGH_TENANT, "EU", "");

        sync.catchUp();
        assertThat(orders.targetKeys()).containsExactly("7@4", "8@4");
    }

    @Test
    void whatAShardCannotSayInRowsStopsTheReader() {
        orders.insertMany(0, 8);
        assertStops(() -> orders.execute("TRUNCATE TABLE orders"), ErrorCode.SHARDED_TRUNCATE, "orders");
        assertStops(
                () -> onShard("SET binlog_format = STATEMENT; INSERT INTO orders VALUES (1, 1, 'EU', '')"),
                ErrorCode.STATEMENT_LOGGED,
                "-80");
        assertStops(
                () -> onShard("SET binlog_row_image = NOBLOB; UPDATE orders SET region = 'eu'"),
                ErrorCode.SERVER_SETTING,
                "binlog_row_image");
        assertStops(
                () -> onShard("ALTER TABLE orders DROP note; ALTER TABLE orders ADD note text"),
                ErrorCode.SCHEMA_CHANGED,
                "orders");
        try (LogProbe log = new LogProbe(sync)) {
            orders.execute("ALTER TABLE orders ADD INDEX (region)");
            orders.execute("CREATE TABLE other (id integer PRIMARY KEY)");
            orders.execute("DROP TABLE other");
            orders.insert(9, HIGH_TENANT, "EU", "");
            assertThat(log.catchUp().idsOf("orders")).containsExactly("9");
        }
    }

    @Test
    void ddlThatOneShardTakesBeforeTheOtherIsFollowedWithoutACopy() {
        String migration = "ALTER TABLE orders ADD n integer NOT NULL DEFAULT 5 AFTER id, RENAME COLUMN note TO remark";
        orders.insert(3, HIGH_TENANT, "EU", "c");
        sync.stoppingAtDdl().start().catchUp();
        onShard(migration);
        onShard("INSERT INTO orders VALUES (1, 7, %d, 'EU', 'a')".formatted(LOW_TENANT));
        orders.insert(2, HIGH_TENANT, "EU", "b");
        sync.catchUp();
        assertThat(orders.target.query("SELECT n || remark FROM orders ORDER BY id"))
                .containsExactly("7a", "5b", "5c");

        try (Connection other = cluster.connectShard("80-")) {
            Sql.execute(other, migration);
            Sql.execute(other, "UPDATE orders SET n = 8 WHERE id = 2");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        sync.catchUp();
        assertThat(orders.target.query("SELECT n || remark FROM orders ORDER BY id"))
                .containsExactly("7a", "8b", "5c");
    }

    @Test
    void aNewColumnDoesNotBringAnExcludedOneOverTheWire() throws IOException {
        try (Relay relay = new Relay(cluster)) {
            orders.streamThrough("grpc-port=" + relay.port());
            try (LogProbe log = new LogProbe(sync.table("orders", Map.of("exclude", List.of("note"))))) {
                orders.execute("ALTER TABLE orders ADD more text");
                AtomicInteger id = new AtomicInteger();
                Wait.until("the stream names the new column", () -> {
                    orders.execute("INSERT INTO orders (id, tenant, note, more) VALUES (%d, 1, 'SECRET', 'streamed')"
                            .formatted(id.incrementAndGet()));
                    return log.catchUp().rowsOf("orders").stream().anyMatch(row -> "streamed".equals(row.text(4)));
                });
                assertThat(log.idsOf("orders")).hasSize(id.get()).doesNotHaveDuplicates();
            }
            assertThat(relay.wire()).doesNotContain("SECRET");
        }
    }

    /** The tablet would give the old row's note as the new column. */
    @Test
    void aRowFromBeforeItsColumnsMovedStopsTheReader() {
        assertStops(
                () -> {
                    orders.insert(1, LOW_TENANT, "EU", "old");
                    orders.execute("ALTER TABLE orders ADD more text AFTER region");
                },
                ErrorCode.SCHEMA_CHANGED,
                "have moved");
    }

    @Test
    @Tag("long")
    void cascadesAreFollowedWithoutACopy() {
        try {
            orders.execute("CREATE TABLE tenants (name text, id integer PRIMARY KEY)");
            orders.execute(
                    "ALTER TABLE orders ADD UNIQUE (tenant, id), ADD FOREIGN KEY (tenant) REFERENCES tenants (id) ON DELETE CASCADE");
            orders.execute("""
                    CREATE TABLE items (id integer PRIMARY KEY, tenant integer NOT NULL, of_order integer,
                        FOREIGN KEY (tenant, of_order) REFERENCES orders (tenant, id) ON DELETE CASCADE ON UPDATE CASCADE)""");
            cluster.setVindexes(
                    Map.of("tenants", List.of("id"), "orders", List.of("tenant"), "items", List.of("tenant")));
            for (int tenant : List.of(LOW_TENANT, HIGH_TENANT)) {
                orders.execute("INSERT INTO tenants (id) VALUES (%d)".formatted(tenant));
                orders.insert(1, tenant, "EU", "");
                orders.insert(2, tenant, "US", "");
                orders.insert(9, tenant, "US", "");
                orders.execute(
                        "INSERT INTO items (id, tenant, of_order) VALUES (1, %1$d, 1), (2, %1$d, 2), (3, %1$d, 9)"
                                .formatted(tenant));
            }
            sync.table("items", "of_order < 5").stoppingAtDdl();
            assertThat(Cli.runHere("check", sync.file()).output())
                    .contains("Stream of orders: nothing is pushed", "Stream of items: pushed `of_order` < 5")
                    .doesNotContain("without a trace");
            sync.start().catchUp();

            orders.execute("DELETE FROM tenants WHERE id = " + LOW_TENANT);
            orders.execute("UPDATE orders SET id = 7 WHERE id = 1");
            orders.execute("UPDATE orders SET id = 3 WHERE id = 9");

            sync.catchUp().assertTargetEqualsSource();
            assertThat(orders.target.query("SELECT of_order || '@' || tenant FROM items"))
                    .containsExactlyInAnyOrder("2@4", "3@4");
            sync.stop();
        } finally {
            orders.execute("DROP TABLE IF EXISTS items, orders, tenants");
        }
    }

    @Test
    void aCascadeThatNoLinkFollowsStopsTheReader() {
        onShard("CREATE TABLE tenants (id integer PRIMARY KEY, name text); INSERT INTO tenants VALUES (1, '');"
                + " ALTER TABLE orders ADD FOREIGN KEY (tenant) REFERENCES tenants (id) ON DELETE CASCADE");
        try (LogProbe log = new LogProbe(sync)) {
            onShard("UPDATE tenants SET name = 'harmless'");
            log.catchUp();
            onShard("DELETE FROM tenants");

            log.assertRefuses(ErrorCode.UNLOGGED_CASCADE, "orders", "tenants");
        } finally {
            onShard("SET foreign_key_checks = 0; DROP TABLE tenants");
        }
    }

    @Test
    void checkTriesBothPortsTheFilterAndTheKey() {
        String port = "grpc-port=" + cluster.grpcPort();
        String tls = "&sslmode=verify-full&sslrootcert=";
        orders.streamThrough(port
                + tls
                + cluster.caCertificate()
                + "&grpc-user=%s&grpc-password=%s".formatted(cluster.grpcOnlyUser(), cluster.grpcOnlyPassword()));
        assertThat(Cli.runHere("check", sync.wholeTable("orders").file()).lastLine())
                .isEqualTo("No problems found.");

        assertCheckRefuses(port + "&grpc-password=hunter2", ErrorCode.LOGIN_FAILED, "grpc-user");
        assertCheckRefuses(
                port + "&grpc-sslmode=verify-full&sslrootcert="
                        + Servers.sharedPostgres().caCertificate(),
                ErrorCode.LOGIN_FAILED,
                "sslrootcert");
        assertCheckRefuses("grpc-port=" + Ports.pick(), ErrorCode.UNREACHABLE, "grpc-port");
        assertCheckRefuses(port + "&tablet-type=spare", ErrorCode.BAD_PIPELINE_FILE, "primary, replica, rdonly");
        assertCheckRefuses(port + "&tablet-type=rdonly", ErrorCode.SERVER_SETTING, "no rdonly tablet");
        sync.table("orders", "region SOUNDS LIKE 'EU'");
        assertCheckRefuses(port, ErrorCode.INVALID_FILTER, "syntax error");
        sync.wholeTable("orders");
        cluster.setVindexes(Map.of("orders", List.of("region")));
        assertCheckRefuses(port, ErrorCode.NO_USABLE_KEY, "NOT NULL");
        cluster.setVindexes(Map.of());
        assertCheckRefuses(port, ErrorCode.NO_USABLE_KEY, "no primary vindex");
    }

    private void assertCheckRefuses(String parameters, ErrorCode code, String evidence) {
        orders.streamThrough(parameters);
        assertThat(Cli.runHere("check", sync.file()).lastLine())
                .startsWith(code + ": ")
                .contains(evidence)
                .doesNotContain("hunter2");
    }

    private void assertStops(Runnable work, ErrorCode code, String evidence) {
        try (LogProbe log = new LogProbe(sync)) {
            work.run();
            log.assertRefuses(code, evidence);
        }
    }

    private void onShard(String sql) {
        new MysqlDatabase(() -> cluster.connectShard("-80")).inOwnSession(sql.split("; "));
    }
}
