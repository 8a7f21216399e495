package io.penstock.tests.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MysqlServersTest {
    @Test
    void sharedServersLogRowsOfferTlsAndHaveNoOpenAccount() throws SQLException {
        for (MysqlServer server : List.of(Servers.sharedMysql(), Servers.sharedMariaDb())) {
            try (Connection connection = server.connect("")) {
                assertThat(Sql.query(connection, "SELECT concat_ws(' ', @@log_bin + 0, @@binlog_format)"))
                        .containsExactly("1 ROW");
                assertThat(Sql.query(connection, "SELECT host FROM mysql.user WHERE user IN ('root', '')"))
                        .containsExactly("%");
                Sql.execute(connection, "CREATE USER IF NOT EXISTS harness_user IDENTIFIED BY 'right' REQUIRE SSL");
            }
            String url = "jdbc:mysql://%s:%d/?sslMode=REQUIRED".formatted(server.host(), server.port());
            DriverManager.getConnection(url, "harness_user", "right").close();
        }
    }

    @Test
    void mariaDbIsOfTheChosenReleaseWithItsOwnCollation() throws SQLException {
        MysqlServer shared = Servers.sharedMariaDb();
        assertThat(shared.isMariaDb()).isTrue();
        assertThat(shared.version()).isEqualTo("mariadb");
        if (MysqlVersion.chosen() != MysqlVersion.MARIADB_11) {
            // The machine's own MariaDB may be any release.
            assertThat(releaseAndCollation(shared)).endsWith(" utf8mb4_general_ci");
            return;
        }
        try (MysqlServer own = Servers.newMariaDb(Map.of())) {
            for (MysqlServer server : List.of(Servers.sharedMysql(), shared, own)) {
                assertThat(releaseAndCollation(server)).startsWith("11.8.").endsWith(" utf8mb4_uca1400_ai_ci");
            }
        }
    }

    @Test
    void ownServerKeepsItsSettingsAndDataOverACrash() throws SQLException {
        MysqlServer server = Servers.newMysql(Map.of("binlog-row-image", "MINIMAL"));
        try (server) {
            String database = server.createDatabase("Kept");
            try (Connection connection = server.connect(database)) {
                Sql.execute(connection, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (7)");
            }
            server.restart();
            try (Connection connection = server.connect(database)) {
                assertThat(Sql.query(connection, "SELECT concat_ws(' ', id, @@binlog_row_image, database()) FROM t"))
                        .containsExactly("7 MINIMAL kept_1");
            }
        }
        assertThat(server.caCertificate().getParent()).doesNotExist();
    }

    private static String releaseAndCollation(MysqlServer server) throws SQLException {
        try (Connection connection = server.connect(server.createDatabase("release"))) {
            return Sql.query(connection, "SELECT concat_ws(' ', version(), @@collation_database)")
                    .get(0);
        }
    }
}
