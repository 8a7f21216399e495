package io.penstock.sources.mysql.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.binlog.BinlogStream;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.EventReceiver;
import io.penstock.sources.mysql.binlog.GtidEvent;
import io.penstock.sources.mysql.binlog.QueryEvent;
import io.penstock.sources.mysql.shared.alter.Unproven;
import io.penstock.sources.mysql.shared.position.Bookmark;
import io.penstock.sources.mysql.shared.position.FileTracker;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.DdlAhead;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The DDL between the reader and the end of the binlog. The catalog is as new as that end, so what it says holds for the
 * reader's place only if no such DDL has changed it. This is read on a connection of its own, and only when it is asked for.
 */
final class LogAhead implements DdlAhead {
    private static final int MAX_TABLES = 10_000;
    private static final int MAX_DEFINITIONS = 20_000;

    /** A statement that ends at that place in the log, and at that time. */
    private record Sighting(MysqlPosition.InFile place, long seconds) {}

    private record Definition(MysqlPosition.InFile place, long table, LoggedStatement statement) {}

    private final Session session;
    private final FileTracker reader;
    private final StatementTexts texts;
    private final CapturedTables captured;
    private final MysqlPosition delivered;
    private final Deque<Definition> definitions = new ArrayDeque<>();
    // Each of these keeps the last statement of its kind.
    private final Map<TableName, Sighting> named = new HashMap<>();
    private final Map<TableName, Sighting> redefined = new HashMap<>();
    private @Nullable Sighting unlistedDrop;
    private @Nullable Sighting unkeptDefinition;
    private @Nullable FileTracker scanned;

    /** @param delivered the plans already have the DDL within this, though the reader may be before it */
    LogAhead(
            Session session,
            FileTracker reader,
            StatementTexts texts,
            CapturedTables captured,
            MysqlPosition delivered) {
        this.delivered = delivered;
        this.session = session;
        this.reader = reader;
        this.texts = texts;
        this.captured = captured;
    }

    @Override
    public List<LoggedStatement> about(TablePlan table) {
        definitions.removeIf(definition -> reader.place().contains(definition.place()));
        readToEnd();
        if (isAhead(unkeptDefinition)) {
            throw new Unproven(
                    "it was altered, and the log is behind by over %d statements of DDL".formatted(MAX_DEFINITIONS));
        }
        return definitions.stream()
                .filter(definition -> definition.table() == table.id())
                .map(Definition::statement)
                .toList();
    }

    void readToEnd() {
        readUntil(() -> false);
    }

    /** Reading goes on from where it stopped before, so no part of the log is read twice. */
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

    /** Returns when the last statement ends that truncates, alters or drops the captured table; zero if there is none. */
    long lastNamedSeconds(TableName table) {
        Sighting last = named.get(captured.fold(table));
        return last != null && isAhead(last) ? last.seconds() : 0;
    }

    /** Returns whether the table can have been a view, or have had a trigger, that the catalog no longer shows. */
    boolean hidesThePastOf(TableName table) {
        return isAhead(redefined.get(captured.fold(table))) || isAhead(unlistedDrop);
    }

    private boolean isAhead(@Nullable Sighting sighting) {
        return sighting != null && !reader.place().contains(sighting.place());
    }

    private void note(LoggedStatement statement, Sighting sighting, boolean isNew) {
        for (TableName table : captured.namedBy(statement)) {
            named.put(captured.fold(table), sighting);
            if (definitions.size() == MAX_DEFINITIONS) {
                unkeptDefinition = sighting;
            } else if (isNew && statement.isDefinition()) {
                definitions.add(new Definition(
                        sighting.place(), requireNonNull(captured.plan(table)).id(), statement));
            }
        }
        if (statement.dropsTriggerViewOrDatabase()) {
            unlistedDrop = sighting;
        }
        if (statement.isDefinition() && !statement.keepsRows()) {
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
        private @Nullable GtidEvent gtid;
        private boolean done;

        Scan(FileTracker files, BooleanSupplier enough) {
            this.files = files;
            this.enough = enough;
        }

        @Override
        public boolean needsAllOf(Event start, boolean fits) {
            return start.kind() == Event.Kind.QUERY || start.kind() == Event.Kind.GTID;
        }

        @Override
        public void accept(Event event) {
            files.follow(event);
            gtid = event.kind() == Event.Kind.GTID ? GtidEvent.of(event) : gtid;
            QueryEvent query = event.kind() == Event.Kind.QUERY ? QueryEvent.of(event) : null;
            if (query != null && !query.isBegin()) {
                boolean isNew = gtid == null || !delivered.contains(files.mark(gtid.origin(), gtid.number(), 0));
                note(texts.read(query), new Sighting(files.place(), query.endSeconds()), isNew);
                done = enough.getAsBoolean();
            }
        }
    }
}
