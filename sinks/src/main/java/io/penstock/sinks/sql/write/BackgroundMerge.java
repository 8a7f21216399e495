package io.penstock.sinks.sql.write;

import io.penstock.dialects.Session;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.SidePart;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Merges a copy table into its table in one transaction, on a thread and a connection of its own, while the log goes on being applied. */
final class BackgroundMerge implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundMerge.class);

    private final TablePlan plan;
    private final Thread thread;
    private volatile boolean done;
    private volatile @Nullable RuntimeException failure;
    private volatile boolean closed;

    /** The copy table must not change until this is done or closed. */
    BackgroundMerge(Supplier<TargetDatabase> databases, TablePlan plan, String lineage, long epoch) {
        this.plan = plan;
        this.thread = new Thread(() -> run(databases, lineage, epoch), "penstock-merge");
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler(
                (dead, e) -> failure = e instanceof RuntimeException known ? known : new IllegalStateException(e));
        thread.start();
    }

    TablePlan table() {
        return plan;
    }

    /** Throws its failure, if it has had one. Only the stamps can then tell whether it has committed. */
    boolean isDone() {
        RuntimeException failed = failure;
        if (failed != null) {
            throw failed;
        }
        return done;
    }

    /** After this the merge can commit only if it holds the progress row already, so whoever takes that row next sees the outcome. */
    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }

    private void run(Supplier<TargetDatabase> databases, String lineage, long epoch) {
        LOG.info("Merging the new copy of {}", plan.name());
        TargetDatabase database = databases.get();
        try (Session session = database.session()) {
            session.run("merge the new copy of " + plan.name(), () -> merge(database, lineage, epoch));
        }
    }

    private void merge(TargetDatabase database, String lineage, long epoch) throws SQLException {
        database.becomeWriter(WriterNames.ofMerge(lineage));
        database.session().connection().setAutoCommit(false);
        InspectedTable table = database.inspect(plan);
        try {
            table.mergeCopy(SideTables.nameOf(database, plan.name(), SidePart.COPY));
        } catch (SQLException e) {
            throw table.relation().failure(e, List.of());
        }
        // The progress row is taken last, since the log's writer needs it for each of its transactions.
        database.progress().hold(lineage, epoch);
        if (!closed) {
            new TableStamps(database).moveFromCopyTables(List.of(plan));
            database.commit(Set.of(plan));
            LOG.info("Merged the new copy of {}", plan.name());
            done = true;
        }
    }
}
