package io.penstock.sinks.sql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.sql.database.HeldRows;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.TypeUses;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.structure.BuildLifecycle;
import io.penstock.sinks.sql.structure.Clearance;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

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
        checkTypes(stored, scope, findings);
        for (Scope.Awaited awaited : scope.awaited()) {
            TablePlan plan = awaited.plan();
            stored.recordOf(plan.name())
                    .ifPresent(before -> checkColumns(ColumnDrift.of(database, before, plan), findings));
        }
    }

    /**
     * Changes nothing. Returns the scope with the names that its tables have here until the job has renamed them.
     *
     * @param isCopying whether the first copy is unfinished, which writes to the tables before anything could rename them
     */
    public Scope checkNames(ScopeDefinition stored, Scope scope, boolean isCopying, Findings findings)
            throws SQLException {
        Map<TableName, TablePlan> found = new HashMap<>();
        for (TableMove move : TableMove.among(scope.wanted().tables(), stored, scope, database)) {
            if (isCopying && scope.has(move.table().name())) {
                throw new PenstockException(
                        ErrorCode.PIPELINE_CHANGED,
                        "Cannot rename the target's table %s to %s before the first copy has ended. Undo the edit until then."
                                .formatted(move.from(), move.to()));
            }
            move.requireRoom(database);
            move.describe().ifPresent(findings::note);
            found.put(move.table().name(), move.asFound(database));
        }
        UnaryOperator<TablePlan> asFound = table -> found.getOrDefault(table.name(), table);
        return new Scope(scope.name(), scope.tables().stream().map(asFound).toList(), scope.awaited(), scope.copying())
                .replanned(asFound);
    }

    /** Creates those of the tables that are missing, and refuses a new one that holds rows. Returns those that are new. */
    List<TablePlan> create(ScopeDefinition stored, Scope scope, List<TablePlan> among, Blueprint blueprint)
            throws SQLException {
        Scope newcomers = new Scope(scope.name(), among).only(table -> isNew(stored, table));
        if (newcomers.tables().isEmpty()) {
            return List.of();
        }
        List<TablePlan> all = scope.wanted().tables();
        for (TablePlan table : newcomers.tables()) {
            if (all.stream().anyMatch(other -> other.id() != table.id() && isSame(database.nameOf(table), other))) {
                throw new PenstockException(
                        ErrorCode.NAME_IN_USE,
                        "Cannot take in %s: another of the pipeline's tables is written to %s. Give one of them a `rename`."
                                .formatted(table.name(), database.nameOf(table)));
            }
        }
        Findings findings = new Findings();
        List<String> statements = database.plan(newcomers, true, findings);
        findings.throwFirstProblem();
        HeldRows.requireAgreed(database, newcomers);
        new BuildLifecycle(database).createTables(scope.wanted(), newcomers.tables(), blueprint, statements);
        database.commit(Set.of());
        new BuildLifecycle(database).takeEarlySteps(scope.wanted(), newcomers.tables(), blueprint);
        return newcomers.tables();
    }

    /** Lets go of the tables that have left, once the scope is whole. */
    void letGo(ScopeDefinition stored, Scope scope) throws SQLException {
        List<TableName> departed = departed(stored, scope);
        if (!departed.isEmpty() && database.onDrop() == OnDrop.STOP) {
            throw OnDrop.needsConsent("the table " + stored.targetNameOf(departed.get(0)));
        }

        if (!departed.isEmpty() && database.onDrop() == OnDrop.DROP) {
            // The tables are dropped together, since they may refer to each other.
            String names = departed.stream()
                    .map(table -> database.plain().quote(placeOf(stored, table)))
                    .collect(joining(", "));
            new Clearance(database)
                    .dropTables(departed, () -> database.session().execute("DROP TABLE " + names));
        }
    }

    private void checkDeparted(ScopeDefinition stored, Scope scope, TableName table, Findings findings) {
        String object = "the table " + stored.targetNameOf(table);
        if (scope.wanted().tables().stream()
                .anyMatch(plan -> stored.formerNameOf(plan, scope).equals(Optional.of(table)))) {
            return;
        } else if (scope.awaited().stream().anyMatch(awaited -> mayBeRenamed(stored, table, awaited))) {
            noteDoubt(object, findings);
        } else {
            noteLoss(object, findings);
        }
    }

    /** The source's change to a type has every table with that type copied again, once the log has shown it. */
    private void checkTypes(ScopeDefinition stored, Scope scope, Findings findings) {
        TypeUses uses = new ScopeTypeUses(database, stored, scope, scope.tables());
        for (TablePlan plan : scope.wanted().tables()) {
            findings.attempt(() -> database.session()
                    .call("inspect the types", () -> database.alterer().checkTypes(plan, uses))
                    .forEach(type -> findings.note(
                            ("Target: the type %s is not defined as it is at the source. It is altered when %s is copied again, which follows"
                                            + " if the source has changed it, and which `penstock run FILE --recopy %s` asks for")
                                    .formatted(type, plan.name(), Shell.word(plan.name())))));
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

    /** A table whose place another has taken, by its {@code rename}, is that one's by now. */
    private List<TableName> departed(ScopeDefinition stored, Scope scope) {
        return stored.leftBy(scope).stream()
                .filter(table -> stored.hasHad(table) && exists(placeOf(stored, table)))
                .filter(table -> !isTaken(placeOf(stored, table), scope))
                .toList();
    }

    private boolean isTaken(TableName onTarget, Scope scope) {
        return scope.wanted().tables().stream().anyMatch(table -> isSame(onTarget, table));
    }

    /** Only the server knows whether it minds the case of a name. */
    private boolean isSame(TableName onTarget, TablePlan table) {
        TableName name = database.nameOf(table);
        return name.equals(onTarget)
                || (name.name().equalsIgnoreCase(onTarget.name())
                        && name.schema().equalsIgnoreCase(onTarget.schema())
                        && database.session()
                                .call(
                                        "inspect " + name,
                                        () -> database.identity(name).equals(database.identity(onTarget))));
    }

    private TableName placeOf(ScopeDefinition stored, TableName table) {
        return database.spell(stored.targetNameOf(table));
    }

    /** Returns the tables that are surely new, before the job has said which were only renamed. */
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

    /** Returns whether it is missing here, or holds no rows of ours. */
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
