package io.penstock.sinks.sql.ddl;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import io.penstock.sinks.sql.database.BriefLocks;
import io.penstock.sinks.sql.database.HeldRows;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.TypeUses;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.structure.Clearance;
import io.penstock.sinks.sql.structure.TableForms;
import io.penstock.sinks.sql.structure.TypeEntries;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.RowTypes;
import io.penstock.sinks.sql.table.SidePart;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a target's tables and its stored definition in step with the scope, on a writer's connection. */
public final class Reshaper {
    private final TargetDatabase database;
    private final String lineage;
    private final TableRoster roster;
    private final TableStamps stamps;
    private final InspectedTables tables;
    private final SideTables sides;
    private final BriefLocks locks;
    private final Runnable beforeDdl;
    private final Map<Long, Map<String, List<TypeDefinition>>> extendedTypes = new HashMap<>();

    /** @param beforeDdl stops the building of indexes */
    public Reshaper(
            TargetDatabase database,
            TableStamps stamps,
            InspectedTables tables,
            SideTables sides,
            String lineage,
            Runnable beforeDdl) {
        this.stamps = stamps;
        this.tables = tables;
        this.sides = sides;
        this.locks = new BriefLocks(database);
        this.database = database;
        this.lineage = lineage;
        this.roster = new TableRoster(database);
        this.beforeDdl = beforeDdl;
    }

    /**
     * Leaves a transaction open that holds the progress row, and has stored the scope; returns that definition. Each table is altered in a transaction of its
     * own, so that none stays locked while another is waited for.
     */
    public ScopeDefinition follow(long epoch, Scope scope) throws SQLException {
        ScopeDefinition stored = move(epoch, database.progress().lockDefinition(lineage, epoch), scope);
        for (TablePlan table : scope.tables()) {
            extendTypes(table);
        }
        for (TablePlan table : scope.tables()) {
            stored = followInPlace(epoch, stored, scope, table);
        }
        ScopeDefinition altered = stored;
        List<TableName> left = scope.isWhole() ? stored.leftBy(scope) : List.of();
        if (!left.isEmpty()) {
            beforeDdl.run();
            alter(epoch, "let go of " + left.get(0), () -> {
                roster.letGo(altered, scope);
                return true;
            });
            for (TableName table : left) {
                sides.drop(table);
            }
        }
        return store(epoch, stored, stored.followedBy(scope));
    }

    /** Readies the tables for a new copy, and commits. They stay awaited, so that nothing of this counts until {@link #follow}. */
    public void prepareCopies(long epoch, Scope scope, List<TablePlan> plans, Blueprint blueprint) throws SQLException {
        beforeDdl.run();
        ScopeDefinition found = database.progress().lockDefinition(lineage, epoch);
        ScopeDefinition stored = found;
        for (TablePlan table : plans) {
            // An earlier try can have begun this very copy.
            stored = stored.outdating(
                    table.name().toString(), requireNonNull(scope.copying().get(table.id())));
        }
        store(epoch, found, stored);
        TableForms forms = new TableForms(database, scope.wanted(), blueprint);
        for (Entry partition : forms.lostPartitions(plans)) {
            alter(epoch, "drop " + partition.what(), () -> {
                forms.drop(partition);
                return true;
            });
        }
        stored = move(epoch, stored, scope);
        for (TablePlan plan : plans) {
            refitTypes(epoch, plan, new ScopeTypeUses(database, stored, scope, plans));
        }
        stored = create(epoch, stored, scope, plans, blueprint);

        List<TablePlan> inCopyTables = new ArrayList<>();
        for (TablePlan plan : RowTypes.providersFirst(plans)) {
            database.progress().hold(lineage, epoch);
            sides.drop(plan.name());
            InspectedTable table = refitOf(stored, plan).isAsBefore() && !hasOwnTypes(plan) ? inspectIfFit(plan) : null;
            if (table == null) {
                stored = refit(epoch, stored, plan, forms);
                table = tables.readAgain(plan);
            }
            // A copy-only table need have no index by which a chunk that comes twice could find its rows.
            if (table.constrained() || plan.copyOnly() || HeldRows.count(database, table.name(), 1) > 0) {
                sides.create(table, SidePart.COPY);
                inCopyTables.add(plan);
            }
            database.commit(Set.of());
        }
        database.alterer().dropFormerTypes();
        store(epoch, stored, awaiting(stored, plans));
        stamps.renew(plans, inCopyTables);
        database.commit(Set.of());
    }

    /** Notes that the table must be copied again, and returns the failure that has the job do so. The reason follows the word "because". */
    public PenstockException outdate(long epoch, TablePlan table, String reason) throws SQLException {
        database.session().transaction().rollback();
        stamps.afterRollback();
        ScopeDefinition stored = database.progress().lockDefinition(lineage, epoch);
        store(epoch, stored, stored.outdating(table.name().toString(), reason));
        database.commit(Set.of());
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot alter the target's table %s in place: %s. The job starts again, and copies it again."
                        .formatted(table.name(), reason));
    }

    /** The table's record is stored in the same transaction, where DDL has one. After a restart, the log can start from before what the target has. */
    private ScopeDefinition followInPlace(long epoch, ScopeDefinition stored, Scope scope, TablePlan table)
            throws SQLException {
        TableRecord before = stored.recordOf(table.name())
                .filter(known -> !known.fields().isEmpty() && known.isOfCopy(table.copy()))
                .orElse(null);
        InPlaceRefit refit = before == null ? null : new InPlaceRefit(database, sides, before, table);
        if (refit == null || !refit.isDue() || stored.isAheadOf(table)) {
            return stored;
        }
        if (refit.altersColumns()) {
            beforeDdl.run();
        }
        // A new column can have a type that the same migration has altered.
        refitTypes(epoch, table, new ScopeTypeUses(database, stored, scope, List.of()));
        try {
            return alter(epoch, "alter " + table.name(), () -> {
                new TypeEntries(database).record(List.of(table), () -> {
                    stamps.keepThrough(table, refit::run);
                    return true;
                });
                return store(epoch, stored, stored.reshaping(table));
            });
        } catch (InPlaceRefit.NeedsCopy e) {
            throw outdate(epoch, table, requireNonNull(e.getMessage()));
        }
    }

    /** Gives the tables the names that they now have. Returns the definition that is then stored, and holds the progress row. */
    private ScopeDefinition move(long epoch, ScopeDefinition found, Scope scope) throws SQLException {
        ScopeDefinition stored = found;
        for (TableMove move : TableMove.among(scope.tables(), found, scope, database)) {
            ScopeDefinition before = stored;
            beforeDdl.run();
            stored = alter(epoch, "rename a table to " + move.to(), () -> {
                move.requireRoom(database);
                boolean isDue = move.isDue(database);
                stamps.keepThroughMove(move.former(), isDue ? move.from() : move.to(), move.table(), () -> {
                    new Clearance(database).renameTable(move.former(), move.table(), () -> {
                        if (isDue) {
                            database.alterer().renameTable(move.from(), move.to());
                        }
                    });
                    sides.rename(move.former(), move.table().name());
                });
                return store(epoch, before, before.moving(move.former(), move.table()));
            });
            database.progress().hold(lineage, epoch);
        }
        return stored;
    }

    private ScopeDefinition create(
            long epoch, ScopeDefinition stored, Scope scope, List<TablePlan> plans, Blueprint blueprint)
            throws SQLException {
        // The claims' lock comes before the progress row's.
        database.commit(Set.of());
        database.excludeOtherClaims();
        database.progress().hold(lineage, epoch);
        ScopeDefinition ours = store(epoch, stored, awaiting(stored, roster.create(stored, scope, plans, blueprint)));
        database.commit(Set.of());
        database.admitOtherClaims();
        return ours;
    }

    /** Returns null for a table whose owner has altered it, and that needs a refit for that reason. */
    private @Nullable InspectedTable inspectIfFit(TablePlan table) throws SQLException {
        try {
            return tables.readAgain(table);
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.TARGET_SHAPE) {
                throw e;
            }
            return null;
        }
    }

    /** Gives the table the plan's columns. Returns the definition that is then stored. */
    private ScopeDefinition refit(long epoch, ScopeDefinition stored, TablePlan table, TableForms forms)
            throws SQLException {
        ScopeDefinition renamed = alter(epoch, "alter " + table.name(), () -> {
            new Clearance(database)
                    .releaseExpressions(
                            table,
                            ColumnDrift.of(
                                            database,
                                            stored.recordOf(table.name()).orElseThrow(),
                                            table)
                                    .present());
            Map<String, String> names = refitOf(stored, table).renameColumns();
            return names.isEmpty() ? stored : store(epoch, stored, stored.renaming(table.name(), table.name(), names));
        });
        return alter(
                epoch,
                "alter " + table.name(),
                () -> new TypeEntries(database)
                                .record(List.of(table), () -> forms.refit(table, refitOf(renamed, table)::refit))
                        ? store(epoch, renamed, renamed.awaiting(table))
                        : renamed);
    }

    /** Runs the DDL, and commits before and after it. */
    private <T> T alter(long epoch, String what, Session.Work<T> ddl) throws SQLException {
        database.commit(Set.of());
        T result = locks.run(what, () -> {
            database.progress().hold(lineage, epoch);
            return ddl.run();
        });
        database.commit(Set.of());
        return result;
    }

    private static ScopeDefinition awaiting(ScopeDefinition stored, List<TablePlan> plans) {
        ScopeDefinition definition = stored;
        for (TablePlan table : plans) {
            definition = definition.awaiting(table);
        }
        return definition;
    }

    private TableRefit refitOf(ScopeDefinition stored, TablePlan table) {
        return new TableRefit(database, stored.recordOf(table.name()).orElseThrow(), table);
    }

    private void refitTypes(long epoch, TablePlan table, TypeUses uses) throws SQLException {
        if (hasOwnTypes(table)) {
            alter(
                    epoch,
                    "alter the types of " + table.name(),
                    () -> new TypeEntries(database).record(List.of(table), () -> {
                        database.alterer().refitTypes(table, uses);
                        database.alterer().extendTypes(table);
                        return true;
                    }));
            database.progress().hold(lineage, epoch);
        }
    }

    /** A type of the table's own can have been replaced under its name. */
    private static boolean hasOwnTypes(TablePlan table) {
        return table.shape().typeDefinitions().values().stream().anyMatch(definitions -> !definitions.isEmpty());
    }

    private void extendTypes(TablePlan table) throws SQLException {
        Map<String, List<TypeDefinition>> types = table.shape().typeDefinitions();
        if (!types.equals(extendedTypes.put(table.id(), types))) {
            database.alterer().extendTypes(table);
        }
    }

    /** The progress row is taken again, since DDL may have let go of it. Returns the new definition. */
    private ScopeDefinition store(long epoch, ScopeDefinition stored, ScopeDefinition next) throws SQLException {
        database.progress().hold(lineage, epoch);
        if (!stored.text().equals(next.text())) {
            database.progress().setDefinition(next);
        }
        return next;
    }
}
