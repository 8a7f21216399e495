package io.penstock.sources.mysql.log;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.NewNames;
import io.penstock.sources.mysql.binlog.BinlogStream;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.EventReceiver;
import io.penstock.sources.mysql.binlog.QueryEvent;
import io.penstock.sources.mysql.shared.position.BinlogCursor;
import io.penstock.sources.mysql.shared.position.Bookmark;
import io.penstock.sources.mysql.shared.position.LogHead;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.statement.NameTrails;
import java.sql.SQLException;
import java.util.Map;

/** Reads the binlog ahead of its reader for what has become of the tables that the catalog has lost. */
public final class RenamesAhead {
    private RenamesAhead() {}

    /** This finds no rename on another server than the one that was read last, or once that has purged the reader's place. */
    public static NewNames find(Session session, Map<TableName, TableRecord> tables, LogStart start)
            throws SQLException {
        NameTrails trails = new NameTrails(session, tables);
        if (trails.open().isEmpty()) {
            return NewNames.NONE;
        }
        LogHead head = new LogHead(session);
        BinlogCursor from = LogNotes.parse(start.notes()).restart();
        try {
            if (!from.requireReadable(session, head)) {
                return NewNames.NONE;
            }
            scan(session, from.bookmark(), trails);
            return new NewNames(trails.found(), head.now());
        } catch (PenstockException e) {
            if (e.code() == ErrorCode.POSITION_LOST) {
                return NewNames.NONE;
            }
            throw e;
        }
    }

    private static void scan(Session session, Bookmark from, NameTrails trails) {
        try (Charsets charsets = Charsets.direct(session.endpoint());
                BinlogStream stream = BinlogStream.open(session.endpoint())) {
            StatementTexts texts = new StatementTexts(session, charsets);
            EventReceiver statements = new EventReceiver() {
                @Override
                public boolean needsAllOf(Event start, boolean fits) {
                    return start.kind() == Event.Kind.QUERY;
                }

                @Override
                public void accept(Event event) {
                    QueryEvent query = event.kind() == Event.Kind.QUERY ? QueryEvent.of(event) : null;
                    if (query != null && !query.isBegin()) {
                        trails.read(texts.read(query));
                    }
                }
            };
            stream.scan(
                    from.file(), from.offset(), statements, () -> trails.open().isEmpty());
        } catch (SQLException e) {
            throw MysqlLogReader.failure(session, e);
        }
    }
}
