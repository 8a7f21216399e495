package io.penstock.sources.mysql.binlog;

import static java.util.Objects.requireNonNull;

import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** The rows that one statement inserted, updated or deleted in one table, or some of them. */
public final class RowsEvent {
    public static final int NO_FOREIGN_KEY_CHECKS = 2;
    public static final int LOGS_CASCADES = 0x10;
    private static final int FIRST_WITH_EXTRA_DATA = 30;
    private static final int PARTIAL_UPDATE = 39;
    private static final int FIRST_COMPRESSED = 166;

    private static final int FIRST_PLAIN = 23;
    /** A size that is more than all that can come ahead of the rows. */
    private static final int MAX_HEAD_BYTES = 128 * 1024;

    private final Images images;
    private final @Nullable RowImage before;
    private final @Nullable RowImage after;
    private final Bytes rows;

    /** The columns of each row's two images; null for an image that the rows lack. */
    record Images(@Nullable BitSet before, @Nullable BitSet after, boolean withDiffs) {
        /** Moves to the first row. */
        static Images read(int code, Bytes body, int count) {
            body.skip(Event.START_BYTES);
            if (isMysqls(code)) {
                body.skip(body.u16() - 2);
            }
            if (body.packed() != count) {
                throw Bytes.unreadable("a row event and its table map differ in their columns");
            }
            BitSet first = columns(body, count);
            // A row of no columns takes no bytes, so such rows cannot even be counted.
            if (first.isEmpty()) {
                throw Bytes.unreadable(
                        "a row event has no columns, as when a row of defaults is inserted under binlog_row_image MINIMAL");
            }
            return isInsert(code)
                    ? new Images(null, first, false)
                    : new Images(first, isDelete(code) ? null : columns(body, count), code == PARTIAL_UPDATE);
        }
    }

    public RowsEvent(int code, Bytes body, List<ColumnFormat> fields) {
        images = Images.read(code, body, fields.size());
        before = images.before() == null ? null : new RowImage(fields);
        after = images.after() == null ? null : new RowImage(fields);
        rows = code >= FIRST_COMPRESSED ? Compression.inflateRows(body, images, fields) : body;
    }

    /** Reads the event's whole body from the stream. The result is not compressed. */
    public static Event withoutLargeValues(Event start, InputStream body, List<ColumnFormat> fields)
            throws IOException {
        PushbackInputStream rows = new PushbackInputStream(body, MAX_HEAD_BYTES);
        byte[] head = rows.readNBytes(MAX_HEAD_BYTES);
        Bytes rest = new Bytes(head, 0, head.length);
        Images images = Images.read(start.code(), rest, fields.size());
        byte[] first = Arrays.copyOf(head, rest.position());
        boolean compressed = start.code() >= FIRST_COMPRESSED;
        if (compressed) {
            Compression.readPlainSize(rest);
        }
        rows.unread(head, rest.position(), rest.remaining());
        byte[] kept = OversizedRows.read(first, compressed ? new InflaterInputStream(rows) : rows, images, fields);
        int code = compressed ? start.code() - FIRST_COMPRESSED + FIRST_PLAIN : start.code();
        return new Event(
                code,
                start.seconds(),
                start.serverId(),
                start.endOffset(),
                start.flags(),
                new Bytes(kept, 0, kept.length));
    }

    public static boolean isInsert(int code) {
        return code == 23 || code == 30 || code == 166;
    }

    public static boolean isDelete(int code) {
        return code == 25 || code == 32 || code == 168;
    }

    /**
     * Returns whether foreign keys may have changed other rows without an event. MySQL 9.6 says for each event that it logs those,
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
            before.read(rows, requireNonNull(images.before()));
        }
        if (after != null) {
            if (images.withDiffs()) {
                after.readDiffMarks(rows);
            }
            after.read(rows, requireNonNull(images.after()));
        }
        return true;
    }

    /** Returns null for an insert. */
    public @Nullable RowImage before() {
        return before;
    }

    /** Returns null for a delete. */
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
