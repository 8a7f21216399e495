package io.penstock.sources.postgres.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.StructureMark;
import io.penstock.model.time.Deadline;
import io.penstock.sources.postgres.position.Visibility;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Notices DDL that leaves the rows alone, such as a new index. Postgres sends none, and no row need follow it. */
final class StructureWatch {
    /** This pause has a large catalog read seldom. */
    private static final int PAUSE_PER_LOOK = 100;

    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Session session;
    private @Nullable Visibility lastLook;
    private String mark = "";
    private Deadline nextLook = Deadline.after(Duration.ZERO);
    private boolean changed;

    StructureWatch(Session session) {
        this.session = session;
    }

    /** Returns whether there has been a change since this was last asked. */
    boolean takeChange() {
        boolean was = changed;
        changed = false;
        return was;
    }

    /** The visibility is that of a moment ago. While no transaction ends, nothing is read. */
    void lookIfDue(Visibility now) throws SQLException {
        if (nextLook.hasPassed() && !now.seesSameAs(lastLook)) {
            look(now);
        }
    }

    /** Looks after a transaction that describes a table anew, as the first does after any DDL on it. The visibility must see it. */
    void lookAfter(int xid, long commitLsn, Visibility now) throws SQLException {
        if (lastLook == null || !lastLook.sees(xid, commitLsn)) {
            look(now);
        }
    }

    void look(Visibility now) throws SQLException {
        long startNanos = System.nanoTime();
        String before = mark;
        mark = StructureMark.read(session);
        changed |= !mark.equals(before);
        lastLook = now;
        nextLook = Deadline.after(
                Duration.ofNanos(Math.min(PAUSE_PER_LOOK * (System.nanoTime() - startNanos), LONGEST_PAUSE_NANOS)));
    }
}
