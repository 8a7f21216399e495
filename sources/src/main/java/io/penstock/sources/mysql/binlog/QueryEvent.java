package io.penstock.sources.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.sources.mysql.binlog.value.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement, and how its session read it.
 *
 * @param database the session's default; empty if it had none
 * @param collation the number of one whose character set the text is in; zero if the event does not say
 * @param stringCollation the same for the one that its strings were converted to
 * @param timeZone empty unless the statement has used it
 * @param explicitTimestamps false if the event does not say that explicit_defaults_for_timestamp was on
 * @param endSeconds when it ended on this server, or began by its session's clock if that is later
 * @param mayBeTemporary whether one of its tables may be a temporary one, which hides a real one of the same name
 * @param accessedDatabases those of all the tables that it used, also through triggers, views and functions; null if the
 *     event does not say
 */
public record QueryEvent(
        String database,
        byte[] text,
        int collation,
        int stringCollation,
        long sqlMode,
        String timeZone,
        boolean explicitTimestamps,
        long endSeconds,
        boolean mayBeTemporary,
        @Nullable List<String> accessedDatabases) {
    private static final byte[] BEGIN = "BEGIN".getBytes(UTF_8);
    private static final int THREAD_SPECIFIC = 4;
    private static final int TOO_MANY_DATABASES = 254;
    private static final int LOAD_DATA = 18;
    private static final int LOAD_DATA_HEADER_BYTES = 13;
    private static final int COMPRESSED = 165;
    private static final long ANSI_QUOTES = 1 << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1 << 20;
    private static final long STRICT = 1 << 21 | 1 << 22;
    private static final long MARIADB_EMPTY_STRING_IS_NULL = 1L << 32;
    private static final long MARIADB_EXPLICIT_TIMESTAMPS = 1 << 24;

    public static QueryEvent of(Event event) {
        Bytes body = event.body();
        // The thread comes before the duration, and an error number after the database's length.
        body.skip(4);
        long endSeconds = event.seconds() + Math.max(0, body.signed(4));
        int databaseLength = body.u8();
        body.skip(2);
        int statusLength = body.u16();
        body.skip(event.code() == LOAD_DATA ? LOAD_DATA_HEADER_BYTES : 0);
        Bytes status = body.slice(statusLength);
        String database = body.text(databaseLength);
        body.skip(1);
        Bytes text = event.code() == COMPRESSED ? Compression.inflate(body) : body;

        // Every server writes these few first, so the rest need not be known.
        long mode = 0;
        int collation = 0;
        int stringCollation = 0;
        String timeZone = "";
        boolean explicitTimestamps = false;
        List<String> accessed = null;
        while (status.remaining() > 0) {
            switch (status.u8()) {
                case 0 -> explicitTimestamps = (status.unsigned(4) & MARIADB_EXPLICIT_TIMESTAMPS) != 0;
                case 3, 10 -> status.skip(4);
                case 1 -> mode = status.unsigned(8);
                case 4 -> {
                    collation = status.u16();
                    stringCollation = status.u16();
                    status.skip(2);
                }
                case 5 -> timeZone = status.text(status.u8());
                case 6 -> status.skip(status.u8());
                case 7, 8 -> status.skip(2);
                case 9 -> status.skip(8);
                case 11 -> {
                    status.skip(status.u8());
                    status.skip(status.u8());
                }
                case 12 -> accessed = databases(status);
                case 13 -> status.skip(3);
                case 16 -> explicitTimestamps = status.u8() != 0;
                default -> status.skip(status.remaining());
            }
        }
        return new QueryEvent(
                database,
                text.take(text.remaining()),
                collation,
                stringCollation,
                mode,
                timeZone,
                explicitTimestamps,
                endSeconds,
                (event.flags() & THREAD_SPECIFIC) != 0,
                accessed);
    }

    public boolean ansiQuotes() {
        return (sqlMode & ANSI_QUOTES) != 0;
    }

    public boolean backslashEscapes() {
        return (sqlMode & NO_BACKSLASH_ESCAPES) == 0;
    }

    public boolean isStrict() {
        return (sqlMode & STRICT) != 0;
    }

    /** On MySQL the bit of MariaDB's EMPTY_STRING_IS_NULL stands for a mode that is as rare. */
    public boolean mayTakeEmptyStringsForNull() {
        return (sqlMode & MARIADB_EMPTY_STRING_IS_NULL) != 0;
    }

    /** Returns whether the statement only opens a transaction, as most do. */
    public boolean isBegin() {
        return Arrays.equals(text, BEGIN);
    }

    /** The field has a count, and then names that each end in a zero. */
    private static @Nullable List<String> databases(Bytes status) {
        int count = status.u8();
        List<String> names = new ArrayList<>();
        while (count != TOO_MANY_DATABASES && names.size() < count) {
            int length = 0;
            for (Bytes name = status.rest(); name.u8() != 0; ) {
                length++;
            }
            names.add(status.text(length));
            status.skip(1);
        }
        return names.isEmpty() ? null : names;
    }
}
