package io.penstock.sources.postgres.log;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Standby;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Whether the slot outlives a promotion. From Postgres 17 on, standbys can keep a copy of a primary's slot. */
public final class Failover {
    private static final int FIRST_VERSION = 17;

    private static final String AWAITED = """
            SELECT btrim(name, ' "') AS name, coalesce(s.active, false)
            FROM unnest(string_to_array(current_setting('synchronized_standby_slots', true), ',')) AS name
            LEFT JOIN pg_replication_slots s ON s.slot_name = btrim(name, ' "') AND s.slot_type = 'physical'
            """;

    private static final String SENDABLE = """
            SELECT least(pg_current_wal_flush_lsn(), (
              SELECT min(coalesce(s.restart_lsn, '0/0'))
              FROM unnest(string_to_array(current_setting('synchronized_standby_slots', true), ',')) AS name
              LEFT JOIN pg_replication_slots s ON s.slot_name = btrim(name, ' "') AND s.slot_type = 'physical'))
            """;

    private record Awaited(String slot, boolean connected) {}

    private final Session session;

    public Failover(Session session) {
        this.session = session;
    }

    boolean isPossible() throws SQLException {
        return PostgresConnector.majorVersion(session) >= FIRST_VERSION && !Standby.is(session);
    }

    public boolean isWanted() throws SQLException {
        String given = session.endpoint().parameters().get("failover");
        if (given != null && !List.of("true", "false").contains(given)) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE, "Cannot read failover in the source's url. It must be true or false.");
        }
        boolean possible = isPossible();
        if ("true".equals(given) && !possible) {
            throw new PenstockException(
                    ErrorCode.SERVER_SETTING,
                    "Cannot have a failover slot on %s: only a primary of Postgres %d or later has them. Remove failover=true from the url."
                            .formatted(session.endpoint(), FIRST_VERSION));
        }
        return possible && !"false".equals(given);
    }

    public void check(Findings findings) throws SQLException {
        if (!isWanted()) {
            return;
        }
        List<Awaited> awaited = awaited();
        List<String> standbys = session.texts(
                "SELECT slot_name FROM pg_replication_slots WHERE slot_type = 'physical' AND NOT temporary ORDER BY 1");
        if (!awaited.isEmpty()) {
            findings.note(
                    "Failover: the log is read only as far as %s has it (synchronized_standby_slots). That standby needs sync_replication_slots = on"
                            .formatted(awaited.stream().map(Awaited::slot).collect(joining(" and "))));
            obstacle().ifPresent(obstacle -> findings.note("Warning: " + obstacle));
        } else if (!standbys.isEmpty()) {
            findings.note(
                    "Warning: synchronized_standby_slots is empty, so the pipeline can get ahead of a standby, and must start over if that is promoted. To wait for it: ALTER SYSTEM SET synchronized_standby_slots = '%s';"
                            .formatted(String.join(", ", standbys)));
        }
    }

    /** The server holds a failover slot's stream back without a word. */
    public Optional<String> obstacle() throws SQLException {
        return awaited().stream()
                .filter(standby -> !standby.connected())
                .findFirst()
                .map(standby -> "no log is sent while %s, in synchronized_standby_slots, has no standby connected"
                        .formatted(standby.slot()));
    }

    /** Returns how far a primary would stream a failover slot. It does not hold back a slot's temporary copy, so we must. */
    long sendableLsn() throws SQLException {
        return PostgresPosition.parseLsn(session.text(SENDABLE));
    }

    private List<Awaited> awaited() throws SQLException {
        return session.query(AWAITED, row -> new Awaited(row.getString(1), row.getBoolean(2)));
    }
}
