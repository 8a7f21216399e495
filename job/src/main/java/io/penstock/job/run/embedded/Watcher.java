package io.penstock.job.run.embedded;

import io.penstock.model.PenstockException;
import io.penstock.model.Phase;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the servers from outside the job. A server that is away gives no news: the job does the retrying. */
final class Watcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);

    private final Supplier<ProgressReader> readers;
    private final Supplier<Optional<String>> obstacles;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> {
        Thread daemon = new Thread(work, "penstock-watcher");
        daemon.setDaemon(true);
        return daemon;
    });
    private @Nullable Future<Optional<Progress>> reading;

    private volatile @Nullable BuildStatus building;
    // Used on the watcher's thread only.
    private @Nullable ProgressReader target;
    private String builtFor = "";

    Watcher(Supplier<ProgressReader> readers, Supplier<Optional<String>> obstacles) {
        this.readers = readers;
        this.obstacles = obstacles;
    }

    /** Gives up after a moment, so that a stalled target cannot keep a run from being stopped. */
    Optional<Progress> progress() {
        if (reading == null) {
            reading = thread.submit(this::read);
        }
        try {
            Optional<Progress> progress = reading.get(1, TimeUnit.SECONDS);
            reading = null;
            return progress;
        } catch (TimeoutException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        }
    }

    /** As of the last progress that was live; empty before the first. */
    Optional<BuildStatus> building() {
        return Optional.ofNullable(building);
    }

    Optional<String> obstacle() {
        try {
            return obstacles.get();
        } catch (PenstockException e) {
            LOG.debug("Cannot ask the source what it waits on", e);
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        if (reading != null) {
            reading.cancel(true);
        }
        thread.execute(this::disconnect);
        thread.shutdown();
    }

    private Optional<Progress> read() {
        try {
            if (target == null) {
                target = readers.get();
            }
            Optional<Progress> progress = target.progress();
            if (progress.filter(now -> now.phase() == Phase.LIVE).isPresent()
                    && (building().filter(BuildStatus::isDone).isEmpty()
                            || !progress.get().definition().equals(builtFor))) {
                builtFor = progress.get().definition();
                building = target.building();
            }
            return progress;
        } catch (PenstockException e) {
            LOG.debug("Cannot read the progress row", e);
            disconnect();
            return Optional.empty();
        }
    }

    private void disconnect() {
        if (target != null) {
            target.close();
            target = null;
        }
    }
}
