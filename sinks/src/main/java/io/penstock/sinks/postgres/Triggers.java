package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresConnector;
import io.penstock.dialects.postgres.PostgresErrors;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Keeps the target's foreign keys, triggers and rules from acting on our writes: the source has already run its own. */
final class Triggers {
    private static final String FIRST_TABLE_WITH_ANY = """
            WITH tree AS (SELECT unnest(?::oid[]) AS oid UNION SELECT relid FROM unnest(?::oid[]) AS root, pg_partition_tree(root))
            SELECT tgrelid::regclass::text FROM pg_trigger
                WHERE tgrelid IN (TABLE tree) AND tgenabled = 'O' AND tgfoid <> 'unique_key_recheck'::regproc
            UNION ALL SELECT ev_class::regclass::text FROM pg_rewrite WHERE ev_class IN (TABLE tree) AND ev_enabled = 'O' LIMIT 1
            """;

    private Triggers() {}

    /** Puts the session in the replica role, in which they do not fire. Returns false if it may not. Needs autocommit. */
    static boolean silence(Session session) throws SQLException {
        try {
            session.set("session_replication_role", "replica");
            return true;
        } catch (SQLException e) {
            if (PostgresErrors.is(e, PostgresErrors.INSUFFICIENT_PRIVILEGE)) {
                return false;
            }
            throw e;
        }
    }

    /** For a session that cannot silence them. */
    static void requireNone(Session session, long[] tableOids) throws SQLException {
        Optional<String> table =
                session.queryFirst(FIRST_TABLE_WITH_ANY, row -> row.getString(1), tableOids, tableOids);
        if (table.isPresent()) {
            throw cannotSilence(session, table.get(), "it has foreign keys, triggers or rules");
        }
    }

    /** Those that the replica role does not silence. */
    static List<String> actingOnReplicas(Session session, long tableOid) throws SQLException {
        return session.texts(
                "SELECT tgname FROM pg_trigger WHERE tgrelid = ?::oid AND tgenabled IN ('A', 'R') ORDER BY 1",
                tableOid);
    }

    static PenstockException cannotSilence(Session session, String table, String evidence) throws SQLException {
        String role = PostgresSql.quote(session.endpoint().user());
        return PenstockException.fixable(
                ErrorCode.MISSING_GRANT,
                "Cannot write to the target's table %s: %s, and the role %s may not turn them off."
                        .formatted(table, evidence, session.endpoint().user()),
                PostgresConnector.majorVersion(session) > PostgresConnector.OLDEST_VERSION
                        ? "GRANT SET ON PARAMETER session_replication_role TO %s;".formatted(role)
                        : "ALTER ROLE %s SUPERUSER;".formatted(role));
    }
}
