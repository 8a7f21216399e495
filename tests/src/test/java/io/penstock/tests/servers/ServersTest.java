package io.penstock.tests.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServersTest {
    private final PostgresServer shared = Servers.sharedPostgres();

    @Test
    void verifiedTlsAndScramWorkUnderBothNames() throws SQLException {
        try (Connection admin = shared.connect("postgres");
                Statement statement = admin.createStatement()) {
            statement.execute("CREATE ROLE harness_user LOGIN PASSWORD 'right'");
            assertThat(value(admin, "SELECT rolpassword FROM pg_authid WHERE rolname = 'harness_user'"))
                    .startsWith("SCRAM-SHA-256");
        }
        for (String host : new String[] {"localhost", "127.0.0.1"}) {
            try (Connection connection = DriverManager.getConnection(verifiedUrl(host), "harness_user", "right")) {
                assertThat(value(connection, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
                        .isEqualTo("t");
            }
        }
    }

    @Test
    void wrongPasswordIsRefused() {
        assertThatThrownBy(() -> DriverManager.getConnection(verifiedUrl(shared.host()), "postgres", "wrong"))
                .hasMessageContaining("password authentication failed");
    }

    @Test
    void urlsArePercentEncoded() {
        assertThat(shared.url("shop", "a@b", "p:/ +"))
                .isEqualTo("postgres://a%40b:p%3A%2F%20%2B@127.0.0.1:" + shared.port() + "/shop");
    }

    @Test
    void clientsReachTheServer() {
        Process psql = shared.client("psql", "-XAtc", "SHOW timezone");
        assertThat(psql.onExit()).succeedsWithin(Duration.ofSeconds(30));
        assertThat(psql.getInputStream()).hasContent("Asia/Kathmandu");
    }

    @Test
    void ownServerKeepsItsSettingsAndDataOverARestart() throws SQLException {
        PostgresServer server = Servers.newPostgres(Map.of("wal_level", "replica"));
        try (server) {
            String database = server.createDatabase("kept");
            server.restart();
            try (Connection connection = server.connect(database)) {
                assertThat(value(connection, "SHOW wal_level")).isEqualTo("replica");
                assertThat(connection.getMetaData().getDatabaseMajorVersion()).isEqualTo(server.majorVersion());
            }
        }
        assertThat(server.caCertificate().getParent()).doesNotExist();
    }

    private String verifiedUrl(String host) {
        return "jdbc:postgresql://" + host + ":" + shared.port() + "/postgres?sslmode=verify-full&sslrootcert="
                + shared.caCertificate();
    }

    private static String value(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            assertThat(rows.next()).isTrue();
            return rows.getString(1);
        }
    }
}
