package io.penstock.tests.servers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.tests.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class VitessClusterTest {
    @Test
    void sharedClusterHasItsSettingsAndAsksForAnAccount() throws SQLException {
        VitessCluster cluster = Servers.sharedVitess();
        try (Connection shard = cluster.connectShard("80-")) {
            assertThat(Sql.query(shard, "SELECT concat_ws(' ', @@collation_database, @@time_zone, @@binlog_row_image)"))
                    .containsExactly("utf8mb4_0900_ai_ci +05:45 FULL");
        }
        for (String mode : List.of("REQUIRED", "DISABLED")) {
            String url = "jdbc:mysql://%s:%d/ks?sslMode=%s".formatted(cluster.host(), cluster.sqlPort(), mode);
            DriverManager.getConnection(url, cluster.user(), cluster.password()).close();
            assertThatThrownBy(
                            () -> DriverManager.getConnection(url, cluster.grpcOnlyUser(), cluster.grpcOnlyPassword()))
                    .hasMessageContaining("Access denied");
        }
    }

    @Test
    void ownClusterKeepsItsRowsOverCrashesAndAReshard() throws SQLException {
        VitessCluster cluster = Servers.newVitess();
        try (cluster) {
            cluster.setVindexes(Map.of("one", List.of("a"), "two", List.of("a", "b")));
            fill(cluster, "one");
            fill(cluster, "two");
            cluster.restartVtgate();
            cluster.restartTablet("80-");
            cluster.addReplicas();
            cluster.startReshard();
            cluster.switchTraffic();

            assertThat(cluster.shards()).containsExactly("-80", "80-c0", "c0-");
            assertThat(count(cluster.connect(), "one")).isEqualTo(100);
            assertThat(count(cluster.connect(), "two")).isEqualTo(100);
            for (String shard : cluster.shards()) {
                assertThat(count(cluster.connectShard(shard), "two"))
                        .isPositive()
                        .isEqualTo(count(cluster.connectReplica(shard), "two"));
            }
        }
        assertThat(cluster.caCertificate().getParent()).doesNotExist();
    }

    @Test
    void unshardedClusterNeedsNoVindex() throws SQLException {
        try (VitessCluster cluster = Servers.newUnshardedVitess()) {
            fill(cluster, "one");
            assertThat(count(cluster.connectShard("0"), "one")).isEqualTo(100);
        }
    }

    private static void fill(VitessCluster cluster, String table) throws SQLException {
        String rows = IntStream.range(0, 100).mapToObj(i -> "(" + i + ", 'x')").collect(joining(", "));
        try (Connection connection = cluster.connect()) {
            Sql.execute(connection, "CREATE TABLE " + table + " (a int, b varchar(8), PRIMARY KEY (a, b))");
            Sql.execute(connection, "INSERT INTO " + table + " (a, b) VALUES " + rows);
        }
    }

    private static int count(Connection connection, String table) throws SQLException {
        try (connection) {
            return Integer.parseInt(
                    Sql.query(connection, "SELECT count(*) FROM " + table).get(0));
        }
    }
}
