package io.penstock.sinks.sql.audit;

import io.penstock.dialects.Session;
import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a job's copy of the repair marks current, and says when it has them. A repair writes nothing before that. A job has one for
 * each scope, so it has a thread and a connection only while a repair is at work.
 */
public final class RepairWatch implements RepairMarks.Watch {
    private static final Logger LOG = LoggerFactory.getLogger(RepairWatch.class);
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);

    /** A repair marks one batch after another, and waits for each. */
    private static final Duration BUSY_INTERVAL = Duration.ofMillis(25);

    private static final Duration BUSY_TIME = Duration.ofSeconds(5);

    private final Supplier<TargetDatabase> databases;
    private final String lineage;
    private volatile @Nullable RepairMarks marks;
    private volatile long known;

    // The watch's lock guards these fields.
    private @Nullable Thread thread;
    private boolean asked;
    private boolean closed;

    private RepairWatch(Supplier<TargetDatabase> databases, String lineage) {
        this.databases = databases;
        this.lineage = lineage;
    }

    /** Reads the marks on the first connection, which stays the caller's. */
    public static RepairWatch start(TargetDatabase first, Supplier<TargetDatabase> databases, String lineage)
            throws SQLException {
        RepairWatch watch = new RepairWatch(databases, lineage);
        watch.read(new AuditTable(first));
        return watch;
    }

    @Override
    public boolean covers(TablePlan table, RowKey key) {
        RepairMarks current = marks;
        return current != null && current.covers(table, key);
    }

    @Override
    public boolean coversAny() {
        return marks != null;
    }

    @Override
    public synchronized void refresh() {
        asked = true;
        if (thread == null && !closed) {
            thread = new Thread(this::watch, "penstock-repair-watch");
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (thread != null) {
            thread.interrupt();
        }
    }

    private void watch() {
        while (takeRequest()) {
            try {
                readWhileBusy();
            } catch (RuntimeException e) {
                LOG.debug("Cannot read the repair marks", e);
                // Nobody asks twice for the same marks.
                refresh();
                LockSupport.parkNanos(RETRY_INTERVAL.toNanos());
            }
        }
    }

    /** The thread must end if this returns false. */
    private synchronized boolean takeRequest() {
        boolean goesOn = asked && !closed;
        asked = false;
        thread = goesOn ? thread : null;
        return goesOn;
    }

    private void readWhileBusy() {
        TargetDatabase database = databases.get();
        try (Session session = database.session()) {
            AuditTable table = new AuditTable(database);
            Deadline busy = Deadline.after(BUSY_TIME);
            do {
                if (session.call("read the repair marks", () -> read(table))) {
                    busy = Deadline.after(BUSY_TIME);
                }
                Deadline.rest(BUSY_INTERVAL);
            } while (!busy.hasPassed());
        }
    }

    /** Returns whether there were new marks. */
    private boolean read(AuditTable table) throws SQLException {
        long marked = table.read(lineage).map(AuditTable.Entry::marked).orElse(known);
        if (marked <= known) {
            return false;
        }
        marks = table.marks();
        table.noteHeard(marked);
        known = marked;
        return true;
    }
}
