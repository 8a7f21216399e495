package io.penstock.sources.vitess.log;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.alter.Unproven;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import io.penstock.sources.vitess.vstream.StreamEvent;
import io.penstock.sources.vitess.vstream.StreamRequest;
import io.penstock.sources.vitess.vstream.StreamSettings;
import io.penstock.sources.vitess.vstream.VStream;
import io.penstock.sources.vitess.vstream.WithheldStatement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The DDL between the reader and the end of one shard's log. It is read by a call without rules, which carries no row, and only when it is asked for. */
final class ShardDdl {
    private static final int MAX_DEFINITIONS = 20_000;

    /** @param end the shard's position just after it */
    private record Definition(GtidSet end, LoggedStatement statement) {}

    private final StreamSettings settings;
    private final String shard;
    private final String database;
    private final CapturedTables captured;
    private final Deque<Definition> definitions = new ArrayDeque<>();
    private GtidSet scanned = GtidSet.EMPTY;

    ShardDdl(StreamSettings settings, String shard, String database, CapturedTables captured) {
        this.settings = settings;
        this.shard = shard;
        this.database = database;
        this.captured = captured;
    }

    /** Reading goes on from where it stopped before, so no part of the log is read twice. */
    List<LoggedStatement> about(TablePlan table, GtidSet reader, GtidSet end) {
        definitions.removeIf(definition -> reader.contains(definition.end()));
        scanned = scanned.union(reader);
        if (!scanned.contains(end)) {
            scanned = scan(settings, shard, scanned, end, this::note);
        }
        return definitions.stream()
                .map(Definition::statement)
                .filter(statement -> captured.namedBy(statement).stream()
                        .map(captured::plan)
                        .anyMatch(plan -> plan != null && plan.id() == table.id()))
                .toList();
    }

    /** Gives each statement with the shard's position just after it. Returns how far it has read. */
    static GtidSet scan(
            StreamSettings settings, String shard, GtidSet from, GtidSet end, BiConsumer<String, GtidSet> statements) {
        GtidSet scanned = from;
        StreamRequest request = new StreamRequest(
                settings.endpoint().database(), settings.tabletType(), Map.of(shard, scanned), Map.of());
        Deadline deadline = Deadline.after(settings.stallTimeout());
        GtidSet next = scanned;
        try (VStream stream = new VStream(settings, request)) {
            while (!scanned.contains(end)) {
                if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                    throw new PenstockException(
                            ErrorCode.UNREACHABLE,
                            "Cannot read the stream of %s: the shard %s has stopped short of its own position. Check its tablets."
                                    .formatted(settings.endpoint(), shard));
                }
                for (StreamEvent event : stream.next()) {
                    if (event.type == StreamEvent.Type.VGTID) {
                        next = positionIn(event, shard);
                        deadline = Deadline.after(settings.stallTimeout());
                    } else if (event.type == StreamEvent.Type.DDL) {
                        statements.accept(event.statement, next);
                        scanned = next;
                    } else if (event.type == StreamEvent.Type.WITHHELD) {
                        statements.accept(
                                WithheldStatement.after(settings, shard, scanned)
                                        .orElse(""),
                                next);
                        scanned = next;
                    } else if (event.type == StreamEvent.Type.COMMIT) {
                        scanned = next;
                    }
                }
            }
        }
        return scanned;
    }

    private static GtidSet positionIn(StreamEvent vgtid, String shard) {
        if (!vgtid.gtids.containsKey(shard)) {
            throw new Unproven("it was altered around the time of a reshard");
        }
        return vgtid.positionOf(shard);
    }

    private void note(String text, GtidSet end) {
        LoggedStatement statement = new LoggedStatement(text, database);
        if (statement.isDefinition() && !captured.namedBy(statement).isEmpty()) {
            if (definitions.size() == MAX_DEFINITIONS) {
                throw new Unproven("it was altered, and the stream is behind by over %d statements of DDL"
                        .formatted(MAX_DEFINITIONS));
            }
            definitions.add(new Definition(end, statement));
        }
    }
}
