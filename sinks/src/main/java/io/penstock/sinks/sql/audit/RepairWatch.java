package io.penstock.sinks.sql.audit;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a job's copy of the repair marks current, and says when it has them. A repair writes nothing before that. */
public final class RepairWatch implements RepairMarks.Watch {
    private static final Logger LOG = LoggerFactory.getLogger(RepairWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** A repair marks one batch after another, and waits for each. */
    private static final Duration BUSY_INTERVAL = Duration.ofMillis(25);

    private static final Duration BUSY_TIME = Duration.ofSeconds(5);

    private final Supplier<TargetDatabase> databases;
    private final String lineage;
    private final Thread thread = new Thread(this::watch, "penstock-repair-watch");
    private volatile @Nullable RepairMarks marks;

    // Used by one thread at a time.
    private @Nullable TargetDatabase database;
    private long known;
    private Deadline busy = Deadline.after(Duration.ZERO);

    private RepairWatch(Supplier<TargetDatabase> databases, String lineage) {
        this.databases = databases;
        this.lineage = lineage;
    }

    public static RepairWatch start(TargetDatabase first, Supplier<TargetDatabase> databases, String lineage)
            throws SQLException {
        RepairWatch watch = new RepairWatch(databases, lineage);
        watch.read(first);
        watch.thread.setDaemon(true);
        watch.thread.start();
        return watch;
    }

    @Override
    public boolean covers(TablePlan table, RowKey key) {
        RepairMarks current = marks;
        return current != null && current.covers(table, key);
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void watch() {
        while (!Thread.currentThread().isInterrupted()) {
            try {
                Deadline.rest(busy.hasPassed() ? INTERVAL : BUSY_INTERVAL);
                look();
            } catch (PenstockException e) {
                LOG.debug("Cannot read the repair marks", e);
            }
        }
        disconnect();
    }

    private void look() {
        TargetDatabase open = database != null ? database : databases.get();
        database = open;
        try {
            open.session().run("read the repair marks", () -> read(open));
        } catch (PenstockException e) {
            disconnect();
            throw e;
        }
    }

    private void read(TargetDatabase open) throws SQLException {
        AuditTable table = new AuditTable(open);
        long marked = table.read(lineage).map(AuditTable.Entry::marked).orElse(known);
        if (marked > known) {
            marks = table.marks();
            table.noteHeard(marked);
            known = marked;
            busy = Deadline.after(BUSY_TIME);
        }
    }

    private void disconnect() {
        if (database != null) {
            database.session().close();
            database = null;
        }
    }
}
