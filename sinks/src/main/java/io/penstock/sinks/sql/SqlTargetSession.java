package io.penstock.sinks.sql;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.PenstockException;
import io.penstock.model.Phase;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a scope's tables and its progress row, in one transaction at a time. */
final class SqlTargetSession implements TargetSession {
    private final SqlTarget target;
    private final TargetDatabase database;
    private final Session session;
    private final TargetDatabase.Presence presence;
    private Scope scope;
    private final String lineage;
    private final Map<TablePlan, Destination> destinations = new HashMap<>();
    private final Set<TablePlan> written = new LinkedHashSet<>();
    // Null until the first write, when any staging table may still hold an earlier writer's rows.
    private @Nullable Set<TablePlan> staged;

    private final CopyLoader loader;
    private final Reshaper reshaper;
    private final TableStamps stamps;
    private final LossWatch losses;
    // That of the last reshape, with which the log begins.
    private long logEpoch;
    private @Nullable Relation recopied;
    private boolean hasFollowed;
    private boolean hasBeenLive;
    private @Nullable Builder builder;

    SqlTargetSession(SqlTarget target, TargetDatabase database, Scope scope, String lineage) throws SQLException {
        this.target = target;
        this.database = database;
        this.session = database.session();
        this.scope = scope;
        this.lineage = lineage;
        this.stamps = new TableStamps(database);
        this.loader = new CopyLoader(database, stamps, lineage);
        this.losses = new LossWatch(database, stamps, lineage);
        this.reshaper = new Reshaper(database, stamps, lineage, this::stopBuilding);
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
        return session.call("load copied rows", () -> loader.load(rows));
    }

    @Override
    public long replace(Set<TablePlan> tables, Supplier<Map<TablePlan, List<Row>>> batches) {
        return session.call("load copied rows", () -> loader.replace(tables, batches));
    }

    @Override
    public List<RowKey> apply(TablePlan table, TableChanges unfitted, boolean exact) {
        Destination destination = session.call("inspect " + table.name(), () -> destination(table));
        TableChanges changes = destination.fitter().fit(unfitted);
        if (written.isEmpty()) {
            awaitTurn();
            // A repair takes it too, and so never comes between a delete and its insert.
            session.run("lock the progress row", database.progress()::hold);
        }
        written.add(table);
        List<RowKey> missing = write(destination, table, changes, exact);
        if (exact && !missing.isEmpty()) {
            session.run("inspect " + table.name(), () -> losses.look(logEpoch, scope));
        }
        return missing;
    }

    private List<RowKey> write(Destination destination, TablePlan table, TableChanges changes, boolean exact) {
        Staging staging = destination.staging();
        try {
            losses.beforeWriting(logEpoch, table);
            boolean orderless =
                    changes.patches().isEmpty() || destination.table().patchesAtOnce();
            if (staging == null || (exact && orderless && !staged().contains(table))) {
                return destination.table().apply(changes);
            }
            staged().add(table);
            if (changes.truncated()) {
                destination.table().clear();
                staging.rows().clear();
            }
            List<RowKey> patched =
                    changes.patches().stream().map(table::keyOfOutputRow).toList();
            staging.takeIn(patched);
            staging.touch(
                    Stream.concat(changes.removed().stream(), patched.stream()).toList());
            return staging.rows().apply(new TableChanges(false, changes.removed(), changes.rows(), changes.patches()));
        } catch (SQLException e) {
            throw unlessLost(destination.table().failure(e, changes.rows()));
        }
    }

    @Override
    public void reshape(long epoch, Scope reshaped) {
        awaitTurn();
        session.run("follow a change to the tables", () -> {
            finishTransaction();
            if (!hasFollowed) {
                stamps.prepare();
            }
            awaitTurn();
            reshaper.follow(epoch, reshaped);
            if (!hasFollowed) {
                // A table may have been given a unique index since the last start.
                database.createStaging(reshaped, table -> false);
            }
            finishTransaction();
        });
        hasFollowed = true;
        logEpoch = epoch;
        losses.hasten();
        scope = reshaped;
        destinations.clear();
        staged = null;
    }

    @Override
    public void createAwaited(long epoch, Scope planned, Blueprint blueprint) {
        Scope all = planned.wanted();
        session.run(
                "create the new tables",
                () -> reshaper.createAwaited(epoch, scope.replanned(table -> all.table(table.id())), blueprint));
    }

    @Override
    public void beginRecopy(long epoch, TablePlan table) {
        session.run("ready %s for its new rows".formatted(table.name()), () -> {
            finishTransaction();
            recopied = reshaper.begin(epoch, scope, table, () -> destination(table));
            written.add(table);
        });
    }

    @Override
    public void addRecopied(TablePlan table, List<Row> unfitted) {
        Relation relation = requireNonNull(recopied);
        List<Row> rows = session.call("inspect " + table.name(), () -> destination(table))
                .fitter()
                .fit(unfitted);
        try {
            relation.insert(rows);
            database.progress().countRecopied(rows.size());
        } catch (SQLException e) {
            throw relation.failure(e, rows);
        }
    }

    @Override
    public void commit(long epoch, Advance advance) {
        awaitTurn();
        session.run("commit", () -> {
            if (advance.phase() == Phase.LIVE) {
                mergeStaged();
            }
            database.progress().advance(lineage, epoch, advance);
            if (advance.phase() == Phase.LIVE && !hasBeenLive) {
                losses.noteFirstLiveCommit();
            }
            if (losses.isDue()) {
                losses.look(epoch, scope);
            }
            finishTransaction();
        });
        if (advance.phase() == Phase.LIVE && !hasBeenLive) {
            hasBeenLive = true;
            startBuilding(epoch);
        }
    }

    @Override
    public void watchTables(long epoch) {
        if (losses.isDue()) {
            awaitTurn();
            session.run("inspect the tables", () -> {
                database.progress().lockDefinition(lineage, epoch);
                losses.look(epoch, scope);
                finishTransaction();
            });
        }
    }

    @Override
    public void close() {
        session.close();
        presence.close();
        if (builder != null) {
            builder.close();
        }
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

    /** The staging that a table had only for a copy would slow its writes. */
    private void startBuilding(long epoch) {
        boolean hasSteps = session.call("prepare to build indexes", () -> {
            for (TablePlan table : scope.tables()) {
                if (destination(table).staging() != null && !destination(table).constrained()) {
                    database.alterer().dropStaging(table.name());
                }
            }
            return new Building(database).prepareForLateSteps(scope);
        });
        destinations.clear();
        if (hasSteps) {
            builder = new Builder(() -> target.open(true), lineage, epoch);
        }
    }

    /** It goes on at the next live commit. */
    private void stopBuilding() {
        hasBeenLive = false;
        if (builder != null) {
            builder.close();
            builder = null;
        }
        session.run("stop building indexes", () -> database.endWriters(Builder.writerName(lineage)));
    }

    private void awaitTurn() {
        if (builder != null) {
            builder.beginWriting();
        }
    }

    private void mergeStaged() throws SQLException {
        for (TablePlan table : staged()) {
            written.add(table);
            Destination destination = destination(table);
            try {
                losses.beforeWriting(logEpoch, table);
                requireNonNull(destination.staging()).merge();
            } catch (SQLException e) {
                throw destination.table().failure(e, List.of());
            }
        }
        staged().clear();
    }

    private void finishTransaction() throws SQLException {
        stamps.beforeCommit();
        database.commit(written);
        written.clear();
        if (builder != null) {
            builder.endWriting();
        }
    }

    private Set<TablePlan> staged() throws SQLException {
        if (staged == null) {
            staged = new LinkedHashSet<>();
            for (TablePlan table : scope.tables()) {
                if (destination(table).staging() != null) {
                    staged.add(table);
                }
            }
        }
        return staged;
    }

    private Destination destination(TablePlan table) throws SQLException {
        Destination destination = destinations.get(table);
        if (destination == null) {
            destination = database.destination(table);
            destinations.put(table, destination);
        }
        return destination;
    }
}
