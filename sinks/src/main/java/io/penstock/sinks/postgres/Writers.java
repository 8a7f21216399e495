package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.Digest;
import java.sql.SQLException;
import java.util.List;

/** Finds a lineage's writers among the server's sessions. Behind a pooler, one has a session only while it is in a transaction. */
final class Writers {
    private static final String SESSIONS = """
            FROM pg_stat_activity WHERE datname = current_database()
            AND (application_name = ? OR (state = 'active' AND starts_with(query, ?)))
            """;

    private final Session session;

    Writers(Session session) {
        this.session = session;
    }

    /** Begins a statement that cannot be in a transaction, and so has no application name behind a pooler. */
    static String signature(String lineage) {
        return "/* %s */ ".formatted(Digest.hex(List.of(nameOf(lineage))));
    }

    void mark(String lineage) throws SQLException {
        session.set("application_name", PostgresSql.literal(nameOf(lineage)));
    }

    boolean exist(String lineage) throws SQLException {
        return session.holds("SELECT count(*) > 0 " + SESSIONS, nameOf(lineage), signature(lineage));
    }

    boolean areAtWork(String lineage) throws SQLException {
        return session.holds(
                "SELECT count(*) > 0 " + SESSIONS + " AND state = 'active'", nameOf(lineage), signature(lineage));
    }

    void end(String lineage) throws SQLException {
        session.texts(
                "SELECT pg_terminate_backend(pid) " + SESSIONS + " AND usename = session_user",
                nameOf(lineage),
                signature(lineage));
    }

    private static String nameOf(String lineage) {
        return PostgresConnector.APPLICATION_NAME + " " + lineage;
    }
}
