package io.penstock.tests.support;

import io.penstock.tests.servers.PostgresServer;
import java.sql.Connection;
import java.util.List;

/** A database whose defaults are chosen to damage values on any connection that does not pin its own. */
public final class PostgresDatabase implements TestDatabase {
    private static final List<String> HOSTILE_DEFAULTS = List.of(
            "extra_float_digits = -5",
            "bytea_output = escape",
            "IntervalStyle = sql_standard",
            "DateStyle = 'German, DMY'",
            "standard_conforming_strings = off",
            "array_nulls = off");

    private static final String EXACT_SETTINGS = """
            SET TimeZone = 'UTC'; SET extra_float_digits = 3; SET bytea_output = hex; SET IntervalStyle = postgres;
            SET standard_conforming_strings = on; SET array_nulls = on; SET statement_timeout = '2min'
            """;

    private final PostgresServer server;
    private final String name;
    private Connection shared;

    public PostgresDatabase(PostgresServer server, String prefix, String timeZone) {
        this.server = server;
        this.name = server.createDatabase(prefix);
        HOSTILE_DEFAULTS.forEach(setting -> execute("ALTER DATABASE %s SET %s".formatted(name, setting)));
        execute("ALTER DATABASE %s SET TimeZone = '%s'".formatted(name, timeZone));
    }

    /** One that exists already. */
    public PostgresDatabase(PostgresServer server, String name) {
        this.server = server;
        this.name = name;
    }

    /** The same database, as a standby has it. */
    public PostgresDatabase on(PostgresServer standby) {
        return new PostgresDatabase(standby, name);
    }

    public static PostgresDatabase source(PostgresServer server) {
        return new PostgresDatabase(server, "source", "Asia/Kathmandu");
    }

    public static PostgresDatabase target(PostgresServer server) {
        return new PostgresDatabase(server, "target", "Pacific/Chatham");
    }

    public PostgresServer server() {
        return server;
    }

    public String name() {
        return name;
    }

    @Override
    public String url() {
        return server.url(name);
    }

    @Override
    public Connection connect() {
        Connection connection = server.connect(name);
        Sql.execute(connection, EXACT_SETTINGS);
        return connection;
    }

    @Override
    public synchronized void execute(String sql) {
        Sql.execute(shared(), sql);
    }

    @Override
    public synchronized List<String> query(String sql) {
        return Sql.query(shared(), sql);
    }

    @Override
    public List<String> rows(String table, String columns, String where) {
        return query("SELECT ROW(picked.*)::text FROM (SELECT %s FROM %s WHERE (%s\n)) AS picked"
                        .formatted(columns, table, where))
                .stream()
                .sorted()
                .toList();
    }

    @Override
    public List<String> cells(String table, String column, String where) {
        return query("SELECT CASE WHEN %1$s::text IS NOT NULL THEN format('%%s', %1$s) END FROM %2$s WHERE (%3$s\n)"
                .formatted(column, table, where));
    }

    /** Frees the connection, and the slots, of which a server has only so many. */
    @Override
    public synchronized void release() {
        execute(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database() AND NOT active");
        disconnect();
    }

    @Override
    public synchronized void disconnect() {
        if (shared != null) {
            Sql.close(shared);
            shared = null;
        }
    }

    private Connection shared() {
        if (shared == null) {
            shared = connect();
        }
        return shared;
    }
}
