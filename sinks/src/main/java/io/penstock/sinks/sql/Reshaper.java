package io.penstock.sinks.sql;

import io.penstock.dialects.Session;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps a target's tables and its stored definition in step with the scope, on a writer's connection. */
final class Reshaper {
    private final TargetDatabase database;
    private final Session session;
    private final String lineage;
    private final TableRoster roster;
    private final TableStamps stamps;
    private final BriefLocks locks;
    private final Runnable beforeDdl;
    private final Map<Long, Map<String, List<TypeDefinition>>> extendedTypes = new HashMap<>();

    /** @param beforeDdl stops whatever else of ours works on the tables */
    Reshaper(TargetDatabase database, TableStamps stamps, String lineage, Runnable beforeDdl) {
        this.stamps = stamps;
        this.locks = new BriefLocks(database);
        this.database = database;
        this.session = database.session();
        this.lineage = lineage;
        this.roster = new TableRoster(database);
        this.beforeDdl = beforeDdl;
    }

    /** Commits. Each table is altered in a transaction of its own, so that none stays locked while another is waited for. */
    void follow(long epoch, Scope scope) throws SQLException {
        ScopeDefinition stored = lock(epoch);
        for (TablePlan table : scope.tables()) {
            extendTypes(table);
        }
        for (TablePlan table : scope.tables()) {
            // After a restart, the log can start from before what the target has.
            Optional<TableRefit> refit = stored.recordOf(table.name())
                    .filter(known -> !known.fields().isEmpty())
                    .map(before -> new TableRefit(database, before, table))
                    .filter(TableRefit::hasWidened);
            if (refit.isPresent()) {
                alter(epoch, "alter " + table.name(), () -> stamps.keepThrough(table, refit.get()::widen));
            }
        }
        if (scope.isWhole() && !stored.leftBy(scope).isEmpty()) {
            beforeDdl.run();
            alter(epoch, "let go of " + stored.leftBy(scope).get(0), () -> roster.letGo(stored, scope));
        }
        store(epoch, stored.followedBy(scope));
        database.commit(Set.of());
    }

    /** Commits. */
    void createAwaited(long epoch, Scope scope, Blueprint blueprint) throws SQLException {
        beforeDdl.run();
        for (TablePlan table : roster.renamed(lock(epoch), scope)) {
            alter(
                    epoch,
                    "rename a table to " + table.name(),
                    () -> store(epoch, roster.rename(lock(epoch), scope, table)));
        }
        // The claims' lock comes before the progress row's.
        database.commit(Set.of());
        database.excludeOtherClaims();
        store(epoch, roster.create(lock(epoch), scope, blueprint));
        database.commit(Set.of());
        database.admitOtherClaims();
        stamps.readAhead(scope.awaited().stream().map(Scope.Awaited::plan).toList());
    }

    /** Returns where the rows go. It commits, unless readers would then find the table emptied. */
    Relation begin(long epoch, Scope scope, TablePlan table, Session.Work<Destination> destination)
            throws SQLException {
        lock(epoch);
        extendTypes(table);
        database.alterer().dropStaging(table.name());
        database.commit(Set.of());

        boolean renamed = locks.run("alter " + table.name(), () -> renameColumns(epoch, table));
        if (renamed) {
            database.commit(Set.of());
        }
        TableRefit.Outcome refit = locks.run(
                "alter " + table.name(), () -> refitOf(lock(epoch), table).refit());
        store(epoch, lock(epoch).awaiting(table));
        boolean holdsRows = !table.copyOnly()
                && !session.queryAsIs("SELECT 1 FROM %s LIMIT 1".formatted(database.sqlName(table)), row -> true)
                        .isEmpty();
        database.createStaging(new Scope(scope.name(), List.of(table)), any -> holdsRows);
        if (!refit.emptied()) {
            database.commit(Set.of());
        }

        lock(epoch);
        Destination rows = destination.run();
        if (renamed || refit.altered()) {
            stamps.renew(List.of(table));
        } else {
            stamps.renewUnaltered(table);
        }
        stamps.beforeWriting(table);
        Staging staging = rows.staging();
        if (staging == null) {
            rows.table().clear();
        } else {
            staging.touchAll();
        }
        return rows.forCopiedRows();
    }

    /** Commits, before and after. */
    private void alter(long epoch, String what, Session.Step ddl) throws SQLException {
        database.commit(Set.of());
        locks.run(what, () -> {
            lock(epoch);
            ddl.run();
            return true;
        });
        database.commit(Set.of());
    }

    /** Returns whether it renamed any. */
    private boolean renameColumns(long epoch, TablePlan table) throws SQLException {
        ScopeDefinition before = lock(epoch);
        Map<String, String> names = refitOf(before, table).renameColumns();
        if (!names.isEmpty()) {
            store(epoch, before.renaming(table.name(), table.name(), names));
        }
        return !names.isEmpty();
    }

    private TableRefit refitOf(ScopeDefinition stored, TablePlan table) {
        return new TableRefit(database, stored.recordOf(table.name()).orElseThrow(), table);
    }

    private void extendTypes(TablePlan table) throws SQLException {
        Map<String, List<TypeDefinition>> types = table.shape().typeDefinitions();
        if (!types.equals(extendedTypes.put(table.id(), types))) {
            database.alterer().extendTypes(table);
        }
    }

    private ScopeDefinition lock(long epoch) throws SQLException {
        return database.progress().lockDefinition(lineage, epoch);
    }

    /** The lock is taken again, since DDL may have let go of it. */
    private void store(long epoch, ScopeDefinition definition) throws SQLException {
        if (!lock(epoch).text().equals(definition.text())) {
            database.progress().setDefinition(definition);
        }
    }
}
