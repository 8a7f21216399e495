package io.penstock.sinks.sql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.sql.database.HeldRows;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.index.BuildLifecycle;
import io.penstock.sinks.sql.stamp.TableStamps;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Creates, renames and lets go of a target's tables, as they come into its scope and leave it. */
public final class TableRoster {
    private final TargetDatabase database;

    public TableRoster(TargetDatabase database) {
        this.database = database;
    }

    /** Changes nothing. Where only the log can tell a rename from a drop, the job is left to ask for consent. */
    public void check(ScopeDefinition stored, Scope scope, Findings findings) throws SQLException {
        database.plan(sureNewcomers(stored, scope), true, findings);
        new TableStamps(database).outdate(stored).staleTables().forEach((table, reason) -> {
            if (reason.equals(TableStamps.REASON) && scope.has(TableName.parse(table))) {
                findings.note(ScopeDefinition.describeCopy(table, reason));
            }
        });
        for (TableName table : departed(stored, scope)) {
            checkDeparted(stored, scope, table, findings);
        }
        for (Scope.Awaited awaited : scope.awaited()) {
            TablePlan plan = awaited.plan();
            findings.attempt(() -> database.session()
                    .run("inspect the types", () -> database.alterer().requireSameTypes(plan)));
            stored.recordOf(plan.name())
                    .ifPresent(before -> checkColumns(ColumnDrift.of(database, before, plan), findings));
        }
    }

    /** The tables that have only got a new name at the source. */
    List<TablePlan> renamed(ScopeDefinition stored, Scope scope, List<TablePlan> among) {
        return stored.leftBy(scope).isEmpty()
                ? List.of()
                : among.stream()
                        .filter(table -> stored.formerNameOf(table, scope)
                                // Where DDL commits, a crash can come between the rename and its record.
                                .filter(former -> exists(database.nameOf(former, table)) != exists(table))
                                .isPresent())
                        .toList();
    }

    /** For one of those. Returns the definition with its new name. */
    ScopeDefinition rename(ScopeDefinition stored, Scope scope, TablePlan table) throws SQLException {
        TableName former = stored.formerNameOf(table, scope).orElseThrow();

        if (!exists(table)) {
            database.alterer().renameTable(database.nameOf(former, table), database.nameOf(table.name(), table));
        }
        return stored.renaming(former, table.name(), Map.of());
    }

    /** Creates those of the tables that are missing, and refuses a new one that holds rows. Returns those that are new. */
    List<TablePlan> create(ScopeDefinition stored, Scope scope, List<TablePlan> among, Blueprint blueprint)
            throws SQLException {
        Scope newcomers = new Scope(scope.name(), among).only(table -> isNew(stored, table));
        if (newcomers.tables().isEmpty()) {
            return List.of();
        }
        Findings findings = new Findings();
        List<String> statements = database.plan(newcomers, true, findings);
        findings.throwFirstProblem();
        HeldRows.requireAgreed(database, newcomers);
        new BuildLifecycle(database)
                .createTables(
                        scope.wanted().only(table -> newcomers.has(table.id()) || exists(table)),
                        blueprint,
                        statements);
        database.commit(Set.of());
        new BuildLifecycle(database).takeEarlySteps();
        return newcomers.tables();
    }

    /** Once the scope is whole. */
    void letGo(ScopeDefinition stored, Scope scope) throws SQLException {
        List<TableName> departed = departed(stored, scope);
        if (!departed.isEmpty() && database.onDrop() == OnDrop.STOP) {
            throw OnDrop.needsConsent("the table " + departed.get(0));
        }

        if (!departed.isEmpty() && database.onDrop() == OnDrop.DROP) {
            // Together, since they may refer to each other.
            database.session()
                    .execute("DROP TABLE "
                            + departed.stream()
                                    .map(table -> database.plain().quote(database.spell(table)))
                                    .collect(joining(", ")));
        }
    }

    private void checkDeparted(ScopeDefinition stored, Scope scope, TableName table, Findings findings) {
        Optional<Scope.Awaited> renamed = scope.awaited().stream()
                .filter(awaited -> stored.formerNameOf(awaited.plan(), scope).equals(Optional.of(table)))
                .findFirst();
        if (renamed.isPresent()) {
            findings.note("Target: rename the table %s to %s"
                    .formatted(table, renamed.get().plan().name()));
        } else if (scope.awaited().stream().anyMatch(awaited -> mayBeRenamed(stored, table, awaited))) {
            noteDoubt("the table " + table, findings);
        } else {
            noteLoss("the table " + table, findings);
        }
    }

    private void checkColumns(ColumnDrift drift, Findings findings) {
        TableName table = drift.plan().name();
        Map<String, String> renames = ColumnRenames.of(drift);
        renames.forEach(
                (from, to) -> findings.note("Target: rename the column %s of %s to %s".formatted(from, table, to)));
        for (Column gone : drift.goneDespite(renames)) {
            String column = "the column %s of %s".formatted(gone.name(), table);
            if (drift.mayBeRenamed(gone)) {
                noteDoubt(column, findings);
            } else {
                noteLoss(column, findings);
            }
        }
        drift.missing().stream()
                .filter(column -> !renames.containsValue(column.name()))
                .forEach(column -> findings.note("Target: add the column %s to %s".formatted(column.name(), table)));
    }

    private void noteDoubt(String object, Findings findings) {
        findings.note("Target: rename %s if the source's log says that it was renamed, and otherwise go by on-drop (%s)"
                .formatted(object, database.onDrop().label()));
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
                .filter(table -> stored.hasHad(table) && exists(database.spell(table)))
                .toList();
    }

    /** Before the job has said which tables were only renamed. */
    public Scope sureNewcomers(ScopeDefinition stored, Scope scope) {
        return new Scope(
                scope.name(),
                scope.awaited().stream()
                        .filter(awaited -> isNew(stored, awaited.plan())
                                && stored.formerNameOf(awaited.plan(), scope).isEmpty()
                                && awaited.vanished().stream().noneMatch(table -> mayBeRenamed(stored, table, awaited)))
                        .map(Scope.Awaited::plan)
                        .toList());
    }

    /** Whether it is missing here, or holds no rows of ours. */
    private boolean isNew(ScopeDefinition stored, TablePlan table) {
        return !stored.hasHad(table.name()) || !exists(table);
    }

    private static boolean mayBeRenamed(ScopeDefinition stored, TableName table, Scope.Awaited awaited) {
        return !awaited.plan().origins().isKnown()
                && stored.hasHad(table)
                && awaited.vanished().contains(table);
    }

    private boolean exists(TablePlan table) {
        return exists(database.nameOf(table.name(), table));
    }

    private boolean exists(TableName onTarget) {
        return database.session().call("inspect " + onTarget, () -> database.exists(onTarget));
    }
}
