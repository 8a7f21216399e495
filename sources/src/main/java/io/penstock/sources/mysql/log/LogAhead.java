package io.penstock.sources.mysql.log;

import io.penstock.dialects.Session;
import io.penstock.model.table.TableName;
import io.penstock.sources.mysql.binlog.BinlogStream;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.EventReceiver;
import io.penstock.sources.mysql.binlog.QueryEvent;
import io.penstock.sources.mysql.shared.position.Bookmark;
import io.penstock.sources.mysql.shared.position.FileTracker;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The DDL between the reader and the end of the binlog. The catalog is as new as that end, so what it says holds for the
 * reader's place only if no such DDL has changed it. This is read on a connection of its own, and only when it is asked for.
 */
final class LogAhead {
    private static final int MAX_TABLES = 10_000;

    /** A statement that ends at that place in the log, and at that time. */
    private record Sighting(MysqlPosition.InFile place, long seconds) {}

    private final Session session;
    private final FileTracker reader;
    private final StatementTexts texts;
    private final CapturedTables captured;
    // Each of these keeps the last statement of its kind.
    private final Map<TableName, Sighting> named = new HashMap<>();
    private final Map<TableName, Sighting> redefined = new HashMap<>();
    private @Nullable Sighting unlistedDrop;
    private @Nullable FileTracker scanned;

    LogAhead(Session session, FileTracker reader, StatementTexts texts, CapturedTables captured) {
        this.session = session;
        this.reader = reader;
        this.texts = texts;
        this.captured = captured;
    }

    void readToEnd() {
        readUntil(() -> false);
    }

    /** It goes on from where it stopped before, so no part of the log is read twice. */
    void readUntil(BooleanSupplier enough) {
        Bookmark from = (scanned == null || reader.place().contains(scanned.place()) ? reader : scanned).bookmark();
        FileTracker files = new FileTracker(from.server());
        Scan scan = new Scan(files, enough);
        try (BinlogStream stream = BinlogStream.open(session.endpoint())) {
            stream.scan(from.file(), from.offset(), scan, () -> scan.done);
        } catch (SQLException e) {
            throw MysqlLogReader.failure(session, e);
        }
        scanned = files;
    }

    /** When the last statement ends that truncates, alters or drops the captured table; zero if there is none. */
    long lastNamedSeconds(TableName table) {
        Sighting last = named.get(captured.fold(table));
        return last != null && isAhead(last) ? last.seconds() : 0;
    }

    /** Whether DDL replaces the table, or changes its columns. */
    boolean redefines(TableName table) {
        return isAhead(redefined.get(captured.fold(table)));
    }

    /** Whether the table can have been a view, or have had a trigger, that the catalog no longer shows. */
    boolean hidesThePastOf(TableName table) {
        return redefines(table) || isAhead(unlistedDrop);
    }

    private boolean isAhead(@Nullable Sighting sighting) {
        return sighting != null && !reader.place().contains(sighting.place());
    }

    private void note(LoggedStatement statement, Sighting sighting) {
        for (TableName table : captured.namedBy(statement)) {
            named.put(captured.fold(table), sighting);
        }
        if (statement.dropsTriggerViewOrDatabase()) {
            unlistedDrop = sighting;
        }
        if (statement.isDefinition() && !statement.isHarmless("")) {
            statement.defined().forEach(table -> redefined.put(captured.fold(table), sighting));
        }
        if (redefined.size() > MAX_TABLES + named.size()) {
            redefined.keySet().retainAll(named.keySet());
            unlistedDrop = sighting;
        }
    }

    private final class Scan implements EventReceiver {
        private final FileTracker files;
        private final BooleanSupplier enough;
        private boolean done;

        Scan(FileTracker files, BooleanSupplier enough) {
            this.files = files;
            this.enough = enough;
        }

        @Override
        public boolean needsAllOf(Event start, boolean fits) {
            return start.kind() == Event.Kind.QUERY;
        }

        @Override
        public void accept(Event event) {
            files.follow(event);
            QueryEvent query = event.kind() == Event.Kind.QUERY ? QueryEvent.of(event) : null;
            if (query != null && !query.isBegin()) {
                note(texts.read(query), new Sighting(files.place(), query.endSeconds()));
                done = enough.getAsBoolean();
            }
        }
    }
}
