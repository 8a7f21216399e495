package io.penstock.sinks.sql;

import io.penstock.dialects.Session;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.sql.audit.AuditTable;
import io.penstock.sinks.sql.audit.ChangesTable;
import io.penstock.sinks.sql.audit.DoubtsTable;
import io.penstock.sinks.sql.audit.ReceiptTable;
import io.penstock.sinks.sql.database.HeldRows;
import io.penstock.sinks.sql.database.JournalTable;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ddl.TableRoster;
import io.penstock.sinks.sql.ledger.Ledger;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.structure.BuildLifecycle;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks, reports on and cleans up a SQL target. */
final class SqlTargetAdmin implements DatabaseAdmin {
    private final SqlTarget target;
    private final TargetDatabase database;
    private final Session session;
    private final Map<TableName, String> identities = new HashMap<>();
    private boolean hasReadProgress;

    SqlTargetAdmin(SqlTarget target, TargetDatabase database) {
        this.target = target;
        this.database = database;
        this.session = database.session();
    }

    @Override
    public Optional<Progress> progress() {
        return session.call("read the progress row", () -> {
            if (!hasReadProgress) {
                database.requireProgressAccess();
            }
            Optional<Progress> progress = database.progress().read();
            hasReadProgress = progress.isPresent();
            return progress;
        });
    }

    @Override
    public void check(Scope scope, boolean firstStart, Findings findings) {
        findings.attempt(() -> session.run("inspect the tables", () -> {
            database.plan(scope, firstStart, findings);
            database.checkServer(scope, findings);
        }));
    }

    @Override
    public Optional<Scope> checkNames(Scope scope, Findings findings) {
        boolean isCopying =
                progress().filter(stored -> stored.position() == null).isPresent();
        return findings.find(() -> session.call(
                "inspect the tables",
                () -> new TableRoster(database).checkNames(storedDefinition(database), scope, isCopying, findings)));
    }

    @Override
    public boolean has(TablePlan table) {
        return session.call("inspect " + table.targetName(), () -> database.exists(database.nameOf(table)));
    }

    @Override
    public boolean hasCreatedAll() {
        return session.call("read what has been built", () -> {
            ScopeDefinition stored = storedDefinition(database);
            for (String name : stored.tableNames()) {
                TableName table = TableName.parse(name);
                if (stored.hasHad(table) && !new Ledger(database).isCreated(table)) {
                    return false;
                }
            }
            return true;
        });
    }

    @Override
    public void checkRevision(Scope scope, Findings findings) {
        findings.attempt(() -> session.run(
                "inspect the tables",
                () -> new TableRoster(database).check(storedDefinition(database), scope, findings)));
    }

    @Override
    public void checkBuilding(Scope scope, Blueprint blueprint, Findings findings) {
        findings.attempt(() ->
                session.run("plan the indexes", () -> new BuildLifecycle(database).check(scope, blueprint, findings)));
    }

    @Override
    public BuildStatus building() {
        return session.call("read what is left to build", new Ledger(database)::status);
    }

    @Override
    public String identity(TablePlan table) {
        return identities.computeIfAbsent(
                database.nameOf(table.name(), table),
                name -> session.call("identify the server", () -> database.identity(name)));
    }

    @Override
    public String sqlName(TablePlan table) {
        return database.sqlName(table);
    }

    @Override
    public Scope newcomers(Scope scope) {
        return session.call(
                "inspect the tables", () -> new TableRoster(database).sureNewcomers(storedDefinition(database), scope));
    }

    @Override
    public List<TableName> retyped(Scope scope) {
        return scope.tables().stream()
                .filter(table -> !table.onTarget().types().isEmpty())
                .filter(table -> session.call("inspect " + table.name(), () -> isRetyped(table)))
                .map(TablePlan::name)
                .toList();
    }

    private boolean isRetyped(TablePlan table) throws SQLException {
        for (Column present : database.plain().columns(database.nameOf(table))) {
            for (Column source : table.output().columns()) {
                boolean same = database.foldsColumnNames()
                        ? source.name().equalsIgnoreCase(present.name())
                        : source.name().equals(present.name());
                if (same
                        && table.onTarget().types().containsKey(source.name())
                        && !database.alterer().holds(table, source, present)) {
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    public long countRows(TablePlan table, long limit) {
        return session.call("count the rows of " + table.name(), () -> HeldRows.count(database, table, limit));
    }

    @Override
    public Map<String, Progress> pipelines() {
        return session.call("read the progress rows", database.progress()::all);
    }

    @Override
    public boolean hasWriter() {
        return progress()
                .map(stored -> session.call("look for a job's connection", () -> database.hasWriter(stored.lineage())))
                .orElse(false);
    }

    @Override
    public Optional<TableName> cutoverNote() {
        AuditTable audit = new AuditTable(database);
        return Optional.of(audit.name())
                .filter(any -> session.call("look for a cutover", () -> audit.isCutOver(progress())));
    }

    @Override
    public void turnBack() {
        Progress progress = progress().orElseThrow(() -> Progress.diverged("its progress row has been removed"));
        TargetDatabase writable = target.open(true);
        try (Session writer = writable.session()) {
            writer.run(
                    "withdraw the cutover",
                    () -> new AuditTable(writable).withdrawCutover(progress.lineage(), () -> {
                        ScopeDefinition definition = storedDefinition(writable);
                        for (String table : definition.tableNames()) {
                            definition = definition.outdating(
                                    table, "the application may have written to it since the cutover");
                        }
                        writable.progress().setDefinition(definition);
                    }));
        }
    }

    @Override
    public boolean isAsRestored(TablePlan table) {
        return session.call("read the restore's receipt", () -> new ReceiptTable(database).covers(table));
    }

    @Override
    public void finishRestore(Scope restored) {
        remove();
        TargetDatabase writable = target.open(true);
        try (Session writer = writable.session()) {
            // Without a receipt, as where another role owns an earlier one, the next restore only asks for more
            // consent.
            new Findings()
                    .attempt(() -> writer.run("leave a receipt", () -> new ReceiptTable(writable).write(restored)));
        }
    }

    @Override
    public List<String> remove() {
        TargetDatabase writable = target.open(true);
        try (Session writer = writable.session()) {
            return writer.call("remove the progress row", () -> {
                Optional<Progress> progress = writable.progress().read();
                AuditTable audit = new AuditTable(writable);
                boolean cutOver = audit.isCutOver(progress);
                if (!cutOver) {
                    audit.drop();
                }
                writable.progress().delete();
                List<String> done = new ArrayList<>(new BuildLifecycle(writable).abandon(progress));
                new SideTables(writable).dropAll();
                writable.dropPresence();
                if (cutOver && progress.isPresent()) {
                    done.add("Left the table %s, which keeps this pipeline from replacing the application's rows."
                            .formatted(audit.name()));
                }
                new TableStamps(writable).drop();
                new DoubtsTable(writable).drop();
                new JournalTable(writable).drop();
                new ChangesTable(writable).drop();
                progress.ifPresent(removed -> done.add("Removed the progress row of %s from the target."
                        .formatted(writable.progress().pipeline())));
                return done;
            });
        }
    }

    @Override
    public void close() {
        session.close();
    }

    private static ScopeDefinition storedDefinition(TargetDatabase database) throws SQLException {
        return database.progress()
                .read()
                .map(stored -> ScopeDefinition.parse(stored.definition()))
                .orElse(ScopeDefinition.EMPTY);
    }
}
