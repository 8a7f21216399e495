package io.penstock.sources.mysql;

import io.penstock.sources.mysql.binlog.Bytes;
import io.penstock.sources.mysql.binlog.Event;

/** Knows where in the server's files the stream is. */
final class FileTracker {
    private static final long LOW_BITS = 0xFFFF_FFFFL;

    private final String server;
    private String file = "";
    private long fileNumber;
    private long fileSeconds;
    private long offset;

    FileTracker(String server) {
        this.server = server;
    }

    /** For every event but those inside a compressed transaction. */
    void follow(Event event) {
        if (event.kind() == Event.Kind.ROTATE) {
            Bytes body = event.body().rest();
            offset = body.unsigned(8);
            String next = body.text(body.remaining());
            fileSeconds = next.equals(file) ? fileSeconds : 0;
            file = next;
            fileNumber = Bookmark.numberOf(next);
            return;
        }
        if (event.kind() == Event.Kind.FORMAT) {
            fileSeconds = event.seconds();
        }
        // One transaction can take a file past 4 GB, where the events' offsets wrap round.
        long advance = (event.endOffset() - offset) & LOW_BITS;
        // A stream that starts within a file is first sent that file's opening events.
        boolean isBehind =
                (event.kind() == Event.Kind.FORMAT || event.kind() == Event.Kind.OTHER) && event.endOffset() < offset;
        if (event.endOffset() != 0 && event.kind() != Event.Kind.HEARTBEAT && !isBehind) {
            offset += advance;
        }
    }

    Bookmark bookmark() {
        return new Bookmark(server, file, offset, fileSeconds);
    }

    Mark mark(String origin, long number, long xa) {
        return new Mark(fileNumber, offset, origin, number, xa);
    }
}
