package io.penstock.sources.log;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scopes;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.model.time.Timings;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.Reviser;
import io.penstock.sources.plan.SourceConfig;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the source's structure for all scopes together: when the log is opened, and whenever its reader reports a change. The read runs
 * on another thread, since it can wait for a lock. The log waits a few seconds for it, so that a sink hears of a lost constraint or a new
 * partition before the rows that rely on it. Its methods are called on the log's thread.
 */
final class StructureReads implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StructureReads.class);

    private static final Duration LONGEST_HOLD = Duration.ofSeconds(5);
    private static final Duration KEEP_ALIVE_INTERVAL = Duration.ofMillis(200);
    private static final int ATTEMPTS = 10;

    // Under endless DDL, reads take a tenth of the time. A migration's burst is not slowed.
    private static final int PAUSE_PER_READ = 10;
    private static final long BURST_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final @Nullable Reviser reviser;
    private final Scheduler scheduler;
    private final Timings timings;
    private final Outbox outbox;

    private @Nullable Task<Reviser.Reading> running;
    private @Nullable Position covered;
    private @Nullable Scopes seen;
    private Map<Long, TableName> names = Map.of();
    private boolean wanted;
    private long startNanos;
    private long dueNanos;
    private int failures;

    StructureReads(SourceConfig config, Scheduler scheduler, Outbox outbox) {
        this.reviser = Optional.ofNullable(config.reviser())
                .filter(Reviser::hasStructure)
                .orElse(null);
        this.scheduler = scheduler;
        this.timings = config.timings();
        this.outbox = outbox;
        this.dueNanos = scheduler.nanos() - BURST_NANOS;
    }

    /** A new reader cannot tell what has changed before it was opened. */
    void noteOpened() {
        wanted = true;
    }

    /** Notes DDL in the log, which the position contains. A job that is behind has read its outcome long ago. */
    void noteDdl(Position position) {
        wanted |= covered == null || !covered.contains(position);
    }

    /** Delivers a new blueprint if one is due, ahead of whatever is delivered next. */
    void deliver(LogReader log) {
        if (reviser == null) {
            return;
        }
        wanted |= log.hasSeenNewStructure();
        wanted |= hasOtherTables();
        if (running != null && running.isDone()) {
            finish(running);
        }
        if (running == null && wanted && scheduler.hasPassed(dueNanos)) {
            List<TablePlan> tables = List.copyOf(tables().values());
            Task<Reviser.Reading> task = scheduler.start(
                    "penstock-structure", () -> requireNonNull(reviser).structure(tables));
            running = task;
            wanted = false;
            startNanos = scheduler.nanos();
            while (!scheduler.await(task.outcome(), KEEP_ALIVE_INTERVAL)) {
                if (scheduler.hasPassed(startNanos + LONGEST_HOLD.toNanos())
                        || Thread.currentThread().isInterrupted()) {
                    return;
                }
                log.keepAlive();
            }
            finish(task);
        }
    }

    @Override
    public void close() {
        if (running != null) {
            running.cancel();
        }
    }

    private void finish(Task<Reviser.Reading> task) {
        running = null;
        long now = scheduler.nanos();
        long saved = Math.min(now - dueNanos, BURST_NANOS);
        dueNanos = now + Math.min(PAUSE_PER_READ * (now - startNanos) - saved, LONGEST_PAUSE_NANOS);
        try {
            Reviser.Reading reading = task.result();
            covered = reading.covered();
            failures = 0;
            outbox.deliver(outbox.state(), emitter -> emitter.tellOfStructure(reading.blueprint()), null);
        } catch (PenstockException e) {
            // DDL that runs meanwhile can fail a query of the catalog in many ways.
            if (!e.code().retryable() && ++failures == ATTEMPTS) {
                throw e;
            }
            LOG.info("Cannot read the source's structure yet: {}", e.getMessage());
            wanted = true;
            dueNanos = scheduler.nanosAfter(timings.retry());
        }
    }

    private boolean hasOtherTables() {
        if (outbox.state().scopes().equals(seen)) {
            return false;
        }
        seen = outbox.state().scopes();
        Map<Long, TableName> before = names;
        names = tables().values().stream().collect(Collectors.toMap(TablePlan::id, TablePlan::name));
        return !names.equals(before);
    }

    private Map<Long, TablePlan> tables() {
        Map<Long, TablePlan> tables = new LinkedHashMap<>();
        outbox.state()
                .scopes()
                .all()
                .forEach(scope -> scope.wanted().tables().forEach(table -> tables.putIfAbsent(table.id(), table)));
        return tables;
    }
}
