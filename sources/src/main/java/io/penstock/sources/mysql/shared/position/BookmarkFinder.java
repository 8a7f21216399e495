package io.penstock.sources.mysql.shared.position;

import io.penstock.model.access.Endpoint;
import io.penstock.sources.mysql.binlog.BinlogStream;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.EventReceiver;
import io.penstock.sources.mysql.binlog.GtidEvent;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds where a position lies in the server's files. No query gives both at one moment, or says when a file was made. */
final class BookmarkFinder implements EventReceiver {
    private final FileTracker files;
    private final MysqlPosition position;
    private @Nullable Bookmark found;

    private BookmarkFinder(String server, MysqlPosition position) {
        this.files = new FileTracker(server);
        this.position = position;
    }

    /** Reads from a place that is not after the position, up to the first transaction that is. */
    static Bookmark find(Endpoint source, String server, LogHead.Status earlier, MysqlPosition position)
            throws SQLException {
        BookmarkFinder finder = new BookmarkFinder(server, position);
        try (BinlogStream stream = BinlogStream.open(source)) {
            stream.scan(earlier.file(), earlier.offset(), finder, () -> finder.found != null);
        }
        return Objects.requireNonNullElse(finder.found, finder.files.bookmark());
    }

    @Override
    public boolean needsAllOf(Event start, boolean fits) {
        return false;
    }

    @Override
    public void accept(Event event) {
        Bookmark before = files.bookmark();
        files.follow(event);
        if (event.kind() == Event.Kind.GTID) {
            GtidEvent gtid = GtidEvent.of(event);
            if (!position.contains(files.mark(gtid.origin(), gtid.number(), 0))) {
                found = before;
            }
        }
    }
}
