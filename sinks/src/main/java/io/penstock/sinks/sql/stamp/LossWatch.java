package io.penstock.sinks.sql.stamp;

import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Has the log's writer look for tables that someone else has emptied, about once a second, and start over when it finds one. */
public final class LossWatch implements AutoCloseable {
    private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);
    private static final Duration REWRITE_INTERVAL = Duration.ofHours(1);
    /** The pause is so many times as long as a look, so that a large catalog is read seldom. */
    private static final int PAUSE_PER_LOOK = 50;

    /** Together, the watches of many scopes look for no more than a fifth of the time. */
    private static final int PAUSE_PER_WATCH = 5;

    private static final AtomicInteger WATCHES = new AtomicInteger();
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    private final TargetDatabase database;
    private final TableStamps stamps;
    private final String lineage;
    private final AtomicBoolean counted = new AtomicBoolean();
    private Deadline nextLook = Deadline.after(Duration.ZERO);
    private Deadline nextRewrite = Deadline.after(REWRITE_INTERVAL);

    public LossWatch(TargetDatabase database, TableStamps stamps, String lineage) {
        this.database = database;
        this.stamps = stamps;
        this.lineage = lineage;
    }

    public boolean isDue() {
        return nextLook.hasPassed();
    }

    /** The next look is due at once. */
    public void hasten() {
        nextLook = Deadline.after(Duration.ZERO);
    }

    /** The next look also stores every stamp anew, now that the tables have their rows. */
    public void noteFirstLiveCommit() {
        hasten();
        nextRewrite = Deadline.after(Duration.ZERO);
    }

    /**
     * At a loss it takes back the open transaction, ends the target's being live, and throws. The start that follows finds the same
     * stamps, and has the table copied again.
     */
    public void look(long epoch, Scope scope) throws SQLException {
        long startNanos = System.nanoTime();
        boolean rewrite = nextRewrite.hasPassed();
        TableStamps.Losses losses = stamps.look(scope, rewrite);
        if (!losses.emptied().isEmpty()) {
            // MySQL can miss a table's id at the moment when an index of it is finished.
            losses = stamps.look(scope, rewrite);
        }
        if (!losses.dropped().isEmpty()) {
            throw giveUp(epoch, stamps.missing(scope.table(losses.dropped().get(0))));
        } else if (!losses.emptied().isEmpty()) {
            throw giveUp(epoch, TableStamps.emptied(losses.emptied().get(0)));
        }
        int watches = counted.getAndSet(true) ? WATCHES.get() : WATCHES.incrementAndGet();
        Duration pause = Duration.ofNanos(
                Math.max(PAUSE_PER_LOOK, PAUSE_PER_WATCH * watches) * (System.nanoTime() - startNanos));
        nextLook = Deadline.after(Stream.of(SHORTEST_PAUSE, pause, LONGEST_PAUSE)
                .sorted()
                .toList()
                .get(1));
        nextRewrite = rewrite ? Deadline.after(REWRITE_INTERVAL) : nextRewrite;
    }

    public void beforeWriting(long epoch, TablePlan table) throws SQLException {
        if (stamps.beforeWriting(table)) {
            throw giveUp(epoch, TableStamps.emptied(table.name()));
        }
    }

    @Override
    public void close() {
        if (counted.getAndSet(false)) {
            WATCHES.decrementAndGet();
        }
    }

    private PenstockException giveUp(long epoch, PenstockException failure) throws SQLException {
        database.session().connection().rollback();
        database.progress().hold(lineage, epoch);
        database.progress().setEpoch(epoch);
        database.commit(Set.of());
        return failure;
    }
}
