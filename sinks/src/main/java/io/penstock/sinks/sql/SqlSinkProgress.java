package io.penstock.sinks.sql;

import io.penstock.model.error.Findings;
import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.feedback.Term;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.sql.audit.AuditTable;
import io.penstock.sinks.sql.audit.DoubtsTable;
import io.penstock.sinks.sql.audit.RepairWatch;
import io.penstock.sinks.sql.database.HeldRows;
import io.penstock.sinks.sql.database.JournalTable;
import io.penstock.sinks.sql.database.ProgressTable;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.structure.BuildLifecycle;
import io.penstock.sinks.sql.table.InspectedTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Claims a target at a first start, and fences its older writers at every other. On some engines, DDL commits. */
record SqlSinkProgress(SqlTarget target, Scope scope, Blueprint blueprint, Term term) implements SinkProgress {
    @Override
    public SinkProgress within(Term other) {
        return new SqlSinkProgress(target, scope, blueprint, other);
    }

    @Override
    public boolean claim(String lineage) {
        return target.step("create the tables", database -> {
            boolean replaces = database.replacement().takesOver();
            if (replaces) {
                database.prepareToClear();
            }
            database.session().connection().setAutoCommit(false);
            database.excludeOtherClaims();
            ProgressTable progress = database.progress();
            Optional<Progress> earlier = progress.lock();
            requireNotCutOver(database, earlier);
            earlier.filter(any -> !replaces).ifPresent(Progress::requireBlank);
            Findings findings = new Findings();
            List<String> statements = database.plan(scope, true, findings);
            findings.throwFirstProblem();
            HeldRows.requireAgreed(database, scope);
            BuildLifecycle building = new BuildLifecycle(database);
            building.endWork(earlier);
            building.createTables(scope.wanted(), scope.tables(), blueprint, statements);
            progress.createIfMissing();
            // The row is locked again, in case the DDL has let go of it.
            progress.lock().filter(any -> !replaces).ifPresent(Progress::requireBlank);
            progress.delete();
            progress.insert(
                    lineage,
                    ScopeDefinition.of(scope)
                            .inheriting(earlier.map(replaced -> ScopeDefinition.parse(replaced.definition()))
                                    .orElse(ScopeDefinition.EMPTY)));
            if (replaces) {
                database.clear(scope);
            }
            SideTables sides = new SideTables(database);
            sides.dropAll();
            new DoubtsTable(database).drop();
            new JournalTable(database).drop();
            database.commit(Set.of());
            building.takeEarlySteps(scope.wanted(), scope.tables(), blueprint);
            for (TablePlan plan : scope.tables()) {
                InspectedTable table = database.inspect(plan);
                // The source may gain a partition during the copy.
                if (table.constrained()
                        || (table.isPartitioned()
                                && !plan.copyOnly()
                                && !blueprint.of(plan).isEmpty())) {
                    sides.createStaging(table);
                }
            }
            new TableStamps(database).reset(scope);
            database.commit(Set.of());
            database.admitOtherClaims();
            return earlier.isPresent();
        });
    }

    /** Rows of another run stay this pipeline's own, to be replaced as each table is copied. */
    @Override
    public void join(String lineage) {
        Optional<Progress> earlier = target.step("take over the progress row", database -> {
            Optional<Progress> progress = database.progress().read();
            requireNotCutOver(database, progress);
            if (progress.isPresent() && !progress.get().lineage().equals(lineage)) {
                database.endWriters(
                        progress.get().lineage(),
                        WriterNames.ofMerge(progress.get().lineage()));
                database.progress().setLineage(lineage);
            }
            return progress;
        });
        if (earlier.isEmpty()) {
            new SqlSinkProgress(target, scope.awaitingAll(ScopeDefinition.NEW_TABLE), blueprint, term).claim(lineage);
        }
    }

    @Override
    public List<String> positions(String lineage) {
        try (TargetAdmin admin = target.openAdmin()) {
            return Stream.ofNullable(Progress.require(admin.progress(), lineage).position())
                    .toList();
        }
    }

    @Override
    public Fence fence(String lineage) {
        return target.step("take over the progress row", database -> {
            String name = "the target " + database.session().endpoint();
            // An older job must not end its successor's sessions either.
            database.progress().read().ifPresent(stored -> term.requireNotBefore(Term.ofEpoch(stored.epoch()), name));
            database.endWriters(lineage, WriterNames.ofMerge(lineage));
            database.session().connection().setAutoCommit(false);
            Progress progress = Progress.require(database.progress().lock(), lineage);
            requireNotCutOver(database, Optional.of(progress));
            long epoch = term.epochAfter(progress.epoch(), name);
            database.progress().setEpoch(epoch);
            database.commit(Set.of());
            return new Fence(
                    epoch,
                    Stream.ofNullable(progress.position()).toList(),
                    List.of(),
                    Stream.ofNullable(progress.horizon()).toList(),
                    List.of(new TableStamps(database)
                            .outdate(ScopeDefinition.parse(progress.definition()))
                            .text()),
                    0,
                    new JournalTable(database).lastRelease());
        });
    }

    @Override
    public boolean readMoved(String lineage, long afterRelease, Position checkpoint, Consumer<RowKey> keys) {
        return target.step(
                "read the list of moved rows", database -> new JournalTable(database).read(afterRelease, keys));
    }

    @Override
    public RepairMarks.Watch watchRepairs(String lineage) {
        return target.step(
                "read the repair marks", database -> RepairWatch.start(database, () -> target.open(true), lineage));
    }

    @Override
    public void doubts(String lineage, Consumer<RowKey> keys) {
        target.step("read the rows to repair", database -> {
            new DoubtsTable(database).read(lineage, keys);
            return true;
        });
    }

    /** The command has asked already, but a cluster restarts a job without it, and a cutover can have come in between. */
    private static void requireNotCutOver(TargetDatabase database, Optional<Progress> progress) throws SQLException {
        if (progress.isPresent() && new AuditTable(database).isCutOver(progress)) {
            throw Progress.cutOver(database.session().endpoint(), Progress.AFTER_CUTOVER);
        }
    }
}
