package io.penstock.sinks.sql.index;

import io.penstock.dialects.Session;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the pending {@link BuildStep}s on a thread and a connection of its own, while the log goes on being applied. A step that
 * the server or the rows refuse is left out, with its reason, and stops nothing.
 */
public final class BackgroundBuild implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundBuild.class);
    /** A scan can meet rows that are not live, so one refusal proves nothing. */
    private static final int ATTEMPTS = 3;

    private static final long SHORTEST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;
    private static final long CLOSE_WAIT_MILLIS = 5000;

    private final Supplier<TargetDatabase> databases;
    private final String lineage;
    private final long epoch;
    private final Thread thread = new Thread(this::run, "penstock-builder");
    /** Held for a writer's transaction, or for a brief step. They lock several tables each, and would deadlock. */
    private final Semaphore turn = new Semaphore(1, true);

    private volatile @Nullable RuntimeException failure;
    // The writer's.
    private boolean writing;
    // The thread's.
    private long pauseMillis = SHORTEST_PAUSE_MILLIS;

    /** Every table that a step could make reject rows must have its staging by now. */
    public BackgroundBuild(Supplier<TargetDatabase> databases, String lineage, long epoch) {
        this.databases = databases;
        this.lineage = lineage;
        this.epoch = epoch;
        thread.setDaemon(true);
        thread.start();
    }

    /** For the writer, before it touches a table. */
    public void beginWriting() {
        RuntimeException failed = failure;
        if (failed != null) {
            throw failed;
        } else if (!writing) {
            // A brief step's wait for its locks is bounded.
            turn.acquireUninterruptibly();
            writing = true;
        }
    }

    public void endWriting() {
        if (writing) {
            writing = false;
            turn.release();
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        try {
            thread.join(CLOSE_WAIT_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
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
                    return takeAll(database);
                } catch (SQLException e) {
                    throw session.failure("build indexes and constraints", e);
                }
            }
        } catch (PenstockException e) {
            if (!e.code().retryable()) {
                throw e;
            }
            LOG.info("Building on the target will be tried again: {}", e.sentence());
            return false;
        }
    }

    /** Returns false if it must be called again. */
    private boolean takeAll(TargetDatabase database) throws SQLException, InterruptedException {
        StepExecutor executor = database.stepExecutor();
        while (executor.isAtWork(WriterNames.ofBuild(lineage))) {
            Thread.sleep(SHORTEST_PAUSE_MILLIS);
        }
        if (isFenced(database)) {
            return true;
        }
        database.endWriters(WriterNames.ofBuild(lineage));
        database.becomeWriter(WriterNames.ofBuild(lineage));
        PendingStepsTable steps = new PendingStepsTable(database);
        Set<String> leftOut = new HashSet<>();
        for (Map.Entry<Integer, BuildStep> entry : steps.read().entrySet()) {
            BuildStep step = entry.getValue();
            if (!step.isPending() || leftOut.contains(step.what())) {
                continue;
            } else if (isFenced(database)) {
                return true;
            }
            LOG.info("Building {}", step.what());
            String refusal = take(database, entry.getKey(), step);
            if (refusal == null) {
                steps.done(entry.getKey());
            } else {
                LOG.warn("Left out {}, because {}", step.what(), refusal);
                executor.undo(step);
                steps.leaveOut(entry.getKey(), step, refusal);
                leftOut.add(step.what());
            }
            pauseMillis = SHORTEST_PAUSE_MILLIS;
        }
        LOG.info("Nothing is left to build on the target");
        return true;
    }

    /** Returns why the step must be left out, or null once it is done. */
    private @Nullable String take(TargetDatabase database, int place, BuildStep step)
            throws SQLException, InterruptedException {
        StepExecutor executor = database.stepExecutor();
        int refusals = 0;
        while (!executor.isDone(step)) {
            try {
                if (hasOrphans(database, step)) {
                    return "the target has rows whose parents it lacks";
                }
                execute(database, step);
                return null;
            } catch (SQLException e) {
                boolean passing = database.session().failure("build", e).code().retryable();
                if (!passing && ++refusals == ATTEMPTS) {
                    return executor.describe(step, e);
                }
                new PendingStepsTable(database).noteObstacle(place, executor.describe(step, e));
                pause();
            }
        }
        return null;
    }

    /** Rows that are not live may lack a parent that is about to come. */
    private boolean hasOrphans(TargetDatabase database, BuildStep step) throws SQLException, InterruptedException {
        String query = step.refutation();
        if (query == null) {
            return false;
        }
        database.stepExecutor().prepareFor(step);
        while (true) {
            Optional<Phase> phase = new PendingStepsTable(database).phaseIfAny(query);
            if (phase.isEmpty() || phase.get() == Phase.LIVE) {
                return phase.isPresent();
            }
            pause();
        }
    }

    private void execute(TargetDatabase database, BuildStep step) throws SQLException, InterruptedException {
        database.stepExecutor().prepareFor(step);
        if (step.kind().isBrief()) {
            turn.acquire();
            try {
                database.stepExecutor().execute(step);
            } finally {
                turn.release();
            }
            return;
        } else if (step.kind() != BuildStep.Kind.VALIDATION) {
            database.stepExecutor().undo(step);
        }
        database.stepExecutor().execute(step);
    }

    private boolean isFenced(TargetDatabase database) throws SQLException {
        return database.progress()
                .read()
                .filter(now -> now.lineage().equals(lineage) && now.epoch() == epoch)
                .isEmpty();
    }

    private void pause() throws InterruptedException {
        Thread.sleep(pauseMillis);
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    }
}
