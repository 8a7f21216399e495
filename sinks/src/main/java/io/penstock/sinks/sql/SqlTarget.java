package io.penstock.sinks.sql;

import io.penstock.dialects.Session;
import io.penstock.model.access.Endpoint;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.feedback.Term;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Refill;
import io.penstock.sinks.engine.Refresh;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.sql.audit.SqlTargetAudit;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.structure.StructureFollower;
import io.penstock.sinks.sql.write.SqlRefill;
import io.penstock.sinks.sql.write.SqlRefresh;
import io.penstock.sinks.sql.write.SqlTargetSession;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A target that is a SQL database. An engine supplies only its {@link TargetDatabase}. */
public abstract class SqlTarget implements TargetEngine {
    private static final long serialVersionUID = 1L;

    private final TargetSettings settings;

    protected SqlTarget(TargetSettings settings) {
        this.settings = settings;
    }

    protected abstract Session connect(Endpoint endpoint, boolean writable);

    protected abstract TargetDatabase databaseOn(Session session, TargetSettings settings);

    final TargetDatabase open(boolean writable) {
        return databaseOn(connect(settings.endpoint(), writable), settings);
    }

    /** Runs a step of a start, and keeps its connection for the next. It may leave a transaction open that has written nothing. */
    final <T> T step(String action, Step<T> step) {
        TargetDatabase database = openForStart();
        Session session = database.session();
        T result = session.handTo(action, () -> {
            T value = step.run(database);
            session.connection().setAutoCommit(true);
            return value;
        });
        SpareConnections.keep(settings, session);
        return result;
    }

    private TargetDatabase openForStart() {
        return SpareConnections.take(settings)
                .map(spare -> databaseOn(spare, settings))
                .orElseGet(() -> open(true));
    }

    @FunctionalInterface
    interface Step<T> {
        T run(TargetDatabase database) throws SQLException;
    }

    @Override
    public final SinkProgress progress(Scope scope, Blueprint blueprint) {
        return new SqlSinkProgress(this, scope, blueprint, Term.ANY);
    }

    @Override
    public final TargetSession openSession(Scope scope, String lineage) {
        TargetDatabase database = openForStart();
        return database.session()
                .handTo("prepare to write", () -> new SqlTargetSession(() -> open(true), database, scope, lineage));
    }

    @Override
    public final DatabaseAdmin openAdmin() {
        return new SqlTargetAdmin(this, open(false));
    }

    @Override
    public final Refresh openRefresh(Scope scope, Blueprint blueprint) {
        String lineage = UUID.randomUUID().toString();
        SinkProgress progress = progress(scope, blueprint);
        progress.join(lineage);
        long epoch = progress.fence(lineage).epoch();
        TargetDatabase database = openForStart();
        return database.session()
                .handTo(
                        "ready the tables for their new rows",
                        () -> new SqlRefresh(() -> open(true), database, scope, blueprint, lineage, epoch));
    }

    @Override
    public final Refill openRefill(List<TablePlan> tables, @Nullable String where) {
        TargetDatabase database = open(true);
        return database.session().handTo("inspect the tables", () -> new SqlRefill(database, tables, where));
    }

    @Override
    public final BuildStatus build(Scope scope, Blueprint blueprint, String lineage, int connections) {
        TargetDatabase database = openForStart();
        try (Session session = database.session()) {
            return session.call("build indexes and constraints", () -> {
                // A new epoch would take back that the rows are live, which the test of a foreign key waits for.
                long epoch =
                        Progress.require(database.progress().read(), lineage).epoch();
                database.endWriters(lineage, WriterNames.ofMerge(lineage));
                database.becomeWriter(lineage);
                session.connection().setAutoCommit(false);
                try (StructureFollower structure = new StructureFollower(
                        () -> open(true), database, new InspectedTables(database), new SideTables(database), lineage)) {
                    structure.follow(epoch, scope, blueprint);
                    return structure.buildAll(epoch, scope, connections);
                }
            });
        }
    }

    @Override
    public final TargetAudit openAudit() {
        return new SqlTargetAudit(open(false), () -> open(true));
    }
}
