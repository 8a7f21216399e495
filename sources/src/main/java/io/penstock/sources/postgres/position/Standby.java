package io.penstock.sources.postgres.position;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import java.sql.SQLException;
import java.util.Optional;
import org.postgresql.PGConnection;

/** What is different when the source is a standby. It takes no write, and its log ends where replay has got to. */
public final class Standby {
    private static final int FIRST_VERSION_THAT_DECODES = 16;

    private static final String OBSTACLE = """
            SELECT CASE
              WHEN pg_is_wal_replay_paused() THEN 'it is a standby whose replay is paused'
              WHEN NOT EXISTS (SELECT FROM pg_stat_wal_receiver) THEN 'it is a standby that is not connected to its primary'
              ELSE '' END
            """;

    private Standby() {}

    /** A primary says so as we connect, and stays one. A standby can be promoted at any time. */
    public static boolean is(Session session) throws SQLException {
        return !"off".equals(session.connection().unwrap(PGConnection.class).getParameterStatus("in_hot_standby"))
                && session.holds("SELECT pg_is_in_recovery()");
    }

    public static void check(Session session, Findings findings) throws SQLException {
        if (PostgresConnector.majorVersion(session) < FIRST_VERSION_THAT_DECODES) {
            findings.problem(
                    ErrorCode.SERVER_SETTING,
                    "Cannot read the log of %s: it is a standby, which can be read only from Postgres %d on. Point the source at the primary."
                            .formatted(session.endpoint(), FIRST_VERSION_THAT_DECODES));
            return;
        }
        findings.note("Source: a standby, whose primary needs wal_level = logical too");
        if (session.text("SHOW hot_standby_feedback").equals("off")) {
            findings.fixable(
                    ErrorCode.SERVER_SETTING,
                    "Cannot read the log of %s: it is a standby without hot_standby_feedback, so a vacuum on its primary would invalidate the slot. Turn that on, and reload."
                            .formatted(session.endpoint()),
                    "ALTER SYSTEM SET hot_standby_feedback = on;");
        }
        if (session.text("SHOW primary_slot_name").isEmpty()) {
            findings.note(
                    "Warning: the standby has no primary_slot_name, so a vacuum on the primary while they are apart can invalidate the slot");
        }
    }

    /** Returns what keeps a standby from following its primary. */
    public static Optional<String> obstacle(Session session) throws SQLException {
        return Optional.of(session.text(OBSTACLE)).filter(text -> !text.isEmpty());
    }
}
