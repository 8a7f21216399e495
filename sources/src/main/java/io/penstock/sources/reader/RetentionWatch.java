package io.penstock.sources.reader;

import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Scheduler;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the source now and then how much log it keeps for us. A gauge is read on Flink's own thread, which must not wait for a server. */
final class RetentionWatch {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(30);

    private final SourceEngine engine;
    private final SourceMetrics metrics;
    private final Scheduler scheduler;

    RetentionWatch(SourceEngine engine, SourceMetrics metrics, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.engine = engine;
        this.metrics = metrics;
    }

    void step() {
        try (SourceAdmin admin = engine.openAdmin()) {
            SourceAdmin.Status status = admin.status();
            metrics.retains(status.retainedBytes(), status.headroomBytes());
            admin.logWarning(Duration.ofMillis(metrics.lagMillis()))
                    .ifPresent(warning -> LOG.warn("The pipeline is far behind: {}", warning));
        } catch (PenstockException e) {
            LOG.info("Cannot ask the source how much log it keeps: {}", e.getMessage());
            metrics.retains(null, null);
        }
        scheduler.await(new CompletableFuture<>(), INTERVAL);
    }
}
