package io.penstock.job.tables;

import io.penstock.job.Engines;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.SourceAdmin;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Beside a running job, looks for tables that one of its patterns has come to match. */
public final class NewTableWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NewTableWatch.class);
    private static final long MIN_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(3);
    /** So that a large catalog is read seldom. */
    private static final int PAUSE_PER_READ = 50;

    private static final long MAX_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Pipeline pipeline;
    private final ScopeDefinition copied;
    private final Consumer<List<TableName>> listener;
    private final Thread thread = new Thread(this::watch, "penstock-new-tables");

    private NewTableWatch(Pipeline pipeline, Scope scope, Consumer<List<TableName>> listener) {
        this.pipeline = pipeline;
        this.copied = ScopeDefinition.of(scope);
        this.listener = listener;
    }

    /** The listener hears of all of them whenever there is one more, on a thread of the watch's own. */
    public static NewTableWatch start(Pipeline pipeline, Scope scope, Consumer<List<TableName>> listener) {
        NewTableWatch watch = new NewTableWatch(pipeline, scope, listener);
        if (TableSelection.hasPatterns(pipeline)) {
            watch.thread.setDaemon(true);
            watch.thread.start();
        }
        return watch;
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void watch() {
        Set<TableName> reported = Set.of();
        try {
            while (true) {
                long start = System.nanoTime();
                try (SourceAdmin source = Engines.source(pipeline).openAdmin()) {
                    List<TableName> found = TableSelection.newTablesOf(pipeline, source, copied);
                    if (!reported.containsAll(found)) {
                        listener.accept(found);
                    }
                    reported = Set.copyOf(found);
                } catch (PenstockException e) {
                    LOG.debug("Cannot look for new tables", e);
                }
                long pause = Math.min(PAUSE_PER_READ * (System.nanoTime() - start), MAX_PAUSE_NANOS);
                TimeUnit.NANOSECONDS.sleep(Math.max(MIN_PAUSE_NANOS, pause));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
