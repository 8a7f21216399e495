package io.penstock.sources.vitess.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Transaction;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.CatalogProof;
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
    private final CapturedTables captured;
    private final StatementGuard guard;
    private final Charsets charsets;
    private final ShardWatch watch;
    private final ShardColumns columns;
    private final StreamRules rules;
    private final Set<TableName> watchedParents;
    // These go by shard and table. Each FIELD event replaces what we knew.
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
        this.captured = captured;
        this.guard = new StatementGuard(catalog, captured);
        this.charsets = keyspace.charsets();
        this.watch = watch;
        this.watchedParents = parents();
        this.position = position;
        this.shards = new TreeSet<>(notes.shards());
        keyspace.requireKeysUniqueAcross(shards, captured.plans());
        this.columns = new ShardColumns(
                keyspace,
                database,
                captured,
                this::placeOn,
                notes.rollouts().stream()
                        .filter(rollout -> scope.has(rollout.table()))
                        .toList());
        this.rules = new StreamRules(columns, keyspace.majorVersion(), watchedParents);
        // One shard speaks for all until a change is under way, or a tablet refuses the rule.
        scope.tables()
                .forEach(table ->
                        rules.revise(table, columns.isOwed(table) ? shards : List.of(Collections.min(shards))));
    }

    /** Returns the request for a stream from here on. It is asked between groups. */
    StreamRequest request(int tabletType) {
        tables.clear();
        return new StreamRequest(
                source.database(),
                tabletType,
                shards.stream().collect(Collectors.toMap(shard -> shard, position::on)),
                rules.forNewCall());
    }

    boolean isBetweenGroups() {
        return events == 0;
    }

    /** Returns whether the stream should be opened anew, with rules that name other columns. */
    boolean wantsNewRules() {
        return events == 0 && rules.areOutdated();
    }

    /** Revises the rules after a tablet has failed the call, which can overtake the DDL that took a name from a rule. */
    void reviseRules(List<TablePlan> failed) {
        if (events == 0) {
            failed.forEach(table ->
                    rules.revise(requireNonNull(captured.plan(table.name().qualified(database))), shards));
        }
    }

    StreamNotes notes() {
        return new StreamNotes(source.database(), List.copyOf(shards), captured.cascades(), columns.rollouts());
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
            case FIELD -> tables.put(event.shard + " " + event.table, describe(event));
            case ROW -> changes += tableOf(event).deliver(event, listener);
            case VGTID -> closingVgtid = event;
            case DDL -> {
                define(shardOf(event), new LoggedStatement(event.statement, database), listener);
                end(event, listener);
            }
            case WITHHELD -> {
                String shard = shardOf(event);
                WithheldStatement.after(new StreamSettings(source), shard, position.on(shard))
                        .ifPresent(text -> define(shard, new LoggedStatement(text, database), listener));
                end(event, listener);
            }
            case COMMIT -> end(event, listener);
            case STATEMENT -> throw StatementGuard.unlogged("a change on the shard " + event.shard);
            case HEARTBEAT, OTHER -> {}
        }
    }

    private String shardOf(StreamEvent closing) {
        return closingVgtid == null ? closing.shard : closingVgtid.shard;
    }

    private GtidSet placeOn(String shard) {
        return closingVgtid != null && closingVgtid.shard.equals(shard)
                ? closingVgtid.positionOf(shard)
                : position.on(shard);
    }

    private StreamTable describe(StreamEvent fields) {
        TableName name =
                new TableName(database, fields.table.substring(source.database().length() + 1));
        TablePlan plan = captured.plan(name);
        return new StreamTable(
                fields,
                name,
                captured,
                charsets,
                plan == null
                        ? Map.of()
                        : FieldMatch.of(
                                fields,
                                plan,
                                columns.describe(fields.shard, plan),
                                columns.owedBy(fields.shard, plan),
                                rules.namesColumnsOf(name)));
    }

    private StreamTable tableOf(StreamEvent rows) {
        StreamTable table = tables.get(rows.shard + " " + rows.table);
        if (table == null) {
            throw StreamEvent.unreadable("rows came before the description of their table");
        }
        return table;
    }

    private void define(String shard, LoggedStatement statement, LogReader.Listener listener) {
        if (captured.mayBeRestructuredBy(statement)) {
            listener.restructure();
        }
        statement.truncated().map(captured::plan).ifPresent(table -> {
            // This goes by the statement's own VGTID, since a keyspace can be split while it is read.
            if (closingVgtid == null || closingVgtid.gtids.size() > 1) {
                throw new PenstockException(
                                ErrorCode.SHARDED_TRUNCATE,
                                "Cannot go on with %s: it was truncated, which each shard does at its own time and to its own rows. %s"
                                        .formatted(table.name(), SchemaChange.remedy(table.name())))
                        .outdating(table.name(), "it was truncated, a shard at a time");
            }
            listener.truncate(table);
        });
        if (guard.check(
                statement,
                table -> columns.follow(shard, table, statement)
                        .ifPresent(followed -> alter(shard, table, followed, listener)))) {
            requireSameParents();
        }
        // Each shard logs the same statement, which must count once.
        if (closingVgtid != null && closingVgtid.shard.equals(Collections.min(closingVgtid.gtids.keySet()))) {
            LoggedRenames.passOn(statement, captured, listener);
        }
    }

    private void alter(String shard, TablePlan before, CatalogProof.Followed followed, LogReader.Listener listener) {
        ColumnStep step = followed.step();
        if (rules.namesColumnsOf(before.name()) && followed.isUndoneAhead()) {
            // The catalog may have shown no sign of either change when the shard's last rows were described.
            throw ScopeDefinition.schemaChanged(
                    before.name(),
                    "its columns were changed and changed back, so a tablet may have misread older rows");
        }
        // The shard describes its table again before its next rows.
        tables.entrySet()
                .removeIf(known -> known.getKey().startsWith(shard + " ")
                        && known.getValue().isOf(before));
        TablePlan table = before;
        if (columns.take(shard, before, step, shards)) {
            table = captured.alter(before, step, listener);
            tables.replaceAll((key, known) -> known.isOf(before) ? known.owing(step) : known);
        }
        rules.revise(table, shards);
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
            columns.requireNoneOwedAtReshard();
            keyspace.requireKeysUniqueAcross(moved.gtids.keySet(), captured.plans());
        }
        VitessPosition own = positionOf(moved, moved.shard::equals);
        // After a reshard, these are the new shards' starting points. They are no part of this transaction, and a
        // replay may bring
        // them with another.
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
        vgtid.gtids.keySet().stream().filter(wanted).forEach(shard -> byShard.put(shard, vgtid.positionOf(shard)));
        return new VitessPosition(byShard);
    }

    private Set<TableName> parents() {
        return captured.cascades().stream().map(Cascade::parent).collect(Collectors.toSet());
    }
}
