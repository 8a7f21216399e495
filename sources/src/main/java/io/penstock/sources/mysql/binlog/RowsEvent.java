package io.penstock.sources.mysql.binlog;

import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that one statement inserted, updated or deleted in one table, or some of them. */
public final class RowsEvent {
    public static final int NO_FOREIGN_KEY_CHECKS = 2;
    public static final int LOGS_CASCADES = 0x10;
    private static final int FIRST_WITH_EXTRA_DATA = 30;
    private static final int PARTIAL_UPDATE = 39;
    private static final int FIRST_COMPRESSED = 166;

    private final boolean withDiffs;
    private final @Nullable RowImage before;
    private final @Nullable RowImage after;
    private final BitSet presentBefore;
    private final BitSet presentAfter;
    private final Bytes rows;

    public RowsEvent(int code, Bytes body, List<ColumnFormat> fields) {
        boolean insert = isInsert(code);
        boolean delete = isDelete(code);
        withDiffs = code == PARTIAL_UPDATE;
        body.skip(Event.START_BYTES);
        if (isMysqls(code)) {
            body.skip(body.u16() - 2);
        }
        if (body.packed() != fields.size()) {
            throw Bytes.unreadable("a row event and its table map differ in their columns");
        }
        presentBefore = columns(body, fields.size());
        presentAfter = insert || delete ? presentBefore : columns(body, fields.size());
        before = insert ? null : new RowImage(fields);
        after = delete ? null : new RowImage(fields);
        rows = code >= FIRST_COMPRESSED ? Compression.inflate(body) : body;
        // A row of no columns takes no bytes, so such rows cannot even be counted.
        if (presentBefore.isEmpty()) {
            throw Bytes.unreadable(
                    "a row event has no columns, as when a row of defaults is inserted under binlog_row_image MINIMAL");
        }
    }

    public static boolean isInsert(int code) {
        return code == 23 || code == 30 || code == 166;
    }

    public static boolean isDelete(int code) {
        return code == 25 || code == 32 || code == 168;
    }

    /**
     * Whether foreign keys may have changed other rows without an event. MySQL 9.6 says for each event that it logs those,
     * which it does not when it applies what an older server wrote.
     */
    public static boolean hidesCascades(int code, Bytes body) {
        Bytes start = body.rest();
        start.skip(TableMap.ID_BYTES);
        return !isInsert(code) && (start.u16() & (NO_FOREIGN_KEY_CHECKS | (isMysqls(code) ? LOGS_CASCADES : 0))) == 0;
    }

    /** Moves to the next row, if there is one. */
    public boolean next() {
        if (rows.remaining() == 0) {
            return false;
        }
        if (before != null) {
            before.read(rows, presentBefore);
        }
        if (after != null) {
            if (withDiffs) {
                after.readDiffMarks(rows);
            }
            after.read(rows, presentAfter);
        }
        return true;
    }

    /** Null for an insert. */
    public @Nullable RowImage before() {
        return before;
    }

    /** Null for a delete. */
    public @Nullable RowImage after() {
        return after;
    }

    /** MariaDB writes the older form, or its own. */
    private static boolean isMysqls(int code) {
        return code >= FIRST_WITH_EXTRA_DATA && code < FIRST_COMPRESSED;
    }

    /** The bitmap's spare bits may be set. */
    private static BitSet columns(Bytes body, int count) {
        return BitSet.valueOf(body.take((count + 7) / Byte.SIZE)).get(0, count);
    }
}
