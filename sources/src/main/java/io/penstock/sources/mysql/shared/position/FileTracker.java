package io.penstock.sources.mysql.shared.position;

import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.value.Bytes;

/** Knows where in the server's files the stream is. */
public final class FileTracker {
    private static final long LOW_BITS = 0xFFFF_FFFFL;

    private final String server;
    private String file = "";
    private long fileNumber;
    private long fileSeconds;
    private long offset;
    private boolean stopped;

    public FileTracker(String server) {
        this.server = server;
    }

    public FileTracker(Bookmark start) {
        this(start.server());
        this.file = start.file();
        this.fileNumber = Bookmark.numberOf(file);
        this.offset = start.offset();
    }

    /**
     * Returns whether the event, which has not been followed yet, shows that the server died while it wrote the present file. A file
     * that was closed ends in a stop, or in a rotation that the server did not have to make up.
     */
    public boolean endsInCrash(Event next) {
        if (next.kind() != Event.Kind.ROTATE || next.seconds() != 0 || file.isEmpty() || stopped) {
            return false;
        }
        Bytes body = next.body().rest();
        body.skip(8);
        return !body.text(body.remaining()).equals(file);
    }

    public void follow(Event event) {
        stopped = event.kind() == Event.Kind.STOP || (stopped && event.kind() == Event.Kind.HEARTBEAT);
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

    public Bookmark bookmark() {
        return new Bookmark(server, file, offset, fileSeconds);
    }

    public MysqlPosition.InFile place() {
        return new MysqlPosition.InFile(server, fileNumber, offset);
    }

    public TransactionMark mark(String origin, long number, long xa) {
        return new TransactionMark(fileNumber, offset, origin, number, xa);
    }
}
