package io.penstock.sinks.sql.structure;

import io.penstock.dialects.Session;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Ledger;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes way for a change to a table or its columns, in the writer's transaction. What Penstock has built is dropped where it would stop the change, and is
 * built again if the source still has it. What the user has made is only named.
 */
public record Clearance(TargetDatabase database) {
    /**
     * Runs DDL that gives the column the type of the source's, and that returns false if the values do not convert. Indexes and constraints stay if they can.
     */
    public boolean retype(TablePlan table, Column source, Session.Work<Boolean> ddl) throws SQLException {
        Predicate<Entry> reading = reading(table, List.of(source.name()));
        Demolition demolition = new Demolition(database);
        demolition.drop(reading.and(entry -> entry.kind().isWorded()));
        boolean[] done = {false};
        SQLException refusal = Attempts.refusalOf(database, () -> done[0] = ddl.run());
        if (!done[0] && demolition.drop(reading)) {
            refusal = Attempts.refusalOf(database, () -> done[0] = ddl.run());
        }
        requireNone(refusal, table, source.name(), source);
        return done[0];
    }

    public void dropColumn(TablePlan table, String column, Session.Step ddl) throws SQLException {
        new Demolition(database).drop(reading(table, List.of(column)));
        requireNone(Attempts.refusalOf(database, ddl), table, column, null);
    }

    /** MySQL renames no column that a check or an index's expression reads. The new names come by the old. */
    public void renameColumns(TablePlan table, Map<String, String> names, Session.Step ddl) throws SQLException {
        SQLException refusal = Attempts.refusalOf(database, ddl);
        for (Kind kind : List.of(Kind.CHECK, Kind.FOREIGN_KEY, Kind.DEFAULT, Kind.INDEX, Kind.UNIQUE_INDEX)) {
            if (refusal != null
                    && new Demolition(database)
                            .drop(reading(table, names.keySet()).and(entry -> entry.kind() == kind))) {
                refusal = Attempts.refusalOf(database, ddl);
            }
        }
        if (refusal != null) {
            throw refusal;
        }
        new Ledger(database).renameColumns(table.name(), names);
    }

    /** Makes those columns plain that would no longer get the source's values. It is called before the table is copied again. */
    public void releaseExpressions(TablePlan table, Map<String, Column> present) throws SQLException {
        List<String> delivered = table.output().columnNames();
        new Demolition(database)
                .drop(entry -> entry.kind() == Kind.GENERATION
                        && entry.key().source().equals(table.name())
                        && !(delivered.containsAll(entry.uses().columns())
                                && expressionOf(present.get(entry.name()))
                                        .equals(expressionOf(
                                                table.output().columns().get(delivered.indexOf(entry.name()))))));
    }

    private static Optional<String> expressionOf(@Nullable Column column) {
        return Optional.ofNullable(column).map(Column::generation).map(Column.Generation::sql);
    }

    /** Runs DDL that gives a new column a default for a moment. Where DDL commits, a crash can leave that, and it must then count as Penstock's. */
    public void withInterimDefault(TablePlan table, String column, Session.Step ddl) throws SQLException {
        Ledger ledger = new Ledger(database);
        if (!database.stepExecutor().ddlCommits()
                || ledger.find(FeatureKey.ofTable(table.name())).isEmpty()) {
            ddl.run();
            return;
        }
        String label = TargetFeatures.labels(Kind.DEFAULT, column).get(0);
        FeatureKey key = new FeatureKey(table.name(), label);
        Entry.Uses uses = new Entry.Uses(List.of(column), List.of(), List.of());
        ledger.put(new Entry(
                key,
                database.nameOf(table),
                label + " of " + table.name(),
                Kind.DEFAULT,
                column,
                "",
                uses,
                "",
                Entry.State.PENDING,
                true,
                0,
                null));
        ddl.run();
        ledger.delete(List.of(key));
    }

    /** This is called before the table gets another key. */
    public void releaseKey(TablePlan table) throws SQLException {
        Optional<Entry> key = new Ledger(database).find(new FeatureKey(table.name(), Job.KEY));
        Demolition demolition = new Demolition(database);
        if (key.isPresent()) {
            demolition.dropAllOn(key.get());
            // MySQL numbers no column that has lost its index.
            demolition.drop(entry -> database.stepExecutor().indexesForeignKeys()
                    && entry.kind() == Kind.DEFAULT
                    && entry.reads(table.name(), key.get().uses().columns()::containsAll));
        }
    }

    /** Runs DDL that renames a table, which had that name at the source. Statements of the ledger's that name it would no longer fit. */
    public void renameTable(TableName former, TablePlan table, Session.Step ddl) throws SQLException {
        new Demolition(database)
                .drop(entry -> entry.kind().isWorded()
                        && entry.key().source().equals(former)
                        && !entry.table().equals(database.nameOf(table)));
        ddl.run();
        new Ledger(database).move(former, table.name(), database.nameOf(table));
    }

    /** Runs DDL that drops these tables, by their names at the source. */
    public void dropTables(List<TableName> tables, Session.Step ddl) throws SQLException {
        new Demolition(database)
                .drop(entry -> !tables.contains(entry.key().source())
                        && tables.stream().anyMatch(table -> entry.reads(table, any -> true)));
        ddl.run();
        new Ledger(database).forget(tables);
    }

    /** This is called before the type is replaced. The types of columns that are made of it are replaced in their turn. */
    public void releaseType(String type, Scope scope) throws SQLException {
        String id = TypeEntries.keyOf(type).feature();
        Set<FeatureKey> underColumns = TypeEntries.keysOf(scope);
        new Demolition(database)
                .drop(entry -> entry.uses().dependsOn().contains(id) && !underColumns.contains(entry.key()));
    }

    private void requireNone(@Nullable SQLException refusal, TablePlan table, String column, @Nullable Column retyped)
            throws SQLException {
        if (refusal == null) {
            return;
        }
        Optional<PenstockException> obstacle = database.stepExecutor().obstacle(table, column, retyped);
        if (obstacle.isPresent()) {
            throw obstacle.get();
        }
        throw refusal;
    }

    private static Predicate<Entry> reading(TablePlan table, Collection<String> columns) {
        return entry -> entry.reads(table.name(), read -> !Collections.disjoint(read, columns));
    }
}
