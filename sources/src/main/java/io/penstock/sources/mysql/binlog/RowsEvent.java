package io.penstock.sources.mysql.binlog;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that one statement inserted, updated or deleted in one table, or some of them. */
public final class RowsEvent {
    private static final int NO_FOREIGN_KEY_CHECKS = 2;
    private static final int FIRST_WITH_EXTRA_DATA = 30;
    private static final int PARTIAL_UPDATE = 39;
    private static final int FIRST_COMPRESSED = 166;

    private final boolean withDiffs;
    private final boolean foreignKeysActed;
    private final @Nullable RowImage before;
    private final @Nullable RowImage after;
    private final BitSet presentBefore;
    private final BitSet presentAfter;
    private final Bytes rows;

    public RowsEvent(int code, Bytes body, List<Field> fields) {
        boolean insert = isInsert(code);
        boolean delete = code == 25 || code == 32 || code == 168;
        withDiffs = code == PARTIAL_UPDATE;
        body.skip(TableMap.ID_BYTES);
        foreignKeysActed = (body.u16() & NO_FOREIGN_KEY_CHECKS) == 0;
        if (code >= FIRST_WITH_EXTRA_DATA && code < FIRST_COMPRESSED) {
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

    /** False if the session had {@code foreign_key_checks} off, in which case nothing cascades. */
    public boolean foreignKeysActed() {
        return foreignKeysActed;
    }

    /** The bitmap's spare bits may be set. */
    private static BitSet columns(Bytes body, int count) {
        return BitSet.valueOf(body.take((count + 7) / Byte.SIZE)).get(0, count);
    }
}
