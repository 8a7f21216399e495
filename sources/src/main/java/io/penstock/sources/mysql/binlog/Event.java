package io.penstock.sources.mysql.binlog;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.sources.mysql.binlog.value.Bytes;

/**
 * One binlog event.
 *
 * @param endOffset the low 32 bits of where it ends in its file; zero for one that the server made up, or that was compressed
 * @param body without the header and the checksum; good only until the next event is read
 */
public record Event(int code, long seconds, long serverId, long endOffset, int flags, Bytes body) {
    /** As much of a row event's body as gives its table and its flags. */
    public static final int START_BYTES = 8;

    static final int HEADER_BYTES = 19;
    static final int CHECKSUM_BYTES = 4;
    /** A smaller event is read whether or not it is needed. */
    static final int LARGE_BYTES = 1 << 20;

    private static final int SIZE_OFFSET = 9;

    private static final int IGNORABLE = 0x80;

    /** What an event is to us. */
    public enum Kind {
        ROTATE,
        /** The server was shut down in order. */
        STOP,
        FORMAT,
        HEARTBEAT,
        GTID,
        QUERY,
        TABLE_MAP,
        ROWS,
        COMMIT,
        XA_PREPARE,
        COMPRESSED_TRANSACTION,
        INCIDENT,
        /** The event holds no change. */
        OTHER,
        UNKNOWN
    }

    static Event read(Bytes bytes) {
        long seconds = bytes.unsigned(4);
        int code = bytes.u8();
        long serverId = bytes.unsigned(4);
        bytes.skip(4);
        return new Event(code, seconds, serverId, bytes.unsigned(4), bytes.u16(), bytes);
    }

    /** Returns what the header says that the whole event takes. */
    static long sizeOf(Bytes header) {
        Bytes bytes = header.rest();
        bytes.skip(SIZE_OFFSET);
        return bytes.unsigned(4);
    }

    /** An event that is read is held whole, beside its decoded rows. */
    static boolean fits(long bytes) {
        return bytes >= 0 && bytes <= 2 * HeapShare.ROW.bytes();
    }

    static int checkedSize(long bytes) {
        if (!fits(bytes)) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_LOG,
                    "Cannot read the binlog: one event takes over %d MB, more than twice what a row may in this heap. Raise -Xmx in PENSTOCK_JAVA_OPTS, and run again."
                            .formatted(bytes >> 20));
        }
        return (int) bytes;
    }

    /** Returns the same event, with only the start of its body. */
    Event start() {
        return new Event(code, seconds, serverId, endOffset, flags, body.rest().slice(START_BYTES));
    }

    /** Codes from 160 on are MariaDB's. */
    public Kind kind() {
        return switch (code) {
            case 3 -> Kind.STOP;
            case 4 -> Kind.ROTATE;
            case 15 -> Kind.FORMAT;
            case 27, 41 -> Kind.HEARTBEAT;
            case 33, 34, 42, 162 -> Kind.GTID;
            // 18 is LOAD DATA as a statement.
            case 2, 18, 165 -> Kind.QUERY;
            case 19 -> Kind.TABLE_MAP;
            case 23, 24, 25, 30, 31, 32, 39, 166, 167, 168 -> Kind.ROWS;
            case 16 -> Kind.COMMIT;
            case 38 -> Kind.XA_PREPARE;
            case 40 -> Kind.COMPRESSED_TRANSACTION;
            case 26 -> Kind.INCIDENT;
            // These are the context and the file of a statement; a statement's text as a remark; lists of GTIDs; group
            // membership.
            case 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164 -> Kind.OTHER;
            default -> (flags & IGNORABLE) != 0 ? Kind.OTHER : Kind.UNKNOWN;
        };
    }
}
