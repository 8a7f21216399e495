package io.penstock.sources.mysql.binlog;

/**
 * A statement, and how its session read it.
 *
 * @param database the session's default; empty if it had none
 * @param collation the number of one whose character set the text is in; zero if the event does not say
 */
public record QueryEvent(String database, byte[] text, int collation, boolean ansiQuotes, boolean backslashEscapes) {
    private static final int LOAD_DATA = 18;
    private static final int LOAD_DATA_HEADER_BYTES = 13;
    private static final int COMPRESSED = 165;
    private static final long ANSI_QUOTES = 1 << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1 << 20;

    public static QueryEvent of(Event event) {
        Bytes body = event.body();
        // The thread and the duration; then, after the database's length, an error number.
        body.skip(8);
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
        while (status.remaining() > 0 && collation == 0) {
            switch (status.u8()) {
                case 0, 3 -> status.skip(4);
                case 1 -> mode = status.unsigned(8);
                case 4 -> collation = status.u16();
                case 6 -> status.skip(status.u8());
                default -> status.skip(status.remaining());
            }
        }
        return new QueryEvent(
                database,
                text.take(text.remaining()),
                collation,
                (mode & ANSI_QUOTES) != 0,
                (mode & NO_BACKSLASH_ESCAPES) == 0);
    }
}
