package io.penstock.sinks.sql.write;

import io.penstock.dialects.Session;
import io.penstock.model.position.Phase;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Refresh;
import io.penstock.sinks.engine.TargetSession;
import io.penstock.sinks.sql.database.HeldRows;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ddl.Reshaper;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.structure.StructureFollower;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.SidePart;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** A first copy fills empty tables. A later one fills tables beside them, and merges them all in one transaction, which holds up no reader. */
public final class SqlRefresh implements Refresh {
    private final Supplier<TargetDatabase> databases;
    private final TargetDatabase database;
    private final Session session;
    private final Scope scope;
    private final String lineage;
    private final long epoch;
    private final InspectedTables tables;
    private final SideTables sides;
    private final Reshaper reshaper;
    private final StructureFollower structure;
    private final TargetDatabase.Presence presence;
    private final Blueprint blueprint;
    private final boolean merges;

    /** The supplier gives further connections. The scope's tables are all awaited. */
    public SqlRefresh(
            Supplier<TargetDatabase> databases,
            TargetDatabase database,
            Scope awaited,
            Blueprint blueprint,
            String lineage,
            long epoch)
            throws SQLException {
        this.databases = databases;
        this.database = database;
        this.session = database.session();
        this.scope = awaited.wanted();
        this.blueprint = blueprint;
        this.lineage = lineage;
        this.epoch = epoch;
        this.tables = new InspectedTables(database);
        this.sides = new SideTables(database);
        TableStamps stamps = new TableStamps(database);
        this.reshaper = new Reshaper(database, stamps, tables, sides, lineage, () -> {});
        this.structure = new StructureFollower(databases, database, tables, sides, lineage);
        database.becomeWriter(lineage);
        session.connection().setAutoCommit(false);
        stamps.prepare();
        reshaper.prepareCopies(epoch, awaited.copyingAwaited(), scope.tables(), blueprint);
        this.merges = readySideTables();
        this.presence = database.showPresence(lineage);
        database.commit(Set.of());
    }

    @Override
    public Loader openLoader() {
        TargetDatabase own = databases.get();
        return own.session().handTo("prepare to write", () -> new SqlLoader(own));
    }

    @Override
    public void publish(String position, Instant time, long rows) {
        session.run("put the new rows in place", () -> {
            // The constraints that the source has lost must go before its rows come.
            structure.follow(epoch, scope, blueprint);
            database.progress().hold(lineage, epoch);
            List<TablePlan> merged = merges ? scope.tables() : List.of();
            for (TablePlan plan : merged) {
                InspectedTable table = tables.readAgain(plan);
                try {
                    table.mergeCopy(sides.nameOf(plan.name(), SidePart.COPY));
                } catch (SQLException e) {
                    throw table.relation().failure(e, List.of());
                }
            }
            TargetSession.Advance advance =
                    new TargetSession.Advance(Phase.LIVE, true, position, position, time, Map.of());
            database.progress().advance(lineage, epoch, advance, Phase.LIVE, rows);
            database.commit(Set.copyOf(merged));
            reshaper.follow(epoch, scope);
            database.commit(Set.of());
            sides.dropAll();
            database.commit(Set.of());
        });
    }

    @Override
    public BuildStatus build(int connections) {
        return session.call(
                "build indexes and constraints", () -> structure.buildAll(epoch, scope, merges ? 0 : connections));
    }

    /** What a failure leaves beside the tables, the next copy drops. */
    @Override
    public void close() {
        structure.close();
        presence.close();
        session.close();
    }

    /** If any table has rows, then none may show its new ones before the others. Returns whether that is so. */
    private boolean readySideTables() throws SQLException {
        boolean holdsRows = false;
        for (TablePlan table : scope.tables()) {
            holdsRows = holdsRows || HeldRows.count(database, table, 1) > 0;
        }
        for (TablePlan table : scope.tables()) {
            if (!holdsRows) {
                sides.drop(table.name());
            } else if (!sides.has(table.name(), SidePart.COPY)) {
                sides.create(tables.get(table), SidePart.COPY);
            }
            database.commit(Set.of());
        }
        return holdsRows;
    }

    private final class SqlLoader implements Loader {
        private final TargetDatabase own;
        private final InspectedTables inspected;

        SqlLoader(TargetDatabase own) throws SQLException {
            this.own = own;
            this.inspected = new InspectedTables(own);
            own.becomeWriter(lineage);
            own.session().connection().setAutoCommit(false);
        }

        @Override
        public void load(TablePlan plan, List<Row> unfitted) {
            own.session().run("write " + plan.name(), () -> {
                InspectedTable table = inspected.get(plan);
                Relation relation = merges
                        ? table.relation(SideTables.nameOf(own, plan.name(), SidePart.COPY), false)
                        : table.relation();
                List<Row> rows = table.fitter().fit(unfitted);
                try {
                    relation.insert(rows);
                } catch (SQLException e) {
                    throw relation.failure(e, rows);
                }
                own.progress().hold(lineage, epoch);
                own.commit(merges ? Set.of() : Set.of(plan));
            });
        }

        @Override
        public void close() {
            own.session().close();
        }
    }
}
