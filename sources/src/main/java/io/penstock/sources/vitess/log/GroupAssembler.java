package io.penstock.sources.vitess.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.LoggedRenames;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import io.penstock.sources.mysql.shared.statement.StatementGuard;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import io.penstock.sources.vitess.vstream.StreamEvent;
import io.penstock.sources.vitess.vstream.StreamRequest;
import io.penstock.sources.vitess.vstream.StreamSettings;
import io.penstock.sources.vitess.vstream.WithheldStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns VStream's groups of events into transactions. The position comes after the rows that it covers, and is adopted only
 * when the group ends; so a stream that breaks off between the two gives the whole transaction again.
 */
final class GroupAssembler {
    private final Endpoint source;
    private final String database;
    private final Keyspace keyspace;
    private final List<TablePlan> followed;
    private final CapturedTables captured;
    private final StatementGuard guard;
    private final Charsets charsets;
    private final ShardWatch watch;
    private final UnnamedColumns unnamed;
    private final Set<TableName> watchedParents;
    // By shard and table. Each FIELD event replaces what we knew.
    private final Map<String, StreamTable> tables = new HashMap<>();
    private Map<String, String> vgtid = Map.of();
    private Set<String> shards;
    private VitessPosition position;
    private @Nullable StreamEvent closingVgtid;
    private long changes;
    private long events;

    GroupAssembler(
            Session catalog,
            Scope scope,
            CapturedTables captured,
            Keyspace keyspace,
            ShardWatch watch,
            VitessPosition position,
            StreamNotes notes)
            throws SQLException {
        this.source = catalog.endpoint();
        this.database = MysqlCatalog.database(catalog);
        this.keyspace = keyspace;
        this.followed = scope.tables();
        this.captured = captured;
        this.guard = new StatementGuard(catalog, captured);
        this.charsets = keyspace.charsets();
        this.watch = watch;
        this.watchedParents = parents();
        this.position = position;
        this.shards = new TreeSet<>(notes.shards());
        keyspace.requireKeysUniqueAcross(shards, followed);
        this.unnamed = new UnnamedColumns(
                keyspace,
                notes.unnamed().stream()
                        .filter(entry -> scope.tables().stream().anyMatch(entry::isOf))
                        .toList());
    }

    /** Between groups: the request for a stream from here on. */
    StreamRequest request(Scope scope, int tabletType, int vitessVersion) {
        tables.clear();
        Map<String, String> rules = new TreeMap<>();
        watchedParents.forEach(parent -> rules.put(parent.name(), StreamTable.wholeRule(parent)));
        scope.tables().stream()
                .map(table -> requireNonNull(captured.plan(table.name().qualified(database))))
                .forEach(table -> rules.put(
                        table.name().name(),
                        StreamTable.rule(table, captured, table.name().qualified(database), vitessVersion, unnamed)));
        return new StreamRequest(
                source.database(),
                tabletType,
                shards.stream().collect(Collectors.toMap(shard -> shard, position::on)),
                rules);
    }

    /** Whether the stream should be opened anew, with rules that name the new columns. */
    boolean wantsNewRules() {
        return events == 0 && unnamed.settle(position);
    }

    StreamNotes notes() {
        return new StreamNotes(source.database(), List.copyOf(shards), captured.cascades(), unnamed.entries());
    }

    /** Between groups, lets the time move on as far as every shard is known to have been read. */
    void idle(LogReader.Listener listener) {
        if (events == 0 && watch.look(position, shards)) {
            listener.commit(new Transaction(VitessPosition.NONE.mark(), watch.currentAsOfMillis(), 0, 0));
        }
    }

    void accept(StreamEvent event, LogReader.Listener listener) {
        events += event.type == StreamEvent.Type.HEARTBEAT ? 0 : 1;
        switch (event.type) {
            case FIELD ->
                tables.put(
                        event.shard + " " + event.table,
                        new StreamTable(
                                event,
                                new TableName(
                                        database,
                                        event.table.substring(source.database().length() + 1)),
                                captured,
                                charsets,
                                unnamed));
            case ROW -> changes += tableOf(event).deliver(event, listener);
            case VGTID -> closingVgtid = event;
            case DDL -> {
                define(new LoggedStatement(Tokens.of(event.statement), database), listener);
                end(event, listener);
            }
            case WITHHELD -> {
                String shard = closingVgtid == null ? event.shard : closingVgtid.shard;
                WithheldStatement.after(new StreamSettings(source), shard, position.on(shard))
                        .ifPresent(text -> define(new LoggedStatement(Tokens.of(text), database), listener));
                end(event, listener);
            }
            case COMMIT -> end(event, listener);
            case STATEMENT -> throw StatementGuard.unlogged("a change on the shard " + event.shard);
            case HEARTBEAT, OTHER -> {}
        }
    }

    private StreamTable tableOf(StreamEvent rows) {
        StreamTable table = tables.get(rows.shard + " " + rows.table);
        if (table == null) {
            throw StreamEvent.unreadable("rows came before the description of their table");
        }
        return table;
    }

    private void define(LoggedStatement statement, LogReader.Listener listener) {
        statement.truncated().map(captured::plan).ifPresent(table -> {
            // By the statement's own VGTID, since a keyspace can be split while it is read.
            if (closingVgtid == null || closingVgtid.gtids.size() > 1) {
                throw new PenstockException(
                                ErrorCode.SHARDED_TRUNCATE,
                                "Cannot go on with %s: it was truncated, which each shard does at its own time and to its own rows. %s"
                                        .formatted(table.name(), SchemaChange.remedy(table.name())))
                        .outdating(table.name(), "it was truncated, a shard at a time");
            }
            listener.truncate(table);
        });
        if (guard.check(statement, (before, after) -> reshape(before, after, listener))) {
            requireSameParents();
        }
        // Each shard logs the same statement, which must count once.
        if (closingVgtid != null && closingVgtid.shard.equals(Collections.min(closingVgtid.gtids.keySet()))) {
            LoggedRenames.passOn(statement, captured, listener);
        }
    }

    /** The first shard's DDL does it for all. */
    private void reshape(TablePlan before, TablePlan table, LogReader.Listener listener) {
        if (!table.source()
                .columns()
                .subList(0, before.source().columns().size())
                .equals(before.source().columns())) {
            throw StreamTable.notLast(table);
        }
        if (!StreamTable.takesAll(before)) {
            table.output().columns().stream()
                    .skip(before.output().columns().size())
                    .forEach(column -> unnamed.add(table, column));
        }
        listener.reshape(table);
        // A character set comes from the catalog, and is right only if the stream gets to the present without other
        // DDL.
        if (table.source().columns().stream()
                .skip(before.source().columns().size())
                .anyMatch(column -> column.collation() != null)) {
            listener.raiseHorizon(keyspace.now());
        }
        tables.replaceAll((key, known) -> known.isOf(table) ? known.readAnew(unnamed) : known);
    }

    /** Rules are fixed for the life of a call. */
    private void requireSameParents() {
        if (!watchedParents.containsAll(parents())) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot go on with this stream of %s: another table now cascades to a captured one. Run again."
                            .formatted(source));
        }
    }

    private void end(StreamEvent closing, LogReader.Listener listener) {
        StreamEvent moved = closingVgtid;
        if (moved == null || !moved.gtids.containsKey(moved.shard)) {
            if (changes > 0 || closing.type == StreamEvent.Type.DDL) {
                throw StreamEvent.unreadable("a transaction ended without its position");
            }
            events = 0;
            return;
        }
        if (!shards.equals(moved.gtids.keySet())) {
            keyspace.requireKeysUniqueAcross(moved.gtids.keySet(), followed);
        }
        VitessPosition own = positionOf(moved, moved.shard::equals);
        // After a reshard, the new shards' starting points. They are no part of this transaction, and a replay may
        // bring them with another.
        VitessPosition others = positionOf(
                moved,
                shard -> !shard.equals(moved.shard)
                        && !requireNonNull(moved.gtids.get(shard)).equals(vgtid.get(shard)));
        watch.advanced(moved.shard, own.on(moved.shard), TimeUnit.SECONDS.toMillis(closing.seconds));
        position = position.union(own).union(others);
        vgtid = moved.gtids;
        shards = moved.gtids.keySet();
        captured.passed(position);
        listener.commit(new Transaction(
                own.mark(),
                Math.max(TimeUnit.SECONDS.toMillis(closing.seconds), watch.currentAsOfMillis()),
                changes,
                events,
                watch.currentAsOfMillis()));
        if (!others.byShard().isEmpty()) {
            listener.commit(new Transaction(others.mark(), watch.currentAsOfMillis(), 0, 0));
        }
        closingVgtid = null;
        changes = 0;
        events = 0;
    }

    private static VitessPosition positionOf(StreamEvent vgtid, Predicate<String> wanted) {
        SortedMap<String, GtidSet> byShard = new TreeMap<>();
        vgtid.gtids.forEach((shard, text) -> {
            if (!text.startsWith(StreamRequest.GTID_PREFIX)) {
                throw StreamEvent.unreadable(
                        "the position of the shard %s is no set of MySQL's GTIDs".formatted(shard));
            } else if (wanted.test(shard)) {
                byShard.put(shard, GtidSet.parse(text.substring(StreamRequest.GTID_PREFIX.length())));
            }
        });
        return new VitessPosition(byShard);
    }

    private Set<TableName> parents() {
        return captured.cascades().stream().map(Cascade::parent).collect(Collectors.toSet());
    }
}
