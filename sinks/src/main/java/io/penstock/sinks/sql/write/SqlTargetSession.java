package io.penstock.sinks.sql.write;

import io.penstock.dialects.Session;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetSession;
import io.penstock.sinks.sql.audit.AuditTable;
import io.penstock.sinks.sql.audit.ChangeRecorder;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.JournalTable;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.ddl.Reshaper;
import io.penstock.sinks.sql.stamp.LossWatch;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.structure.StructureFollower;
import io.penstock.sinks.sql.table.BrokenConstraint;
import io.penstock.sinks.sql.table.InspectedTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Writes a scope's tables and its progress row, in one transaction at a time. */
public final class SqlTargetSession implements TargetSession {
    private static final Duration REPAIR_LOOK_INTERVAL = Duration.ofMillis(900);

    private final TargetDatabase database;
    private final Session session;
    private final TargetDatabase.Presence presence;
    private final String lineage;
    private final InspectedTables tables;
    private final SideTables sides;
    private final TableStamps stamps;
    private final CopyLoader loader;
    private final Reshaper reshaper;
    private final CopyMerges copies;
    private final TableLayers layers;
    private final AlteredAhead ahead;
    private final LossWatch losses;
    private final StructureFollower structure;
    private final AuditTable audit;
    private final JournalTable journal;
    private final ChangeRecorder recorder;
    private Scope scope;
    // This is the epoch of the last reshape, with which the log begins.
    private long logEpoch;
    private boolean hasFollowed;
    private boolean hasBeenLive;

    private Deadline nextRepairLook = Deadline.after(Duration.ZERO);
    private volatile long repairsMarked;

    // These are the tables that the open transaction has written.
    private final Set<TablePlan> written = new LinkedHashSet<>();
    private boolean holdsProgress;
    private long copiedRows;

    /** The supplier gives further connections, for merges and for building indexes. */
    public SqlTargetSession(Supplier<TargetDatabase> databases, TargetDatabase database, Scope scope, String lineage)
            throws SQLException {
        this.database = database;
        this.session = database.session();
        this.scope = scope;
        this.lineage = lineage;
        this.tables = new InspectedTables(database);
        this.sides = new SideTables(database);
        this.stamps = new TableStamps(database);
        this.audit = new AuditTable(database);
        this.recorder = new ChangeRecorder(database);
        this.journal = new JournalTable(database);
        this.loader = new CopyLoader(database, stamps, tables, sides, lineage);
        this.losses = new LossWatch(database, stamps, lineage);
        this.structure = new StructureFollower(databases, database, tables, sides, lineage);
        this.reshaper = new Reshaper(database, stamps, tables, sides, lineage, this::stopBuilding);
        this.copies = new CopyMerges(databases, database, tables, sides, stamps, lineage);
        this.ahead = new AlteredAhead(database, tables);
        this.layers = new TableLayers(session, tables, sides, copies);
        database.becomeWriter(lineage);
        this.presence = database.showPresence(lineage);
        session.connection().setAutoCommit(false);
    }

    @Override
    public Optional<Progress> progress() {
        return session.call("read the progress row", database.progress()::read);
    }

    @Override
    public long load(Map<TablePlan, List<Row>> rows) {
        return liftingConstraints(() -> session.call("load copied rows", () -> loader.load(rows)));
    }

    @Override
    public long replace(Set<TablePlan> whole, Supplier<Map<TablePlan, List<Row>>> batches) {
        return liftingConstraints(() -> session.call("load copied rows", () -> loader.replace(whole, batches)));
    }

    @Override
    public List<RowKey> apply(TablePlan plan, TableChanges changes, boolean exact) {
        structure.beginWriting();
        return liftingConstraints(() -> write(plan, changes, exact));
    }

    private List<RowKey> write(TablePlan plan, TableChanges unfitted, boolean exact) {
        if (ahead.has(plan)) {
            throw outdate(plan);
        }
        InspectedTable table = session.call("inspect " + plan.name(), () -> tables.get(plan));
        TableChanges changes = table.fitter().fit(unfitted);
        List<RowKey> missing;
        try {
            beforeWriting(plan);
            if (scope.isCopying(plan.id())) {
                recorder.noteWhole(plan);
            } else {
                recorder.note(plan, table.fitter(), changes);
            }
            missing = layers.write(table, changes, exact);
        } catch (SQLException e) {
            throw unlessLost(table.relation().failure(e, changes.rows()));
        }
        if (exact && !missing.isEmpty()) {
            session.run("inspect " + plan.name(), () -> losses.look(logEpoch, scope));
        }
        return missing;
    }

    @Override
    public void reshape(long epoch, Scope reshaped) {
        session.run("follow a change to the tables", () -> {
            prepareToReshape(reshaped);
            follow(epoch, reshaped, List.of());
        });
    }

    @Override
    public void beginCopies(long epoch, Scope reshaped, List<TablePlan> begun, Blueprint blueprint) {
        session.run("ready the tables for their new rows", () -> {
            prepareToReshape(reshaped);
            reshaper.prepareCopies(epoch, reshaped, begun, blueprint);
            follow(epoch, reshaped, begun);
        });
    }

    @Override
    public void restructure(long epoch, Blueprint blueprint) {
        session.run("follow a change to the source's structure", () -> structure.follow(epoch, scope, blueprint));
    }

    @Override
    public void build(long epoch) {
        session.run("prepare to build indexes", () -> structure.build(epoch, scope));
    }

    @Override
    public void addCopied(TablePlan table, List<Row> rows) {
        List<RowKey> keys = table.output().key().isEmpty()
                ? List.of()
                : rows.stream().map(table::keyOfOutputRow).toList();
        apply(table, new TableChanges(false, keys, rows, List.of()), false);
        copiedRows += rows.size();
    }

    @Override
    public Phase commit(long epoch, Advance advance) {
        return liftingConstraints(() -> mergeAndCommit(epoch, advance));
    }

    private Phase mergeAndCommit(long epoch, Advance advance) {
        structure.beginWriting();
        ahead.unexplainedAt(advance.position()).ifPresent(table -> {
            throw outdate(table);
        });
        boolean exact = advance.exact() && ahead.isEmpty();
        Phase phase = session.call("commit", () -> {
            copies.poll();
            if (exact) {
                merge();
            }
            boolean merging = !ahead.isEmpty()
                    || !copies.tables().isEmpty()
                    || !layers.mergeable(scope).isEmpty();
            Phase reached = advance.phase() == Phase.LIVE && merging ? Phase.CATCHING_UP : advance.phase();
            database.progress().advance(lineage, epoch, advance, reached, copiedRows);
            copiedRows = 0;
            if (reached == Phase.LIVE && !hasBeenLive) {
                losses.noteFirstLiveCommit();
            }
            lookIfDue(epoch);
            finishTransaction();
            layers.tidy();
            if (exact) {
                copies.mergeLarge(epoch, readyCopies());
            }
            return reached;
        });
        hasBeenLive |= phase == Phase.LIVE;
        return phase;
    }

    @Override
    public boolean holdsUnmerged() {
        return copies.hasEnded(scope) || !layers.mergeable(scope).isEmpty();
    }

    @Override
    public long lastRelease() {
        return session.call("read the list of moved rows", journal::lastRelease);
    }

    @Override
    public void noteRelease(long number, List<RowKey> moved, long copied) {
        session.run("write the list of moved rows", () -> {
            holdProgress();
            journal.add(number, moved);
        });
        copiedRows += copied;
    }

    @Override
    public void forgetReleases(long upTo) {
        session.run("trim the list of moved rows", () -> {
            holdProgress();
            journal.forget(upTo);
        });
    }

    @Override
    public void watchTables(long epoch) {
        if (losses.isDue() || nextRepairLook.hasPassed()) {
            structure.beginWriting();
            session.run("inspect the tables", () -> {
                database.progress().hold(lineage, epoch);
                lookIfDue(epoch);
                finishTransaction();
            });
        }
    }

    @Override
    public long repairsMarked() {
        return repairsMarked;
    }

    @Override
    public void close() {
        copies.close();
        losses.close();
        session.close();
        presence.close();
        structure.close();
    }

    private void prepareToReshape(Scope reshaped) throws SQLException {
        finishTransaction();
        copies.stopUnlessUnchanged(reshaped);
        if (!hasFollowed) {
            stamps.prepare();
        }
        if (!reshaped.families().isEmpty()) {
            journal.createIfMissing();
        }
        structure.beginWriting();
    }

    private void follow(long epoch, Scope reshaped, List<TablePlan> begun) throws SQLException {
        ScopeDefinition stored = reshaper.follow(epoch, reshaped);
        copies.follow(reshaped);
        if (!hasFollowed && !copies.tables().isEmpty()) {
            // The server goes on with an earlier session's merge, and keeps its locks, though that can commit no more.
            database.endWriters(WriterNames.ofMerge(lineage));
        }
        lookAtAuditIfDue(epoch);
        // The progress row is not held while the tables are inspected.
        database.commit(Set.of());
        layers.takeOver(ahead.follow(
                reshaped,
                stored,
                reshaped.only(table -> !hasFollowed || !scope.has(table.name()) || begun.contains(table))
                        .tables()));
        finishTransaction();
        layers.tidy();
        hasFollowed = true;
        logEpoch = epoch;
        losses.hasten();
        scope = reshaped;
        if (reshaped.isWhole() || !begun.isEmpty()) {
            structure.afterReshape(epoch, reshaped);
        }
    }

    private void merge() throws SQLException {
        for (TablePlan plan : layers.mergeable(scope)) {
            InspectedTable table = tables.get(plan);
            try {
                beforeWriting(plan);
                layers.merge(table);
            } catch (SQLException e) {
                throw unlessLost(table.relation().failure(e, List.of()));
            }
        }
        List<TablePlan> ready = readyCopies();
        if (!ready.isEmpty()) {
            holdProgress();
            try {
                written.addAll(copies.mergeSmall(ready));
            } catch (SQLException e) {
                throw unlessLost(session.failure("merge a new copy", e));
            }
        }
    }

    private List<TablePlan> readyCopies() {
        return copies.ended(scope).stream()
                .filter(table -> !layers.isStaged(table))
                .toList();
    }

    private void beforeWriting(TablePlan table) throws SQLException {
        holdProgress();
        written.add(table);
        losses.beforeWriting(logEpoch, table);
    }

    /** A repair takes the row too, and so never comes between a delete and its insert. */
    private void holdProgress() throws SQLException {
        if (!holdsProgress) {
            structure.beginWriting();
            database.progress().hold(lineage, logEpoch);
            holdsProgress = true;
        }
    }

    private void lookIfDue(long epoch) throws SQLException {
        if (losses.isDue()) {
            losses.look(epoch, scope);
        }
        lookAtAuditIfDue(epoch);
    }

    private void lookAtAuditIfDue(long epoch) throws SQLException {
        if (nextRepairLook.hasPassed()) {
            Optional<AuditTable.Entry> entry = audit.read(lineage);
            repairsMarked = entry.map(AuditTable.Entry::marked).orElse(0L);
            if (entry.isPresent()) {
                recorder.listen(epoch);
            }
            nextRepairLook = Deadline.after(REPAIR_LOOK_INTERVAL);
        }
    }

    private PenstockException outdate(TablePlan table) {
        return session.call(
                "note a change to " + table.name(), () -> reshaper.outdate(logEpoch, table, AlteredAhead.REASON));
    }

    /** A write may have failed only because its table has been dropped, or filled anew. */
    private PenstockException unlessLost(PenstockException failure) {
        if (!failure.code().retryable()) {
            session.run("inspect the tables", () -> {
                session.connection().rollback();
                stamps.afterRollback();
                losses.look(logEpoch, scope);
            });
        }
        return failure;
    }

    /** Building goes on at the next live commit. */
    private void stopBuilding() {
        hasBeenLive = false;
        session.run("stop building indexes", structure::stop);
    }

    private <T> T liftingConstraints(Supplier<T> writes) {
        try {
            return writes.get();
        } catch (PenstockException failure) {
            if (!(failure.getCause() instanceof BrokenConstraint broken) || !scope.has(broken.table())) {
                throw failure;
            }
            throw session.call("inspect the constraints", () -> {
                session.connection().rollback();
                stamps.afterRollback();
                return structure.afterRejection(scope.table(broken.table()), broken, failure);
            });
        }
    }

    private void finishTransaction() throws SQLException {
        recorder.flush();
        stamps.beforeCommit();
        database.commit(written);
        written.clear();
        holdsProgress = false;
        structure.endWriting();
    }
}
