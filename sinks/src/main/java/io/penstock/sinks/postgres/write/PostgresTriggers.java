package io.penstock.sinks.postgres.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.dialects.postgres.connect.PostgresUrl;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Keeps the target's foreign keys, triggers and rules from acting on our writes: the source has already run its own. */
public final class PostgresTriggers {
    // This query runs before each commit. With parameters, the server would plan it each time.
    private static final String ENABLED = """
            WITH RECURSIVE tree AS (SELECT pg_catalog.unnest('{%1$s}'::oid[]) AS oid UNION SELECT inhrelid FROM pg_inherits, tree WHERE inhparent = tree.oid)
            SELECT 'trigger', tgname, tgrelid::regclass::text, tgenabled FROM pg_trigger, tree
            WHERE tgrelid = tree.oid AND strpos('%2$s', tgenabled::text) > 0 AND tgfoid <> 'unique_key_recheck'::regproc
            UNION ALL SELECT 'rule', rulename, ev_class::regclass::text, ev_enabled FROM pg_rewrite, tree
            WHERE ev_class = tree.oid AND strpos('%2$s', ev_enabled::text) > 0
            """;

    /** @param mode Postgres's letter for the way in which it is enabled */
    private record Enabled(String kind, String name, String table, String mode) {}

    private PostgresTriggers() {}

    /** Puts the session in the replica role, in which triggers, rules and foreign keys do not fire. Returns false if it may not. It needs autocommit. */
    public static boolean silence(Session session) throws SQLException {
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

    /** Refuses whatever would act on a write to the tables or their partitions, unless the user has allowed it by name. */
    public static void requireNoneActing(Session session, long[] tableOids, boolean silenced) throws SQLException {
        // The replica role does not silence those that are enabled ALWAYS or REPLICA.
        String modes = silenced ? "AR" : "ARO";
        List<String> allowed = List.of(session.endpoint()
                .parameters()
                .getOrDefault(PostgresUrl.ALLOW_TRIGGERS, "")
                .split(",", -1));
        for (Enabled enabled : session.query(
                ENABLED.formatted(
                        Arrays.stream(tableOids)
                                .sorted()
                                .mapToObj(Long::toString)
                                .collect(joining(",")),
                        modes),
                row -> new Enabled(row.getString(1), row.getString(2), row.getString(3), row.getString(4)))) {
            if (enabled.mode().equals("O")) {
                throw cannotSilence(session, enabled.table(), "it has foreign keys, triggers or rules");
            } else if (!allowed.contains(enabled.name())) {
                throw needsConsent(enabled);
            }
        }
    }

    private static PenstockException needsConsent(Enabled enabled) {
        return PenstockException.fixable(
                ErrorCode.NEEDS_CONSENT,
                ("Cannot write to the target's table %s: its %s %s is enabled %s, and so could change or drop the rows that Penstock writes."
                                + " If it is meant to run, name it in `allow-triggers: [%3$s]` under target, or for a restore or a drill in"
                                + " the URL's allow-triggers. Otherwise enable it for the application alone.")
                        .formatted(
                                enabled.table(),
                                enabled.kind(),
                                enabled.name(),
                                enabled.mode().equals("A") ? "ALWAYS" : "REPLICA"),
                "ALTER TABLE %s ENABLE %s %s;"
                        .formatted(
                                enabled.table(),
                                enabled.kind().toUpperCase(Locale.ROOT),
                                PostgresSql.quote(enabled.name())));
    }

    public static PenstockException cannotSilence(Session session, String table, String evidence) throws SQLException {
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
