package io.penstock.sources.postgres.position;

import io.penstock.dialects.Session;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.sources.engine.common.Refusals;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An LSN, with the system and timeline without which it means nothing. It is always the end of a commit record, or later.
 *
 * @param lastCommit the last on our tables up to here, for {@code HistoryCheck}; null if the log has given none
 */
public record PostgresPosition(
        String systemId, int timeline, long lsn, @Nullable Commit lastCommit) implements Position {
    public record Commit(long endLsn, long millis) {}

    private static final String LSN = "([0-9A-F]{1,8}/[0-9A-F]{1,8})";
    private static final Pattern TEXT =
            Pattern.compile("postgres-v1:(-?\\d{1,20}):(\\d{1,9}):" + LSN + "(?::" + LSN + "@(\\d{1,18}))?");

    /** A standby can change timeline under an open stream, so what was read there names none. */
    public static final int ANY_TIMELINE = 0;

    // This takes the insert position, because an asynchronous commit is visible before it is written. Aurora has no
    // functions for a
    // standby or for the log's files, so the timeline is the control file's: a promotion notes it there at once, until
    // the next
    // checkpoint does.
    private static final String NOW = """
            SELECT system_identifier,
              greatest((SELECT min_recovery_end_timeline FROM pg_control_recovery()), (SELECT timeline_id FROM pg_control_checkpoint())),
              pg_current_wal_insert_lsn()
            FROM pg_control_system()
            """;

    // A commit is visible just before the replay position passes it; so unless there is nothing to replay, one more
    // record counts.
    private static final String NOW_ON_STANDBY = """
            SELECT system_identifier, 0, CASE WHEN pg_last_wal_receive_lsn() = replayed THEN replayed ELSE replayed + 1 END
            FROM pg_control_system(), pg_last_wal_replay_lsn() AS replayed WHERE pg_is_in_recovery()
            """;

    public static PostgresPosition parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw Refusals.unreadablePosition(text, "Postgres");
        }
        Commit last =
                parts.group(4) == null ? null : new Commit(parseLsn(parts.group(4)), Long.parseLong(parts.group(5)));
        return new PostgresPosition(parts.group(1), Integer.parseInt(parts.group(2)), parseLsn(parts.group(3)), last);
    }

    /** Returns a position that contains every transaction that a query could see before this call. */
    public static PostgresPosition now(Session session) throws SQLException {
        Session.RowMapper<PostgresPosition> mapper =
                row -> new PostgresPosition(row.getString(1), row.getInt(2), parseLsn(row.getString(3)), null);
        Optional<PostgresPosition> replayed =
                Standby.is(session) ? session.queryFirst(NOW_ON_STANDBY, mapper) : Optional.empty();
        return replayed.isPresent() ? replayed.get() : session.queryOne(NOW, mapper);
    }

    /** Returns the end of the log that a stream can have. */
    public static long readableEnd(Session session) throws SQLException {
        return parseLsn(session.text(
                Standby.is(session) ? "SELECT pg_last_wal_replay_lsn()" : "SELECT pg_current_wal_flush_lsn()"));
    }

    public static long parseLsn(String text) {
        int slash = text.indexOf('/');
        return Long.parseLong(text.substring(0, slash), 16) << Integer.SIZE
                | Long.parseLong(text.substring(slash + 1), 16);
    }

    public static String formatLsn(long lsn) {
        return "%X/%X".formatted(lsn >>> Integer.SIZE, lsn & 0xFFFF_FFFFL);
    }

    /** Returns a transaction's mark: where its commit record ends, on which timeline, and its id. */
    public static byte[] mark(long endLsn, int timeline, int xid) {
        return ByteBuffer.wrap(new byte[Long.BYTES + 2 * Integer.BYTES])
                .putLong(endLsn)
                .putInt(timeline)
                .putInt(xid)
                .array();
    }

    public static long endLsnOf(Transaction transaction) {
        return ByteBuffer.wrap(transaction.mark()).getLong();
    }

    public static int xidOf(Transaction transaction) {
        return ByteBuffer.wrap(transaction.mark()).getInt(Long.BYTES + Integer.BYTES);
    }

    public PostgresPosition at(long otherLsn) {
        return new PostgresPosition(systemId, timeline, otherLsn, null);
    }

    @Override
    public boolean contains(Transaction transaction) {
        return endLsnOf(transaction) <= lsn;
    }

    @Override
    public boolean contains(Position other) {
        return other instanceof PostgresPosition that && systemId.equals(that.systemId) && that.lsn <= lsn;
    }

    @Override
    public boolean endsBefore(Transaction next) {
        return !contains(next);
    }

    @Override
    public Position plus(Transaction transaction) {
        ByteBuffer mark = ByteBuffer.wrap(transaction.mark());
        long end = mark.getLong();
        Commit last = transaction.logEvents() > 0 ? new Commit(end, transaction.commitMillis()) : lastCommit;
        return end <= lsn ? this : new PostgresPosition(systemId, mark.getInt(), end, last);
    }

    @Override
    public String text() {
        String last = lastCommit == null ? "" : ":" + formatLsn(lastCommit.endLsn()) + "@" + lastCommit.millis();
        return "postgres-v1:" + systemId + ":" + timeline + ":" + formatLsn(lsn) + last;
    }
}
