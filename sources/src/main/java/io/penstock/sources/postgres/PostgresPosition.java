package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.Transaction;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An LSN, with the system and timeline without which it means nothing. It is always the end of a commit record, or later. */
record PostgresPosition(String systemId, int timeline, long lsn) implements Position {
    private static final Pattern TEXT =
            Pattern.compile("postgres-v1:(-?\\d{1,20}):(\\d{1,9}):([0-9A-F]{1,8}/[0-9A-F]{1,8})");

    // The insert position, because an asynchronous commit is visible before it is written.
    private static final String NOW = """
            SELECT system_identifier, ('x' || left(pg_walfile_name(lsn), 8))::bit(32)::int, lsn
            FROM pg_control_system(), pg_current_wal_insert_lsn() AS lsn
            """;

    static PostgresPosition parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the stored position '%s' as a Postgres one. Use the source and the release that wrote it."
                            .formatted(text));
        }
        return new PostgresPosition(parts.group(1), Integer.parseInt(parts.group(2)), parseLsn(parts.group(3)));
    }

    /** Contains every transaction that a query could see before this call. */
    static PostgresPosition now(Session session) throws SQLException {
        return session.queryOne(
                NOW, row -> new PostgresPosition(row.getString(1), row.getInt(2), parseLsn(row.getString(3))));
    }

    static long parseLsn(String text) {
        int slash = text.indexOf('/');
        return Long.parseLong(text.substring(0, slash), 16) << Integer.SIZE
                | Long.parseLong(text.substring(slash + 1), 16);
    }

    static String formatLsn(long lsn) {
        return "%X/%X".formatted(lsn >>> Integer.SIZE, lsn & 0xFFFF_FFFFL);
    }

    /** A transaction's mark: where its commit record ends, on which timeline, and its id. */
    static byte[] mark(long endLsn, int timeline, int xid) {
        return ByteBuffer.wrap(new byte[Long.BYTES + 2 * Integer.BYTES])
                .putLong(endLsn)
                .putInt(timeline)
                .putInt(xid)
                .array();
    }

    static int xidOf(Transaction transaction) {
        return ByteBuffer.wrap(transaction.mark()).getInt(Long.BYTES + Integer.BYTES);
    }

    PostgresPosition at(long otherLsn) {
        return new PostgresPosition(systemId, timeline, otherLsn);
    }

    @Override
    public boolean contains(Transaction transaction) {
        return ByteBuffer.wrap(transaction.mark()).getLong() <= lsn;
    }

    @Override
    public boolean contains(Position other) {
        return other instanceof PostgresPosition that && systemId.equals(that.systemId) && that.lsn <= lsn;
    }

    @Override
    public Position plus(Transaction transaction) {
        ByteBuffer mark = ByteBuffer.wrap(transaction.mark());
        long end = mark.getLong();
        return end <= lsn ? this : new PostgresPosition(systemId, mark.getInt(), end);
    }

    @Override
    public String text() {
        return "postgres-v1:" + systemId + ":" + timeline + ":" + formatLsn(lsn);
    }
}
