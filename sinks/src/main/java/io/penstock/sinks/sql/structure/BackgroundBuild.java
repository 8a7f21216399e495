package io.penstock.sinks.sql.structure;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Ledger;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does the ledger's pending work on a thread and a connection of its own, while the log goes on being applied. */
final class BackgroundBuild {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundBuild.class);

    private static final long SHORTEST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;
    private static final long CLOSE_WAIT_MILLIS = 5000;

    private final Supplier<TargetDatabase> databases;
    private final String lineage;
    private final long epoch;
    private final Map<FeatureKey, Job> jobs;
    private final List<FeatureKey> lost;
    private final Thread thread = new Thread(this::run, "penstock-builder");

    /** The turn is held for a writer's transaction, or for a brief step. */
    private final Semaphore turn = new Semaphore(1, true);

    private final Set<TableName> altered = ConcurrentHashMap.newKeySet();
    private volatile @Nullable RuntimeException failure;
    private volatile boolean closed;

    // Only the writer's thread uses this.
    private boolean writing;

    // Only the building thread uses this.
    private long pauseMillis = SHORTEST_PAUSE_MILLIS;

    /**
     * Every table that a job could make reject rows must have its staging by now.
     *
     * @param jobs of all features, in order
     * @param lost the entries to drop, before anything is built
     */
    BackgroundBuild(
            Supplier<TargetDatabase> databases,
            String lineage,
            long epoch,
            Map<FeatureKey, Job> jobs,
            List<FeatureKey> lost) {
        this.databases = databases;
        this.lineage = lineage;
        this.epoch = epoch;
        this.jobs = jobs;
        this.lost = lost;
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns whether it would do the same for that entry if it went by the comparison. */
    boolean agreesWith(Comparison comparison, FeatureKey key) {
        Job own = jobs.get(key);
        Job other = comparison.jobs().get(key);
        if (own == null || !own.isWanted()) {
            return !lost.contains(key) || other == null || !other.isWanted();
        }
        return other != null && own.entry().equals(other.entry());
    }

    boolean isDone() {
        return !thread.isAlive();
    }

    /** The writer calls this before it touches a table. The consumer hears of each table that has been altered since, by its name at the source. */
    void beginWriting(Consumer<TableName> changes) {
        RuntimeException failed = failure;
        if (failed != null) {
            throw failed;
        } else if (!writing) {
            acquire();
            writing = true;
            altered.forEach(changes);
            altered.clear();
        }
    }

    void endWriting() {
        if (writing) {
            writing = false;
            turn.release();
        }
    }

    /** A statement that is under way goes on until its session is ended. */
    void stop() {
        closed = true;
        thread.interrupt();
    }

    void join() {
        try {
            thread.join(CLOSE_WAIT_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void inTurn(Session.Step work) throws SQLException {
        acquire();
        try {
            work.run();
        } finally {
            turn.release();
        }
    }

    void noteAltered(Set<TableName> tables) {
        altered.addAll(tables);
    }

    void requireOpen() throws InterruptedException {
        if (closed) {
            throw new InterruptedException();
        }
    }

    void pause() throws InterruptedException {
        requireOpen();
        Thread.sleep(pauseMillis);
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    }

    private void acquire() {
        try {
            turn.acquire();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(ErrorCode.UNREACHABLE, "Cannot write to the target: the job is stopping.", e);
        }
    }

    private void run() {
        try {
            while (!tryAll()) {
                pause();
            }
        } catch (InterruptedException e) {
            LOG.debug("Stopped building on the target", e);
        } catch (RuntimeException e) {
            failure = e;
        }
    }

    private boolean tryAll() throws InterruptedException {
        try {
            TargetDatabase database = databases.get();
            try (Session session = database.session()) {
                try {
                    takeAll(database);
                    return true;
                } catch (SQLException e) {
                    throw session.failure("build indexes and constraints", e);
                }
            }
        } catch (PenstockException e) {
            requireOpen();
            if (!e.code().retryable()) {
                throw e;
            }
            LOG.info("Building on the target will be tried again: {}", e.sentence());
            return false;
        }
    }

    private void takeAll(TargetDatabase database) throws SQLException, InterruptedException {
        while (database.stepExecutor().isAtWork(WriterNames.ofBuild(lineage))) {
            Thread.sleep(SHORTEST_PAUSE_MILLIS);
        }
        requireInCharge(database);
        database.endWriters(WriterNames.ofBuild(lineage));
        database.becomeWriter(WriterNames.ofBuild(lineage));
        Ledger ledger = new Ledger(database);
        JobRunner runner = new JobRunner(database, this);
        for (FeatureKey key : lost) {
            Optional<Entry> entry = ledger.find(key).filter(found -> found.state() == State.DROPPING);
            if (entry.isPresent()) {
                requireInCharge(database);
                runner.drop(entry.get());
            }
        }
        // A job can drop what rests on its feature, which makes that pending. It comes later in the order.
        Map<FeatureKey, Entry> entries = ledger.read();
        for (Job job : jobs.values()) {
            Entry entry = entries.get(job.key());
            if (job.isWanted() && entry != null && entry.state() == State.PENDING) {
                requireInCharge(database);
                runner.build(entry, job);
                entries = entry.owned() ? ledger.read() : entries;
                pauseMillis = SHORTEST_PAUSE_MILLIS;
            }
        }
        LOG.info("Nothing is left to build on the target");
    }

    private void requireInCharge(TargetDatabase database) throws SQLException, InterruptedException {
        if (database.progress()
                .read()
                .filter(now -> now.lineage().equals(lineage) && now.epoch() == epoch)
                .isEmpty()) {
            closed = true;
        }
        requireOpen();
    }
}
