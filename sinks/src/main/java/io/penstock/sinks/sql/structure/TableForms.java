package io.penstock.sinks.sql.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.TableClause;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.ClauseEditor;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Ledger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The part of a table's structure that decides where its rows are and what they hold: its partitioning, the partitions that it loses, and its generated
 * columns. These change only just before all of its rows are written anew, in the caller's transaction. What the target refuses here is listed by the
 * comparison that follows.
 *
 * @param scope all of the tables, as it will be once it is whole
 */
public record TableForms(TargetDatabase database, Scope scope, Blueprint blueprint) {

    /** Gives a table that has just been created its form. */
    void create(TablePlan table) throws SQLException {
        List<TableClause> clauses = wanted(table);
        if (clauses.isEmpty() || takes(table, clauses)) {
            return;
        }
        List<TableClause> taken = new ArrayList<>();
        for (TableClause clause : clauses) {
            taken.add(clause);
            if (!takes(table, taken)) {
                taken.remove(clause);
            }
        }
    }

    /** Returns the partitions of Penstock's that these tables have lost at the source, or that have become one of them. */
    public List<Entry> lostPartitions(List<TablePlan> copied) throws SQLException {
        return new Ledger(database)
                .ours().stream()
                        .filter(entry -> entry.kind() == Kind.PARTITION)
                        .filter(entry -> copied.stream().anyMatch(table -> hasLost(table, entry)))
                        .toList();
    }

    /** A partition that the target will not drop stays, and loses its rows with the new copy. */
    public void drop(Entry partition) throws SQLException {
        Attempts.refusalOf(database, () -> {
            new Demolition(database)
                    .drop(entry ->
                            entry.key().source().equals(partition.key().source()) && Job.dependsOn(entry, partition));
            database.stepExecutor().execute(partition.step(partition.drop()));
            new Ledger(database).delete(List.of(partition.key()));
        });
    }

    /** Runs DDL that gives the table its plan's columns. Like that DDL, it returns whether it has changed any. */
    public boolean refit(TablePlan table, Session.Work<Boolean> ddl) throws SQLException {
        Optional<ClauseEditor> found = database.stepExecutor().clauses(scope);
        if (found.isEmpty() || !table.isIn(database.stepExecutor().sql(scope).dialect()) || !isCreated(table)) {
            return ddl.run();
        }
        ClauseEditor editor = found.get();
        for (TableClause clause : wanted(table)) {
            String column = clause.generated();
            if (column != null && editor.outdated(table).contains(column) && keepsPlace(table, column, editor)) {
                new BuildLifecycle(database).buildBeforeTables(scope, blueprint);
                Attempts.refusalOf(database, () -> editor.setExpression(table, column));
            }
        }
        List<String> outdated = editor.outdated(table);
        Set<String> settled = new HashSet<>(editor.columns(table).keySet());
        for (String column : outdated) {
            new Clearance(database).dropColumn(table, column, () -> editor.release(table, column));
            settled.remove(column);
        }
        boolean altered = ddl.run() || !outdated.isEmpty();
        Map<String, Boolean> generated = editor.columns(table);
        List<TableClause> clauses = wanted(table).stream()
                .filter(clause -> clause.generated() != null
                        && !settled.contains(clause.generated())
                        && !generated.getOrDefault(clause.generated(), true))
                .toList();
        if (!clauses.isEmpty()) {
            new BuildLifecycle(database).buildBeforeTables(scope, blueprint);
            // New columns that follow are added again too, to keep their order.
            List<String> columns = table.output().columnNames().stream()
                    .dropWhile(column -> !column.equals(clauses.get(0).generated()))
                    .filter(column -> !settled.contains(column) && !generated.getOrDefault(column, true))
                    .filter(column -> table.output().keyColumns().stream()
                            .noneMatch(key -> key.name().equals(column)))
                    .toList();
            Attempts.refusalOf(database, () -> {
                new Demolition(database)
                        .drop(entry -> entry.reads(table.name(), read -> !Collections.disjoint(read, columns)));
                editor.addAgain(table, columns, clauses);
            });
        }
        return altered;
    }

    /** Returns false if the source has dropped the column, and added it again after others. */
    private static boolean keepsPlace(TablePlan table, String column, ClauseEditor editor) throws SQLException {
        List<String> wanted = table.output().columnNames();
        return editor.columns(table).keySet().stream()
                .dropWhile(name -> !name.equals(column))
                .noneMatch(wanted.subList(0, wanted.indexOf(column))::contains);
    }

    private boolean takes(TablePlan table, List<TableClause> clauses) throws SQLException {
        return Attempts.refusalOf(
                        database,
                        () -> database.stepExecutor()
                                .clauses(scope)
                                .orElseThrow()
                                .recreate(table, clauses))
                == null;
    }

    private List<TableClause> wanted(TablePlan table) throws SQLException {
        if (blueprint.level() != Blueprint.Level.FULL
                || blueprint.of(table).stream().noneMatch(TableClause.class::isInstance)) {
            return List.of();
        }
        Map<FeatureKey, Job> jobs =
                new BuildPlanner(database.stepExecutor().sql(scope), scope, blueprint, Map.of()).plan(List.of(table));
        return blueprint.of(table).stream()
                .filter(TableClause.class::isInstance)
                .filter(clause -> requireNonNull(jobs.get(new FeatureKey(table.name(), clause.id())))
                        .isWanted())
                .map(TableClause.class::cast)
                .toList();
    }

    private boolean hasLost(TablePlan table, Entry partition) {
        return partition.key().source().equals(table.name())
                ? blueprint.describes(table)
                        && blueprint.of(table).stream()
                                .noneMatch(feature ->
                                        feature.id().equals(partition.key().feature()))
                : partition.name().equals(database.nameOf(table).toString());
    }

    private boolean isCreated(TablePlan table) throws SQLException {
        return new Ledger(database).isCreated(table.name());
    }
}
