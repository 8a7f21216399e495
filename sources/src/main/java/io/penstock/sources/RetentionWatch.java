package io.penstock.sources;

import io.penstock.model.PenstockException;
import io.penstock.sources.engine.SourceAdmin;
import io.penstock.sources.engine.SourceEngine;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the source now and then how much log it keeps for us. A gauge is read on Flink's own thread, which must not wait for a server. */
final class RetentionWatch implements Handover.Fetcher {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionWatch.class);
    private static final long INTERVAL_SECONDS = 30;

    private final SourceEngine engine;
    private final SourceMetrics metrics;

    RetentionWatch(SourceEngine engine, SourceMetrics metrics) {
        this.engine = engine;
        this.metrics = metrics;
    }

    @Override
    public void fetch() throws InterruptedException {
        while (true) {
            try (SourceAdmin admin = engine.openAdmin()) {
                SourceAdmin.Status status = admin.status();
                metrics.retains(status.retainedBytes(), status.headroomBytes());
            } catch (PenstockException e) {
                LOG.info("Cannot ask the source how much log it keeps: {}", e.getMessage());
                metrics.retains(null, null);
            }
            TimeUnit.SECONDS.sleep(INTERVAL_SECONDS);
        }
    }
}
