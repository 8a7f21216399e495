package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.connect.PostgresUrl;
import io.penstock.sources.postgres.log.Failover;
import io.penstock.sources.postgres.log.Slot;
import io.penstock.sources.postgres.position.OpenTransactions;
import io.penstock.sources.postgres.position.Standby;
import java.sql.SQLException;
import java.util.Optional;

/** Names what holds a pipeline up at a Postgres source. */
final class Obstacles {
    private static final String OLDEST_WRITER = """
            SELECT what FROM (
                SELECT 'the open transaction of server process ' || pid::text AS what, age(backend_xid) AS age
                FROM pg_stat_activity WHERE backend_xid IS NOT NULL
                UNION ALL SELECT 'the prepared transaction ' || quote_literal(gid), age(transaction) FROM pg_prepared_xacts) AS writers
            ORDER BY age DESC LIMIT 1
            """;
    private static final String OUR_SESSIONS = "a.datname = current_database() AND a.usename = session_user";
    private static final String IS_WAITING =
            "SELECT EXISTS (SELECT FROM pg_stat_activity a WHERE a.application_name = ? AND %s)"
                    .formatted(OUR_SESSIONS);
    // A prepared transaction holds its locks without a process.
    private static final String LOCKED_TABLE = """
            SELECT l.relation::regclass::text, coalesce((
                SELECT 'the open transaction of server process ' || blocker FROM unnest(pg_blocking_pids(l.pid)) AS blocker WHERE blocker <> 0 LIMIT 1),
                'a prepared transaction (see pg_prepared_xacts)')
            FROM pg_locks l JOIN pg_stat_activity a USING (pid)
            WHERE NOT l.granted AND l.locktype = 'relation' AND a.application_name = ? AND %s
            """.formatted(OUR_SESSIONS);

    private Obstacles() {}

    static Optional<String> find(Session session, Slot.State slot) throws SQLException {
        boolean standby = Standby.is(session);
        if (slot.confirmedLsn() == null) {
            return standby
                    ? Optional.of(
                            "the slot cannot be made until the primary's open transactions have ended and it has logged that. To hurry it, run there: SELECT pg_log_standby_snapshot();")
                    : session.queryFirst(
                            OLDEST_WRITER, row -> "the slot cannot be made until " + row.getString(1) + " ends");
        }
        Optional<String> ofLog = standby
                ? Standby.obstacle(session)
                : slot.failover() ? new Failover(session).obstacle() : Optional.empty();
        return ofLog.isPresent() ? ofLog : ofCopy(session, standby);
    }

    private static Optional<String> ofCopy(Session session, boolean standby) throws SQLException {
        if (session.holds(IS_WAITING, OpenTransactions.nameWhileWaiting(session))) {
            return standby
                    ? Optional.of("a copy cannot begin until the primary's open transactions have ended")
                    : session.queryFirst(
                            OLDEST_WRITER, row -> "a copy cannot begin until " + row.getString(1) + " ends");
        }
        return session.queryFirst(
                LOCKED_TABLE,
                row -> "%s cannot be read until %s gives up its lock".formatted(row.getString(1), row.getString(2)),
                PostgresUrl.sessionName(session.endpoint(), ""));
    }
}
