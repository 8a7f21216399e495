package io.penstock.tests.benchmark;

import io.penstock.tests.servers.PostgresServer;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A database by its URL, such as {@code postgres://user:password@host:port/name}. */
public record Database(URI url) {
    static Database createOn(PostgresServer server) {
        return plain(server.url(server.createDatabase("shop")));
    }

    /** Turns TLS off. */
    public static Database plain(String url) {
        return new Database(URI.create(url + (url.contains("?") ? "&" : "?") + "sslmode=disable"));
    }

    /** Another database of the same server. */
    Database sibling(String name) {
        return new Database(URI.create(url.toString().replace(url.getPath() + "?", "/" + name + "?")));
    }

    boolean isPostgres() {
        return url.getScheme().equals("postgres");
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
        String address = url.getHost() + ":" + url.getPort() + url.getPath();
        return isPostgres()
                ? "jdbc:postgresql://" + address + "?" + url.getQuery()
                : "jdbc:mysql://" + address + "?sslMode=DISABLED&allowPublicKeyRetrieval=true&allowMultiQueries=true";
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

    /** Reads a result of any size. It closes with its connection. */
    ResultSet stream(Connection connection, String query) throws SQLException {
        Statement statement = connection.createStatement();
        if (url.getScheme().equals("vitess")) {
            // Lifts the limit on a result's rows.
            statement.execute("SET workload = olap");
        } else {
            connection.setAutoCommit(false);
        }
        // MySQL's driver streams only for this one value.
        statement.setFetchSize(isPostgres() ? 10_000 : Integer.MIN_VALUE);
        return statement.executeQuery(query);
    }

    static long queryLong(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }
}
