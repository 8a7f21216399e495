package io.penstock.sources.mysql.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.TableIdentity;
import io.penstock.model.position.Position;
import io.penstock.model.table.TableName;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.position.MysqlPosition;
import io.penstock.sources.mysql.shared.position.TransactionMark;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Looks at the server between two transactions, about once a second, for changes that its binlog does not tell of. */
final class UnloggedChanges {
    private static final long MIN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MAX_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);
    /** The log waits for a look, so a large or distant catalog is read seldom. */
    private static final int PAUSE_PER_LOOK = 50;

    private final Session session;
    private final LogGaps gaps;
    private final ReplacedTables replaced;
    private long dueNanos = System.nanoTime();

    UnloggedChanges(Session session, LogGaps gaps, ReplacedTables replaced) {
        this.session = session;
        this.gaps = gaps;
        this.replaced = replaced;
    }

    Baseline baseline() {
        return gaps.baseline(replaced.known());
    }

    boolean isDue() {
        return System.nanoTime() - dueNanos >= 0;
    }

    /** Outdates the tables that have changed. See {@link LogGaps#look} for the result. */
    Optional<GtidSet> look(Position read) {
        return session.call("look for changes that are not in the binlog", () -> {
            long start = System.nanoTime();
            LoggingState state = LoggingState.read(session);
            Optional<GtidSet> neverLogged = gaps.look(state, read);
            Map<TableName, TableIdentity> identities = replaced.read();
            long end = System.nanoTime();
            dueNanos = end + Math.max(MIN_PAUSE_NANOS, Math.min(PAUSE_PER_LOOK * (end - start), MAX_PAUSE_NANOS));
            replaced.adopt(identities, state.seconds());
            return neverLogged;
        });
    }

    void crashedIn(long file) {
        gaps.crashedIn(file, replaced.known());
    }

    void requireNext(MysqlPosition.Domains read, TransactionMark next) {
        gaps.requireNext(read, next);
    }
}
