package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.connect.PostgresUrl;
import io.penstock.model.codec.Digest;
import java.sql.SQLException;
import java.util.List;

/** Finds a lineage's writers among the server's sessions. Behind a pooler, one has a session only while it is in a transaction. */
public final class PostgresWriterSessions {
    /** A writer turns these off, since it finds rows by key. A plan made while a table was small or unanalysed would go on scanning it. */
    public static final List<String> SCANNING_PLANS = List.of("enable_seqscan", "enable_hashjoin", "enable_mergejoin");

    private static final String SESSIONS = """
            FROM pg_stat_activity WHERE datname = current_database()
            AND (EXISTS (SELECT FROM pg_catalog.unnest(?::text[]) AS suffix WHERE right(application_name, length(suffix)) = suffix)
              OR (state = 'active' AND query ^@ ANY (?::text[])))
            """;

    private final Session session;

    public PostgresWriterSessions(Session session) {
        this.session = session;
    }

    /** Begins a statement that cannot be in a transaction, and so has no application name behind a pooler. */
    public static String signature(String lineage) {
        return "/* %s */ ".formatted(Digest.hex(List.of(PostgresUrl.sessionSuffix(lineage))));
    }

    public boolean exist(String lineage) throws SQLException {
        return !ask("SELECT pid " + SESSIONS, List.of(lineage)).isEmpty();
    }

    public boolean areAtWork(String lineage) throws SQLException {
        return !ask("SELECT pid " + SESSIONS + " AND state = 'active'", List.of(lineage))
                .isEmpty();
    }

    public void end(List<String> lineages) throws SQLException {
        ask("SELECT pg_terminate_backend(pid) " + SESSIONS + " AND usename = session_user", lineages);
    }

    private List<String> ask(String sql, List<String> lineages) throws SQLException {
        return session.texts(
                sql,
                lineages.stream().map(PostgresUrl::sessionSuffix).toArray(String[]::new),
                lineages.stream().map(PostgresWriterSessions::signature).toArray(String[]::new));
    }
}
