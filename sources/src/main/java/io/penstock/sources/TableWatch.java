package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.PenstockException;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.sources.engine.Reviser;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for new tables on a thread of its own, so that the log does not wait for the catalog. */
final class TableWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableWatch.class);
    private static final long MIN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long MAX_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(10);

    /** So that a large catalog is read seldom. */
    private static final int PAUSE_PER_LOOK = 20;

    private final Thread thread;

    private TableWatch(Runnable watch) {
        this.thread = new Thread(watch, "penstock-new-tables");
        thread.setDaemon(true);
    }

    static TableWatch start(@Nullable Reviser reviser, Supplier<List<ScopeDefinition>> known, Runnable onNewTables) {
        TableWatch watch = new TableWatch(() -> watch(requireNonNull(reviser), known, onNewTables));
        if (reviser != null && reviser.expectsNewTables()) {
            watch.thread.start();
        }
        return watch;
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private static void watch(Reviser reviser, Supplier<List<ScopeDefinition>> known, Runnable onNewTables) {
        long pauseNanos = MIN_PAUSE_NANOS;
        try {
            while (true) {
                TimeUnit.NANOSECONDS.sleep(pauseNanos);
                long start = System.nanoTime();
                try {
                    if (reviser.hasNewTables(known.get())) {
                        onNewTables.run();
                    }
                } catch (PenstockException e) {
                    LOG.debug("Cannot look for new tables", e);
                }
                pauseNanos = Math.max(
                        MIN_PAUSE_NANOS, Math.min(PAUSE_PER_LOOK * (System.nanoTime() - start), MAX_PAUSE_NANOS));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
