package io.penstock.tests.benchmark;

import io.penstock.tests.servers.PostgresServer;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A database by its URL, such as {@code postgres://user:password@host:port/name}. */
record Database(URI url) {
    static Database createOn(PostgresServer server) {
        return new Database(URI.create(server.url(server.createDatabase("shop")) + "?sslmode=disable"));
    }

    String name() {
        return url.getPath().substring(1);
    }

    String user() {
        return url.getUserInfo().split(":", 2)[0];
    }

    String password() {
        return url.getUserInfo().split(":", 2)[1];
    }

    String jdbcUrl() {
        return "jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + url.getPath() + "?" + url.getQuery();
    }

    Connection connect() throws SQLException {
        Connection connection = DriverManager.getConnection(jdbcUrl(), user(), password());
        connection.setNetworkTimeout(Runnable::run, Math.toIntExact(Trial.PHASE_TIMEOUT.toMillis()));
        return connection;
    }

    void execute(String... statements) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    static long queryLong(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }
}
