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
}
