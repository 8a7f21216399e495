package io.penstock.sinks.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.model.Findings;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Column;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.OnDrop;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Creates, renames and lets go of a target's tables, as they come into its scope and leave it. */
final class TableRoster {
    private final TargetDatabase database;

    TableRoster(TargetDatabase database) {
        this.database = database;
    }

    /** Changes nothing. Whether something was only renamed, only its rows can tell. */
    void check(ScopeDefinition stored, Scope scope, Findings findings) throws SQLException {
        database.plan(newcomers(stored, scope), true, findings);
        new TableStamps(database).outdate(stored).staleTables().forEach((table, reason) -> {
            if (reason.equals(TableStamps.REASON)
                    && scope.has(TableName.parse(table).id())) {
                findings.note(ScopeDefinition.describeCopy(table, reason));
            }
        });
        for (TableName table : departed(stored, scope)) {
            scope.awaited().stream()
                    .filter(awaited -> table.equals(awaited.formerly()))
                    .findFirst()
                    .ifPresentOrElse(
                            awaited -> findings.note("Target: rename the table %s to %s, if it has that table's rows"
                                    .formatted(table, awaited.plan().name())),
                            () -> noteLoss("the table " + table, findings));
        }
        for (Scope.Awaited awaited : scope.awaited()) {
            findings.attempt(() -> database.session()
                    .run("inspect the types", () -> database.alterer().requireSameTypes(awaited.plan())));
            stored.recordOf(awaited.plan().name()).ifPresent(before -> {
                ColumnDrift drift = ColumnDrift.of(database, before, awaited.plan());
                for (Column gone : drift.gone()) {
                    String column = "the column %s of %s"
                            .formatted(gone.name(), awaited.plan().name());
                    if (drift.mayBeRenamed(gone)) {
                        findings.note("Target: rename %s, if its values are those of a new one".formatted(column));
                    } else {
                        noteLoss(column, findings);
                    }
                }
                drift.missing()
                        .forEach(column -> findings.note("Target: add the column %s to %s"
                                .formatted(column.name(), awaited.plan().name())));
            });
        }
    }

    /** Returns the definition with the tables that are ours from now on. */
    ScopeDefinition create(ScopeDefinition stored, Scope scope, Blueprint blueprint) throws SQLException {
        Scope newcomers = newcomers(stored, scope);
        if (newcomers.tables().isEmpty()) {
            return stored;
        }
        Findings findings = new Findings();
        List<String> statements = database.plan(newcomers, true, findings);
        findings.throwFirstProblem();
        new Building(database)
                .createTables(
                        scope.wanted().only(table -> newcomers.has(table.id()) || exists(table)),
                        blueprint,
                        statements);
        database.commit(Set.of());
        new Building(database).takeEarlySteps();
        ScopeDefinition ours = stored;
        for (TablePlan table : newcomers.tables()) {
            ours = ours.awaiting(table);
        }
        return ours;
    }

    /** For a table that may be a former one. Returns the definition with it, and without its old name if that is what it was. */
    ScopeDefinition renameOrCreate(
            ScopeDefinition stored, Scope scope, Scope.Awaited awaited, List<Row> first, Blueprint blueprint)
            throws SQLException {
        TablePlan table = awaited.plan();
        if (!isPerhapsRenamed(stored, awaited)) {
            return stored;
        }
        TableName formerly = requireNonNull(awaited.formerly());
        TableName old = database.nameOf(formerly, table);
        if (!new Likeness(database, old, table, first).hasTheRows()) {
            return create(
                    stored,
                    new Scope(scope.name(), scope.tables(), List.of(new Scope.Awaited(table, awaited.reason()))),
                    blueprint);
        }
        database.alterer().dropStaging(formerly);
        database.alterer().renameTable(old, database.nameOf(table.name(), table));
        return stored.without(formerly).awaiting(table);
    }

    /** Once the scope is whole. */
    void letGo(ScopeDefinition stored, Scope scope) throws SQLException {
        List<TableName> departed = departed(stored, scope);
        if (!departed.isEmpty() && database.onDrop() == OnDrop.STOP) {
            throw OnDrop.needsConsent("the table " + departed.get(0));
        }
        for (TableName table : stored.leftBy(scope)) {
            database.alterer().dropStaging(table);
        }
        if (!departed.isEmpty() && database.onDrop() == OnDrop.DROP) {
            // Together, since they may refer to each other.
            database.session()
                    .execute("DROP TABLE "
                            + departed.stream()
                                    .map(table -> database.plain().quote(database.nameOf(table)))
                                    .collect(joining(", ")));
        }
    }

    private void noteLoss(String object, Findings findings) {
        if (database.onDrop() == OnDrop.STOP) {
            findings.problem(OnDrop.needsConsent(object));
        } else {
            findings.note("Target: %s %s".formatted(database.onDrop().label(), object));
        }
    }

    private List<TableName> departed(ScopeDefinition stored, Scope scope) {
        return stored.leftBy(scope).stream()
                .filter(table -> stored.hasHad(table) && exists(database.nameOf(table)))
                .toList();
    }

    /** The awaited tables that are missing here, or that hold no rows of ours. */
    private Scope newcomers(ScopeDefinition stored, Scope scope) {
        return new Scope(
                scope.name(),
                scope.awaited().stream()
                        .filter(awaited -> !stored.hasHad(awaited.plan().name()) || !exists(awaited.plan()))
                        .filter(awaited -> !isPerhapsRenamed(stored, awaited) && !wasRenamed(stored, awaited))
                        .map(Scope.Awaited::plan)
                        .toList());
    }

    private boolean isPerhapsRenamed(ScopeDefinition stored, Scope.Awaited awaited) {
        TableName formerly = awaited.formerly();
        return formerly != null
                && stored.hasHad(formerly)
                && exists(database.nameOf(formerly))
                && !exists(awaited.plan());
    }

    /** Where DDL commits, a crash can come between the rename and its record. */
    private boolean wasRenamed(ScopeDefinition stored, Scope.Awaited awaited) {
        TableName formerly = awaited.formerly();
        return formerly != null
                && stored.hasHad(formerly)
                && !exists(database.nameOf(formerly))
                && exists(awaited.plan());
    }

    private boolean exists(TablePlan table) {
        return exists(database.nameOf(table.name(), table));
    }

    private boolean exists(TableName onTarget) {
        return !database.plain().columns(onTarget).isEmpty();
    }
}
