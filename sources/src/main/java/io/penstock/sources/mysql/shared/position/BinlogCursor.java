package io.penstock.sources.mysql.shared.position;

import io.penstock.dialects.Session;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.PenstockException;
import java.sql.SQLException;
import java.util.List;

/** A point between two transactions from which the binlog can be read again. */
public record BinlogCursor(MysqlPosition position, Bookmark bookmark) {
    /**
     * Refuses a server that cannot go on from here, and says how it can.
     *
     * @return true if by the bookmark; false if by GTID, as on a promoted replica or after the bookmark's file was purged
     */
    public boolean requireReadable(Session session, LogHead head) throws SQLException {
        Endpoint source = session.endpoint();
        requireKnown(session, head, position);
        boolean sameServer = bookmark.server().equals(head.server());
        List<LogHead.File> files = head.files();
        if (sameServer
                && files.stream()
                        .anyMatch(file -> file.name().equals(bookmark.file()) && file.bytes() >= bookmark.offset())) {
            return true;
        }
        if (position instanceof MysqlPosition.Gtids done) {
            if (done.set().isEmpty() && !sameServer) {
                throw MysqlPosition.lost(source, "it is another server than the one that was copied");
            } else if (new BinlogRetention(session).hasPurgedBeyond(done.set())) {
                throw MysqlPosition.lost(source, "transactions that were not read yet have been purged");
            }
        }
        if (bookmark.file().isEmpty() || !sameServer) {
            return false;
        } else if (Bookmark.numberOf(files.get(0).name()) <= Bookmark.numberOf(bookmark.file())) {
            throw rewritten(source);
        } else if (position instanceof MysqlPosition.InFile) {
            throw MysqlPosition.lost(
                    source, "the file %s, which was being read, has been purged".formatted(bookmark.file()));
        }
        return false;
    }

    /** Refuses a position that is not in this server's history. */
    public static void requireKnown(Session session, LogHead head, MysqlPosition position) throws SQLException {
        MysqlPosition now = head.now();
        if (!now.getClass().equals(position.getClass())) {
            throw MysqlPosition.lost(
                    session.endpoint(), "it is another kind of server, or its gtid_mode has changed since the copy");
        } else if (!now.contains(position)) {
            throw MysqlPosition.lost(
                    session.endpoint(),
                    "it lacks transactions that were read already, so it is another server, a replica that is behind, or was restored (Penstock is at %s, and the server at %s)"
                            .formatted(position.text(), now.text()));
        }
    }

    public PenstockException rewritten(Endpoint source) {
        return MysqlPosition.lost(
                source,
                "its file %s is not the one that was being read, so the server was reset, restored or replaced"
                        .formatted(bookmark.file()));
    }
}
